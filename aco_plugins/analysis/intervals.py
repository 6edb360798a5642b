"""Means with 95% intervals."""

from collections.abc import Sequence

import pandas as pd
from scipy.special import stdtrit  # scipy.stats takes most of a second to import


def unit_means(
    runs: pd.DataFrame, response: str, groups: Sequence[str], unit: str | None = None
) -> pd.DataFrame:
    """Independent observations of each group's mean.

    A group spans the cells of other factors, whose differences are not noise. So each unit,
    a replicate by default, is averaged over those cells first. Where that leaves nothing to
    take an interval from, or units of unequal make-up, the runs themselves are used.
    """
    chosen = unit or "replicate"
    if chosen in runs and chosen not in groups:
        cells = runs.groupby([*groups, chosen], sort=False, dropna=False)[response]
        means = cells.agg(["mean", "size"]).reset_index()
        sizes = means.assign(_all=0).groupby(["_all", *groups], dropna=False)["size"]
        if unit or ((sizes.nunique() == 1).all() and (sizes.size() > 1).all()):
            return means.drop(columns="size").rename(columns={"mean": response})
    return runs[[*groups, response]]


def mean_intervals(units: pd.DataFrame, response: str, groups: Sequence[str]) -> pd.DataFrame:
    """`mean`, `low`, `high` and `n` for each group, indexed by group. Student's t."""
    keys = list(groups) or [pd.Series(0, units.index)]
    summary = units.groupby(keys, sort=False, dropna=False)[response].agg(["mean", "sem", "count"])
    half = stdtrit(summary["count"] - 1, 0.975) * summary["sem"]
    mean = summary["mean"]
    return pd.DataFrame(
        {"mean": mean, "low": mean - half, "high": mean + half, "n": summary["count"]}
    )
