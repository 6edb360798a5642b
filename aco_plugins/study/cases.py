"""The instances of a race: those that it tunes on, and those that are held out."""

import math
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from aco_plugins.errors import AcoError, located
from aco_plugins.fingerprint import digest
from aco_plugins.study.cells import settings_of
from aco_plugins.study.designs.base import find_factor
from aco_plugins.study.factors import Factor, Level, read_factors
from aco_plugins.study.file import Study

MOST_CASES = 10_000


class Case(NamedTuple):
    """One instance, with any settings that are crossed with it."""

    levels: dict[str, Level]
    """By the factor's name."""
    settings: dict[str, Any]
    name: str
    """Orders the cases, and gives each its seeds. No path or position has a part in it."""
    kind: str
    """Equal for cases that differ only in their instance's data."""


def untuned_factors(study: Study) -> list[Factor]:
    """Those of the instance and the crossed ones, with all that lie inside their levels."""
    of_instances = _instance_settings(study)
    with located("design: crossed"):
        chosen = [find_factor(name, study.factors) for name in study.design.crossed]
    chosen += [factor for factor in study.factors if factor.sets & of_instances]
    names = {factor.family for factor in chosen}
    return [factor for factor in study.factors if factor.family in names]


def held_out_factors(study: Study, untuned: list[Factor]) -> list[Factor]:
    """Those under `held_out`, after the untuned factors that they do not replace."""
    listed = {k: v if type(v) in (list, dict) else [v] for k, v in study.file.held_out.items()}
    with located("held_out"):
        own = read_factors(listed, study.settings, study.registry, study.folder, replacing=True)
        sets, names = set().union(*(factor.sets for factor in own)), {f.name for f in own}
        for tuned in (factor for factor in study.factors if factor not in untuned):
            if both := tuned.sets & sets or {tuned.name} & names:
                raise AcoError(f"{min(both)} is tuned. Give only what says which instance it is.")
    return [factor for factor in untuned if factor.family not in names] + own


def cases_of(study: Study, factors: list[Factor]) -> list[Case]:
    """Every combination, shuffled so that the first few are a fair sample of them all."""
    levels = [_every_level(factor) for factor in factors]
    _refuse_too_many(math.prod(map(len, levels)))
    names, cases = [factor.name for factor in factors], []
    of_data = _instance_settings(study) - {"problem"}
    for row in product(*levels):
        settings = settings_of(factors, row)
        words = {name: Path(str(value)).name for name, value in settings.items()}
        kind = digest({name: str(settings[name]) for name in settings.keys() - of_data})
        chosen = dict(zip(names, row, strict=True))
        cases.append(Case(chosen, settings, digest(study.file.seed, words), kind))
    return sorted(cases, key=lambda case: case.name)


def _every_level(factor: Factor) -> list[Level]:
    if factor.ranged is None:
        return factor.levels
    if not factor.integer:
        raise AcoError(
            f"{factor.name} is not tuned, since it belongs to the instance or is crossed. "
            "List its levels."
        )
    low, high = (level.label for level in factor.levels)
    _refuse_too_many(high - low + 1)
    return [factor.level(value) for value in range(low, high + 1)]


def _refuse_too_many(count: int) -> None:
    if count > MOST_CASES:
        raise AcoError(f"it has {count:,} instances, and the limit of a race is {MOST_CASES:,}.")


def _instance_settings(study: Study) -> set[str]:
    written = [study.settings, *(x.settings for factor in study.factors for x in factor.levels)]

    def values(name: str) -> set[Any]:
        return {str(each[name]).strip().lower() for each in written if each.get(name) is not None}

    names, instances = {"problem", "instance", "optimum"}, values("instance")
    for problem in (study.registry.find("problem", name).plugin for name in values("problem")):
        makers = [generator for generator in problem.generators if generator.name in instances]
        if problem.reader and len(makers) < len(instances):
            makers.append(problem.reader)
        names.update(*(maker.model_fields for maker in makers))
    return names
