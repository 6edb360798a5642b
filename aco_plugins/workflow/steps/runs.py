"""Runs a shard, and lists its failures in its receipt."""

from pathlib import Path
from typing import Any

from aco_plugins.execution.shard import run_shard
from aco_plugins.files import write_json


def do(job: dict[str, Any]) -> None:
    write_json(Path(job["stamp"]), {"failures": run_shard(job["name"], job["cells"])})
