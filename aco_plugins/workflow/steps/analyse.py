"""Makes the tables of one analysis."""

from pathlib import Path
from typing import Any

from aco_plugins.analysis.specs import ANALYSES
from aco_plugins.report.outputs import write_analysis
from aco_plugins.settings import read_kind
from aco_plugins.store.layout import RESULTS
from aco_plugins.workflow.dataset import load_data, stamp_section


def do(job: dict[str, Any]) -> None:
    folder, spec = RESULTS / job["study"], read_kind(ANALYSES, job["spec"])
    section, tables = write_analysis(folder, job["label"], job["prefix"], spec, load_data(folder))
    stamp_section(Path(job["stamp"]), section, tables if spec.plots else {})
