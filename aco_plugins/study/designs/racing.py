"""The design that tunes. `aco_plugins.tuning` chooses its runs, a round at a time."""

from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from aco_plugins.settings import Name
from aco_plugins.study.designs.base import Design, Row
from aco_plugins.study.factors import Factor

DEFAULT_RUNS, MOST_RUNS = 1000, 100_000


class Racing(Design):
    """Tuning: a model proposes settings, and they race over the instances on common seeds."""

    kind = "racing"
    fits = "race"

    runs: int | None = Field(None, ge=20, le=MOST_RUNS)
    """Budget in runs. It is 1000 when no budget is given."""
    cpu_seconds: float | None = Field(None, gt=0)
    """Budget in the seconds that the runs take. Such a race cannot be repeated exactly."""
    start: dict[Name, dict[Name, Any]] = Field(default_factory=dict, max_length=100)
    """Named settings to try first, such as {mine: {beta: 5, ants: 10}}."""
    round_runs: int = Field(20, ge=20, le=1000)
    """The fewest runs in a round. They are made side by side, so raise it to fill a cluster."""
    detail_runs: int = Field(10, ge=0, le=1000)
    """Runs for each point of the progress curve and the ablation path. 0 leaves both out."""

    @field_validator("start", mode="before")
    @classmethod
    def _named(cls, start: Any) -> Any:
        if isinstance(start, dict) and not any(isinstance(v, dict) for v in start.values()):
            start = [start] if start else []
        return dict(enumerate(start, 1)) if isinstance(start, list) else start

    @model_validator(mode="after")
    def _starts_fit(self) -> Self:
        if 2 * len(self.start) > self.most_runs:
            raise ValueError("the starts would take more than half of the runs.")
        return self

    @property
    def most_runs(self) -> int:
        return self.runs or (MOST_RUNS if self.cpu_seconds else DEFAULT_RUNS)

    def budget(self) -> str:
        runs = [f"{self.most_runs:,} runs"] if self.runs or not self.cpu_seconds else []
        seconds = [f"{self.cpu_seconds:,g} CPU seconds"] if self.cpu_seconds else []
        return " or ".join(runs + seconds)

    def points(self, factors: list[Factor], seed: int) -> list[Row]:
        """None is known beforehand."""
        return []
