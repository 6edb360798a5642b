"""Says what a study ran, and on what."""

import json
from collections.abc import Iterator
from typing import Any

import pandas as pd
import pyarrow as pa

from aco_plugins.analysis.findings import Findings, Table, listing, number
from aco_plugins.study.columns import RESULT_COLUMNS

MOST_LEVELS = 12


def describe_runs(
    design: dict[str, Any], runs: pd.DataFrame, stored: pa.Table
) -> tuple[Findings, str]:
    """The overview of a report, and a methods paragraph."""
    factors, cells = list(design["shape"]["levels"]), len(design["cells"]["levels"])
    found = Findings("Runs and methods")
    found.sentences = [f"{len(runs):,} runs in {cells:,} cells.", *_quality(runs)]
    found.cautions = list(_idle_factors(design, runs))
    if old := (runs["run"] != design["runs"]["key"]).sum():
        found.cautions.append(f"{old:,} runs were made by older code, and kept by keep_old_runs.")

    values = {
        name: _values(runs[name])
        for name in runs.loc[:, :"run"]
        if (name in factors or name not in RESULT_COLUMNS) and runs[name].notna().any()
    }
    varies = {name: runs[name].nunique(dropna=False) > 1 for name in values}
    roles = [
        "factor" if name in factors else "set by a factor" if varies[name] else "fixed"
        for name in values
    ]
    settings = pd.DataFrame({"setting": values.keys(), "role": roles, "values": values.values()})
    found.tables["settings"] = Table(settings, "Every resolved setting.", "folded")
    aliases = pd.DataFrame(design["aliases"], columns=["effect", "aliases"])
    caption = "Effects that this fraction cannot tell apart, up to those of three factors."
    found.tables["aliases"] = Table(aliases, caption)
    origins = stored.select(["host", "versions", "code"]).to_pandas().value_counts(sort=False)
    origins = origins.reset_index(name="runs")
    versions = sorted({pair for text in origins["versions"] for pair in json.loads(text).items()})
    origins["versions"] = [
        ", ".join(map(" ".join, json.loads(v).items())) for v in origins["versions"]
    ]
    found.tables["provenance"] = Table(
        origins, "Where the runs were made, and by which code.", "folded"
    )
    return found, _methods(design, runs, settings, versions)


def _quality(runs: pd.DataFrame) -> Iterator[str]:
    gaps = 100 * runs["gap"].dropna()
    if len(gaps):
        goal = "best known value" if (runs["optimum_status"] == "best known").any() else "optimum"
        yield (
            f"They end {number(gaps.min())}% to {number(gaps.max())}% from the {goal} (median "
            f"{number(gaps.median())}%), and {(gaps <= 0).sum():,} reach it."
        )
    greedy = (100 * (runs["greedy"] / runs["optimum"] - 1).abs()).dropna()
    if len(greedy) == len(runs) and (runs["optimum"] != 0).all():
        reach = " to ".join(dict.fromkeys(f"{number(x, 2)}%" for x in (greedy.min(), greedy.max())))
        ahead = (100 * runs["gap"] < greedy - 1e-9).sum()
        yield f"A plain greedy solution is {reach} from it, and {ahead:,} runs do better."


def _idle_factors(design: dict[str, Any], runs: pd.DataFrame) -> Iterator[str]:
    for at, (factor, sets) in enumerate(
        zip(design["shape"]["levels"], design["sets"], strict=True)
    ):
        reasons = [
            why[sets[0]] for why in design["cells"]["idle"] if sets and set(sets) <= why.keys()
        ]
        for reason in dict.fromkeys(reasons):
            yield (
                f"{factor} cannot act in {reasons.count(reason):,} of the cells: {reason}. "
                "Differences there are noise, and are not counted as its effect."
            )
        blank = runs[factor].isna()
        if blank.any():
            cells = sum(levels[at] is None for levels in design["cells"]["levels"])
            where = _where(runs, blank, design) or f"in {cells:,} of the cells"
            yield (
                f"{factor} cannot act {where}, "
                "where nothing reads it. Its levels share those runs, which count once."
            )


def _where(runs: pd.DataFrame, chosen: pd.Series, design: dict[str, Any]) -> str:
    """The levels of one factor that pick out exactly these runs, if there are any."""
    for factor in design["shape"]["levels"]:
        levels = runs.loc[chosen, factor].dropna().unique()
        if runs[factor].isin(levels).equals(chosen):
            return f"with {factor} {listing(levels.tolist())}"
    return ""


def _values(column: pd.Series) -> str:
    levels = column.dropna().unique().tolist()
    if len(levels) > MOST_LEVELS and pd.api.types.is_numeric_dtype(column):
        return f"{len(levels):,} values from {number(min(levels), 4)} to {number(max(levels), 4)}"
    return listing([number(level, 10) for level in levels], MOST_LEVELS)


def _methods(
    design: dict[str, Any],
    runs: pd.DataFrame,
    settings: pd.DataFrame,
    versions: list[tuple[str, str]],
) -> str:
    def clause(lead: str, role: str) -> str:
        rows = settings[settings["role"] == role]
        parts = [
            f"{name} {values}" for name, values in zip(rows["setting"], rows["values"], strict=True)
        ]
        return f" {lead} {'; '.join(parts)}." if parts else ""

    options = {k: v for k, v in design["design"].items() if k != "kind" and v not in (None, [], {})}
    detail = f" ({', '.join(f'{k} {v}' for k, v in options.items())})" if options else ""
    seeds = "common to the cells of a replicate" if design["shape"]["paired"] else "independent"
    statuses = listing(sorted(runs["optimum_status"].unique()))
    software = [f"{name} ({of})" for name, of in versions if not of.startswith("aco-plugins ")]
    return (
        f"The design was {design['design']['kind'].replace('_', ' ')}{detail}, with "
        f"{len(design['cells']['levels']):,} cells and {design['replicates']:,} replicates: "
        f"{len(runs):,} runs. Seeds were {seeds}, all derived from {design['seed']}."
        + clause("The factors were:", "factor")
        + clause("Their levels set:", "set by a factor")
        + clause("Held fixed were:", "fixed")
        + " The gap is the fraction by which a run's best value is worse than the optimum "
        f"({statuses})."
        f" Software: {', '.join(software)}."
    )
