"""Why a winner wins: each parameter's importance, and a path to it from the defaults."""

import numpy as np
from scipy import stats
from sklearn.ensemble import ExtraTreesRegressor

from aco_plugins.analysis.columns import WINNER
from aco_plugins.engine.kernels import Floats
from aco_plugins.study.space import Candidate, Space
from aco_plugins.tuning.ledger import Ledger
from aco_plugins.tuning.scores import with_excess
from aco_plugins.tuning.shares import blanked, features, shares_of

SAMPLES, TREES, MOST_LEAVES = 1024, 60, 2000


class Forest:
    """By what fraction any settings trail the best.

    The race's own model will not do for this. It tells good settings apart, but not how bad the
    bad ones are, and far from its runs it falls back to their mean.
    """

    def __init__(self, space: Space, ledger: Ledger) -> None:
        self.space, runs = space, with_excess(ledger.raced(), len(space.training))
        shares = shares_of(space, (ledger.candidates[name] for name in runs["candidate"]))
        self._trees = ExtraTreesRegressor(TREES, max_leaf_nodes=MOST_LEAVES, random_state=0)
        self._trees.fit(features(space, shares), runs["excess"].fillna(runs["excess"].max()))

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
    # A sample costs one prediction for every parameter, so a large space gets fewer.
    samples = SAMPLES if len(names) <= 20 else SAMPLES // 4
    with np.errstate(invalid="ignore"):  # if all runs tie
        found = stats.sobol_indices(
            func=lambda drafts: forest.predict(drafts.T), n=samples, dists=everywhere, rng=0
        )
    return dict(zip(names, np.clip(found.total_order, 0, 1).tolist(), strict=True))


def ablation(
    ledger: Ledger, forest: Forest, origin: Candidate, winner: Candidate
) -> list[tuple[str, list[str]]]:
    """Change one parameter at a time to the winner's value, the most promising first."""
    space, now = forest.space, origin
    path: list[tuple[str, list[str]]] = []
    while changes := _possible_changes(space, now, winner):
        whole = space.completed(now)
        steps = shares_of(space, (whole | {name: winner[name]} for name in changes))
        best = changes[int(np.argmin(forest.predict(steps)))]
        now, step = now | {best: winner[best]}, f"step {len(path) + 1}"
        ledger.candidates[step] = now
        path.append((step, [best]))
    if _runs_of(space, now) != _runs_of(space, winner):  # the rest can only change together
        path.append(("", [name for name in winner if now.get(name) != winner[name]]))
    return [*path[:-1], *((WINNER, changed) for _, changed in path[-1:])]


def _possible_changes(space: Space, now: Candidate, winner: Candidate) -> list[str]:
    """A conditional parameter changes nothing until what reads it is in use."""
    steps = {
        name: now | {name: value}
        for name, value in winner.items()
        if name not in now or now[name] != value
    }
    before = _runs_of(space, now)
    return [
        n for n, step in steps.items() if space.can_run(step) and _runs_of(space, step) != before
    ]


def _runs_of(space: Space, candidate: Candidate) -> list[str]:
    return [space.cell(candidate, case).config.identity for case in space.kinds]
