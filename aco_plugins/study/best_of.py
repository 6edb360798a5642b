"""Named levels that take the winner of another study's race."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from aco_plugins.engine.settings import BUDGETS
from aco_plugins.errors import AcoError, located
from aco_plugins.study.factors import Factor, Level
from aco_plugins.study.file import Study

BEST_OF = "best_of"


class Winner(NamedTuple):
    settings: dict[str, Any]
    """All that it reads, but for the instance's."""
    tunable: set[str]
    """The settings that its race could choose."""


def races_named(study: Study) -> list[Path]:
    """The files of the studies whose winners it takes."""
    with located(study.path):
        plain = (factor.setting for factor in study.factors if not factor.named)
        if BEST_OF in (*study.settings, *plain):
            raise AcoError(
                f"{BEST_OF} goes in a named level, as in tuned: {{{BEST_OF}: tune.yaml}}."
            )
    levels = (level for factor in study.factors for level in factor.levels)
    return list(dict.fromkeys(_file(study, x) for x in levels if BEST_OF in x.settings))


def with_winners(study: Study, winners: Mapping[Path, Winner]) -> Study:
    if not winners:
        return study

    def filled(factor: Factor, level: Level) -> Level:
        if BEST_OF not in level.settings:
            return level
        with located(f"{study.path}: factors: {factor.name}: {level.label}"):
            return _filled(study, factor, level, winners[_file(study, level)])

    factors = [replace(f, levels=[filled(f, level) for level in f.levels]) for f in study.factors]
    return replace(study, factors=factors)


def _file(study: Study, level: Level) -> Path:
    return (study.folder / Path(str(level.settings[BEST_OF])).expanduser()).resolve()


def _filled(study: Study, factor: Factor, level: Level, winner: Winner) -> Level:
    """What the race did not tune gives way to this study, so that its levels compare fairly."""
    own = {name: value for name, value in level.settings.items() if name != BEST_OF}
    written = {*own, *study.settings}
    for other in (other for other in study.factors if other.family != factor.name):
        if both := other.sets & winner.tunable:
            raise AcoError(f"its race tunes '{min(both)}', which the factor '{other.name}' sets.")
        written |= other.sets
    if not written.isdisjoint(BUDGETS):
        written.update(BUDGETS)
    # The winner may be one that leaves a setting out, and then this study must not fill it in.
    chosen = winner.settings | dict.fromkeys(sorted(winner.tunable - winner.settings.keys()))
    inherited = chosen.keys() - own.keys() - (written - winner.tunable)
    settings = {name: value for name, value in chosen.items() if name in inherited}
    return Level(level.label, settings | own, frozenset(inherited))
