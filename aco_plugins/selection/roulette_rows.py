"""Roulette over a row of candidates, such as a city's edges, mostly without scanning it.

A row's two heaviest components soon hold nearly all its weight. A spin covers those of the
two that are open, and all the rest whether open or not. Only if it falls on the rest is the
row read, and if it falls on a closed one it is spun again over the open ones.
"""

from typing import Any, NamedTuple

import numpy as np

from aco_plugins.api import Buffer, Context, Floats, Integers, Picker, Random, Trails, compiled
from aco_plugins.engine.offer import LEAST_TOTAL


@compiled
class Favourites(NamedTuple):
    scan: Picker
    others: Floats  # the weights, with 0 for each row's heaviest two
    width: int
    heaviest: Integers  # for each row, two components
    masses: Floats  # for each row, their weights and that of the rest
    totals: Floats

    def begin(self) -> None:
        pass

    def pick(self, problem: Any, solution: Buffer, rng: Random) -> int:
        row: Any = np.uint32(problem.row())
        first, second = self.heaviest[row, 0], self.heaviest[row, 1]
        one = self.masses[row, 0] * problem.allows(first)
        both = one + self.masses[row, 1] * problem.allows(second)
        mark = rng.random() * (both + self.masses[row, 2])
        if mark < both and both >= LEAST_TOTAL:
            return second + (first - second) * (mark < one)
        start, rest = row * self.width, 0.0
        for slot in range(self.width):  # no early exit: it would be mispredicted
            component = np.uint32(start + slot)
            rest += self.others[component] * problem.allows(component)
            self.totals[np.uint32(slot)] = rest
        if both + rest < LEAST_TOTAL:  # none is open, or the weights have underflowed
            return self.scan.pick(problem, solution, rng)
        mark = mark if mark < both + rest else rng.random() * (both + rest)
        passed = 0
        for slot in range(self.width - 1):
            passed += both + self.totals[np.uint32(slot)] <= mark
        return start + passed if mark >= both else second + (first - second) * (mark < one)

    def refresh(self, trails: Trails) -> None:
        for row in range(len(self.heaviest)):
            start = row * self.width
            weights = trails.weights[start : start + self.width]
            first, second, most, next_most, rest = 0, 0, 0.0, 0.0, 0.0
            for slot, weight in enumerate(weights):
                second = first if weight > most else slot if weight > next_most else second
                first = slot if weight > most else first
                rest += min(weight, next_most)
                self.others[start + slot] = weight
                most, next_most = max(most, weight), max(next_most, min(most, weight))
            self.heaviest[row, 0], self.heaviest[row, 1] = start + first, start + second
            self.others[start + first] = self.others[start + second] = 0.0
            self.masses[row, 0], self.masses[row, 1], self.masses[row, 2] = most, next_most, rest


def favourites(run: Context, scan: Picker) -> Favourites:
    """Until the first refresh, a row's first component stands for its heaviest."""
    width, weights = run.space.row, run.trails.weights
    rows = weights.size // width
    table = weights[: rows * width].reshape(rows, width)
    masses = np.column_stack([table[:, 0], np.zeros(rows), table[:, 1:].sum(axis=1)])
    heaviest = np.repeat(np.arange(rows)[:, None] * width, 2, axis=1)
    others = weights.copy()
    others[heaviest] = 0
    return Favourites(scan, others, width, heaviest, masses, np.empty(width))
