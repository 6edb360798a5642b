from dataclasses import dataclass
from pathlib import Path

import numpy as np

from aco_plugins.api import AcoError, Floats, Instance, Reader


@dataclass(frozen=True, eq=False)
class Assignment(Instance):
    """The flow between every two facilities, and the distance between every two locations."""

    flows: Floats
    distances: Floats


class Qaplib(Reader):
    """A QAPLIB file: n, then two n × n matrices."""

    def read(self, path: Path) -> Assignment:
        try:
            numbers = np.array(path.read_text("utf-8-sig").split(), float)
        except ValueError as error:
            raise AcoError(f"a QAPLIB file holds only numbers: {error}.") from None
        if not (numbers.size and (np.isfinite(numbers) & (numbers >= 0)).all()):
            raise AcoError("a QAPLIB file holds finite numbers, 0 or more.")
        n, entries = int(numbers[0]), numbers[1:]
        if n < 1 or entries.size != 2 * n * n:
            raise AcoError(f"n is {n}, so {2 * n * n} numbers should follow, not {entries.size}.")
        return Assignment(*entries.reshape(2, n, n))
