"""Jobs, and the records that say which of them are done.

A record has the key of all that its job depended on, and a digest of each file that the job
wrote. So what is stale is decided by contents, and never by dates.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from secrets import token_hex
from typing import Any

from aco_plugins.files import read_json, write_json
from aco_plugins.fingerprint import digest, file_digest
from aco_plugins.store import PARTS

FILLING = ("instances", "runs")


@dataclass(eq=False)
class Job:
    """Its paths start at the folder in which results/ lies."""

    study: str
    step: str
    label: str = ""
    outputs: list[str] = field(default_factory=list)
    kind: str = ""
    """Of an analysis."""
    after: list[str] = field(default_factory=list)
    """The records of the jobs that it waits for."""
    work: list[Any] = field(default_factory=list)
    """A shard's runs by position, or cells by position with the seconds for their optimum."""
    seconds: float = 60
    megabytes: int = 1000
    threads: int = 1
    exclusive: bool = False
    imports: list[str] = field(default_factory=list)
    key: str = ""
    stamp: str = ""
    """Names one making of its outputs, so that the jobs after it can tell that it was redone."""
    stale: bool = True
    provisional: bool = False
    """It waits for a race, and will be planned again after that race's present round."""
    design: str = ""
    """The digest of its study as it was planned."""
    holds_up: list[str] = field(default_factory=list)
    """The other studies that wait for it, if it is a round."""

    @property
    def name(self) -> str:
        return f"{self.step}-{self.label}" if self.label else self.step

    @property
    def record(self) -> str:
        return f"results/{self.study}/{PARTS}/{self.name}.json"

    @property
    def log(self) -> str:
        return f"results/_store/logs/{self.study}/{self.name}.log"

    def cores(self, machine: int) -> int:
        return max(self.threads, machine if self.exclusive else 1)

    def settle(self, home: Path, depends_on: Any, forced: bool) -> None:
        """Find out whether it is stale."""
        record = read_record(home / self.record)
        self.key = digest(self.record, depends_on)
        changed = (file_digest(home / file) != was for file, was in record.get("files", {}).items())
        self.stale = forced or record.get("key") != self.key or any(changed)
        self.stamp = token_hex(8) if self.stale else record["stamp"]

    def is_done(self, home: Path) -> bool:
        return read_record(home / self.record).get("stamp") == self.stamp

    def finish(self, home: Path, files: Iterable[Path], **content: Any) -> None:
        digests = {str(file.relative_to(home)): file_digest(file) for file in files}
        own = {"key": self.key, "stamp": self.stamp, "after": self.after, "files": digests}
        write_json(home / self.record, content | own)


def read_record(path: Path) -> dict[str, Any]:
    """Empty if it is missing or damaged, so that its job is stale."""
    try:
        record = read_json(path)
    except (FileNotFoundError, ValueError):
        return {}
    return record if isinstance(record, dict) else {}


def withdraw(home: Path, study: str, current: Collection[str]) -> None:
    """Remove each of a study's records whose stamp is not `current`, and the files it lists."""
    for path in (home / "results" / study / PARTS).glob("*.json"):
        record = read_record(path)
        if record.get("stamp") not in current:
            for file, was in record.get("files", {}).items():
                # A folder may be a copy of another study's, whose files its records still name.
                if file.startswith(f"results/{study}/") and file_digest(home / file) == was:
                    (home / file).unlink()
            path.unlink()
