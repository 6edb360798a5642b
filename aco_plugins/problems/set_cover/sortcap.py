"""Daskin's 49 US cities as a covering problem."""

from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from aco_plugins.api import Floats, Fraction, Generator
from aco_plugins.problems.places import SORTCAP, sortcap_places
from aco_plugins.problems.set_cover.instance import SetCover

DEFAULT_RADIUS = 500


class Sortcap(Generator):
    """The 48 capitals of the contiguous US and Washington. A site covers the cities near it."""

    name = "sortcap"
    data = (SORTCAP,)

    density: Fraction | None = Field(None, gt=0, le=1)
    """The share of ones in the matrix. It picks the whole-mile radius that comes nearest."""
    radius: float | None = Field(None, ge=0)
    """How many miles a site reaches. It is 500 when no density is given either."""
    costs: Literal["fixed", "unit"] = "fixed"
    """What a site costs: its city's fixed cost, or 1."""

    @model_validator(mode="after")
    def _one_reach(self) -> Self:
        if self.density is not None and self.radius is not None:
            raise ValueError("density and radius both set the reach of a site. Keep one.")
        return self

    def generate(self) -> SetCover:
        places = sortcap_places()
        miles = np.rint(places.distances())
        costs = places.costs if self.costs == "fixed" else np.ones(len(miles))
        return SetCover.from_matrix(miles <= self._reach(miles), np.asarray(costs), places.points)

    def components(self) -> int:
        return 49

    def _reach(self, miles: Floats) -> float:
        if self.density is None:
            return DEFAULT_RADIUS if self.radius is None else self.radius
        radii, counts = np.unique(miles, return_counts=True)
        return radii[np.argmin(np.abs(counts.cumsum() / miles.size - self.density))]
