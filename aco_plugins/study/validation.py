"""A study that has passed every check that can be made before anything runs."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from aco_plugins.analysis.columns import NAMES_AN_INSTANCE, RACE_COLUMNS, RESULT_COLUMNS
from aco_plugins.analysis.names import table_prefixes
from aco_plugins.analysis.specs import Analysis, Output, find_column
from aco_plugins.errors import AcoError, located, unknown
from aco_plugins.figures.specs import Plot
from aco_plugins.plugins.resolve import BUDGET_COLUMNS, read_kind
from aco_plugins.settings import same_level
from aco_plugins.study.cells import Cell, expand
from aco_plugins.study.default_outputs import DesignInfo, default_outputs
from aco_plugins.study.designs import Racing
from aco_plugins.study.file import Study
from aco_plugins.study.run_configs import RunConfigs
from aco_plugins.study.space import Space
from aco_plugins.study.survey import Survey, survey

FILE_NAME = re.compile(r"\w[\w .-]{0,79}")


class ValidatedStudy(NamedTuple):
    configs: RunConfigs
    cells: list[Cell]
    shape: DesignInfo
    analyses: dict[str, Analysis]
    figures: dict[str, Plot]
    prefixes: dict[str, str]
    """What each analysis puts before the names of its tables."""
    outside: dict[str, str]
    """Where its design, analyses and figures come from, if they are not built in."""
    race: Survey | None


def validated(study: Study, home: Path = Path()) -> ValidatedStudy:
    study.registry.imports.activate()
    with located(study.path):
        configs = RunConfigs(study, home)
        race = None
        if isinstance(study.design, Racing):
            race = survey(Space(study, configs), study.design)
            cells, read = race.cells, {*race.read, *RACE_COLUMNS}
        else:
            cells, read = expand(study, configs)
        shape = _shape(study, cells)
        columns = {*shape.levels, *read, *RESULT_COLUMNS, *BUDGET_COLUMNS.values()}
        for problem in {cell.config.instance.settings.get("problem") for cell in cells} - {None}:
            columns.update(study.registry.find("problem", problem).plugin.responses)
        analyses = _read("analyses", "analysis", study, shape, columns)
        figures = _read("figures", "figure", study, shape, columns)
    prefixes = table_prefixes({name: analysis.tables for name, analysis in analyses.items()})
    kinds = [(s.plugin_kind, s.kind) for s in (study.design, *analyses.values(), *figures.values())]
    entries = {" ".join(kind): study.registry.find(*kind) for kind in kinds}
    outside = {name: entry.origin for name, entry in entries.items() if not entry.built_in}
    return ValidatedStudy(configs, cells, shape, analyses, figures, prefixes, outside, race)


def _shape(study: Study, cells: list[Cell]) -> DesignInfo:
    levels = {
        factor.column: [
            x for x in dict.fromkeys(cell.levels[at] for cell in cells) if x is not None
        ]
        for at, factor in enumerate(study.factors)
    }
    of_instances = {"optimum", "instance"}.union(*(c.config.instance.settings for c in cells))
    directions = {cell.config.maximise for cell in cells}
    return DesignInfo(
        levels=levels,
        instance_factors=[f.column for f in study.factors if f.sets & of_instances],
        samples=[f.column for f in study.factors if f.sets & NAMES_AN_INSTANCE],
        maximise=directions.pop() if len(directions) == 1 else None,
        paired=study.file.seeds == "common",
        model=study.design.model(study.factors),
        complete=study.design.complete,
        runs=sum(cell.copies for cell in cells) * study.file.replicates,
        traced=any(cell.config.command is None for cell in cells),
    )


def _read(
    key: str, kind: str, study: Study, shape: DesignInfo, columns: set[str]
) -> dict[str, Any]:
    specs, written = {}, getattr(study.file, key)
    if written is None:
        written = default_outputs(study.registry, kind, shape)
    elif written and kind == "analysis" and shape.model == "race":
        written = {"race": None} | written  # it is the study's answer, so it comes first
    for name, keys in written.items():
        with located(f"{key}: {name}"):
            if not FILE_NAME.fullmatch(name):
                raise AcoError(
                    "its files take this name, so use letters, digits, spaces, _ . and -."
                )
            declared = {"kind": name} | (keys or {}) if _unkinded(keys) else keys
            spec = read_kind(study.registry, kind, declared)
            for column in spec.columns():
                find_column(column, columns)
            _check_levels(spec, shape)
            specs[name] = spec.with_files_in(study.folder)
    return specs


def _unkinded(keys: Any) -> bool:
    """Without a `kind`, the name says it."""
    return keys is None or (isinstance(keys, dict) and "kind" not in map(str.lower, map(str, keys)))


def _check_levels(spec: Output, shape: DesignInfo) -> None:
    by_name = {name.lower(): levels for name, levels in shape.levels.items()}
    for name, typed in spec.named_levels():
        levels = by_name.get(name.lower()) or by_name.get(f"max_{name.lower()}")
        if levels and not any(same_level(level, typed) for level in levels):
            raise unknown(f"level of {name}", typed, map(str, levels[:50]))
