"""A table of runs, with what is known of its columns."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from aco_plugins.analysis.columns import RACING
from aco_plugins.analysis.raced import Raced
from aco_plugins.analysis.specs import Output, find_column
from aco_plugins.errors import AcoError, shown, unknown
from aco_plugins.settings import same_level

IDLE_SEPARATOR = ":"  # between the names in the column `idle`
POINT = ":point"  # the column that tells fresh runs' points apart: no factor has a colon
LEAST_INSTANCES = 4  # fewer say too little about other instances to be the unit of error


class Traces(NamedTuple):
    """Every improvement of every run, end to end. Run r has `starts[r]` to `starts[r + 1]`."""

    starts: NDArray[np.int64]
    evaluations: NDArray[np.int64]
    values: NDArray[np.float64]
    seconds: NDArray[np.float64]
    """NaN for runs that were stored without them."""

    def best_after(self, runs: NDArray[np.int64], evaluations: NDArray[Any]) -> NDArray[np.float64]:
        """The best value of each run after so many evaluations. NaN where it has no trace."""
        low, high = self.starts[runs], self.starts[runs + 1]
        first = low
        while (low < high).any():  # one bisection in all runs at once
            middle = (low + high) // 2
            reached = self.evaluations[np.minimum(middle, self.evaluations.size - 1)] <= evaluations
            open_ = low < high
            low, high = np.where(open_ & reached, middle + 1, low), np.where(reached, high, middle)
        return np.where(low > first, np.append(self.values, np.nan)[low - 1], np.nan)


@dataclass(frozen=True)
class Data:
    runs: pd.DataFrame
    """Its index is each run's position in `traces`."""
    factors: list[str]
    """A factor is blank in the runs on which it has no bearing."""
    levels: dict[str, list[Any]] = field(default_factory=dict)
    """The levels of each factor in the whole study, in order."""
    instance_factors: list[str] = field(default_factory=list)
    samples: list[str] = field(default_factory=list)
    """Those of them that only say which instance it is, such as its file or its seed."""
    maximise: bool | None = None
    """Whether a higher `value` is better."""
    paired: bool = False
    """Whether all cells of a replicate share a seed."""
    model: str = "interactions"
    traces: Traces | None = None
    race: Raced | None = None
    """Set if a race chose the runs."""
    run_points: Callable[[pd.DataFrame, int], pd.DataFrame] | None = None
    """Makes so many fresh runs of each row of factors' values. None for a table of others' runs."""

    def select(self, spec: Output) -> "Selected":
        """The runs that an analysis or figure uses, and a caution for any it had to leave out."""
        runs, cautions = self.runs, []
        if self.race and "phase" not in map(str.lower, spec.columns()):
            runs = runs[runs["phase"].isin(RACING)]
            # A default such as 5% made text of its column, but the race itself tried only numbers.
            ranged = (name for name, span in self.race.ranges.items() if "low" in span)
            runs = runs.assign(**{name: pd.to_numeric(runs[name]) for name in ranged})
        for name, typed in spec.where.items():
            column = self.column(name)
            wanted = [
                self.level(column, one) for one in (typed if type(typed) is list else [typed])
            ]
            runs = runs[runs[column].isin(wanted) | runs[column].isna()]
        known_gap = "gap" in runs and runs["gap"].notna().all()
        response = find_column(spec.response or ("gap" if known_gap else "value"), runs.columns)
        if not pd.api.types.is_numeric_dtype(runs[response]) and runs[response].notna().any():
            texts = runs[response][pd.to_numeric(runs[response], errors="coerce").isna()].dropna()
            example = f": it holds '{shown(texts.iloc[0])}'" if len(texts) else ""
            raise AcoError(f"the response '{response}' is not a column of numbers{example}.")
        usable = np.isfinite(runs[response].astype(float))
        if not usable.any():
            raise AcoError(f"none of the selected runs has a {response}.")
        if not usable.all():
            cautions.append(
                f"{(~usable).sum():,} of {len(runs):,} runs have no {response}, and are left out."
            )
        runs = runs[usable].astype({response: float})
        if response == "seconds" and "host" in runs and runs["host"].nunique() > 1:
            host = runs["host"].mode()[0]
            runs = runs[runs["host"] == host]
            cautions.append(
                f"Times from different hosts are not pooled: only the {len(runs):,} runs on {host} "
                "are used. `where: {host: ...}` picks another."
            )
        return Selected(replace(self, runs=runs), response, cautions)

    def column(self, name: str) -> str:
        # A budget that is a factor is the column max_..., beside what the runs used.
        budget = f"max_{name.lower()}"
        return budget if budget in self.factors else find_column(name, self.runs.columns)

    def levels_of(self, column: str) -> list[Any]:
        """The levels that occur in these runs: numbers rising, and names as first listed."""
        present = self.runs[column].dropna().drop_duplicates()
        if pd.api.types.is_numeric_dtype(present):
            return sorted(present.tolist())
        order = {level: at for at, level in enumerate(self.levels.get(column, []))}
        return sorted(present.tolist(), key=lambda level: order.get(level, len(order)))

    def level(self, column: str, typed: Any) -> Any:
        levels = self.levels_of(column)
        matches = [level for level in levels if level == typed or same_level(level, typed)]
        if not matches:
            raise unknown(f"level of {column}", typed, map(str, levels[:50]))
        return typed if typed in matches else matches[0]

    def varying(self) -> list[str]:
        return [factor for factor in self.factors if self.runs[factor].nunique() > 1]

    def unit(self, apart_from: Collection[str] = (), across: str | None = None) -> list[str]:
        """The unit of error: runs that agree in these columns are not independent of each other.

        It is the instance if there are enough of them, or else a seed that cells share. No
        columns means that each run stands alone. Factors `apart_from` are looked at level by level.
        """
        if across:
            return [self.column(across)]
        return self.unit_among([name for name in self.samples if name not in apart_from])

    def unit_among(self, instances: list[str]) -> list[str]:
        if instances and len(self.runs[instances].drop_duplicates()) >= LEAST_INSTANCES:
            return instances
        return ["replicate"] if self.paired else []

    def more_is_better(self, response: str, goal: str | None) -> bool:
        return goal == "max" if goal else response == "value" and bool(self.maximise)

    def best_after(self, response: str, evaluations: Any) -> NDArray[np.float64]:
        """`value` or `gap` as it stood in each run after so many evaluations."""
        if self.traces is None or response not in ("value", "gap"):
            raise AcoError("only the value and gap of the engine's runs are traced over time.")
        values = self.traces.best_after(self.runs.index.to_numpy(), np.asarray(evaluations))
        if response == "value":
            return values
        # A run's best so far is never better than its last, whichever way better is.
        behind = np.abs(values - self.runs["value"].to_numpy(float))
        return self.runs["gap"].to_numpy(float) + gap(behind, self.runs["optimum"].to_numpy(float))


