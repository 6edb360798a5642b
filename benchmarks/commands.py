"""Whole commands, start-up included, in a scratch folder."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
from common import BIN, Timed, header, main, option, row, timed

ACO, SNAKEMAKE = BIN / "aco", BIN / "snakemake"
MANY = """\
replicates: {replicates}
settings: {{problem: knapsack, instance: random, items: 100, evaluations: 20}}
factors:
  alpha: [0.5, 1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5]
  beta: [0, 0.5, 1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5]
  evaporation: [0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
  ants: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
  selection: [roulette, tournament]
"""


@contextmanager
def _project() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        timed(ACO, "init", folder)
        yield Path(folder)


def _snakemake(folder: Path, *arguments: object, cores: int = 2) -> Timed:
    return timed(
        SNAKEMAKE, "--cores", cores, *arguments, cwd=folder, NUMBA_CACHE_DIR=folder / "cache"
    )


def _searching(folder: Path) -> float:
    runs = pd.read_parquet(folder / "results" / "_store" / "runs", columns=["seconds"])
    return runs["seconds"].sum()


def start_up() -> None:
    """The median of five calls with a warm cache, and the first call with a cold one."""
    header("Command", "Warm, s", "Cold, s")
    data = option("data")
    for words in (
        ["--help"],
        ["solve", "knapsack", data / "knapsack" / "knapPI_1_100_1000_1"],
        ["solve", "multi_knapsack", data / "multi_knapsack" / "mknap1.txt"],
        ["solve", "set_cover", data / "set_cover" / "scp41.txt"],
        ["solve", "tsp", data / "tsp" / "berlin52.tsp"],
        ["solve", "p_median", "sortcap"],
        ["solve", "epistasis", data / "snp" / "GAMETES_Epistasis_2_Way_20atts_0.4H_EDM_1_1.tsv.gz"],
    ):
        with tempfile.TemporaryDirectory() as cache:
            cold, *warm = (timed(ACO, *words, NUMBA_CACHE_DIR=cache).seconds for _ in range(6))
        row(" ".join(Path(word).name[:20] for word in words), median(warm), cold)


def _studies(config: str, *core_counts: int) -> None:
    """From nothing with a cold cache, and then again on the warm cache with each count of cores."""
    header("Cores", "Cache", "Seconds", "Cores busy", "CPU s outside the search", "Largest, MB")
    with _project() as folder:
        for cache, cores in [("cold", 2), *(("warm", count) for count in core_counts)]:
            shutil.rmtree(folder / "results", ignore_errors=True)
            run = _snakemake(folder, "--configfile", config, cores=cores)
            outside = run.cpu - _searching(folder)
            row(cores, cache, run.seconds, run.cpu / run.seconds, outside, run.megabytes)
        idle = median(_snakemake(folder, "--configfile", config).seconds for _ in range(3))
        row(2, "nothing to do", idle, "", "", "")


def workflow() -> None:
    """The default studies."""
    _studies("config/replication.yaml")


def paper() -> None:
    """config/paper.yaml."""
    _studies("config/paper.yaml", 1)


def many_runs() -> None:
    """A study of 20,000 cells of short runs."""
    header("Step", "Seconds", "Largest process, MB")
    with _project() as folder:
        study = ["--config", "studies=many.yaml"]
        for replicates in (5, 50):
            (folder / "many.yaml").write_text(MANY.format(replicates=replicates))
            run = _snakemake(folder, *study, "-n")
            row(f"Plan {20_000 * replicates:,} runs", run.seconds, run.megabytes)
        (folder / "many.yaml").write_text(MANY.format(replicates=10))
        run = _snakemake(folder, *study)
        row("200,000 runs through to the report", run.seconds, run.megabytes)
        results = folder / "results" / "many"
        (results / "runs.csv").unlink()
        run = _snakemake(folder, *study)
        row("Their plan, table, analyses, figures and report alone", run.seconds, run.megabytes)
        run = timed(
            ACO, "analyze", results / "runs.csv", "--response", "gap", "--out", folder / "out"
        )
        row("`aco analyze` on their runs.csv", run.seconds, run.megabytes)
        row("The report's size", "", (results / "report.html").stat().st_size / 1e6)


def readers() -> None:
    """`aco solve` with one plain ant on a file, and on one ten times as large."""
    source = np.random.RandomState(1)

    def lines(table: np.ndarray, separator: str = " ") -> str:
        return pd.DataFrame(table).to_csv(sep=separator, header=False, index=False)

    def cities(n: int) -> str:
        head = f"DIMENSION: {n}\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n"
        return head + lines(
            np.column_stack([np.arange(1, n + 1), source.randint(0, 10**6, (n, 2))])
        )

    def rail(n: int) -> str:
        rows = source.randint(0, 100, (n, 10)) + np.arange(1, 1001, 100)
        return f"1000 {n}\n" + lines(
            np.column_stack([source.randint(1, 3, n), np.full(n, 10), rows])
        )

    header("File", "Size", "Seconds", "At ten times the size")
    for name, problem, size, text, extra in (
        (
            "Pisinger",
            "knapsack",
            400_000,
            lambda n: f"{n} 1000\n" + lines(source.randint(1, 101, (n, 2))),
            [],
        ),
        (
            "CSV",
            "knapsack",
            100_000,
            lambda n: "value,weight\n" + lines(source.rand(n, 2), ","),
            ["capacity=9"],
        ),
        ("rail", "set_cover", 100_000, rail, ["core=false"]),
        ("TSPLIB", "tsp", 10_000, cities, []),
    ):
        seconds = []
        for count in (size, size, 10 * size):  # the first call may compile
            with tempfile.NamedTemporaryFile("w") as file:
                print(text(count), file=file, flush=True)
                plain = ["evaluations=1", "local_search=none", "--json", *extra]
                seconds.append(timed(ACO, "solve", problem, file.name, *plain).seconds)
        row(f"{problem}, {name}", f"{size:,}", *seconds[1:])


if __name__ == "__main__":
    main(start_up, workflow, paper, many_runs, readers)
