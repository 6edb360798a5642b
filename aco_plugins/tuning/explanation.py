"""Why a winner wins: each parameter's importance, and a path to it from the defaults."""

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.ensemble import ExtraTreesRegressor

from aco_plugins.engine.kernels import Floats
from aco_plugins.study.space import Candidate, Space
from aco_plugins.tuning.ledger import Ledger
from aco_plugins.tuning.shares import blanked, features, shares_of

SAMPLES, TREES, MOST_LEAVES = 1024, 60, 2000


class Forest:
    """By what fraction any settings trail the best.

    The race's own model will not do for this. Ranks tell good settings apart, but they do not
    say how bad the bad ones are.
    """

    def __init__(self, space: Space, ledger: Ledger) -> None:
        self.space, runs = space, pd.DataFrame(map(vars, ledger.raced()))
        costs = runs["cost"].astype(float)
        size = costs.abs().groupby(runs["block"] % len(space.training)).transform("mean")
        best = costs.groupby(runs["block"]).transform("min")
        behind = ((costs - best) / size.where(size > 0, 1))[best.notna()]
        shares = shares_of(
            space, map(ledger.candidates.__getitem__, runs["candidate"][behind.index])
        )
        self._trees = ExtraTreesRegressor(TREES, max_leaf_nodes=MOST_LEAVES, random_state=0)
        self._trees.fit(features(space, shares), behind.fillna(behind.max()))

    def predict(self, drafts: Floats) -> Floats:
        """A draft that cannot be run counts as average."""
        shares, feasible = blanked(self.space, drafts)
        behind = self._trees.predict(features(self.space, shares))
        return np.where(feasible, behind, behind[feasible].mean() if feasible.any() else 0)


def importance(forest: Forest) -> dict[str, float]:
    """Sobol's total index: the share of the variance in which a parameter has a part."""
    names = [parameter.name for parameter in forest.space.parameters]
    if len(names) == 1:
        return dict.fromkeys(names, 1.0)
    everywhere = [stats.uniform()] * len(names)
    with np.errstate(invalid="ignore"):  # if all runs tie
        found = stats.sobol_indices(
            func=lambda drafts: forest.predict(drafts.T), n=SAMPLES, dists=everywhere, rng=0
        )
    return dict(zip(names, np.clip(found.total_order, 0, 1).tolist(), strict=True))


def ablation(
    ledger: Ledger, forest: Forest, origin: Candidate, winner: Candidate
) -> list[tuple[str, list[str]]]:
    """Change one parameter at a time to the winner's value, the most promising first."""
    space, now = forest.space, origin
    path: list[tuple[str, list[str]]] = []
    while changes := _possible_changes(space, now, winner):
        steps = [now | {name: winner[name]} for name in changes]
        best = int(np.argmin(forest.predict(shares_of(space, map(space.completed, steps)))))
        now, step = steps[best], f"step {len(path) + 1}"
        ledger.candidates[step] = now
        path.append((step, [changes[best]]))
    if _runs_of(space, now) != _runs_of(space, winner):  # the rest can only change together
        path.append(("", [name for name in winner if now.get(name) != winner[name]]))
    return [*path[:-1], *(("winner", changed) for _, changed in path[-1:])]


def _possible_changes(space: Space, now: Candidate, winner: Candidate) -> list[str]:
    """A conditional parameter changes nothing until what reads it is in use."""
    steps = {name: now | {name: value} for name, value in winner.items()}
    before = _runs_of(space, now)
    return [
        n for n, step in steps.items() if space.can_run(step) and _runs_of(space, step) != before
    ]


def _runs_of(space: Space, candidate: Candidate) -> list[str]:
    return [space.cell(candidate, case).config.identity for case in space.kinds]
