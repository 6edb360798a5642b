"""Factors: what a study varies, as a list of values, named levels or a range."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, product, starmap
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self, get_args

from pydantic import model_validator

from aco_plugins.analysis.columns import LIST_COLUMNS, RESULT_COLUMNS
from aco_plugins.engine.options import Options
from aco_plugins.engine.settings import EngineSettings
from aco_plugins.errors import AcoError, located, shown
from aco_plugins.plugins.options import END
from aco_plugins.plugins.registry import KINDS, Registry
from aco_plugins.plugins.resolve import BUDGET_COLUMNS, owners, plugins_in_use, setting_name
from aco_plugins.settings import Declared, Fraction, Settings, is_unset, validate
from aco_plugins.study.instance_files import matching_files

NOT_FACTORS = {*RESULT_COLUMNS, *LIST_COLUMNS} - {"seed", "optimum"}
TAKE_A_LIST = ("initial_solution", "eta")


class Level(NamedTuple):
    label: Any
    settings: dict[str, Any]
    inherited: frozenset[str] = frozenset()
    """Those of its settings that it has from the winner of a race."""

    def is_unset(self) -> bool:
        return self.label is None or is_unset(self.label)


class Range(Declared):
    """A factor that may take any value between two ends."""

    low: Fraction
    """The lowest value."""
    high: Fraction
    """The highest value."""
    scale: Literal["linear", "log"] = "linear"
    """Whether points are spread evenly, or evenly in their logarithm."""
    integer: bool | None = None
    """Round to whole numbers. The default follows the setting's type."""

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.low >= self.high or (self.scale == "log" and self.low <= 0):
            raise ValueError("a range needs low below high, and above 0 on a log scale.")
        return self

    def at(self, share: float) -> float:
        """The value this far from low (0) to high (1)."""
        if self.scale == "log":
            value = self.low * math.exp(share * math.log(self.high / self.low))
        else:
            value = self.low + share * (self.high - self.low)
        return math.floor(value + 0.5) if self.integer else float(f"{value:.10g}")

    def share(self, value: float) -> float:
        """How far a value lies from low (0) to high (1)."""
        if self.scale == "log":
            return math.log(value / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)


@dataclass(frozen=True)
class Factor:
    name: str
    levels: list[Level]
    named: bool = False
    """Whether its levels have names of their own. Otherwise they are one setting's values."""
    ranged: Range | None = None
    """Set if it was written as a range. Its levels are then the two ends."""
    integer: bool = False
    percent: bool = False
    """Whether an end of its range was typed as a percentage."""
    within: tuple[str, str] | None = None
    """The factor and the named level inside which it was written. It acts only there."""

    @property
    def setting(self) -> str:
        return self.name.removeprefix(f"{self.within[1]}.") if self.within else self.name

    @property
    def family(self) -> str:
        """Its name, or that of the factor inside which it lies."""
        return self.within[0] if self.within else self.name

    @property
    def column(self) -> str:
        return BUDGET_COLUMNS.get(self.name, self.name)

    @property
    def sets(self) -> set[str]:
        return {name for level in self.levels for name in level.settings}

    @cached_property
    def can_be_unset(self) -> bool:
        return any(level.is_unset() for level in self.levels)

    def level(self, value: Any) -> Level:
        return Level(value, {self.setting: value})

    def slice(self, share: float) -> Level:
        """The level this far from 0 to 1, where every level has a slice of equal width."""
        if self.ranged is None:
            return self.levels[int(share * len(self.levels))]
        return self.level(self.sliced.at(share))

    @cached_property
    def sliced(self) -> Range:
        """Its range, widened so that the end values of whole numbers get whole slices too."""
        ranged, margin = self.span(), 0.4999 * self.integer
        return ranged.model_copy(update={"low": ranged.low - margin, "high": ranged.high + margin})

    def span(self) -> Range:
        """The range that a design of continuous points fills."""
        if self.ranged:
            return self.ranged
        if self.named or len(self.levels) != 2:
            raise AcoError(
                f"give {self.name} as a range, such as {{low: 0.1, high: 0.9}}, or add "
                f"`crossed: [{self.name}]`."
            )
        ends = {"low": self.levels[0].label, "high": self.levels[1].label}
        with located(self.name):
            return validate(Range, ends | {"integer": self.integer})


