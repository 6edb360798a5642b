"""Instances given as a folder or pattern, and their best-known values from a table."""

import glob
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from aco_plugins.errors import AcoError, located


def is_many(instance: Any, folder: Path) -> bool:
    if not isinstance(instance, str):
        return False
    path = folder / Path(instance).expanduser()
    return path.is_dir() or (not path.is_file() and glob.escape(instance) != instance)


def matching_files(instance: Any, folder: Path) -> list[Any]:
    """The files of a folder or pattern in natural order, or else `instance` alone."""
    if not is_many(instance, folder):
        return [instance]
    path = str(Path(instance).expanduser())
    pattern = os.path.join(glob.escape(path), "*") if (folder / path).is_dir() else path  # noqa: PTH118
    found = glob.glob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207 (it may be absolute)
    files = [name for name in found if (folder / name).is_file()]
    if not files:
        raise AcoError(f"no file matches {folder / instance}.")
    return sorted(files, key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(12), name))


class Optima:
    """Best-known values by file name, with or without its ending, and by `index`."""

    def __init__(self, path: Path) -> None:
        from aco_plugins.tables import read_table  # pandas is slow to import

        table = read_table(path).rename(columns=lambda name: re.sub("[ -]", "_", name.lower()))
        self.values: dict[tuple[str, int], float] = {}
        with located(path):
            name, value = (
                next((column for column in choices if column in table), None)
                for choices in (
                    ("instance", "file", "name"),
                    ("optimum", "best_known", "value", "best"),
                )
            )
            if name is None or value is None:
                raise AcoError("it needs a column instance or file, and a column value or optimum.")
            for row in table.dropna(subset=[name, value]).to_dict("records"):
                self._add(str(row[name]), row.get("index"), row[value])

    def find(self, settings: Mapping[str, Any]) -> float | None:
        name, index = Path(str(settings.get("instance"))).name.lower(), settings.get("index") or 0
        return self.values.get((name, index), self.values.get((Path(name).stem, index)))

    def _add(self, file: str, index: Any, value: Any) -> None:
        if isinstance(value, str) or isinstance(index, str):
            raise AcoError("its values and indices must all be numbers.")
        key = (Path(file).name.lower(), int(index) if index and index == index else 0)
        if self.values.setdefault(key, value) != value:
            raise AcoError(f"it gives two values for {file}. Keep one.")
