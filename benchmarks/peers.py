"""The same work beside each peer, on one core."""

import tempfile
from pathlib import Path
from statistics import mean, median
from time import perf_counter

import numpy as np
import rivals
from common import OPTIONS, header, known_value, load, main, option, row, timed

from aco_plugins import solve

MAX_MIN = {"update": "max_min", "ants": 25, "candidates": 20, "alpha": 1, "beta": 2}
MAX_MIN |= {"evaporation": 0.02, "limit_ratio": 0, "new_edges": 0, "best_every": 0, "p_best": 0.1}
FACO = ["--alg", "mmas", "--cand-list-size", 20, "--beta", 2, "--rho", 0.98, "-a", 25]
TOURS = ("d198", "rat783", "pr1002", "pr2392")
SEEDS = (1, 2, 3)


def _tours(search: str, iterations: int) -> None:
    header(
        "File", "Ours, tours/s", "Gap %", "FocusedACO", "Gap %", "Ratio", "ACOTSP", "Gap %", "Ratio"
    )
    for name in TOURS:
        file, best = option("data") / "tsp" / f"{name}.tsp", known_value(f"tsp/{name}.tsp")
        local, tours = int(search != "none"), 25 * iterations
        settings = MAX_MIN | {"local_search": search, "iterations": iterations}
        solve("tsp", load("tsp", file), **settings | {"iterations": 1})
        runs: list[list[tuple[float, float]]] = [[], [], []]
        for seed in SEEDS:
            result = solve("tsp", load("tsp", file), seed=seed, **settings)
            runs[0].append((result.value, result.seconds))
            runs[1].append(
                rivals.faco(file, seed, *FACO, "--local-search", local, "-i", iterations)
            )
        # ACOTSP is slow, and its speed hardly changes in a run, so it gets a tenth of the tours.
        shared = ["--mmas", "-l", local, "-m", 25, "-g", 20, "-e", 0.02, "-t", 0.0001]
        value, seconds = rivals.acotsp(file, 1, *shared, "-s", tours // 10)
        runs[2].append((value, 10 * seconds))
        speeds = [tours / median(seconds for _, seconds in each) for each in runs]
        gaps = [100 * (mean(value for value, _ in each) / best - 1) for each in runs]
        row(
            name,
            speeds[0],
            gaps[0],
            *(x for at in (1, 2) for x in (speeds[at], gaps[at], speeds[0] / speeds[at])),
        )


def tours() -> None:
    """MAX-MIN with 25 ants and 20 candidates, 2,000 iterations."""
    _tours("none", 2000)


def tours_with_two_opt() -> None:
    """The same with 2-opt, 400 iterations."""
    _tours("two_opt", 400)


def covers() -> None:
    """Median time to the best cost that the C program reaches in 2 s, seed by seed."""
    header("File", "Its costs", "Its ms", "Our ms", "Ratio", "Our preparation, ms")
    for name in ("scp41", "scp51", "scpa1", "scpd1", "scpnre1", "scpnrg1"):
        file = option("data") / "set_cover" / f"{name}.txt"
        solve("set_cover", "random", evaluations=1)
        instance, started = load("set_cover", file), perf_counter()
        first = solve("set_cover", instance, evaluations=1)
        preparation = perf_counter() - started - first.seconds
        theirs, ours = [], []
        for seed in range(1, OPTIONS.seeds + 1):
            theirs.append(rivals.scp(file, seed, 2)[-1])
            trace = solve("set_cover", instance, seed=seed, seconds=0.5).trace
            reached = trace[trace[:, 1] <= theirs[-1][1], 0]
            again = reached.size and solve(
                "set_cover", instance, seed=seed, evaluations=int(reached[0])
            )
            ours.append(again.seconds if again else np.inf)
        costs, their_time = sorted(cost for _, cost in theirs), median(time for time, _ in theirs)
        row(
            name,
            f"{costs[0]:g} to {costs[-1]:g}",
            1e3 * their_time,
            1e3 * median(ours),
            their_time / median(ours),
            1e3 * preparation,
        )


def knapsacks() -> None:
    """Solutions a second at 1,000 items, filled with a heuristic, at the C++ program's settings."""
    instance, settings = (
        load("knapsack", "random"),
        {"selection": "roulette", "local_search": "none"},
    )
    settings |= {"ants": 50, "evaporation": 0.3, "alpha": 1.5, "beta": 2.5, "fill": "complete"}
    with tempfile.TemporaryDirectory() as folder:
        (data := Path(folder) / "data").mkdir()
        items = [f"{v:g} {w:g}" for v, w in zip(instance.values, instance.weights, strict=True)]
        (data / "knapsack-instance.txt").write_text("\n".join(["1000", "1000", *items]))
        theirs = 15 * 20_000 / timed(option("knapsack"), cwd=folder).seconds  # its fixed budget
    ours = 20_000 / median(
        solve("knapsack", instance, seed=s, evaluations=20_000, **settings).seconds for s in SEEDS
    )
    header("Ours", "aco-knapsack-cpp", "Ratio")
    row(ours, theirs, ours / theirs)


if __name__ == "__main__":
    main(tours, tours_with_two_opt, covers, knapsacks)
