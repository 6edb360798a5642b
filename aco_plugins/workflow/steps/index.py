"""Links the report of every study in the results folder."""

from pathlib import Path
from typing import Any

from aco_plugins.files import read_json
from aco_plugins.report.pages import write_index
from aco_plugins.store.layout import PARTS, RESULTS
from aco_plugins.workflow.jobs import sweep, write_stamp


def do(job: dict[str, Any]) -> None:
    stamps = [*map(Path, job["inputs"]), *sorted(RESULTS.glob(f"*/{PARTS}/report-*.json"))]
    entries = {stamp.parents[1]: read_json(stamp)["entry"] for stamp in stamps}
    listed = [entry for folder, entry in entries.items() if (folder / "report.html").exists()]
    write_index(RESULTS / "index.html", listed)
    stamp = Path(job["stamp"])
    write_stamp(stamp, [RESULTS / "index.html"], {})
    sweep(stamp.parent, [stamp])
