"""Runs the points that an analysis proposes, on fresh seeds."""

import itertools
from collections.abc import Callable
from typing import Any

import pandas as pd

from aco_plugins.analysis.data import POINT, Data
from aco_plugins.analysis.specs import Analysis
from aco_plugins.errors import AcoError, RunsFailed
from aco_plugins.experiment.experiment import Experiment
from aco_plugins.study.factors import Factor
from aco_plugins.study.inputs import in_full

MOST_CROSSED = 24  # a number with more levels than this is run at its middle one


def point_runner(
    experiment: Experiment, everything: Data, spec: Analysis, used: list[str]
) -> Callable[[pd.DataFrame, int], pd.DataFrame]:
    """`Data.run_points` for one analysis. It adds the keys of its runs and instances to `used`."""

    def run_points(points: pd.DataFrame, replicates: int) -> pd.DataFrame:
        """A point is run at every level of each factor that it leaves blank."""
        data, factors = everything.select(spec).data, experiment.study.factors
        crossed = [
            (position, {factor.name: value for factor, value in zip(factors, row, strict=True)})
            for position, point in enumerate(points.astype(object).to_dict("records"))
            for row in itertools.product(
                *(_values(experiment, factor, point.get(factor.column), data) for factor in factors)
            )
        ]
        # The gap keeps the reference that the design's runs have.
        optima = data.runs.groupby("instance_id")["optimum"].first().to_dict()
        try:
            runs = experiment.run(
                (p for _, p in crossed), replicates, stream="fresh", optima=optima
            )
        except AcoError as error:
            raise RunsFailed(f"the fresh runs of {spec.kind}: {error}") from None
        used.extend([*runs["run"], *runs["instance_id"].unique()])
        runs[POINT] = [crossed[at][0] for at in runs.index]
        return runs.drop_duplicates([POINT, "run"]).reset_index(drop=True)

    return run_points


def _values(experiment: Experiment, factor: Factor, value: Any, data: Data) -> list[Any]:
    values = data.levels_of(factor.column) if pd.isna(value) else [value]
    if len(values) > MOST_CROSSED and not isinstance(values[0], str):
        values = [values[len(values) // 2]]
    if not factor.named:  # runs.csv names files from its own home
        values = [in_full(factor.setting, value, experiment.store.home) for value in values]
    return values or [factor.levels[0].label]  # if it acts on none of these runs
