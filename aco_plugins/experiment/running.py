"""Does the jobs of a plan in a pool of workers."""

import sys
from collections.abc import Callable, Iterable
from itertools import groupby
from typing import NamedTuple

from aco_plugins.errors import AcoError
from aco_plugins.execution.workers import Workers
from aco_plugins.experiment.experiment import Experiment
from aco_plugins.experiment.jobs import Job
from aco_plugins.experiment.planning import Plan
from aco_plugins.experiment.result_jobs import design_digest
from aco_plugins.store import Store


class Task(NamedTuple):
    job: Job
    current: frozenset[str]
    """The stamps of all the jobs of its plan."""


def task_for(job: Job, jobs: Iterable[Job]) -> tuple[Task, list[str]]:
    """With the modules that it needs."""
    return Task(job, frozenset(each.stamp for each in jobs)), job.imports


def workers_for(
    store: Store, experiment: Callable[[str], Experiment | None], count: int, as_planned: bool
) -> Workers:
    """`experiment` gives a study by its name: the one that was planned, or else one read anew."""

    def do(task: Task) -> None:
        from aco_plugins.experiment import steps  # a plan with nothing to do needs no pandas

        study = experiment(task.job.study)
        if study and (study.unfinished_races() or not as_planned):
            study.catch_up()  # a worker knows the races as they were when it was forked
            if design_digest(study) != task.job.design:
                path = study.study.path
                raise AcoError(
                    f"{path}: a plugin or file of it changed while the study was running."
                )
        steps.do(task.job, task.current, store, study)

    return Workers(do, count)


def go_on(plan: Plan) -> list[Job]:
    """Plan past the rounds that are done, and say how things stand. Returns the new jobs."""
    if jobs := plan.resume():
        print(*plan.summary, sep="\n", file=sys.stderr)
        plan.claim_folders()
    return jobs


def carry_out(plan: Plan) -> None:
    """Do its stale jobs without Snakemake, those of a stage side by side."""

    def stage(job: Job) -> tuple[str, str, int]:
        return job.study, job.step.replace("figure", "analysis"), job.cores(plan.cores)

    jobs = list(plan.jobs.values())
    with workers_for(
        plan.store, plan.experiments.get, plan.workers(plan.cores), as_planned=True
    ) as workers:
        while jobs:
            ready = (job for job in jobs if job.stale and not job.provisional)
            for (*_, cores), together in groupby(ready, stage):
                workers.do_all([task_for(job, plan.jobs.values()) for job in together], cores)
            jobs = go_on(plan)
