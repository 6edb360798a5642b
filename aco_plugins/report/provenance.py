"""Says what a study ran, and on what."""

import json
from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa

from aco_plugins.analysis.columns import RESULT_COLUMNS
from aco_plugins.analysis.findings import Findings, Table
from aco_plugins.analysis.phrases import listing, number
from aco_plugins.plugins.registry import KINDS
from aco_plugins.plugins.resolve import CHAIN
from aco_plugins.report.methods import methods_paragraph, spelled
from aco_plugins.store import Store
from aco_plugins.study.cells import Cell, Run, distinct_cells
from aco_plugins.study.factors import Factor
from aco_plugins.study.file import Study


def describe_runs(
    study: Study,
    wanted: list[Run],
    runs: pd.DataFrame,
    stored: pa.Table,
    store: Store,
    outside: dict[str, str],
) -> tuple[Findings, str]:
    """A report's overview and methods. `outside` has the origins of the study's own plugins."""
    factors, (cells, cell_of) = [f.column for f in study.factors], distinct_cells(wanted)
    found = Findings("Runs and methods")
    found.sentences = [f"{len(runs):,} runs in {len(cells):,} cells.", *_quality(runs)]
    found.cautions = list(_idle_factors(study.factors, cells, runs))
    found.cautions += (old := kept_runs(wanted, runs))
    acting = _acting_settings(factors, cells, runs.iloc[np.unique(cell_of, return_index=True)[1]])
    roles = {
        name: "factor"
        if name in factors
        else "set by a factor"
        if column.nunique(dropna=False) > 1
        else "fixed"
        for name, column in acting.items()
    }
    values = [spelled(column) for _, column in acting.items()]
    settings = pd.DataFrame({"setting": roles.keys(), "role": roles.values(), "values": values})
    found.tables["settings"] = Table(settings, "Every setting that acts.", "folded")
    found.tables["files"] = readings(store, cells)
    aliases = pd.DataFrame(study.design.aliases(study.factors), columns=["effect", "aliases"])
    caption = "Effects that this fraction cannot tell apart, up to those of three factors."
    found.tables["aliases"] = Table(aliases, caption)
    found.tables["provenance"], software = origins_of(stored, outside)
    remarks = [*_adapted(study, cells), *old]
    return found, methods_paragraph(study, runs, acting, roles, software, remarks)


def kept_runs(wanted: list[Run], runs: pd.DataFrame) -> list[str]:
    old = (runs["run"] != [run.key for run in wanted]).sum()
    return [f"{old:,} runs were made by older code, and kept by keep_old_runs."] if old else []


def origins_of(stored: pa.Table, outside: dict[str, str]) -> tuple[Table, str]:
    """Where the runs were made and by which code, and a sentence that names the software."""
    origins = stored.select(["host", "versions", "code"]).to_pandas().value_counts(sort=False)
    origins = origins.reset_index(name="runs")
    each = [(json.loads(text) | outside).items() for text in origins["versions"]]
    origins["versions"] = [", ".join(map(" ".join, pairs)) for pairs in each]
    versions = sorted({pair for pairs in each for pair in pairs})
    software = [f"{name} ({of})" for name, of in versions if not of.startswith("aco-plugins ")]
    table = Table(origins, "Where the runs were made, and by which code.", "folded")
    return table, f"Software: {', '.join(software)}."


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


def _adapted(study: Study, cells: list[Cell]) -> Iterator[str]:
    configs = {cell.config.code: cell.config for cell in cells if not cell.config.command}
    used = (json.loads(config.settings) for config in configs.values())
    names = {(kind, name) for each in used for kind in KINDS for name in each[kind].split(CHAIN)}
    for kind, name in sorted(names):
        if adapts := list(study.registry.find(kind, name).plugin.adapts):
            yield f"From its given value, the {kind} {name} adapted {listing(adapts)} during a run."


def _idle_factors(factors: list[Factor], cells: list[Cell], runs: pd.DataFrame) -> Iterator[str]:
    for at, (factor, sets) in enumerate((each.column, each.sets) for each in factors):
        idle = (cell.config.idle for cell in cells)
        reasons = [why[min(sets)] for why in idle if sets and sets <= why.keys()]
        for reason in dict.fromkeys(reasons):
            yield (
                f"{factor} cannot act in {reasons.count(reason):,} of the cells: {reason}. "
                "Differences there are noise, and are not counted as its effect."
            )
        blank = runs[factor].isna()
        if blank.any():
            count = sum(cell.levels[at] is None for cell in cells)
            where = _where(runs, blank, factors) or f"in {count:,} of the cells"
            yield (
                f"{factor} cannot act {where}, "
                "where nothing reads it. Its levels share those runs, which count once."
            )


def _where(runs: pd.DataFrame, chosen: pd.Series, factors: list[Factor]) -> str:
    """The levels of one factor that pick out exactly these runs, if there are any."""
    for factor in (each.column for each in factors):
        levels = runs.loc[chosen, factor].dropna().unique()
        if runs[factor].isin(levels).equals(chosen):
            return f"with {factor} {listing(levels.tolist())}"
    return ""


def _acting_settings(factors: list[str], cells: list[Cell], firsts: pd.DataFrame) -> pd.DataFrame:
    """From the first run of each cell, its factors and the settings that can change its runs."""
    table = firsts.loc[:, :"run"].reset_index(drop=True)
    table = table[[name for name in table if name in factors or name not in RESULT_COLUMNS]]
    silent = [{*cell.config.idle, *cell.config.unstated} for cell in cells]
    for name in set().union(*silent).intersection(table).difference(factors):
        table[name] = table[name].mask([name in names for names in silent])
    return table.dropna(axis=1, how="all")


def readings(store: Store, cells: list[Cell]) -> Table:
    files = {cell.config.instance.key: cell.config.instance.file for cell in cells}
    rows = [
        (file, facts.reading)
        for key, file in files.items()
        if file and (facts := store.instances.facts(key))
    ]
    read = pd.DataFrame([row for row in dict.fromkeys(rows) if row[1]], columns=["file", "read"])
    return Table(read, "What was read from each file.")
