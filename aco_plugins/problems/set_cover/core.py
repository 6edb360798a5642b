"""The columns that are worth searching among."""

from functools import lru_cache

import numpy as np

from aco_plugins.problems.lagrangian import prices
from aco_plugins.problems.set_cover.instance import SetCover

PER_ROW = 5
FEW = 500  # so few columns are all kept


@lru_cache(maxsize=1)
def core_of(instance: SetCover) -> SetCover:
    """The instance with only the columns of least Lagrangian reduced cost, in each row and in all.

    Columns keep their numbers. The others cover nothing.
    """
    costs, rows = instance.costs, instance.rows
    if costs.size <= FEW:
        return instance
    matrix, entry_rows = instance.matrix().tocsc(), instance.entry_rows()
    shares = (costs / np.maximum(np.diff(matrix.indptr), 1))[instance.columns]
    start = np.minimum.reduceat(shares, instance.starts[:-1])
    reduced = costs - matrix.T @ prices(costs, matrix, np.ones(rows), instance.greedy(), start)
    rank = np.empty(costs.size, np.int64)
    rank[np.argsort(reduced, kind="stable")] = np.arange(costs.size)
    kept = rank < max(FEW, PER_ROW * rows)
    by_rank = np.sort(entry_rows * costs.size + rank[instance.columns]) % costs.size
    leading = np.arange(by_rank.size) - instance.starts[entry_rows] < PER_ROW
    kept |= np.isin(rank, by_rank[leading])
    entries = kept[instance.columns]
    starts = np.searchsorted(entry_rows[entries], np.arange(rows + 1))
    return SetCover(costs, starts, instance.columns[entries])
