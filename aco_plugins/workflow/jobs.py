"""Jobs, and the stamps that say which of them are done.

A stamp is named by a hash of all that its job depends on, and lists hashes of the files
that the job wrote. So staleness never rests on dates, or on Snakemake's own records.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from aco_plugins.files import read_json, write_json
from aco_plugins.fingerprint import digest, file_digest
from aco_plugins.store.layout import WORK

STEPS = "aco_plugins.workflow.steps"


@dataclass
class Job:
    step: str
    name: str
    stamp: str
    """Its output: a stamp, or for a job that fills the store a receipt."""
    message: str
    inputs: list[str] = field(default_factory=list)
    study: str = ""
    exclusive: bool = False
    seconds: float = 60
    megabytes: int = 1000
    stale: bool = True
    imports: list[str] = field(default_factory=list)
    """The modules that its step will load when it gets to them."""
    details: Callable[[], dict[str, Any]] = dict
    """What its step is to do. It can be large, so it is made only if anything runs."""

    @property
    def file(self) -> Path:
        return WORK / f"{self.name}.job"


def stamped(step: str, label: str, folder: Path, depends_on: Any) -> Job:
    """A job whose stamp is in `folder`: the one there if it still holds, or else a new one."""
    name = f"{re.sub(r'[^A-Za-z0-9]+', '_', label)}.{digest(step, label, str(folder), depends_on)}"
    for stamp in folder.glob(f"{step}-{name}.*.json"):
        if holds(stamp):
            return Job(step, stamp.stem.removeprefix(f"{step}-"), str(stamp), "", stale=False)
    return unstamped(step, name, folder)


def unstamped(step: str, name: str, folder: Path) -> Job:
    """A job whose output does not exist yet, so that Snakemake is sure to run it."""
    for attempt in count():
        stamp = folder / f"{step}-{name}.{attempt}.json"
        if not stamp.exists():
            break
    return Job(step, f"{name}.{attempt}", str(stamp), "")


def holds(stamp: Path) -> bool:
    """Whether the files that a stamp lists are still as its job left them."""
    try:
        return all(
            file_digest(Path(file)) == was for file, was in read_json(stamp)["files"].items()
        )
    except (OSError, ValueError):
        return False


def write_stamp(stamp: Path, files: Iterable[Path], content: dict[str, Any]) -> None:
    write_json(stamp, content | {"files": {str(file): file_digest(file) for file in files}})


def sweep(folder: Path, current: list[Path]) -> None:
    """Remove the other stamps in `folder`, with the files that only they list."""
    kept = {file for stamp in current for file in read_json(stamp)["files"]}
    for stamp in set(folder.glob("*.json")) - set(current):
        for file, was in read_json(stamp)["files"].items():
            # A folder may be a copy of another study's, whose files its stamps still name.
            ours = Path(file).is_relative_to(folder.parent) and file not in kept
            if ours and Path(file).exists() and file_digest(Path(file)) == was:
                Path(file).unlink()
        stamp.unlink()
