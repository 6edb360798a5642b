"""Greedy and optimal knapsack values."""

from time import monotonic

import numpy as np

from aco_plugins.api import Integers

MOST_STATES = 5_000_000


def greedy_value(values: Integers, weights: Integers, capacity: int) -> int:
    """Take whatever still fits, in order of value ÷ weight."""
    values, weights, total = _worth_deciding(values, weights, capacity)
    for value, weight in zip(values.tolist(), weights.tolist(), strict=True):
        if weight <= capacity:
            capacity -= weight
            total += value
    return total


def best_value(
    values: Integers, weights: Integers, capacity: int, seconds: float
) -> tuple[int, bool]:
    """The optimum by dynamic programming, and whether it was proved within the limits.

    Start from the items that fit in order of efficiency, and reconsider those on either
    side of the break in turn. Only loads that are undominated and might still beat the best
    are kept, so the work does not depend on the size of the capacity.
    """
    deadline = monotonic() + seconds
    best = greedy_value(values, weights, capacity)
    values, weights, free_value = _worth_deciding(values, weights, capacity)
    efficiency = values / weights
    inside = outside = int(np.searchsorted(weights.cumsum(), capacity, side="right"))
    load = np.array([weights[:inside].sum()])
    worth = np.array([values[:inside].sum() + free_value])
    while load.size and (inside > 0 or outside < values.size):
        if monotonic() > deadline or load.size > MOST_STATES:
            return best, False
        if outside < values.size and (inside == 0 or (inside + outside) % 2):
            item, sign, outside = outside, 1, outside + 1
        else:
            item, sign, inside = inside - 1, -1, inside - 1
        load, worth = _undominated(
            np.append(load, load + sign * weights[item]),
            np.append(worth, worth + sign * values[item]),
        )
        room = capacity - load
        best = int(worth[room >= 0].max(initial=best))
        # Room fills at best like the next item outside; excess goes like the next inside.
        filling = efficiency[outside] if outside < values.size else 0.0
        shedding = efficiency[inside - 1] if inside else 1e200
        change = room * np.where(room >= 0, filling, shedding)
        hopeful = change + 1e-12 * np.abs(change) >= best + 1 - worth
        load, worth = load[hopeful], worth[hopeful]
    return best, True


def _worth_deciding(
    values: Integers, weights: Integers, capacity: int
) -> tuple[Integers, Integers, int]:
    """The items that fit and weigh something, most efficient first, and the weightless' value."""
    open_items = np.flatnonzero((weights > 0) & (weights <= capacity))
    order = open_items[np.argsort(-values[open_items] / weights[open_items], kind="stable")]
    return values[order], weights[order], int(values[weights == 0].sum())


def _undominated(load: Integers, worth: Integers) -> tuple[Integers, Integers]:
    order = np.lexsort((-worth, load))
    load, worth = load[order], worth[order]
    keep = np.append(True, worth[1:] > np.maximum.accumulate(worth)[:-1])
    return load[keep], worth[keep]