class Selected(NamedTuple):
    data: Data
    response: str
    cautions: list[str]


def gap(shortfall: Any, optimum: Any) -> NDArray[np.float64]:
    """A shortfall as a fraction of the optimum. Undefined if that is 0 and is missed."""
    with np.errstate(divide="ignore", invalid="ignore"):
        fraction = np.where(shortfall == 0, 0.0, shortfall / np.abs(optimum))
    return np.where(np.isinf(fraction), np.nan, fraction)


def blank_idle(runs: pd.DataFrame, factors: list[str]) -> pd.DataFrame:
    """Blank each factor in the runs whose column `idle` names it, so that noise is no effect."""
    listings = runs["idle"].dropna().unique() if "idle" in runs else []
    for listed in map(str, listings):
        for factor in set(listed.split(IDLE_SEPARATOR)) & set(factors):
            runs = runs.assign(**{factor: runs[factor].mask(runs["idle"] == listed)})
    return runs


def with_shared_seeds(data: Data) -> Data:
    """Number the replicates by seed if the cells share seeds, whatever the design said."""
    runs = data.runs
    if data.paired or "seed" not in runs or runs["seed"].isna().any():
        return data
    if runs["seed"].duplicated(keep=False).mean() < 0.1:  # independent seeds meet now and then
        return data
    return replace(
        data,
        runs=runs.assign(replicate=pd.factorize(runs["seed"])[0] + 1),
        factors=[name for name in data.factors if name != "seed"],
        paired=True,
    )
