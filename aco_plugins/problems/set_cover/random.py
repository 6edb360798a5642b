"""Random covering problems."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from aco_plugins.api import Fraction, Generator
from aco_plugins.problems.set_cover.instance import SetCover

MOST_ENTRIES = 100_000_000


class RandomCover(Generator):
    """Each row is covered by a random share of the columns, whose costs are from 1 to max_cost."""

    name = "random"

    rows: int = Field(200, ge=1, le=1_000_000)
    """The number of rows."""
    columns: int = Field(1000, ge=1, le=10_000_000)
    """The number of columns."""
    density: Fraction = Field(0.02, gt=0, le=1)
    """The share of ones in the matrix."""
    max_cost: int = Field(100, ge=1, le=10**6)
    """The highest cost of a column."""
    instance_seed: int = Field(1, ge=0, lt=2**32)
    """Picks the instance. It is independent of the run's seed."""

    @model_validator(mode="after")
    def _small_enough(self) -> Self:
        if self.rows * self.columns * self.density > MOST_ENTRIES:
            raise ValueError(f"rows × columns × density passes the limit of {MOST_ENTRIES:,}.")
        return self

    def generate(self) -> SetCover:
        source = np.random.RandomState(self.instance_seed)
        # Drawn with replacement, so that a row costs no more than its entries.
        draws = -self.columns * np.log1p(-min(self.density, 1 - 1e-9))
        counts = np.maximum(source.poisson(draws, self.rows), 2)
        covers = [np.unique(source.randint(0, self.columns, count)) for count in counts]
        costs = source.randint(1, self.max_cost + 1, self.columns)
        return SetCover(costs, np.cumsum([0, *map(len, covers)]), np.concatenate(covers))

    def components(self) -> int:
        return self.columns
