"""Snakemake goes by dates and the plan by contents, so the dates are made to agree with it."""

import os
from collections.abc import Iterable
from pathlib import Path

from aco_plugins.experiment.jobs import Job, read_record
from aco_plugins.files import write_text
from aco_plugins.workflow.graph import Graph, trigger


def show_staleness(graph: Graph, jobs: Iterable[Job]) -> None:
    for job in jobs:
        stamp = graph.home / trigger(job)
        if job.stale or not stamp.exists() or stamp.read_bytes() != job.stamp.encode():
            write_text(stamp, job.stamp)
        (_outdate if job.stale else _keep)(graph, job, stamp)


def _outdate(graph: Graph, job: Job, stamp: Path) -> None:
    before = stamp.stat().st_mtime - 1
    for output in filter(Path.exists, map(graph.home.joinpath, job.outputs)):
        if output.stat().st_mtime > before:
            os.utime(output, (before, before))


def _keep(graph: Graph, job: Job, stamp: Path) -> None:
    # Unless told otherwise, Snakemake also reruns a job whose list of inputs has changed.
    last = read_record(graph.home / job.record)["after"]
    shared = [record for record in last if record in graph.jobs and not graph.jobs[record].stale]
    job.after = list(dict.fromkeys(job.after + shared))
    inputs = [graph.home / graph.jobs[record].outputs[0] for record in job.after]
    newest = max((file.stat().st_mtime_ns for file in inputs), default=0)
    os.utime(stamp)
    now = stamp.stat().st_mtime_ns  # by the clock of the disk
    for output in map(graph.home.joinpath, job.outputs):
        if not newest <= output.stat().st_mtime_ns <= now:
            os.utime(output)
    os.utime(stamp, (1, 1))
