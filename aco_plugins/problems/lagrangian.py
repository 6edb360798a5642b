"""Prices for the constraints of a 0/1 program, which single out the promising variables."""

from typing import Any

import numpy as np

from aco_plugins.api import Floats

WORK = 3e8  # matrix entries visited in all, which bounds the steps on a large instance
STALLED = 12


def prices(costs: Floats, matrix: Any, needs: Floats, upper: float, start: Floats) -> Floats:
    """Lagrangian multipliers for: minimise costs·x with matrix·x ≥ needs, by subgradient steps.

    `upper` is the cost of any feasible solution.
    """
    current, best, best_bound = start, start, -np.inf
    pace, stalled, across = 1.0, 0, matrix.T
    for _ in range(int(np.clip(WORK / max(matrix.size, 1), 100, 1000))):
        reduced = costs - across @ current
        bound = needs @ current + reduced[reduced < 0].sum()
        stalled += 1
        if bound > best_bound:
            best, best_bound, stalled = current, bound, 0
        elif stalled == STALLED:
            pace, stalled = pace / 2, 0
        shortfall = needs - matrix @ (reduced < 0).astype(float)
        shortfall[(current == 0) & (shortfall < 0)] = 0
        if pace < 1e-3 or not shortfall.any():
            break
        current = np.maximum(
            current + pace * (upper - bound) / (shortfall @ shortfall) * shortfall, 0
        )
    return best
