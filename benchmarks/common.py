"""What the benchmarks share. Each is a script that prints Markdown tables."""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple

from aco_plugins.api import Instance
from aco_plugins.plugins.registry import load_registry
from aco_plugins.plugins.resolve import resolve

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
PEERS = {
    "faco": "the binary of RSkinderowicz/FocusedACO",
    "acotsp": "the binary of ACOTSP 1.03",
    "scp": "the binary of arnomoonens/set-covering-problem",
    "knapsack": "the binary of rexsarah/aco-knapsack-cpp",
    "antepiseeker": "the binary of wyp1125/AntEpiSeeker",
    "plink": "the binary of PLINK 1.9",
    "python": "a Python with colonyx, scikit-opt, torch and numba",
    "reevo": "a checkout of ai4co/reevo",
    "paco": "a checkout of lfsimoes/beam_paco__gtoc5",
    "deepaco": "a checkout of henry-yeh/DeepACO",
    "rscript": "the Rscript of an R that has irace",
}
RSS_IN_A_MB = 2**20 if sys.platform == "darwin" else 2**10
OPTIONS = argparse.Namespace()


class Timed(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float
    output: str


def main(*parts: Callable[[], None]) -> None:
    by_name = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=sys.modules["__main__"].__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(by_name)}; default all")
    parser.add_argument("--data", type=Path, help="the public files, with an index.csv of values")
    parser.add_argument("--work", type=Path, help="a folder for what a long benchmark has done")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--studies", type=int, default=1000, help="for each row of a calibration")
    for peer in PEERS:
        parser.add_argument(f"--{peer}", type=Path, help=PEERS[peer])
    parser.parse_args(namespace=OPTIONS)
    for name in OPTIONS.parts or by_name:
        print(f"\n{name}: {by_name[name].__doc__}\n", flush=True)
        with optional():
            by_name[name]()


@contextmanager
def optional() -> Iterator[None]:
    try:
        yield
    except Unavailable as reason:
        print(f"Skipped: {reason}")


class Unavailable(Exception):
    pass


def option(name: str) -> Path:
    if (path := getattr(OPTIONS, name)) is None:
        raise Unavailable(f"give --{name}")
    return path.absolute()


def known_value(name: str) -> float:
    with (option("data") / "index.csv").open() as file:
        return next(float(row["value"]) for row in csv.DictReader(file) if row["file"] == name)


@cache
def load(problem: str, instance: str | Path, **own: Any) -> Instance:
    return resolve({"problem": problem, "instance": instance} | own, load_registry()).source.load()


def timed(
    *command: object, cwd: Path | str | None = None, success: int = 0, **env: object
) -> Timed:
    """Wall time, CPU time with all its children, and the largest of their peak memories."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryDirectory() as scratch:
        started = perf_counter()
        process = subprocess.Popen(
            list(map(str, command)),
            cwd=cwd or scratch,
            env=os.environ | {name: str(value) for name, value in env.items()},
            stdout=output,
            stderr=output,
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = perf_counter() - started
        output.seek(0)
        text = output.read()
    if os.waitstatus_to_exitcode(status) != success:
        raise RuntimeError(f"{command} failed:\n{text[-3000:]}")
    return Timed(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / RSS_IN_A_MB, text)


def row(*cells: object) -> None:
    def shown(cell: object) -> str:
        if not isinstance(cell, float):
            return str(cell)
        return f"{cell:,.0f}" if abs(cell) >= 100 else f"{cell:.3g}"

    print("| " + " | ".join(map(shown, cells)) + " |", flush=True)


def header(*names: str) -> None:
    row(*names)
    print("|---" * len(names) + "|")
