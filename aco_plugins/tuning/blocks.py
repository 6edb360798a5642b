"""The instance and the seed that each block of a race stands for."""

import math

from aco_plugins.analysis.columns import RACING
from aco_plugins.study.cases import Case
from aco_plugins.study.cells import Run, runs_of
from aco_plugins.study.space import Candidate, Space
from aco_plugins.tuning.baselines import PRESETS, baseline_settings
from aco_plugins.tuning.ledger import Entry, Trial

ENOUGH = 20  # blocks on which to judge a winner


def judging_cases(space: Space) -> list[Case]:
    return space.held_out or space.training[:ENOUGH]


def judging_blocks(space: Space) -> int:
    file, count = space.study.file, len(judging_cases(space))
    given = "replicates" in file.model_fields_set
    return count * (file.replicates if given else math.ceil(ENOUGH / count))


def run_of(space: Space, entry: Entry | Trial, candidate: Candidate) -> Run:
    """The blocks go through the instances, and then through them again with other seeds."""
    racing = entry.phase in RACING
    cases = space.training if racing else judging_cases(space)
    lap, at = divmod(entry.block, len(cases))
    preset = (
        baseline_settings(space, entry.candidate, cases[at]) if entry.candidate in PRESETS else {}
    )
    cell, stream = space.cell(candidate, cases[at], preset), "race" if racing else "verdict"
    return next(runs_of(space.study, cell, 1, f"{stream} {cases[at].name}", first=lap + 1))
