"""The methods paragraph of a study."""

from collections import defaultdict
from collections.abc import Iterator

import pandas as pd

from aco_plugins.analysis.phrases import listing, number
from aco_plugins.study.file import Study

MOST_LEVELS = 12


def methods_paragraph(
    study: Study,
    runs: pd.DataFrame,
    cells: pd.DataFrame,
    roles: dict[str, str],
    software: str,
    remarks: list[str],
) -> str:
    """`cells` has the settings that act in each cell, and `roles` says how each was set."""
    factors, dependent, fixed = (
        [name for name in roles if roles[name] == role]
        for role in ("factor", "set by a factor", "fixed")
    )
    options = {
        k: v for k, v in study.design.model_dump(mode="json").items() if v not in (None, [], {})
    }
    detail = f" ({', '.join(f'{k} {v}' for k, v in options.items())})" if options else ""
    seeds = "common to the cells of a replicate" if study.file.seeds == "common" else "independent"
    sentences = [
        f"The design was {study.design.kind.replace('_', ' ')}{detail}, with "
        f"{len(cells):,} cells and {study.file.replicates:,} replicates: {len(runs):,} runs.",
        f"Seeds were {seeds}, all derived from {study.file.seed}.",
        _sentence("The factors were", cells[factors]),
        *_by_level(cells, factors, dependent),
        _sentence("Held fixed were", cells[fixed]),
        *remarks,
        gap_sentence(runs),
        software,
    ]
    return " ".join(filter(None, sentences))


def gap_sentence(runs: pd.DataFrame) -> str:
    statuses = listing(sorted(runs["optimum_status"].unique()))
    return (
        "The gap is the fraction by which a run's best value is worse than the optimum "
        f"({statuses})."
    )


def spelled(column: pd.Series) -> str:
    levels = column.dropna().unique().tolist()
    if len(levels) > MOST_LEVELS and pd.api.types.is_numeric_dtype(column):
        return f"{len(levels):,} values from {number(min(levels), 4)} to {number(max(levels), 4)}"
    return listing([number(level, 10) for level in levels], MOST_LEVELS)


def _by_level(cells: pd.DataFrame, factors: list[str], dependent: list[str]) -> Iterator[str]:
    """Each level's own settings, under the factor that decides them."""
    decided = defaultdict(list)
    for name in dependent:
        decided[_deciding_factor(cells, factors, name)].append(name)
    undecided = decided.pop(None, [])
    for factor, names in decided.items():
        for level, own in cells.groupby(factor, sort=False):
            yield _sentence(f"With {factor} {number(level, 10)}", own[names])
    yield _sentence("Where they act", cells[undecided])


def _deciding_factor(cells: pd.DataFrame, factors: list[str], name: str) -> str | None:
    """The factor whose level fixes a setting's value, and best shows where it acts."""
    acting, fits = cells.dropna(subset=name), {}
    for factor in factors:
        values = acting.groupby(factor)[name].nunique()
        if acting[factor].notna().all() and values.max() == 1 and len(values) <= MOST_LEVELS:
            telling = acting[name].nunique() > 1 or len(values) < cells[factor].nunique()
            if telling:
                fits[factor] = cells[factor].isin(values.index).sum(), cells[factor].nunique()
    return min(fits, key=fits.__getitem__, default=None)


def _sentence(lead: str, settings: pd.DataFrame) -> str:
    parts = [
        f"{name} {spelled(column)}" for name, column in settings.items() if column.notna().any()
    ]
    return f"{lead}: {'; '.join(parts)}." if parts else ""
