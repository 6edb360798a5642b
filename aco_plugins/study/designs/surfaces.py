"""Designs over ranges, for fitting a curved response."""

from typing import Any, Literal

import numpy as np
from pydantic import Field

from aco_plugins.study.designs.base import Design, Row, need_factors
from aco_plugins.study.factors import Factor

MOST_FACTORS = 12


class CentralComposite(Design):
    """The corners, a point on either side along each axis, and the centre."""

    kind = "central_composite"
    fits = "quadratic"

    axial: Literal["faced", "rotatable"] = "faced"
    """Axial points lie on the faces, or else the corners are drawn in. All stay in range."""
    centre_points: int = Field(3, ge=1, le=1000)
    """How often the centre is listed."""

    def points(self, factors: list[Factor], seed: int) -> list[Row]:
        import pydoe

        need_factors(factors, 2, MOST_FACTORS)
        face = "ccf" if self.axial == "faced" else "cci"
        coded = pydoe.ccdesign(len(factors), (0, self.centre_points), "rotatable", face)
        return _within_ranges(factors, (coded + 1) / 2)


class BoxBehnken(Design):
    """The middles of the edges, and the centre. No factor is extreme with all the others."""

    kind = "box_behnken"
    fits = "quadratic"

    centre_points: int = Field(3, ge=1, le=1000)
    """How often the centre is listed."""

    def points(self, factors: list[Factor], seed: int) -> list[Row]:
        import pydoe

        need_factors(factors, 3, MOST_FACTORS)
        return _within_ranges(factors, (pydoe.bbdesign(len(factors), self.centre_points) + 1) / 2)


class LatinHypercube(Design):
    """Points that fall once in each equal slice of every range. Listed levels are used evenly."""

    kind = "latin_hypercube"
    fits = "quadratic"

    samples: int | None = Field(None, ge=2)
    """The number of points. The default is ten for each factor."""

    def size(self, factors: list[Factor]) -> int:
        return self.samples or 10 * len(factors)

    def points(self, factors: list[Factor], seed: int) -> list[Row]:
        import pydoe

        need_factors(factors, 1, 100)
        # Factors take their columns by name, so that their order in the file changes no run.
        columns = np.argsort(np.argsort([factor.name for factor in factors]))
        shares = pydoe.lhs(len(factors), self.size(factors), seed=seed)[:, columns]
        for at, factor in enumerate(factors):
            # A range inside a named level is sliced among the points that have that level.
            if factor.within and (rows := _rows_within(factor, factors, shares)):
                shares[rows, at] = (shares[rows, at].argsort().argsort() + 0.5) / len(rows)
        return [
            [f.slice(share) for f, share in zip(factors, row, strict=True)]
            for row in shares.tolist()
        ]


def _rows_within(factor: Factor, factors: list[Factor], shares: Any) -> list[int]:
    """The points that have the named level inside which a factor lies."""
    return [
        row
        for parent, column in zip(factors, shares.T, strict=True)
        for row, share in enumerate(column)
        if factor.within == (parent.name, parent.slice(share).label)
    ]


def _within_ranges(factors: list[Factor], shares: Any) -> list[Row]:
    spans = [factor.span() for factor in factors]
    return [
        [
            factor.level(span.at(share))
            for factor, span, share in zip(factors, spans, row, strict=True)
        ]
        for row in shares.tolist()
    ]
