"""Runs other programs as black boxes."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from bed_reader import create_bed
from common import option, timed

from aco_plugins.problems.epistasis.instance import Genotypes
from aco_plugins.problems.knapsack.instance import Knapsack
from aco_plugins.problems.set_cover.instance import SetCover


class Found(NamedTuple):
    value: float
    seconds: float
    """Of search, by the program's own clock."""


@contextmanager
def scratch() -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        yield Path(folder)


def acotsp(file: Path, seed: int, *arguments: object) -> Found:
    common = ["-i", file, "-r", 1, "--seed", seed, "--quiet"]
    text = timed(option("acotsp"), *common, *arguments).output
    return Found(_number(r"try 0, Best (\d+)", text), _number(r"t_avgtotal = (\S+)", text))


def faco(file: Path, seed: int, *arguments: object) -> Found:
    common = ["-p", file, "--threads", 1, "--seed", seed, "--picture=false"]
    text = timed(option("faco"), *common, *arguments).output
    return Found(_number(r"final cost: (\S+)", text), _number(r"execution time: (\S+)", text))


def library(peer: str, array: np.ndarray, iterations: int, part: str = "") -> Found:
    """A function of libraries.py. `part` is the folder of DeepACO that it needs."""
    script, checkout = Path(__file__).with_name("libraries.py"), part and option("deepaco") / part
    with scratch() as folder:
        np.save(file := folder / "array.npy", array)
        one_core = dict.fromkeys(["OMP_NUM_THREADS", "RAYON_NUM_THREADS"], 1)
        run = timed(option("python"), script, peer, file, iterations, checkout, **one_core)
    return Found(*map(float, run.output.split()[-2:]))


def scp(instance: SetCover, seed: int, seconds: float) -> list[tuple[float, float]]:
    """The time and cost of each improvement."""
    rows = np.split(instance.columns + 1, instance.starts[1:-1])
    numbers = [instance.rows, instance.costs.size, *instance.costs]
    numbers += [number for row in rows for number in (len(row), *row)]
    arguments = ["--instance", "rows", "--aco", "--seed", seed, "--mt", seconds, "--trace", "trace"]
    with scratch() as folder:
        np.savetxt(folder / "rows", numbers, "%d")
        timed(option("scp"), *arguments, cwd=folder)
        return list(map(tuple, np.loadtxt(folder / "trace", delimiter=",", ndmin=2)))


def knapsacks_a_second(instance: Knapsack) -> float:
    items = [f"{v:g} {w:g}" for v, w in zip(instance.values, instance.weights, strict=True)]
    with scratch() as folder:
        (folder / "data").mkdir()
        lines = [str(len(items)), f"{instance.capacity:g}", *items]
        (folder / "data" / "knapsack-instance.txt").write_text("\n".join(lines))
        return 15 * 20_000 / timed(option("knapsack"), cwd=folder).seconds  # its fixed budget


def triples_a_second(calls: np.ndarray, status: np.ndarray) -> float:
    """AntEpiSeeker. The difference of two runs leaves out its reading and its second stage."""
    keys = {"iAntCount": 1000, "alpha": 1, "iTopModel": 100, "iTopLoci": 20, "rou": 0.05}
    keys |= {"tau": 100, "largesetsize": 3, "smallsetsize": 3, "iEpiModel": 2, "pvalue": 0.01}
    keys |= {"INPFILE": "data.txt", "OUTFILE": "result.txt"}
    names, seconds = ",".join([*(f"rs{snp}" for snp in range(calls.shape[1])), "class"]), []
    with scratch() as folder:
        table = np.column_stack([calls, status])
        np.savetxt(folder / "data.txt", table, "%d", ",", header=names, comments="")
        for iterations in (2, 22):
            keys |= {"iItCountLarge": iterations, "iItCountSmall": iterations}
            lines = [f"{name}\t{value}\t//\n" for name, value in keys.items()]
            (folder / "parameters.txt").write_text("".join(lines))
            seconds.append(timed(option("antepiseeker"), cwd=folder, success=1).seconds)
    return 2 * 20 * 1000 / (seconds[1] - seconds[0])


def pairs_a_second(data: Genotypes) -> float:
    """PLINK's exhaustive scan."""
    scan = ["--bfile", "data", "--allow-no-sex", "--fast-epistasis", "boost", "--threads", 1]
    with scratch() as folder:
        write_plink(data, folder / "data.bed", len(data.names))
        return math.comb(len(data.names), 2) / timed(option("plink"), *scan, cwd=folder).seconds


def write_plink(data: Genotypes, path: Path, snps: int) -> None:
    def planes(bits: np.ndarray) -> np.ndarray:
        return np.unpackbits(bits.view(np.uint8), axis=-1, bitorder="little").astype(np.int8)

    people = planes(data.bits[0]).any(axis=0)
    status = np.where(np.arange(people.size) < 64 * data.case_words, "2", "1")[people]
    labels = {
        "pheno": status,
        "sid": data.names[:snps],
        "chromosome": ["1"] * snps,
        "bp_position": range(1, snps + 1),
    }
    with create_bed(path, people.sum(), snps, labels) as bed:
        for bits in data.bits[:snps]:
            low, high = planes(bits)[:, people]
            bed.write(high + (1 - low))


def _number(pattern: str, text: str) -> float:
    return float(re.findall(pattern, text)[-1])
