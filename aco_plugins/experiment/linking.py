"""Joins studies to the races whose winners they take."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from aco_plugins.errors import AcoError, located
from aco_plugins.study.best_of import races_named
from aco_plugins.study.designs import Racing
from aco_plugins.study.file import Study, refuse_shared_results

Made = TypeVar("Made")


def linked(
    studies: list[Study],
    make: Callable[[Study, dict[Path, Made]], Made],
    read: Callable[[Path], Study],
) -> list[Made]:
    """What `make` gives for each study, after what it gave for that study's races.

    `read` gives the study of a race that is not among them.
    """
    known = {study.path.resolve(): study for study in studies}
    made: dict[Path, Made] = {}

    def visit(path: Path, waiting: tuple[Path, ...]) -> Made:
        if path not in made:
            files = races_named(known[path])
            races = {file: race(file, (*waiting, path)) for file in files}
            made[path] = make(known[path], races)
        return made[path]

    def race(file: Path, waiting: tuple[Path, ...]) -> Made:
        with located(f"{known[waiting[-1]].path}: best_of"):
            if file in waiting:
                raise AcoError(f"{file.name} would need its own winner.")
            known[file] = known.get(file) or read(file)
            if not isinstance(known[file].design, Racing):
                raise AcoError(f"{file.name} has no winner, since its design is not racing.")
        return visit(file, waiting)

    for path in list(known):
        visit(path, ())
    refuse_shared_results((study.name, study.path) for study in known.values())
    return list(made.values())
