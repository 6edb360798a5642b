"""Finds the columns of a user's table by any of their usual names."""

import re
from pathlib import Path

import numpy as np

from aco_plugins.api import AcoError, Floats


class Columns:
    def __init__(self, path: Path) -> None:
        from aco_plugins.tables import parse_table  # pandas is slow to import

        self.table = parse_table(path)

    def find(self, *names: str) -> Floats | None:
        """The numbers under the first of these names. Case, a plural and a (unit) do not matter."""
        for name in names:
            pattern = rf"{name.replace('_', '[ _-]?')}s?\s*([(\[].*)?"
            found = [c for c in self.table if re.fullmatch(pattern, c, re.IGNORECASE)]
            if len(found) > 1:
                raise AcoError(f"the columns {' and '.join(found)} could each be the {name}.")
            if found:
                return self._numbers(found[0])
        return None

    def need(self, *names: str) -> Floats:
        numbers = self.find(*names)
        if numbers is None:
            raise AcoError(f"no column is called {' or '.join(names)}. It has {self.names()}.")
        return numbers

    def names(self) -> str:
        return ", ".join(f"'{name[:30]}'" for name in self.table.columns[:12])

    def _numbers(self, name: str) -> Floats:
        from pandas import to_numeric

        cells = self.table[name]
        # A column stays text if one cell is, so decimal commas may still be in the others.
        plain = cells if cells.dtype.kind in "iuf" else cells.astype("str").str.replace(",", ".")
        numbers = to_numeric(plain, errors="coerce").to_numpy(float)
        for line, cell in cells[~np.isfinite(numbers)].head(1).items():
            found = f"'{cell}'" if cell == cell else "empty"
            raise AcoError(f"line {line}: {name} is {found}, where a finite number should be.")
        if cells.dtype.kind not in "iuf":
            raise AcoError(f"the numbers under {name} are not all written in one way.")
        return numbers
