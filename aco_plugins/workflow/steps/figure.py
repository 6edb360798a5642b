"""Draws one declared figure."""

from pathlib import Path
from typing import Any

from aco_plugins.figures.specs import FIGURES
from aco_plugins.report.outputs import write_figure
from aco_plugins.settings import read_kind
from aco_plugins.store.layout import RESULTS
from aco_plugins.workflow.dataset import load_data, stamp_section


def do(job: dict[str, Any]) -> None:
    folder, spec = RESULTS / job["study"], read_kind(FIGURES, job["spec"])
    stamp_section(Path(job["stamp"]), write_figure(folder, job["label"], spec, load_data(folder)))
