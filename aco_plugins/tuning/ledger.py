"""All that a race has decided and seen. Its next round follows from this alone."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

from aco_plugins.analysis.columns import RACING
from aco_plugins.errors import AcoError
from aco_plugins.files import read_json, write_json
from aco_plugins.study.space import Candidate

FORMAT = 1
Phase = Literal["search", "final", "held_out", "progress", "ablation"]


class Entry(NamedTuple):
    """A run that a round asks for."""

    phase: Phase
    candidate: str
    block: int
    """Stands for an instance with a seed. Runs are compared only within a block."""


@dataclass
class Trial:
    """An entry that has been run."""

    round: int
    phase: Phase
    candidate: str
    block: int
    key: str
    cost: float | None
    """The run's value, negated if more is better. None if it failed."""
    seconds: float


@dataclass
class Ledger:
    study: str = ""
    """Hashes what the race chooses from."""
    design: str = ""
    """Hashes its budget, and all else that changes only which runs it asks for."""
    code: str = ""
    """Hashes the code of the tuner and of the runs."""
    rounds: int = 0
    candidates: dict[str, Candidate] = field(default_factory=dict)
    trials: list[Trial] = field(default_factory=list)
    waiting: list[Entry] = field(default_factory=list)
    """The round that is being run."""
    failures: dict[str, tuple[str, float]] = field(default_factory=dict)
    """By a run's key, why it failed and after how many seconds."""
    hyperparameters: list[float] = field(default_factory=list)
    """The model's latest, from which its next fit starts."""
    leaders: list[tuple[int, str]] = field(default_factory=list)
    """After so many runs, the candidate that the model thought best."""
    survivors: list[str] = field(default_factory=list)
    """Once the race is decided: its best candidates, from the winner down."""
    importance: dict[str, float] = field(default_factory=dict)
    path: list[tuple[str, list[str]]] = field(default_factory=list)
    """The steps of the ablation: each one's candidate, and the parameters that it changes."""

    @property
    def finished(self) -> bool:
        return bool(self.survivors) and not self.waiting

    def raced(self) -> list[Trial]:
        return [trial for trial in self.trials if trial.phase in RACING]

    def enter(self, candidate: Candidate) -> str:
        """Give a new candidate its name."""
        name = f"c{len(self.candidates) + 1}"
        self.candidates[name] = candidate
        return name

    def content(self) -> dict[str, Any]:
        trials = [list(vars(trial).values()) for trial in self.trials]
        return vars(self) | {"trials": trials, "format": FORMAT}

    def save(self, path: Path) -> None:
        write_json(path, self.content())

    @classmethod
    def load(cls, path: Path) -> Self:
        """Empty if it is missing or damaged, so that the race is made again from the store."""
        try:
            content = read_json(path)
            if (version := content.pop("format")) == FORMAT:
                trials = [Trial(*trial) for trial in content["trials"]]
                waiting = [Entry(*entry) for entry in content["waiting"]]
                return cls(**content | {"trials": trials, "waiting": waiting})
        except (FileNotFoundError, ValueError, TypeError, KeyError, AttributeError):
            return cls()
        raise AcoError(
            f"{path} has format {version}, from a newer aco-plugins. Upgrade to read it."
        )
