"""What a race writes besides its runs: its winner, its methods, and a summary for analyses."""

from collections.abc import Iterable
from importlib import metadata
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from ruamel.yaml import YAML

from aco_plugins.analysis.columns import WINNER
from aco_plugins.analysis.findings import Findings
from aco_plugins.analysis.phrases import counted, listing, number, point
from aco_plugins.analysis.raced import Raced
from aco_plugins.files import replacing
from aco_plugins.report.methods import gap_sentence
from aco_plugins.report.provenance import kept_runs, origins_of, readings
from aco_plugins.settings import UNSET
from aco_plugins.study.cells import Run
from aco_plugins.study.parameters import Parameter
from aco_plugins.tuning.blocks import judging_blocks, run_of
from aco_plugins.tuning.ledger import Trial
from aco_plugins.tuning.race import Race

FEW_BLOCKS = 3
PRESET_NAMES = {"plain": "defaults", "recommended": "problem's recommended values"}


def write_best(path: Path, race: Race) -> None:
    with replacing(path) as draft:
        YAML().dump(race.winner().settings, draft)


def summary_of(race: Race) -> Raced:
    ledger, columns = race.ledger, {p.name: p.factor.column for p in race.space.parameters}

    def values(name: str) -> dict[str, Any]:
        given = ledger.candidates[name]
        names = (factor.name for factor in race.space.study.factors if factor.name in given)
        return {columns[name]: _label(given[name]) for name in names}

    def failure(trial: Trial) -> dict[str, Any]:
        run = run_of(race.space, trial, ledger.candidates[trial.candidate])
        instance = run.cell.config.instance
        return {
            "candidate": trial.candidate,
            "phase": trial.phase,
            "settings": point(values(trial.candidate)),
            "instance": instance.file or point(instance.settings),
            "seed": str(run.seed),
            "reason": ledger.failures[run.key][0],
        }

    return Raced(
        runs=len(ledger.raced()),
        unseen=bool(race.space.held_out),
        ranges={p.factor.column: _range(p) for p in _as_written(race)},
        survivors={name: values(name) for name in ledger.survivors},
        importance={columns[name]: index for name, index in ledger.importance.items()},
        leaders=ledger.leaders if race.design.detail_runs else [],
        path=[
            (name, point(_among(values(WINNER), changed, columns))) for name, changed in ledger.path
        ],
        failures=[failure(trial) for trial in ledger.trials if trial.cost is None],
    )


def describe_race(
    race: Race, wanted: list[Run], runs: pd.DataFrame, stored: pa.Table, outside: dict[str, str]
) -> tuple[Findings, str]:
    """A report's overview and methods. The analysis `race` has its findings."""
    space, ledger = race.space, race.ledger
    old = kept_runs(wanted, runs)
    found = Findings("Runs and methods", cautions=[*race.survey.unusable, *old])
    found.tables["files"] = readings(race.store, race.survey.cells)
    found.tables["provenance"], software = origins_of(stored, outside)
    raced, tuned = ledger.raced(), race.winner().tunable
    blocks = len({trial.block for trial in raced})
    if blocks < FEW_BLOCKS:
        found.cautions.append(
            f"The budget was spent after {counted(blocks, 'block')}, each an instance with a seed. "
            "That is too few to choose well, so raise it."
        )
    ranges = "; ".join(f"{p.factor.column} {_in_words(p)}" for p in _as_written(race))
    fixed = {k: v for k, v in space.study.settings.items() if k not in tuned}
    judged = counted(len(space.held_out), "held-out instance") if space.held_out else "fresh seeds"
    sentences = [
        f"The settings were tuned by racing, with a budget of {race.design.budget()}: "
        f"{len(raced):,} runs of {len({trial.candidate for trial in raced}):,} candidates in "
        f"{counted(raced[-1].round, 'round')}, on {min(blocks, len(space.training)):,} of "
        f"{counted(len(space.training), 'training instance')}.",
        "Each run was scored by its excess over the best run with its instance and seed. A "
        f"Gaussian process of those scores (scikit-learn {metadata.version('scikit-learn')}) "
        "proposed new candidates and chose the survivors.",
        f"Seeds were all derived from {space.study.file.seed}.",
        f"The factors were: {ranges}.",
        f"Held fixed were: {point(fixed)}." if fixed else "",
        f"Other settings were left at the {PRESET_NAMES[space.study.file.preset]}.",
        f"The winner and its rivals then had {judging_blocks(space):,} runs each on {judged}.",
        *old,
        gap_sentence(runs),
        software,
    ]
    return found, " ".join(filter(None, sentences))


def _as_written(race: Race) -> list[Parameter]:
    order = [factor.name for factor in race.space.study.factors]
    return sorted(race.space.parameters, key=lambda parameter: order.index(parameter.name))


def _among(values: dict[str, Any], names: Iterable[str], columns: dict[str, str]) -> dict[str, Any]:
    return {columns[name]: values[columns[name]] for name in names}


def _label(value: Any) -> Any:
    return UNSET if value is None else value


def _range(parameter: Parameter) -> dict[str, Any]:
    if ranged := parameter.factor.ranged:
        return ranged.model_dump(include={"low", "high", "scale"})
    return {"levels": list(map(_label, parameter.choices))}


def _in_words(parameter: Parameter) -> str:
    match _range(parameter):
        case {"low": low, "high": high, "scale": scale}:
            words = f"from {number(low, 10)} to {number(high, 10)}"
            return f"{words} on a log scale" if scale == "log" else words
        case listed:
            return f"among {listing(listed['levels'], 12)}"
