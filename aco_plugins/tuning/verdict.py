"""The round after the race, which judges and explains its winner on runs that it has not seen."""

import numpy as np
from scipy import stats

from aco_plugins.engine.kernels import Floats
from aco_plugins.study.designs import Racing
from aco_plugins.study.space import Candidate, Space
from aco_plugins.study.survey import Survey
from aco_plugins.tuning.baselines import PRESETS, baselines, own_baseline
from aco_plugins.tuning.blocks import judging_blocks, judging_cases
from aco_plugins.tuning.ledger import Entry, Ledger
from aco_plugins.tuning.model import Model
from aco_plugins.tuning.shares import blanked, shares_of

MILESTONES = (0, 1 / 8, 1 / 4, 1 / 2)  # shares of the race after which its leader is judged
SAMPLES = 1024


def verdict_round(survey: Survey, design: Racing, ledger: Ledger, model: Model) -> list[Entry]:
    space, winner = survey.space, ledger.candidates[ledger.survivors[0]]
    ledger.importance = _importance(model)
    rivals = {name: Candidate() for name in baselines(space, judging_cases(space))}
    rivals |= {f"start {name}": start for name, start in survey.starts.items()}
    if (own := own_baseline(space)) not in rivals and not survey.starts:
        rivals["first guess"] = space.completed(survey.usual)
    ledger.candidates |= {"winner": winner} | rivals
    blocks = range(judging_blocks(space))
    entries = [Entry("held_out", name, block) for name in ("winner", *rivals) for block in blocks]
    if few := blocks[: design.detail_runs]:
        origin = own if own in rivals else next(name for name in rivals if name not in PRESETS)
        ledger.path = [(origin, []), *_ablation(ledger, model, rivals[origin], winner)]
        steps = [name for name, _ in ledger.path[1:-1]]
        entries += [Entry("ablation", name, block) for name in steps for block in few]
        ledger.leaders = _milestones(ledger)
        leaders = dict.fromkeys(name for _, name in ledger.leaders[:-1])
        entries += [Entry("progress", name, block) for name in leaders for block in few]
    return entries


def _milestones(ledger: Ledger) -> list[tuple[int, str]]:
    total = len(ledger.raced())
    nearest = (min(ledger.leaders, key=lambda x: abs(x[0] - part * total)) for part in MILESTONES)
    earlier = {runs: name for runs, name in nearest if runs < total}
    return [*earlier.items(), (total, "winner")]


def _ablation(
    ledger: Ledger, model: Model, origin: Candidate, winner: Candidate
) -> list[tuple[str, list[str]]]:
    """Change one parameter at a time to the winner's value, the most promising first."""
    space, now = model.space, origin
    path: list[tuple[str, list[str]]] = []
    while changes := _possible_changes(space, now, winner):
        steps = [now | {name: winner[name]} for name in changes]
        shares, _ = blanked(space, shares_of(space, map(space.completed, steps)))
        best = int(np.argmin(model.mean(shares)))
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


def _importance(model: Model) -> dict[str, float]:
    """Sobol's total index: the share of the model's variance in which a parameter has a part."""
    space = model.space

    def scores(drafts: Floats) -> Floats:
        shares, feasible = blanked(space, drafts.T)
        mean = np.concatenate(list(map(model.mean, np.array_split(shares, len(shares) // SAMPLES))))
        return np.where(feasible, mean, mean[feasible].mean() if feasible.any() else 0)

    everywhere = [stats.uniform()] * len(space.parameters)
    found = stats.sobol_indices(func=scores, n=SAMPLES, dists=everywhere, rng=0)
    indices = np.clip(np.ravel(found.total_order), 0, 1).tolist()
    return {p.name: index for p, index in zip(space.parameters, indices, strict=True)}
