"""Proposes settings from a model, and judges the fresh runs that test them."""

import numpy as np
import pandas as pd
from scipy import stats

from aco_plugins.analysis.data import Data
from aco_plugins.analysis.findings import Findings, Table, number, p_value, point
from aco_plugins.analysis.intervals import mean_intervals, unit_means
from aco_plugins.analysis.regression.best import (
    best_cells,
    best_settings,
    extrapolated,
    named_points,
)
from aco_plugins.analysis.regression.model import Modelled, build_model
from aco_plugins.analysis.specs import Tune
from aco_plugins.errors import AcoError

POINT = ":point"  # no factor has a colon in its name
MODELS, CELL = "model's best", "best cell"


def analyse(spec: Tune, data: Data) -> Findings:
    """The points to run: the model's best, the design's best, and those that the user names."""
    model = build_model(spec, data)
    if set(model.predictors) <= {*model.held, *model.blocks}:
        raise AcoError("every factor is held, so there is nothing to choose.")
    best, named = best_settings(model), named_points(model, spec.also)
    points = pd.concat(
        [
            best.assign(**{POINT: MODELS}),
            best_cells(model, best).assign(**{POINT: CELL}),
            named.assign(**{POINT: named.index}),
        ],
        ignore_index=True,
    )
    proposals = Table(points.infer_objects(), "", "plotted")
    return Findings(f"Tuning for {model.response}", [], model.cautions, {"proposals": proposals})


def judge(spec: Tune, data: Data, points: pd.DataFrame, runs: pd.DataFrame) -> Findings:
    """`runs` has the position in `points` of each fresh run, in its column `POINT`."""
    model = build_model(spec, data)
    labels, points = points[POINT], points.drop(columns=POINT)
    values = runs[model.response].astype(float)
    if model.transform.power != 1:  # a fresh run may pass the best value known so far
        values = values.clip(lower=0)
    runs = runs.assign(**{":y": model.transform.forward(values)}).astype({POINT: int})
    units = unit_means(runs, ":y", [POINT])
    seen = mean_intervals(units, ":y", [POINT]).sort_index()
    expected = model.coded.estimate(model.coded.matrix(points))
    predicted, observed = (
        model.transform.back(t[["mean", "low", "high"]]) for t in (expected, seen)
    )
    outcome = pd.DataFrame(
        {
            "predicted": predicted["mean"],
            "predicted_low": predicted["low"],
            "predicted_high": predicted["high"],
            "observed": observed["mean"],
            "observed_low": observed["low"],
            "observed_high": observed["high"],
            "plain_mean": runs.groupby(POINT)[model.response].mean(),
            "runs": runs.groupby(POINT).size(),
            "as_predicted": (predicted["low"] <= observed["high"])
            & (observed["low"] <= predicted["high"]),
            "extrapolated": extrapolated(model, points),
        }
    )
    held = [point(dict(row[model.held])) for _, row in points.astype(object).iterrows()]
    caption = (
        f"Predicted {model.response} against that observed on fresh seeds, with 95% intervals. "
        f"Both are means of {model.label}, turned back. as_predicted: the intervals meet."
    )
    table = pd.concat([labels.rename("point"), points.dropna(axis=1, how="all"), outcome], axis=1)
    shown = outcome.assign(point=labels, held=held, response=model.response)
    found = Findings(
        "", tables={"confirmation": Table(table, caption), "confirmed": Table(shown, "", "plotted")}
    )
    count = int((labels == MODELS).sum())
    for at in range(min(count, 4)):
        ys = [units[":y"][units[POINT] == row] for row in (at, count + at)]
        found.sentences.append(
            _verdict(model, points.astype(object).iloc[at], outcome.iloc[[at, count + at]], ys)
        )
    found.cautions = [
        f"'{label}' is an extrapolation: it leaves the design's range in {names}."
        for label, names in zip(labels, outcome["extrapolated"], strict=True)
        if names
    ]
    return found


def _verdict(model: Modelled, setting: pd.Series, both: pd.DataFrame, ys: list[pd.Series]) -> str:
    tuned, cell = both.iloc[0], both.iloc[1]
    p = np.nan_to_num(stats.ttest_ind(*ys, equal_var=False).pvalue, nan=1.0)
    better = (ys[0].mean() > ys[1].mean()) == model.maximise
    relation = (
        "not clearly different from" if p > 0.05 else "better than" if better else "worse than"
    )
    held = point(dict(setting[model.held]))
    return (
        f"The model's best{f' at {held}' * bool(held)} is {point(dict(setting.drop(model.held)))}. "
        f"Its {model.response} was predicted at {number(tuned['predicted'])} and observed at "
        f"{number(tuned['observed'])} ({number(tuned['observed_low'])} to "
        f"{number(tuned['observed_high'])}), which is {relation} the best cell's "
        f"{number(cell['observed'])} ({p_value(p)})."
    )
