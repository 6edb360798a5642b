"""The plan that the Snakefile follows."""

import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from aco_plugins.errors import AcoError, located
from aco_plugins.files import read_json, write_json, write_text
from aco_plugins.store.layout import LOGS, WANTED, WORK
from aco_plugins.workflow.jobs import Job
from aco_plugins.workflow.workers import carry_out

RULES = Path(__file__).with_name("rules")
INDEX = WORK / "plan.json"
SAFETY = 4  # a queue kills a job that overruns, and the guesses are rough


@dataclass
class Plan:
    jobs: dict[str, Job]
    cores: int = 1
    """What a job asks for to have a laptop to itself."""
    lock: object = None

    def of(self, step: str) -> list[Job]:
        return [job for job in self.jobs.values() if job.step == step]

    def targets(self) -> list[str]:
        return [job.stamp for job in self.of("index")]

    def inputs(self, wildcards: Any) -> list[str]:
        return self.jobs[wildcards.job].inputs

    def message(self, wildcards: Any) -> str:
        return self.jobs[wildcards.job].message

    def megabytes(self, wildcards: Any, attempt: int) -> int:
        return self.jobs[wildcards.job].megabytes * attempt

    def minutes(self, wildcards: Any, attempt: int) -> int:
        return minutes(self.jobs[wildcards.job], attempt)

    def do(self, name: str, log: Any, threads: int, resources: Any) -> None:
        carry_out(self.jobs[name], log[0], threads, resources.tmpdir)

    def publish(self) -> None:
        """Write down each job for the process that will do it."""
        try:
            with located(WORK):
                LOGS.mkdir(parents=True, exist_ok=True)
                for leftover in WORK.glob("*"):
                    leftover.unlink(missing_ok=True)
                for job in self.jobs.values():
                    details = job.details()
                    write_json(job.file, _plain(job) | details)
                    if job.step == "aggregate":
                        wanted = Path(job.stamp).with_name(f"design{WANTED}")
                        write_text(wanted, "\n".join(details["runs"]["key"]))
                write_json(INDEX, [_plain(job) for job in self.jobs.values()])
        except AcoError as error:
            sys.exit(f"Error: {error}")


def minutes(job: Job, attempt: int) -> int:
    return (5 + round(SAFETY * job.seconds / 60)) * attempt**2


def make_plan(workflow: Any, config: Mapping[str, Any]) -> Plan:
    """Validate every study, and find what is stale. A cluster job reads the plan back."""
    if not workflow.is_main_process:
        return Plan({job["name"]: Job(**job) for job in read_json(INDEX)})
    from aco_plugins.store.lock import claim_results
    from aco_plugins.workflow.planner import plan_jobs

    try:
        lock = None if workflow.output_settings.dryrun else claim_results()
        cores = workflow.resource_settings.cores or os.cpu_count() or 1
        asked = dict(workflow.resource_settings.resources).get("shard_minutes")
        shard_minutes = None if asked is None else asked.value
        jobs, summary = plan_jobs(config, cores, shard_minutes and 60 * float(shard_minutes))
    except AcoError as error:
        sys.exit(f"Error: {error}")
    print(summary, file=sys.stderr)
    return Plan({job.name: job for job in jobs}, 1 if shard_minutes else cores, lock)


def _plain(job: Job) -> dict[str, Any]:
    return {
        field.name: getattr(job, field.name) for field in fields(job) if field.name != "details"
    }
