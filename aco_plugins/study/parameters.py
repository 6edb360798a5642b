"""A tuned factor, whose values the tuner sees as shares from 0 to 1."""

import math
from dataclasses import replace
from typing import Any

from aco_plugins.errors import AcoError, shown, unknown
from aco_plugins.settings import as_typed, same_level
from aco_plugins.study.factors import Factor, Level

DIGITS = 3  # a proposal is rounded to about a thousandth of its range


class Parameter:
    def __init__(self, factor: Factor) -> None:
        numbers = [as_typed(level.label) for level in factor.levels]
        self.ordered = not factor.named and all(type(x) in (int, float) for x in numbers)
        """Whether neighbouring shares mean similar values."""
        key = as_typed if self.ordered else str  # so that their order in the file changes no run
        factor = replace(factor, levels=sorted(factor.levels, key=lambda level: key(level.label)))
        self.factor, self.name = factor, factor.name
        self.choices = [] if factor.ranged else [level.label for level in factor.levels]
        for at, choice in enumerate(self.choices):
            if any(same_level(choice, earlier) for earlier in self.choices[:at]):
                raise AcoError(f"factors: {self.name}: {shown(choice)} is listed twice.")

    def at(self, share: float) -> Any:
        value, ranged = self.factor.slice(share).label, self.factor.ranged
        if ranged is None or ranged.integer:
            return value
        width = ranged.high - ranged.low
        if ranged.scale == "log":
            width = min(width, value)
        return self.nearest(round(value, DIGITS - math.floor(math.log10(width))))

    def extremes(self) -> list[Any]:
        """Its choices, or the ends of its range."""
        return [level.label for level in self.factor.levels]

    def share(self, value: Any) -> float:
        if self.choices:
            return (self.choices.index(value) + 0.5) / len(self.choices)
        return self.factor.sliced.share(value)

    def level(self, value: Any) -> Level:
        if self.choices:
            return self.factor.levels[self.choices.index(value)]
        return self.factor.level(value)

    def nearest(self, value: Any) -> Any:
        """The value that it can take in place of any other. For a blank that is its middle."""
        number = as_typed(value)
        if self.ordered and type(number) in (int, float):
            if self.choices:
                return min(self.choices, key=lambda choice: abs(as_typed(choice) - number))
            low, high = self.extremes()
            return min(max(round(number) if self.factor.integer else number, low), high)
        usual = self.at(0.5) if self.ordered else self.choices[0]
        return next((choice for choice in self.choices if same_level(choice, value)), usual)

    def read(self, typed: Any) -> Any:
        """A value as a user typed it, which must be one that it can take."""
        if same_level(value := self.nearest(typed), typed):
            return value
        if self.choices:
            raise unknown(f"level of {self.name}", typed, map(str, self.choices))
        low, high = self.extremes()
        number = "whole number" if self.factor.integer else "number"
        raise AcoError(f"{self.name}: {shown(typed)} is not a {number} from {low:g} to {high:g}.")
