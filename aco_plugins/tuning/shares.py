"""Candidates as rows of shares from 0 to 1, which are blank where a parameter does not act."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from aco_plugins.engine.kernels import Floats
from aco_plugins.errors import AcoError
from aco_plugins.study.space import Candidate, Space

TRIES = 3  # drafts of one combination of choices, before it counts as declined


def candidate_at(space: Space, shares: Floats) -> Candidate | None:
    """None if it cannot be run."""
    with suppress(AcoError):
        return space.acting(space.draft(shares.tolist()))
    return None


def shares_of(space: Space, candidates: Iterable[Candidate]) -> Floats:
    rows = [
        [p.share(each[p.name]) if p.name in each else np.nan for p in space.parameters]
        for each in candidates
    ]
    return np.array(rows, float).reshape(-1, len(space.parameters))


def blanked(space: Space, drafts: Floats) -> tuple[Floats, Floats]:
    """The drafts with their blanks, and whether each can be run.

    Asking the plugins takes time, so one draft speaks for all that make the same choices.
    """
    counts = np.array([0 if p.ordered else len(p.choices) for p in space.parameters])
    alike = defaultdict(list)
    for row, choices in enumerate((drafts * counts).astype(int).tolist()):
        alike[tuple(choices)].append(row)
    shares, feasible = drafts.copy(), np.zeros(len(drafts), bool)
    for rows in alike.values():
        tried = (candidate_at(space, drafts[row]) for row in rows[:TRIES])
        if (witness := next((each for each in tried if each is not None), None)) is not None:
            idle = [p.name not in witness for p in space.parameters]
            shares[np.ix_(rows, idle)], feasible[rows] = np.nan, True
    return shares, feasible


def features(space: Space, shares: Floats) -> Floats:
    """A column for each number and each category. A blank is the middle of its column."""
    columns = []
    for parameter, column in zip(space.parameters, shares.T, strict=True):
        count = len(parameter.choices)
        chosen = np.floor(column * count)
        if not parameter.ordered:
            columns += [np.sign(np.abs(chosen - at)) for at in range(count if count > 2 else 1)]
        else:
            columns.append((chosen + 0.5) / count if count else column)
    return np.nan_to_num(np.column_stack(columns), nan=0.5)
