"""Designs: which combinations of levels a study runs.

pydoe and scipy take a second to import, so only the designs that need them do.
"""

import itertools
import math
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

from aco_plugins.errors import AcoError
from aco_plugins.settings import Kind, read_kind
from aco_plugins.study.factors import Factor, Level

Row = Sequence[Level]


class Design(Kind):
    fits: ClassVar[str] = "interactions"
    """The richest model that it is made for: main, interactions or quadratic."""

    @abstractmethod
    def rows(self, factors: list[Factor], seed: int) -> Iterable[Row]:
        """One level of every factor for each point. A point that repeats is run more often."""

    def size(self, factors: list[Factor]) -> int | None:
        """The number of points, where listing them could take too long."""
        return None


class FullFactorial(Design):
    """Every combination of levels."""

    kind = "full_factorial"

    def rows(self, factors: list[Factor], seed: int) -> Iterable[Row]:
        return itertools.product(*(factor.levels for factor in factors))

    def size(self, factors: list[Factor]) -> int:
        return math.prod(len(factor.levels) for factor in factors)


DESIGNS: list[type[Design]] = [FullFactorial]


def read_design(written: Any) -> Design:
    if isinstance(written, list):
        raise AcoError("give one design: its name, or a mapping with `kind`.")
    return read_kind(DESIGNS, written)
