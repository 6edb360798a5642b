"""Orthogonal arrays: every two factors meet at every pair of levels equally often."""

from typing import Any

import numpy as np

from aco_plugins.errors import AcoError, unknown
from aco_plugins.study.designs.base import Design, Row, by_index, need_factors
from aco_plugins.study.factors import Factor


class PlackettBurman(Design):
    """Screens k two-level factors in the next multiple of four points."""

    kind = "plackett_burman"

    def points(self, factors: list[Factor], seed: int) -> list[Row]:
        import pydoe

        need_factors(factors, 2, 47, levels=2)
        return by_index(factors, pydoe.pbdesign(len(factors)) > 0)


class LatinSquare(Design):
    """Three factors of n levels each in n² points. The study's seed shuffles the square."""

    kind = "latin_square"

    def points(self, factors: list[Factor], seed: int) -> list[Row]:
        import pydoe

        need_factors(factors, 3, 3, levels=len(factors[0].levels) if factors else None)
        n, shuffle = len(factors[0].levels), np.random.RandomState(seed % 2**32).permutation
        square = pydoe.latin_square(n)[shuffle(n)][:, shuffle(n)]
        return by_index(
            factors, [(*at, entry) for at, entry in np.ndenumerate(square - square.min())]
        )

    def size(self, factors: list[Factor]) -> int:
        return len(factors[0].levels) ** 2 if factors else 1


class Taguchi(Design):
    """One of Taguchi's orthogonal arrays, for factors of two to six levels."""

    kind = "taguchi"

    array: str | None = None
    """Its name, such as L9 or L16(4^5). The default is the smallest that fits."""

    def points(self, factors: list[Factor], seed: int) -> list[Row]:
        import pydoe

        names = pydoe.list_orthogonal_arrays()
        wanted = (self.array or "").strip().upper()
        named = [name for name in names if wanted in ("", name, name.partition("(")[0])]
        if not named:
            raise unknown("array", self.array, names)
        for array in sorted(map(pydoe.get_orthogonal_array, named), key=len):
            if columns := _columns(array, factors):
                return by_index(factors, array[:, columns])
        levels = ", ".join(str(len(factor.levels)) for factor in factors)
        raise AcoError(f"none of {', '.join(named)} has columns for factors of {levels} levels.")


def _columns(array: Any, factors: list[Factor]) -> list[int]:
    """A column with the right number of levels for each factor, or none at all."""
    spare = dict(enumerate(array.max(axis=0) + 1))
    chosen: list[int] = []
    for factor in factors:
        fitting = [at for at, levels in spare.items() if levels == len(factor.levels)]
        if not fitting:
            return []
        # Prefer a column that the chosen ones do not determine: it is clear of their interactions.
        chosen.append(max(fitting, key=lambda at: len(np.unique(array[:, [*chosen, at]], axis=0))))
        del spare[chosen[-1]]
    return chosen
