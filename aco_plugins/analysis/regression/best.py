"""The model's best setting, and its predictions at points that a user names."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from aco_plugins.analysis.findings import listing
from aco_plugins.analysis.regression.model import Modelled
from aco_plugins.errors import AcoError
from aco_plugins.settings import as_typed

MOST_HELD = 24  # with more combinations than this, one setting is found for their average
STARTS = 8
GRID = 41


def best_settings(model: Modelled) -> pd.DataFrame:
    """The best point inside the design's range, for each combination of the held factors."""
    points = model.points().astype(object)
    points[model.blocks] = None
    if not model.held or len(points[model.held].drop_duplicates()) > MOST_HELD:
        points[model.held] = None
        groups = [points]
    else:
        groups = [group for _, group in points.groupby(model.held, sort=False, dropna=False)]
    return pd.DataFrame([_descend(model, group.drop_duplicates()) for group in groups]).reset_index(
        drop=True
    )


def best_cells(model: Modelled, best: pd.DataFrame) -> pd.DataFrame:
    """For each of `best_settings`, the cell with the best observed mean at the same held levels."""
    held = [name for name in model.held if best[name].notna().any()]
    chosen = [name for name in model.predictors if name not in model.blocks + model.held]
    runs = model.data.runs.assign(**{":loss": -model.y if model.maximise else model.y})
    cells = runs.groupby(held + chosen, sort=False, dropna=False)[":loss"].mean().reset_index()
    leaders = cells.sort_values(":loss", kind="stable").astype(object)
    leaders = best[held].merge(leaders.drop_duplicates(held), on=held) if held else leaders.head(1)
    return leaders.reindex(columns=best.columns)


def _descend(model: Modelled, points: pd.DataFrame) -> pd.Series:
    """Improve the best few design points one factor at a time, until none moves."""
    starts = points.iloc[np.argsort(_loss(model, points), kind="stable")[:STARTS]].copy()
    free = [p for name, p in model.predictors.items() if name not in model.held + model.blocks]
    # A factor that is blank in places depends on a category, so categories then stay as run.
    nested = points[[p.name for p in free]].isna().any(axis=None)
    moved = True
    while moved:
        moved = False
        for predictor in (p for p in free if p.numeric or not nested):
            grid = np.array(predictor.grid(GRID), object)
            trials = starts.iloc[np.repeat(np.arange(len(starts)), len(grid))].copy()
            trials[predictor.name] = np.tile(grid, len(starts))
            losses = _loss(model, trials).reshape(len(starts), len(grid))
            better = losses.min(axis=1) < _loss(model, starts) - 1e-12 * np.ptp(model.y)
            better &= starts[predictor.name].notna().to_numpy()
            starts.loc[better, predictor.name] = grid[losses.argmin(axis=1)][better]
            moved |= better.any()
    return starts.iloc[int(np.argmin(_loss(model, starts)))]


def _loss(model: Modelled, points: pd.DataFrame) -> Any:
    return (-1 if model.maximise else 1) * model.coded.matrix(points) @ model.coded.result.params


def named_points(model: Modelled, named: Mapping[str, Mapping[str, Any]]) -> pd.DataFrame:
    """The points as a table by name. A factor left out is blank, which the model averages over."""
    rows = {}
    for label, given in named.items():
        row: dict[str, Any] = dict.fromkeys(model.predictors)
        for name, typed in given.items():
            column = model.data.column(name)
            if column not in model.predictors:
                raise AcoError(f"'{label}' sets {name}, which is not a factor of the model.")
            if model.predictors[column].numeric:
                row[column] = as_typed(typed)
                if isinstance(row[column], str) or (
                    model.predictors[column].log and row[column] <= 0
                ):
                    raise AcoError(
                        f"'{label}' gives {name} as '{typed}', which is not on its scale."
                    )
            else:
                row[column] = model.data.level(column, typed)
        rows[label] = row
    return pd.DataFrame.from_dict(rows, orient="index", dtype=object)


def extrapolated(model: Modelled, points: pd.DataFrame) -> list[str]:
    """For each point, the factors that lie outside the range that was run."""
    numeric = [p for p in model.predictors.values() if p.numeric]
    return [
        listing(
            p.name
            for p in numeric
            if pd.notna(row[p.name]) and not p.levels[0] <= row[p.name] <= p.levels[-1]
        )
        for _, row in points.iterrows()
    ]
