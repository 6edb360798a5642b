"""The columns that are worth searching among."""

from functools import lru_cache

import numpy as np

from aco_plugins.api import Integers
from aco_plugins.problems.set_cover.instance import SetCover

PER_ROW = 5
FEW = 500  # so few columns are all kept
SHARE = 0.25


@lru_cache(maxsize=1)
def core_of(instance: SetCover) -> SetCover:
    """The instance with only the columns of least Lagrangian reduced cost, in each row and in all.

    Columns keep their numbers. The others cover nothing.
    """
    costs, rows = instance.costs, instance.rows
    if costs.size <= FEW:
        return instance
    _, reduced, bound = instance.relaxed
    ranked = np.argsort(reduced, kind="stable")
    # A cover costs at least the bound plus its columns' reduced costs, and none takes much of that.
    useful = np.count_nonzero(reduced <= SHARE * (instance.greedy() - bound))
    kept = _leading_in_rows(instance, ranked)
    kept[ranked[: min(max(FEW, PER_ROW * rows), useful)]] = True
    entries = np.flatnonzero(kept[instance.columns])
    return SetCover(costs, np.searchsorted(entries, instance.starts), instance.columns[entries])


def _leading_in_rows(instance: SetCover, ranked: Integers) -> Integers:
    """Whether each column is among the first few of any row."""
    rank, leading = np.argsort(ranked).astype(np.int32), np.zeros(ranked.size + 1, bool)
    ranks, lengths = rank[instance.columns], np.diff(instance.starts)
    for _ in range(PER_ROW):
        least = np.minimum.reduceat(ranks, instance.starts[:-1])
        leading[least] = True
        ranks[ranks == np.repeat(least, lengths)] = ranked.size
    return leading[rank]
