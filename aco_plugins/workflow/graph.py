"""Answers the questions of the rules: what a job reads, needs and does."""

import re
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from snakemake.exceptions import WorkflowError

from aco_plugins.analysis.names import OVERVIEW_TABLES
from aco_plugins.errors import AcoError
from aco_plugins.execution.workers import Workers
from aco_plugins.experiment.jobs import Job, read_record
from aco_plugins.experiment.planning import Plan
from aco_plugins.experiment.running import task_for
from aco_plugins.store import PARTS
from aco_plugins.tuning.race import BEST

SAFETY = 4  # a queue kills a job that overruns, and the guesses are rough
ByProducts = dict[str, dict[str, str]]
"""For each study, patterns of the further files that its jobs write, with each job's record."""


class Graph:
    def __init__(self, home: Path, jobs: dict[str, Job], further: ByProducts, cores: int) -> None:
        self.home, self.jobs, self.by_products = home, jobs, further
        self.cores = cores
        """What a job asks for to have a laptop to itself."""
        self.workers: Workers | None = None
        self.go_on: Callable[[], None] = lambda: None
        """Plans past the rounds that are done. Only the main process does."""
        built = (parts.parent.name for parts in home.glob(f"results/*/{PARTS}"))
        self.studies = _any_of([*further, *built])

    def targets(self) -> list[str]:
        return ["results/index.html"]

    def names(self, step: str, kind: str | None = None) -> str:
        """A pattern for the labels of these jobs, so that no rule claims a file of the user's."""
        jobs = (job for job in self.jobs.values() if job.step == step)
        return _any_of(job.label for job in jobs if kind in (None, job.kind))

    def further_files(self) -> str:
        return "|".join(p for study in self.by_products.values() for p in study) or "(?!)"

    def inputs(self, step: str, checkpoints: Any = None) -> Callable[[Any], list[str]]:
        """Given `checkpoints`, Snakemake asks again after each round that the job waits for."""

        def inputs(wildcards: Any) -> list[str]:
            job = self.job(step, wildcards)
            while checkpoints and (rounds := self._rounds_before(job)):
                checkpoints.round.get(study=rounds[0].study, name=rounds[0].label)
                self.go_on()
                if job is (job := self.job(step, wildcards)):  # as in a dry run
                    break
            earlier = [self.jobs[record].outputs[0] for record in job.after]
            return [*earlier, *filter(lambda file: (self.home / file).exists(), [trigger(job)])]

        return inputs

    def maker_of(self, wildcards: Any) -> str:
        """The output of the job that writes a further file."""
        for pattern, record in self.by_products.get(wildcards.study, {}).items():
            if re.fullmatch(pattern, wildcards.file) and record in self.jobs:
                return self.jobs[record].outputs[0]
        sys.exit(self._unplanned(wildcards.study, wildcards.file))

    def resources(self, step: str) -> dict[str, Callable[[Any, int], int]]:
        """A job that is tried again gets more."""

        def megabytes(wildcards: Any, attempt: int) -> int:
            return self.job(step, wildcards).megabytes * attempt

        def minutes(wildcards: Any, attempt: int) -> int:
            return (5 + round(SAFETY * self.job(step, wildcards).seconds / 60)) * attempt**2

        return {"mem_mb": megabytes, "runtime": minutes}

    def threads(self, step: str) -> Callable[[Any], int]:
        return lambda wildcards: self.job(step, wildcards).cores(self.cores)

    def do(self, step: str, wildcards: Any) -> None:
        job = self.job(step, wildcards)
        assert self.workers is not None
        try:
            self.workers.start(*task_for(job, list(self.jobs.values()))).result()
        except AcoError as error:
            raise WorkflowError(str(error)) from None

    def require(self, file: str, findings: str) -> None:
        if not Path(file).exists():
            raise WorkflowError(f"The analysis wrote no {file} for these runs. See {findings}.")

    def job(self, step: str, wildcards: Any) -> Job:
        wanted = Job(wildcards.get("study", "_store"), step, wildcards.get("name", ""))
        if wanted.record not in self.jobs:  # Snakemake would take an old file for an input
            sys.exit(self._unplanned(wanted.study, f"{step} {wanted.label}"))
        return self.jobs[wanted.record]

    def _rounds_before(self, job: Job) -> list[Job]:
        return [each for record in job.after if (each := self.jobs[record]).step == "round"]

    def _unplanned(self, study: str, what: str) -> str:
        if study in self.by_products:
            return f"Error: the study {study} has no {what}."
        return f"Error: {study} is not among the studies. Add it, as with --config studies=FILE."


def trigger(job: Job) -> str:
    """An input that is made newer than the job's outputs when they are stale."""
    return str(Path(job.record).with_suffix(".stamp"))


def by_products(plan: Plan) -> ByProducts:
    found: ByProducts = {}
    for name, experiment in plan.experiments.items():
        patterns = found[name] = {_tables(OVERVIEW_TABLES): Job(name, "aggregate").record}
        if experiment.race:
            patterns[re.escape(BEST)] = Job(name, "aggregate").record
        # The longer name first: an analysis `fit_all` owns fit_all_residuals.png, and `fit` not.
        for label in sorted(experiment.analyses, key=len, reverse=True):
            record, prefix = Job(name, "analysis", label).record, experiment.prefixes[label]
            tables = experiment.analyses[label].tables
            patterns[_tables(prefix + table for table in tables)] = record
            patterns[rf"figures/{re.escape(label)}_\w+\.(?:png|pdf)"] = record
        for path in (experiment.folder / PARTS).glob("*.json"):  # what it no longer has
            if str(path.relative_to(plan.store.home)) not in plan.jobs:
                for file in read_record(path).get("files", {}):
                    patterns.setdefault(re.escape(file.removeprefix(f"results/{name}/")), "")
    return found


def _tables(names: Iterable[str]) -> str:
    return rf"tables/(?:{_any_of(names)})\.(?:csv|tex)"


def _any_of(names: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(set(names) - {"_store"}))) or "(?!)"
