"""Draws the figures of one analysis from its tables."""

from pathlib import Path
from typing import Any

from aco_plugins.analysis.specs import ANALYSES
from aco_plugins.report.outputs import write_plots
from aco_plugins.settings import read_kind
from aco_plugins.store.layout import RESULTS
from aco_plugins.workflow.dataset import load_data, stamp_section, stamped_tables


def do(job: dict[str, Any]) -> None:
    folder, spec = RESULTS / job["study"], read_kind(ANALYSES, job["spec"])
    tables = stamped_tables(Path(job["inputs"][0]))
    stamp_section(
        Path(job["stamp"]), write_plots(folder, job["label"], spec, tables, load_data(folder))
    )
