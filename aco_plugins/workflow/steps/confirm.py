"""Runs the settings that a model proposes, on fresh seeds, and judges them."""

import json
from pathlib import Path
from typing import Any

from aco_plugins.analysis.data import select
from aco_plugins.analysis.specs import Tune
from aco_plugins.analysis.tune import judge
from aco_plugins.files import write_text
from aco_plugins.report.outputs import Tables, explained, write_findings
from aco_plugins.report.section import new_section
from aco_plugins.settings import read_kind
from aco_plugins.store.layout import RESULTS, WANTED
from aco_plugins.study.file import build_study
from aco_plugins.workflow.dataset import load_data, stamp_section, stamped_tables
from aco_plugins.workflow.fresh import run_points


def do(job: dict[str, Any]) -> None:
    folder, stamp, spec = RESULTS / job["study"], Path(job["stamp"]), read_kind([Tune], job["spec"])
    section, tables, kept = new_section(job["label"], ""), Tables(), []
    points = stamped_tables(Path(job["inputs"][0])).get("proposals")
    if points is not None:
        data, study = load_data(folder), build_study(Path(job["path"]), json.loads(job["keys"]))
        runs = run_points(study, select(data, spec).data, points, spec.replicates, job)
        listing = stamp.with_name(f"{job['label']}.fresh{WANTED}")
        write_text(listing, "\n".join(runs["run"]))
        kept = [listing]
        with explained(section["cautions"], "confirmation"):
            found = judge(spec, data, points, runs)
            section, tables = write_findings(folder, job["label"], job["prefix"], None, found)
    stamp_section(stamp, section, tables, kept)
