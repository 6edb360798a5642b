"""Compares what some studies want with what is there, and gives the jobs that lead to it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from aco_plugins.errors import AcoError
from aco_plugins.experiment.experiment import RUNNING, Experiment
from aco_plugins.experiment.jobs import Job
from aco_plugins.experiment.old_runs import why_again
from aco_plugins.experiment.result_jobs import STEPS, design_digest, page_code, result_job, sections
from aco_plugins.files import write_text
from aco_plugins.fingerprint import digest
from aco_plugins.fingerprint.built_in import text_behind
from aco_plugins.store import PARTS, WANTED
from aco_plugins.study.cells import Cell
from aco_plugins.tuning.race import ROUNDS

MOST_INSTANCE_JOBS = 16
AGGREGATED = ("runs.csv", "runs.parquet", "methods.txt", "methods.tex")


class Plan:
    """Every job of some studies that share a store, in an order in which they can be done."""

    def __init__(
        self, experiments: list[Experiment], cores: int, shard_seconds: float | None = None
    ) -> None:
        experiments = list(dict.fromkeys(x for each in experiments for x in each.lineage()))
        self.experiments = {experiment.name: experiment for experiment in experiments}
        self.store, self.cores, self.shard_seconds = experiments[0].store, cores, shard_seconds
        self.jobs: dict[str, Job] = {}
        self.designs: dict[str, str] = {}
        self.summary: list[str] = []
        self._maker: dict[str, Job] = {}  # studies share runs and instances, and one makes each
        self._rounds: dict[Experiment, Job] = {}  # the next of each race that can go on
        self._reports: dict[Experiment, Job] = {}
        self._wanted: dict[Experiment, list[str]] = {}
        self._optimum_seconds: Counter[str] = Counter()
        for experiment in experiments:
            _refuse_another_studys_folder(experiment)
            asked = Counter(experiment.optimum_seconds(experiment.cells))
            self._optimum_seconds |= asked  # the longest that any study allows
        self._plan(experiments)

    def resume(self) -> list[Job]:
        """Plan on from each round that has been done. Returns the jobs that are new or replaced."""
        done = {race for race, job in self._rounds.items() if job.is_done(self.store.home)}
        waiting = [e for e in self.experiments.values() if done & set(e.lineage())]
        before = dict(self.jobs)
        for experiment in waiting:
            self._rounds.pop(experiment, None)
            experiment.catch_up()
        if waiting:
            self._plan(waiting)
        return [job for record, job in self.jobs.items() if before.get(record) is not job]

    def _plan(self, experiments: list[Experiment]) -> None:
        self.summary = []
        for experiment in experiments:
            experiment.study.registry.imports.activate()
            self.designs[experiment.name] = design_digest(experiment)
            self._reports[experiment] = self._study(experiment)
        listed = {page.parent.name for page in self.store.results.glob("*/report.html")}
        index = Job("_store", "index", outputs=["results/index.html"])
        # Whichever studies were run last, it lists them all.
        depends_on = [sorted(listed | self.experiments.keys()), page_code()]
        self._add(index, [], depends_on, list(self._reports.values()))

    def workers(self, cores: int) -> int:
        """How many of these cores it can use."""
        return cores if self._rounds else min(cores, len(self.jobs))

    def claim_folders(self) -> None:
        """Say whose each results folder is, and which runs `aco clean` must leave for it."""
        for experiment, keys in self._wanted.items():
            write_text(experiment.folder / PARTS / "source", experiment.source())
            write_text(experiment.folder / PARTS / f"design{WANTED}", "\n".join(keys))
        self._wanted.clear()

    def _study(self, experiment: Experiment) -> Job:
        """Add a study's jobs, and return the last."""
        study, name, race = experiment.study, experiment.name, experiment.race
        runs = experiment.runs
        found = experiment.found(runs)
        lacking = [at for at, key in enumerate(found) if not key]
        instances = list({cell.config.instance.key: 0 for cell in experiment.cells})
        shards, awaited = self._fill(experiment, instances, lacking)
        if race and experiment.has_winners and not race.ledger.finished:
            self._rounds[experiment] = self._round(experiment, shards + awaited)
        awaited += [self._rounds[e] for e in experiment.unfinished_races() if e in self._rounds]

        keys = [key or run.key for run, key in zip(runs, found, strict=True)]
        files = [f"results/{name}/{file}" for file in AGGREGATED]
        aggregate = result_job(experiment, "aggregate", "", files, [])
        depends_on = [digest(" ".join(keys)), self.designs[name], text_behind(STEPS)]
        self._add(aggregate, shards, depends_on, awaited)
        if aggregate.stale:
            raced = [trial.key for trial in race.ledger.trials] if race else []
            self._wanted[experiment] = keys + instances + raced
        parts = [self._add(job, [aggregate], code) for job, code in sections(experiment)]
        report = result_job(experiment, "report", "", [f"results/{name}/report.html"], [])
        heading = [study.file.title, study.file.description]
        self._add(report, [aggregate, *parts], [heading, page_code()])

        size = f"{len(runs):,} runs, {len(lacking):,} to run{_redo([aggregate, *parts, report])}"
        self.summary.append(f"{name}: {experiment.standing() or size}.")
        again = why_again(self.store, [runs[at] for at in lacking], experiment.configs.codes)
        self.summary += [f"  {reason}" for reason in again]
        return report

    def _fill(
        self, experiment: Experiment, instances: list[str], lacking: list[int]
    ) -> tuple[list[Job], list[Job]]:
        """Its own last jobs that fill the store, and all that make something which it lacks."""
        if not experiment.has_winners:
            return [], []
        making = self._filling(
            experiment.name, "instances", self._instance_jobs(experiment), [], []
        )
        awaited, shards = self._makers(instances), self._shards(experiment, lacking)
        if experiment.race:  # each round has shards of its own, so none is kept for the next
            own = [self._receipt(shard, making, awaited) for shard in shards] or making
        else:
            own = self._filling(experiment.name, "runs", shards, making, awaited)
        return own, awaited + self._makers([experiment.runs[at].key for at in lacking])

    def _round(self, experiment: Experiment, awaited: list[Job]) -> Job:
        assert experiment.race is not None
        ledger = experiment.race.ledger
        job = Job(experiment.name, "round", str(ledger.rounds + bool(ledger.waiting)))
        job.imports = [STEPS, ROUNDS]
        others = (other for other in self.experiments.values() if other is not experiment)
        job.holds_up = [other.name for other in others if experiment in other.lineage()]
        return self._receipt(job, [], awaited)

    def _receipt(self, job: Job, after: list[Job], awaited: list[Job]) -> Job:
        """Add a job whose only output is its record."""
        job.outputs = [job.record]
        return self._add(job, after, None, awaited)

    def _add(self, job: Job, after: list[Job], depends_on: Any, awaited: Sequence[Job] = ()) -> Job:
        """It is redone whenever a job `after` which it comes is. The `awaited` only hold it up."""
        earlier = [*after, *awaited]
        job.after = list(dict.fromkeys(each.record for each in earlier))
        job.provisional = any(each.provisional or each.step == "round" for each in earlier)
        job.design = self.designs.get(job.study, "")
        forced = bool(job.work) or job.step == "round" or any(each.stale for each in awaited)
        job.settle(self.store.home, [depends_on, [each.stamp for each in after]], forced)
        self.jobs.pop(job.record, None)  # one that is planned again takes a later place
        self.jobs[job.record] = job
        return job

    def _filling(
        self, study: str, step: str, jobs: Iterator[Job], after: list[Job], awaited: list[Job]
    ) -> list[Job]:
        """With no work to do, a study keeps its last such jobs, so its graph stays as it was."""
        records = (self.store.results / study / PARTS).glob(f"{step}-*.json")
        last = [Job(study, step, path.stem.partition("-")[2]) for path in records]
        chosen = list(jobs) or sorted(last, key=lambda job: job.label.zfill(9))
        return [self._receipt(job, after, awaited) for job in chosen or [Job(study, step, "1")]]

    def _makers(self, keys: list[str]) -> list[Job]:
        return list(dict.fromkeys(self._maker[key] for key in keys if key in self._maker))

    def _instance_jobs(self, experiment: Experiment) -> Iterator[Job]:
        request = [cell.config.instance for cell in experiment.cells]
        unready = experiment.unready(experiment.cells, self._optimum_seconds)
        own = [(at, seconds) for at, seconds in unready if request[at].key not in self._maker]
        for first in range(min(len(own), MOST_INSTANCE_JOBS)):
            job = Job(experiment.name, "instances", str(first + 1), imports=RUNNING)
            job.work = own[first::MOST_INSTANCE_JOBS]
            job.seconds = sum(seconds + 5 for _, seconds in job.work)
            job.megabytes = 2 * _megabytes(experiment, (experiment.cells[at] for at, _ in job.work))
            self._maker.update((request[at].key, job) for at, _ in job.work)
            yield job

    def _shards(self, experiment: Experiment, lacking: list[int]) -> Iterator[Job]:
        runs, exclusive = experiment.runs, experiment.study.file.exclusive
        own = [at for at in lacking if runs[at].key not in self._maker]
        shards = experiment.shards(runs, own, self.cores, self.shard_seconds)
        prefix = f"{experiment.race.ledger.rounds + 1}." if experiment.race else ""
        for number, shard in enumerate(shards, 1):
            job = Job(experiment.name, "runs", f"{prefix}{number}", work=shard, imports=RUNNING)
            job.seconds = sum(runs[at].cell.config.seconds for at in shard)
            job.megabytes = _megabytes(experiment, (runs[at].cell for at in shard))
            job.threads, job.exclusive = runs[shard[0]].cell.config.threads, exclusive
            self._maker.update((runs[at].key, job) for at in shard)
            yield job


def _megabytes(experiment: Experiment, cells: Iterable[Cell]) -> int:
    largest = max(cell.config.instance.components for cell in cells)
    return 1000 + largest // 4000 + len(experiment.runs) // 1000


def _redo(results: list[Job]) -> str:
    stale = [f"{job.step} {job.label}".strip() for job in results if job.stale]
    if len(stale) == len(results):
        return "; all results to build"
    return f"; to rebuild: {', '.join(stale)}" if stale else "; results are up to date"


def _refuse_another_studys_folder(experiment: Experiment) -> None:
    """A study file that is gone was moved, so its folder passes on."""
    note = experiment.folder / PARTS / "source"
    owner = note.read_text("utf-8") if note.exists() else ""
    if owner not in ("", experiment.source()) and (experiment.store.home / owner).exists():
        raise AcoError(
            f"{experiment.study.path}: {experiment.folder} holds the results of {owner}. Rename "
            "one of the two studies, or delete that folder."
        )