def read_factors(
    written: dict[Any, Any],
    fixed: dict[str, Any],
    registry: Registry,
    folder: Path,
    recommended: bool = False,
    replacing: bool = False,
) -> list[Factor]:
    """If they are `replacing` the `fixed` settings, a factor may have the name of one."""
    factors: list[Factor] = []
    for key, levels in written.items():
        with located(f"factors: {shown(key)}"):
            family = _read_family(key, levels, folder)
            if family[0].name in fixed and not (family[0].named or replacing):
                raise AcoError("it is under `settings` too. Keep one.")
            for factor in family:
                _refuse_clash(factor, factors)
        factors += family
    in_use = _owners_in_use(factors, fixed, registry, recommended)
    return [_typed(factor, _takes_integers(factor.setting, in_use)) for factor in factors]


def _refuse_clash(factor: Factor, others: list[Factor]) -> None:
    if factor.column in NOT_FACTORS or ":" in factor.name:
        raise AcoError(
            "this name is that of a result, or holds a colon. Give the factor another "
            "name, with named levels."
        )
    for other in others:
        if both := factor.sets & other.sets or {factor.name} & {other.name}:
            raise AcoError(f"the factor '{other.name}' sets '{min(both)}' too. Keep one.")


def _read_family(key: Any, levels: Any, folder: Path) -> list[Factor]:
    """A factor, and then one for each range or list inside its named levels."""
    if not (isinstance(levels, dict) and any(isinstance(v, dict) for v in levels.values())):
        return [_with_levels(Factor(setting_name(key), []), levels, folder)]
    parent, inner = Factor(str(key), [], named=True), []
    for label, settings, _ in starmap(_named_level, levels.items()):
        varied = [
            k for k, v in settings.items() if type(v) in (dict, list) and k not in TAKE_A_LIST
        ]
        for name in varied:
            with located(f"{label}: {name}"):
                factor = Factor(f"{label}.{name}", [], within=(parent.name, label))
                inner.append(_with_levels(factor, settings.pop(name), folder))
        parent.levels.append(Level(label, settings))
    return [parent, *inner]


def _with_levels(factor: Factor, levels: Any, folder: Path) -> Factor:
    if isinstance(levels, dict):
        percent = any(str(end).strip().endswith("%") for end in levels.values())
        return _over(replace(factor, percent=percent), validate(Range, levels))
    if factor.setting == "instance":
        listed = levels if isinstance(levels, list) else [levels]
        levels = [file for each in listed for file in matching_files(each, folder)]
    if not isinstance(levels, list) or not levels:
        raise AcoError("give its levels as a list, such as [1, 2].")
    if any(isinstance(level, list | dict) for level in levels):
        raise AcoError("a level in a list is one value. To set several at once, name the levels.")
    return replace(factor, levels=[factor.level(value) for value in levels])


def _over(factor: Factor, ranged: Range) -> Factor:
    ends = [factor.level(ranged.at(0)), factor.level(ranged.at(1))]
    return replace(factor, levels=ends, ranged=ranged, integer=bool(ranged.integer))


def _typed(factor: Factor, integer: bool) -> Factor:
    if factor.ranged is None:
        return replace(factor, integer=integer and not factor.named)
    if integer and factor.percent:
        raise AcoError(
            f"factors: {factor.name}: its range would be one of whole numbers, and not of "
            "percentages. List those, as in [1%, 5%, 25%]."
        )
    if factor.ranged.integer is None:
        return _over(factor, factor.ranged.model_copy(update={"integer": integer}))
    return factor


def _named_level(label: Any, settings: Any) -> Level:
    if not isinstance(settings, dict | None):
        raise AcoError(f"the level '{label}' must set something, as in {label}: {{ants: 10}}.")
    return Level(str(label), {setting_name(k): v for k, v in (settings or {}).items()})


def _owners_in_use(
    factors: list[Factor], fixed: dict[str, Any], registry: Registry, recommended: bool
) -> set[type[Settings]]:
    """The classes whose settings some cell reads. Other plugins may use the same names."""
    choices = [
        {
            tuple((k, str(v)) for k, v in level.settings.items() if k in KINDS and v)
            for level in levels
        }
        for levels in (factor.levels for factor in factors)
    ]
    plugins: set[type] = {EngineSettings, Options}
    for choice in product(*choices):
        plugins.update(plugins_in_use(fixed | dict(chain(*choice)), registry, recommended))
    return {owner for plugin in plugins for owner in owners(plugin)}


def _takes_integers(name: str, in_use: set[type[Settings]]) -> bool:
    if not any(name in owner.model_fields for owner in in_use):
        name = name.removesuffix(END)
    declared = [
        owner.model_fields[name].annotation for owner in in_use if name in owner.model_fields
    ]
    types = {each for annotation in declared for each in get_args(annotation) or (annotation,)}
    return int in types and float not in types
