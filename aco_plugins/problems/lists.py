"""A sparse matrix of ones, by rows or by columns."""

from typing import Any, NamedTuple

import numpy as np

from aco_plugins.api import Integers, compiled


@compiled
class Lists(NamedTuple):
    """Lists of indices, end to end. They are unsigned, which spares a check at every use."""

    starts: Integers
    entries: Any

    def of(self, owner: int) -> Integers:
        return self.entries[self.starts[owner] : self.starts[owner + 1]]


def owners(lists: Lists) -> Integers:
    """For each entry, the list that it is in."""
    return np.repeat(np.arange(lists.starts.size - 1, dtype=np.uint32), np.diff(lists.starts))


def transposed(lists: Lists, count: int) -> Lists:
    """For each of `count` indices, the lists that it is in."""
    keys = lists.entries.astype(np.min_scalar_type(count))  # up to 16 bits sort in linear time
    starts = np.append(0, np.bincount(keys, minlength=count).cumsum())
    return Lists(starts, owners(lists)[keys.argsort(kind="stable")])
