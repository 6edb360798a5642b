"""Designs that need no table."""

import itertools
import math
from collections.abc import Iterable
from typing import Any

from pydantic import Field

from aco_plugins.errors import AcoError, unknown
from aco_plugins.settings import same_level
from aco_plugins.study.designs.base import Design, Row, find_factor
from aco_plugins.study.factors import Factor


class FullFactorial(Design):
    """Every combination of levels."""

    kind = "full_factorial"
    fits = "interactions"
    complete = True

    def points(self, factors: list[Factor], seed: int) -> Iterable[Row]:
        return itertools.product(*(factor.levels for factor in factors))

    def size(self, factors: list[Factor]) -> int:
        return math.prod(len(factor.levels) for factor in factors)


class InstancesByAlternatives(FullFactorial):
    """Every alternative on every instance. It is compared by ranks, and not by regression."""

    kind = "instances_by_alternatives"
    fits = "ranks"

    def points(self, factors: list[Factor], seed: int) -> Iterable[Row]:
        if len(factors) < 2:
            raise AcoError("it takes a factor of instances and a factor of alternatives.")
        return super().points(factors, seed)


class OneAtATime(Design):
    """A baseline, and each other level of each factor with the rest at the baseline."""

    kind = "one_factor_at_a_time"

    baseline: dict[str, Any] = Field(default_factory=dict)
    """The baseline's level of each factor. The default is the first."""

    def points(self, factors: list[Factor], seed: int) -> Iterable[Row]:
        base = [factor.levels[0] for factor in factors]
        for name, typed in self.baseline.items():
            factor = find_factor(name, factors)
            level = next((x for x in factor.levels if same_level(x.label, typed)), None)
            if level is None:
                raise unknown(f"level of {name}", typed, [str(x.label) for x in factor.levels])
            base[factors.index(factor)] = level
        yield base
        for at, factor in enumerate(factors):
            # A factor inside a named level acts only there, so that level comes with it.
            around = [
                next((x for x in other.levels if factor.within == (other.name, x.label)), level)
                for other, level in zip(factors, base, strict=True)
            ]
            for level in factor.levels:
                if level != base[at]:
                    yield [*around[:at], level, *around[at + 1 :]]
