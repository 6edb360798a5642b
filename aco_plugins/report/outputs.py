"""Runs a declared analysis or figure, and writes what it gives.

Whatever the data cannot support becomes a caution, so that the report is still written.
"""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from aco_plugins.analysis.data import Data
from aco_plugins.analysis.findings import Findings
from aco_plugins.analysis.specs import Analysis
from aco_plugins.errors import AcoError
from aco_plugins.figures.specs import Plot
from aco_plugins.files import replacing
from aco_plugins.report.section import FigureView, Section, new_section
from aco_plugins.report.tables import write_table

if TYPE_CHECKING:
    from aco_plugins.figures.style import Drawn

Tables = dict[str, pd.DataFrame]


def write_analysis(
    folder: Path, name: str, prefix: str, spec: Analysis, data: Data
) -> tuple[Section, Tables]:
    """The section, and the tables from which its figures are drawn."""
    found = Findings(name)
    with explained(found.cautions, spec.kind):
        found = import_module(spec.module).analyse(spec, data)
    return write_findings(folder, name, prefix, spec.title, found)


def write_findings(
    folder: Path, name: str, prefix: str, title: str | None, found: Findings
) -> tuple[Section, Tables]:
    section = new_section(name, title or found.title)
    section["sentences"], section["cautions"] = found.sentences, found.cautions
    tables = {key: table for key, table in found.tables.items() if len(table.frame)}
    for key, table in tables.items():
        if table.use != "plotted":
            view, files = write_table(folder, prefix + key, table)
            section["tables"].append(view)
            section["files"] += files
    return section, {key: table.frame for key, table in tables.items() if table.use != "exported"}


def write_plots(
    folder: Path, name: str, spec: Analysis, tables: Mapping[str, pd.DataFrame], data: Data
) -> Section:
    """The figures of an analysis."""
    section = new_section(name, "")
    if spec.plots and tables:
        with _drawing(section):
            for key, drawn in import_module(spec.plots).draw(spec, tables, data):
                _save(folder, f"{name}_{key}", drawn, section)
    return section


def write_figure(folder: Path, name: str, spec: Plot, data: Data) -> Section:
    section = new_section(name, spec.title or name)
    with _drawing(section):
        _save(folder, name, import_module(spec.module).draw(spec, data), section)
    return section


@contextmanager
def _drawing(section: Section) -> Iterator[None]:
    from aco_plugins.figures.style import styled  # analyses do without matplotlib

    with styled(), explained(section["cautions"], "figure"):
        yield


@contextmanager
def explained(cautions: list[str], what: str) -> Iterator[None]:
    """Turn a refusal into a caution."""
    # Degenerate data makes the libraries warn of what the findings say in plain words.
    with warnings.catch_warnings(action="ignore"):
        try:
            yield
        except AcoError as error:
            cautions.append(f"No {what} could be made: {error}")


def _save(folder: Path, name: str, drawn: "Drawn", section: Section) -> None:
    drawn.lay_out()
    for suffix in ("png", "pdf"):
        file = f"figures/{name}.{suffix}"
        with replacing(folder / file) as draft:
            dated = {"CreationDate": None} if suffix == "pdf" else None
            drawn.figure.savefig(draft, format=suffix, metadata=dated)
        section["files"].append(file)
    section["figures"].append(FigureView(file=f"figures/{name}.png", caption=drawn.caption))
    section["cautions"] += drawn.cautions
