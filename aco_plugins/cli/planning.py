"""`aco plan`."""

import csv
import json
import sys
from pathlib import Path

from aco_plugins.errors import AcoError, located
from aco_plugins.execution.pilot import estimate_seconds
from aco_plugins.experiment.experiment import Experiment
from aco_plugins.experiment.old_runs import why_again
from aco_plugins.files import inert
from aco_plugins.plugins.resolve import BUDGET_COLUMNS
from aco_plugins.store import Store
from aco_plugins.study.cells import Run, runs_of
from aco_plugins.study.file import read_study
from aco_plugins.tuning.blocks import judging_blocks
from aco_plugins.tuning.race import Race


def print_plan(path: Path, pilot: bool) -> None:
    experiment = _experiment(path)
    study, runs = experiment.study, experiment.runs
    missing = [run for run, key in zip(runs, experiment.found(runs), strict=True) if not key]
    lines = {"study": f"{study.name} is valid", "design": study.design.kind}
    lines |= _of_race(experiment.race) if experiment.race else _of_cells(experiment)
    if standing := experiment.standing():
        lines["now"] = standing
    else:
        lines |= {"stored": str(len(runs) - len(missing)), "to run": str(len(missing))}
    lines["outputs"] = ", ".join([*experiment.analyses, *experiment.figures])
    for label, text in lines.items():
        print(f"{label:<9}{text}", flush=True)
    for reason in why_again(experiment.store, missing, experiment.configs.codes):
        print(f"{'stale':<9}{reason}")
    for effect, aliases in study.design.aliases(study.factors):
        print(f"{'alias':<9}{effect} = {aliases}")
    for sentence in experiment.race.survey.unusable if experiment.race else ():
        print(f"{'note':<9}{sentence}")
    if pilot:
        with located(path):
            _print_cost(experiment, missing)


def _experiment(path: Path) -> Experiment:
    return Experiment.of([read_study(path)], Store())[-1]


def _of_cells(experiment: Experiment) -> dict[str, str]:
    factors = (f"{name} ({len(levels)})" for name, levels in experiment.shape.levels.items())
    return {
        "factors": ", ".join(factors) or "none",
        "cells": str(len(experiment.cells)),
        "runs": f"{experiment.shape.runs} ({experiment.study.file.replicates} replicates)",
    }


def _of_race(race: Race) -> dict[str, str]:
    space = race.space
    return {
        "tuned": ", ".join(parameter.name for parameter in space.parameters),
        "training": f"{len(space.training)} instances, and {len(space.held_out)} held out",
        "budget": race.design.budget(),
        "verdict": f"{judging_blocks(space)} more runs of the winner and of each rival, and "
        f"{race.design.detail_runs} for each point of its progress and ablation",
    }


def _print_cost(experiment: Experiment, missing: list[Run]) -> None:
    race, share, what = experiment.race, 1.0, ""
    if race and experiment.standing():
        if race.design.cpu_seconds or not experiment.has_winners:
            return
        # Its runs are not known, so the cells that validated it stand for them.
        missing = [run for cell in experiment.cells for run in runs_of(experiment.study, cell, 1)]
        share = (race.design.most_runs - len(race.ledger.raced())) / len(missing)
        what = " for the race"
    if missing:
        seconds, timed = estimate_seconds(missing, experiment.configs, may_fail=bool(race))
        cost = f"about {_duration(share * seconds)} of CPU time{what}"
        print(f"{'cost':<9}{cost}, from a pilot of {timed} runs")


def print_cells(path: Path) -> None:
    experiment = _experiment(path)
    if experiment.race:
        raise AcoError(f"{path}: a race chooses its cells as it goes, so there are none to list.")
    experiment.require_finished_races()
    rows = []
    for cell in experiment.cells:
        settings = {
            BUDGET_COLUMNS.get(k, k): v for k, v in json.loads(cell.config.settings).items()
        }
        levels = dict(zip(experiment.shape.levels, cell.levels, strict=True))
        rows.append(
            levels | {"runs": cell.copies * experiment.study.file.replicates} | settings | levels
        )
    header = list(dict.fromkeys(name for row in rows for name in row))
    table = [header, *([row.get(name) for name in header] for row in rows)]
    csv.writer(sys.stdout, lineterminator="\n").writerows([map(inert, row) for row in table])


def _duration(seconds: float) -> str:
    for unit, size in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{seconds:.2g} seconds" if seconds < 100 else f"{seconds:.0f} seconds"
