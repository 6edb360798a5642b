"""Runs other programs as black boxes."""

import re
import tempfile
from pathlib import Path

from common import option, timed


def acotsp(file: Path, seed: int, *arguments: object) -> tuple[float, float]:
    """The best length and the seconds of search."""
    text = timed(
        option("acotsp"), "-i", file, "-r", 1, "--seed", seed, "--quiet", *arguments
    ).output
    return _number(r"try 0, Best (\d+)", text), _number(r"t_avgtotal = (\S+)", text)


def faco(file: Path, seed: int, *arguments: object) -> tuple[float, float]:
    common = ["-p", file, "--threads", 1, "--seed", seed, "--picture=false"]
    text = timed(option("faco"), *common, *arguments).output
    return _number(r"final cost: (\S+)", text), _number(r"execution time: (\S+)", text)


def scp(file: Path, seed: int, seconds: float) -> list[tuple[float, float]]:
    """The time and cost of each improvement."""
    with tempfile.TemporaryDirectory() as folder:
        arguments = [
            "--instance",
            file,
            "--aco",
            "--seed",
            seed,
            "--mt",
            seconds,
            "--trace",
            "trace",
        ]
        timed(option("scp"), *arguments, cwd=folder)
        lines = (Path(folder) / "trace").read_text().splitlines()
    steps = [tuple(map(float, line.split(","))) for line in lines if line]
    return [(time, cost) for time, cost in steps]


def _number(pattern: str, text: str) -> float:
    return float(re.findall(pattern, text)[-1])
