"""The round after the race, which judges and explains its winner on runs that it has not seen."""

from aco_plugins.analysis.columns import WINNER
from aco_plugins.study.designs import Racing
from aco_plugins.study.space import Candidate
from aco_plugins.study.survey import Survey
from aco_plugins.tuning.baselines import PRESETS, baselines, own_baseline
from aco_plugins.tuning.blocks import judging_blocks, judging_cases
from aco_plugins.tuning.explanation import Forest, ablation, importance
from aco_plugins.tuning.ledger import Entry, Ledger

MILESTONES = (0, 1 / 8, 1 / 4, 1 / 2)  # shares of the race after which its leader is judged


def verdict_round(survey: Survey, design: Racing, ledger: Ledger) -> list[Entry]:
    space, winner = survey.space, ledger.candidates[ledger.survivors[0]]
    forest = Forest(space, ledger)
    ledger.importance = importance(forest)
    rivals = {name: Candidate() for name in baselines(space, judging_cases(space))}
    rivals |= {f"start {name}": start for name, start in survey.starts.items()}
    if (own := own_baseline(space)) not in rivals and not survey.starts:
        rivals["first guess"] = space.completed(survey.usual)
    ledger.candidates |= {WINNER: winner} | rivals
    blocks = range(judging_blocks(space))
    entries = [Entry("held_out", name, block) for name in (WINNER, *rivals) for block in blocks]
    if few := blocks[: design.detail_runs]:
        origin = own if own in rivals else next(name for name in rivals if name not in PRESETS)
        ledger.path = [(origin, []), *ablation(ledger, forest, rivals[origin], winner)]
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
    return [*earlier.items(), (total, WINNER)]
