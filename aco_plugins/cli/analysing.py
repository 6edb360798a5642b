"""`aco analyze`."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from aco_plugins.analysis.data import Data, blank_idle
from aco_plugins.analysis.findings import Findings, listing
from aco_plugins.analysis.overview import design_cautions, empty_cells
from aco_plugins.analysis.regression.model import build_model
from aco_plugins.analysis.specs import ANALYSES, Regression, find_column, split_term
from aco_plugins.cli.solving import read_pairs
from aco_plugins.errors import AcoError, Uninformative, located
from aco_plugins.figures.specs import FIGURES
from aco_plugins.report.defaults import Shape, default_analyses, default_figures
from aco_plugins.report.outputs import write_analysis, write_figure, write_findings, write_plots
from aco_plugins.report.pages import write_report
from aco_plugins.report.section import joined
from aco_plugins.settings import read_kind, validate
from aco_plugins.study.columns import LEADING, RESULT_COLUMNS
from aco_plugins.tables import read_table

INSTANCE_NAMES = {"instance", "problem", "dataset", "benchmark"}
NOT_FACTORS = RESULT_COLUMNS | {"id", "index", "rep", "repeat", "time", "trial"}


def analyse_table(
    path: Path,
    out: Path,
    response: str,
    transform: str,
    goal: str | None,
    lists: dict[str, str | None],
    points: list[str],
) -> None:
    keys: dict[str, Any] = {k: [x.strip() for x in v.split(",")] for k, v in lists.items() if v}
    keys["predict"] = {point: read_pairs(point.split(",")) for point in points}
    runs = read_table(path)
    with located(path):
        response = find_column(response, runs.columns)
        spec = validate(
            Regression, keys | {"response": response, "transform": transform, "goal": goal}
        )
        data, overview = _as_data(runs, spec, response)
        _refuse_mistakes(spec, data)
    shape, sections = _shape(data), []
    shared = {"response": response, "goal": goal}
    for name, declared in default_figures(shape).items():
        plot = read_kind(FIGURES, {"kind": name} | declared | shared)
        sections.append(write_figure(out, name, plot, data))
    for name, declared in default_analyses(shape).items():
        each = (
            spec if name == spec.kind else read_kind(ANALYSES, {"kind": name} | declared | shared)
        )
        section, tables = write_analysis(out, name, "", each, data)
        sections.append(joined(section, write_plots(out, name, each, tables, data)))
    opening = write_findings(out, "runs", "", None, overview)[0]
    write_report(out, f"Analysis of {path.name}", "", opening, sections)
    for section in (opening, *sections):
        for line in (*section["sentences"], *(f"Note: {c}" for c in section["cautions"])):
            print(line)
    print(f"The report is {out / 'report.html'}")


def _as_data(runs: pd.DataFrame, spec: Regression, response: str) -> tuple[Data, Findings]:
    overview = Findings("The table")
    ours = set(LEADING) <= set(runs)
    if ours and "run" in runs:  # studies share runs, so joined tables may repeat them
        runs = runs.drop_duplicates("run").reset_index(drop=True)
    named = [name for term in spec.terms or [] for name in split_term(term)] or spec.factors
    if named:
        factors = [find_column(name, runs.columns) for name in [*spec.blocks, *named]]
    elif ours:
        factors = list(runs.columns[: runs.columns.get_loc("replicate")])
    else:
        factors = _likely_factors(runs, response, overview.cautions)
    factors = list(dict.fromkeys(factors))
    if not ours:
        runs = _complete(runs, factors, overview.cautions)
    data = Data(blank_idle(runs, factors) if ours else runs, factors, maximise=_direction(runs))
    instances = [name for name in factors if name.lower() in INSTANCE_NAMES]
    instances += [find_column(name, runs.columns) for name in spec.blocks]
    replicates = runs.groupby("replicate")["seed"] if ours else None
    paired = replicates is not None and len(runs) > replicates.nunique().sum() == replicates.ngroups
    levels = {name: data.levels_of(name) for name in factors}
    data = replace(data, levels=levels, instance_factors=instances, paired=bool(paired))
    overview.sentences = [f"{len(runs):,} runs, with the factors {listing(factors, 20)}."]
    overview.cautions += [*design_cautions(data), *empty_cells(data)]
    return data, overview


def _shape(data: Data) -> Shape:
    cells = len(data.runs[data.factors].drop_duplicates())
    complete = cells == math.prod(map(len, data.levels.values()))
    known = (data.levels, data.instance_factors, data.maximise, data.paired, data.model)
    return Shape(*known, traced=False, complete=complete, runs=len(data.runs))


def _likely_factors(runs: pd.DataFrame, response: str, cautions: list[str]) -> list[str]:
    """The columns whose values repeat, as set ones do and measured ones do not."""
    others = [name for name in runs if name != response and runs[name].nunique() > 1]
    repeating = [name for name in others if runs[name].nunique() <= max(2, len(runs) / 2)]
    factors = [name for name in repeating if name.lower() not in NOT_FACTORS]
    if not factors:
        raise AcoError("no column looks like a factor. Name them with --factors.")
    if left := [name for name in others if name not in factors]:
        cautions.append(f"Not taken as factors: {listing(left)}. --factors names them exactly.")
    return factors


def _complete(runs: pd.DataFrame, factors: list[str], cautions: list[str]) -> pd.DataFrame:
    for factor in factors:
        numbers = pd.to_numeric(runs[factor], errors="coerce")
        strays = runs[factor][numbers.isna() & runs[factor].notna()]
        if 0 < len(strays) < len(runs) / 20:
            raise AcoError(
                f"the column {factor} holds numbers, but also '{strays.iloc[0]}'. Correct it."
            )
    complete = runs.dropna(subset=factors)
    if len(complete) < len(runs):
        cautions.append(
            f"{len(runs) - len(complete):,} rows lack a factor's value, and are left out."
        )
    return complete


def _direction(runs: pd.DataFrame) -> bool | None:
    """Whether `value` is maximised, where the gap gives it away."""
    if {"value", "optimum", "gap"} <= set(runs.select_dtypes("number")) and (runs["gap"] > 0).any():
        short = runs[runs["gap"] > 0]
        return bool((short["value"] < short["optimum"]).all())
    return None


def _refuse_mistakes(spec: Regression, data: Data) -> None:
    """A mistake in the command stops it. Data that show nothing still get their report."""
    for column in spec.columns():
        data.column(column)
    try:
        build_model(spec, data)
    except Uninformative:
        return
