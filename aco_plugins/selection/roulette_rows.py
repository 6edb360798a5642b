"""Roulette over a row of candidates, such as a city's edges, mostly without scanning it.

A row's two heaviest components soon hold nearly all its weight. A spin covers those of the
two that are open, and all the rest whether open or not. Only if it falls on the rest is the
row read, and if it falls on a closed one the step is taken again by a plain scan.
"""

from typing import Any, NamedTuple

import numpy as np

from aco_plugins.api import Buffer, Context, Floats, Integers, Picker, Random, Trails, compiled


@compiled
class Favourites(NamedTuple):
    scan: Picker
    weights: Floats
    width: int
    heaviest: Integers  # for each row, two components
    masses: Floats  # for each row, their weights and that of the rest

    def begin(self) -> None:
        pass

    def pick(self, problem: Any, solution: Buffer, rng: Random) -> int:
        row = np.uint32(problem.row())
        first, second = self.heaviest[row, 0], self.heaviest[row, 1]
        one = self.masses[row, 0] * problem.allows(first)
        both = one + self.masses[row, 1] * problem.allows(second)
        mark = rng.random() * (both + self.masses[row, 2])
        if mark < both:
            return second + (first - second) * (mark < one)
        mark -= both
        for component in range(row * self.width, (row + 1) * self.width):
            counted = problem.allows(component) * (component != first) * (component != second)
            mark -= self.weights[np.uint32(component)] * counted
            if mark < 0.0:
                return component
        return self.scan.pick(problem, solution, rng)

    def refresh(self, trails: Trails) -> None:
        for row in range(len(self.heaviest)):
            weights = self.weights[row * self.width : (row + 1) * self.width]
            first, second, most, next_most, rest = 0, 0, 0.0, 0.0, 0.0
            for slot, weight in enumerate(weights):
                second = first if weight > most else slot if weight > next_most else second
                first = slot if weight > most else first
                rest += min(weight, next_most)
                most, next_most = max(most, weight), max(next_most, min(most, weight))
            self.heaviest[row, 0] = row * self.width + first
            self.heaviest[row, 1] = row * self.width + second
            self.masses[row, 0], self.masses[row, 1], self.masses[row, 2] = most, next_most, rest


def favourites(run: Context, scan: Picker) -> Favourites:
    """Until the first refresh, a row's first component stands for its heaviest."""
    width, weights = run.space.row, run.trails.weights
    rows = weights.size // width
    table = weights[: rows * width].reshape(rows, width)
    masses = np.column_stack([table[:, 0], np.zeros(rows), table[:, 1:].sum(axis=1)])
    heaviest = np.repeat(np.arange(rows)[:, None] * width, 2, axis=1)
    return Favourites(scan, weights, width, heaviest, masses)
