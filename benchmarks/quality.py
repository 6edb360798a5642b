"""What the recommended settings reach in a given time, beside the peers in that time."""

import re
from statistics import mean, median
from typing import Any

import numpy as np
import rivals
from common import BIN, OPTIONS, header, known_value, load, main, option, row, timed

from aco_plugins import solve
from aco_plugins.api import Instance
from aco_plugins.solving import solve_with


def _values(
    problem: str, instance: Instance, seconds: float, enough: float = np.nan
) -> list[float]:
    """The value of each seed. A run that reaches `enough`, the optimum, need not go on."""
    settings = {"problem": problem, "instance": instance, "seconds": seconds}
    return [
        solve_with(
            settings | {"seed": seed}, watch=lambda _, best, __: np.isclose(best, enough, 1e-12)
        ).value
        for seed in range(1, OPTIONS.seeds + 1)
    ]


def _summary(values: list[float], best: float) -> tuple[str, float, float]:
    gaps = [100 * abs(value / best - 1) for value in values]
    return (
        f"{sum(gap < 1e-9 for gap in gaps)} of {len(gaps)}",
        round(mean(gaps), 6),
        round(max(gaps), 6),
    )


def covers() -> None:
    """Set covering. The C program gets three seeds and HiGHS one run, of 30 s on rail507."""
    header("File", "Seconds", "Best known", "Reached", "Mean gap %", "Worst", "C ACO", "HiGHS")
    small = dict.fromkeys(
        ("scp41", "scp42", "scp51", "scp61", "scpa1", "scpd1", "scpe1", "scpnre1"), 2
    )
    for name, seconds in (
        small | {"scpclr10": 2, "scpcyc06": 2, "scpnrg1": 10, "rail507": 10}
    ).items():
        file, best = (
            option("data") / "set_cover" / f"{name}.txt",
            known_value(f"set_cover/{name}.txt"),
        )
        instance, peers = load("set_cover", file), ["", ""]
        if seconds > 2:
            theirs = 30 if name == "rail507" else seconds
            costs = [rivals.scp(instance, seed, theirs)[-1][1] for seed in (1, 2, 3)]
            peers = [
                ", ".join(f"{cost:g}" for cost in costs),
                f"{instance.optimum(theirs).value:g}",
            ]
        row(
            name,
            seconds,
            f"{best:g}",
            *_summary(_values("set_cover", instance, seconds, best), best),
            *peers,
        )


def knapsacks() -> None:
    """Knapsacks in 2 s. Optima are the published ones, or else by dynamic programming."""
    header("File", "Reached", "Mean gap %", "Worst", "Greedy's gap %")
    files = sorted(
        file for file in (option("data") / "knapsack").iterdir() if file.suffix != ".csv"
    )
    cases = {f.name[:24]: (load("knapsack", f), known_value(f"knapsack/{f.name}")) for f in files}
    for capacity in (1000, 1_000_000):
        instance = load("knapsack", "random", items=400_000, capacity=capacity)
        cases[f"400,000 random, capacity {capacity:,}"] = instance, instance.optimum(60).value
    for name, (instance, best) in cases.items():
        row(
            name,
            *_summary(_values("knapsack", instance, 2, best), best),
            100 * (1 - instance.greedy() / best),
        )
    for file in sorted((option("data") / "knapsack").glob("*.csv")):
        optima = list(map(float, re.findall(r"^z (\d+)", file.read_text(), re.MULTILINE)))
        found = [
            _values("knapsack", load("knapsack", file, index=at), 2, z)
            for at, z in enumerate(optima)
        ]
        row(
            f"{file.stem}, all {len(optima)}",
            *_summary(list((np.array(found).T / optima).flat), 1),
            "",
        )


def multi_knapsacks() -> None:
    """The 30 instances of mknapcb1 in 2 s each."""
    folder = option("data") / "multi_knapsack"
    known = re.findall(r"5\.100-\d\d\s+(\d+)\s", (folder / "mkcbres.txt").read_text())[:30]
    shares: list[Any] = []
    for index, best in enumerate(map(float, known)):
        instance = load("multi_knapsack", folder / "mknapcb1.txt", index=index)
        shares += [value / best for value in _values("multi_knapsack", instance, 2, best)]
    header("Reached", "Mean gap %", "Worst")
    row(*_summary(shares, 1))


def tours() -> None:
    """Mean gap % in 5 s, beside each peer's over three seeds in 10 s."""
    header("File", "Reached", "Mean gap %", "Worst", "ACOTSP MAX-MIN", "ACOTSP ACS", "FocusedACO")
    for name in ("rat783", "pr2392", "pr1002", "dsj1000"):
        file, best = option("data") / "tsp" / f"{name}.tsp", known_value(f"tsp/{name}.tsp")
        peers: list[Any] = ["", "", ""]
        if name in ("rat783", "pr2392"):
            runs = [
                [rivals.acotsp(file, s, way, "-l", 3, "-t", 10).value for s in (1, 2, 3)]
                for way in ("--mmas", "--acs")
            ]
            iterations = round(
                10 * 200 / rivals.faco(file, 1, "-i", 200).seconds
            )  # it has no time limit
            iterations = round(10 * iterations / rivals.faco(file, 1, "-i", iterations).seconds)
            runs.append([rivals.faco(file, seed, "-i", iterations).value for seed in (1, 2, 3)])
            peers = [_summary(values, best)[1] for values in runs]
        row(name, *_summary(_values("tsp", load("tsp", file), 5, best), best), *peers)


def large_tour() -> None:
    """20,000 uniform cities through `aco solve`, against 0.7124·√(n·area)."""
    header("Seed", "Above the estimate, %", "Seconds in all", "MB")
    for seed in range(1, min(OPTIONS.seeds, 3) + 1):
        run = timed(
            BIN / "aco",
            "solve",
            "tsp",
            "random",
            "cities=20000",
            f"seed={seed}",
            f"instance_seed={100 + seed}",
        )
        length = float(re.findall(r"value\s+(\S+)", run.output)[0])
        row(seed, 100 * (length / (0.7124 * 20_000**0.5 * 1e6) - 1), run.seconds, run.megabytes)


def locations() -> None:
    """Facility location on sortcap in 1 s, against HiGHS."""
    header("Problem", "Optimum", "Reached", "Mean gap %", "Worst", "Default search, s")
    for problem in ("p_median", "p_center", "fixed_charge"):
        instance = load(problem, "sortcap")
        best = instance.optimum(60).value
        summary = _summary(_values(problem, instance, 1, best), best)
        row(
            problem,
            f"{best:,.2f}",
            *summary,
            median(solve(problem, instance, seed=s).seconds for s in (1, 2, 3)),
        )


if __name__ == "__main__":
    # A child inherits its parent's peak memory, so the part that measures it comes first.
    main(large_tour, covers, knapsacks, multi_knapsacks, tours, locations)
