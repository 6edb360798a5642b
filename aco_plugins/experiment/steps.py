"""What each kind of job does."""

import os
import sys
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from filelock import FileLock

from aco_plugins.analysis.overview import design_cautions
from aco_plugins.errors import AcoError, Failure
from aco_plugins.experiment.confirmation import point_runner
from aco_plugins.experiment.experiment import Experiment
from aco_plugins.experiment.jobs import FILLING, Job, read_record, withdraw
from aco_plugins.files import write_text
from aco_plugins.report.dataset import load_data, save_data, save_tables
from aco_plugins.report.outputs import write_analysis, write_figure, write_findings
from aco_plugins.report.pages import Entry, write_index, write_report
from aco_plugins.report.provenance import describe_runs
from aco_plugins.report.race import describe_race, summary_of, write_best
from aco_plugins.report.section import Section, as_text
from aco_plugins.report.tables import latex_text, write_csv
from aco_plugins.store import PARTS, WANTED, Store
from aco_plugins.tuning.race import BEST

Done = tuple[list[Path], dict[str, Any]]
"""The files that a job wrote, and what else its record holds."""


def do(job: Job, current: Collection[str], store: Store, experiment: Experiment | None) -> None:
    """One of the jobs of a plan, whose stamps are `current`. Only the index has no `experiment`."""
    try:
        _log_to(store.home / job.log)
        if job.step not in FILLING:
            _withdraw_stale(job, current, store)
        files, content = _STEPS[job.step](job, experiment) if experiment else _index(store)
        job.finish(store.home, files, **content)
        if job.step == "report":
            _withdraw_stale(job, current, store)
    except Exception as error:
        with suppress(OSError):
            _withdraw_stale(job, current, store)
        if isinstance(error, OSError):
            raise AcoError(f"{error.filename or job.log}: {error.strerror or error}") from None
        raise


def _log_to(log: Path) -> None:
    """It is never undone, since a job has its process to itself."""
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("wb") as file:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(file.fileno(), stream.fileno())


def _withdraw_stale(job: Job, current: Collection[str], store: Store) -> None:
    """Once a study is being rebuilt, no old result may pass for the new one."""
    with FileLock(store.folder / "index.lock"):
        for study in (job.study, *job.holds_up):
            withdraw(store.home, study, current)
            if not (store.results / study / PARTS / "report.json").exists():
                (store.results / study / "report.html").unlink(missing_ok=True)
        if (store.results / "index.html").exists():
            _index(store)


def _index(store: Store) -> Done:
    folders = sorted(page.parent for page in store.results.glob("*/report.html"))
    records = [read_record(path) for f in folders for path in f.glob(f"{PARTS}/report*.json")]
    write_index(store.results / "index.html", [r["entry"] for r in records if "entry" in r])
    return [store.results / "index.html"], {}


def _instances(job: Job, experiment: Experiment) -> Done:
    return [], {"failures": experiment.make_instances(experiment.cells, job.work), "log": job.log}


def _runs(job: Job, experiment: Experiment) -> Done:
    return [], {"failures": experiment.make_runs(experiment.runs, job.work), "log": job.log}


def _round(job: Job, experiment: Experiment) -> Done:
    experiment.advance(_failures(experiment.store.home, job.after))
    return [], {}


def _aggregate(job: Job, experiment: Experiment) -> Done:
    folder, store, race = experiment.folder, experiment.store, experiment.race
    runs, stored = experiment.results(_failures(store.home, job.after))
    write_csv(folder / "runs.csv", runs)
    save_data(folder, runs, stored, experiment.shape._asdict(), summary_of(race) if race else None)
    study, outside = experiment.study, experiment.outside
    if race:
        found, methods = describe_race(race, experiment.runs, runs, stored, outside)
        size, further = f"A race of {len(race.ledger.raced()):,} runs.", [folder / BEST]
        write_best(folder / BEST, race)
    else:
        found, methods = describe_runs(study, experiment.runs, runs, stored, store, outside)
        found.cautions += design_cautions(load_data(folder))
        size, further = found.sentences[0], []
    section = write_findings(folder, "runs", "", None, found)
    write_text(folder / "methods.txt", methods + "\n")
    write_text(folder / "methods.tex", latex_text(methods) + "\n")
    files = _files(job, experiment, section) + further
    return files, {"section": section, "methods": methods, "size": size}


def _analysis(job: Job, experiment: Experiment) -> Done:
    folder, spec = experiment.folder, experiment.analyses[job.label]
    data, used = load_data(folder), list[str]()
    data = replace(data, run_points=point_runner(experiment, data, spec, used))
    prefix = experiment.prefixes[job.label]
    with experiment.study.registry.imports.in_force():
        section, tables = write_analysis(folder, job.label, prefix, spec, data)
    write_text(experiment.store.home / job.outputs[0], as_text(section))
    kept = save_tables(folder, job.name, tables if section["figures"] else {})
    if used:
        kept.append(folder / PARTS / f"{job.name}{WANTED}")
        write_text(kept[-1], "\n".join(used))
    return _files(job, experiment, section) + kept, _to_redraw(experiment, spec, section)


def _figure(job: Job, experiment: Experiment) -> Done:
    folder, spec = experiment.folder, experiment.figures[job.label]
    with experiment.study.registry.imports.in_force():
        section = write_figure(folder, job.label, spec, load_data(folder))
    return _files(job, experiment, section), _to_redraw(experiment, spec, section)


def _report(job: Job, experiment: Experiment) -> Done:
    overview, *others = (read_record(experiment.store.home / path) for path in job.after)
    sections = [record["section"] for record in others]
    # On macOS, names that differ only in case are one file.
    uses = Counter(file.casefold() for record in others for file in record["files"])
    if shared := [file for file in uses if uses[file] > 1]:
        raise AcoError(f"two analyses or figures write {shared[0]}. Rename one.")
    file, name = experiment.study.file, experiment.name
    size = overview["size"]
    entry = Entry(name=name, title=file.title or name, description=file.description, size=size)
    page = entry["title"], entry["description"], overview["section"], sections, overview["methods"]
    write_report(experiment.folder, *page)
    return [experiment.folder / "report.html"], {"entry": entry}


def _failures(home: Path, shards: list[str]) -> dict[str, Failure]:
    """What these jobs could not make, and the jobs for instances that came before them."""
    records = [read_record(home / path) for path in shards]
    earlier = {path for record in records for path in record.get("after", [])}
    return {
        key: Failure(reason, f"{context}\n    Log: {home / record['log']}", seconds)
        for record in [*records, *(read_record(home / path) for path in earlier)]
        for key, (reason, context, seconds) in record.get("failures", {}).items()
    }


def _files(job: Job, experiment: Experiment, section: Section) -> list[Path]:
    outputs = [experiment.store.home / file for file in job.outputs]
    return outputs + [experiment.folder / file for file in section["files"]]


def _to_redraw(experiment: Experiment, spec: Any, section: Section) -> dict[str, Any]:
    """The section, and what `Results.figure` needs."""
    study = experiment.study
    outside = not study.registry.find(spec.plugin_kind, spec.kind).built_in
    files = [os.path.relpath(f, experiment.folder) for f in study.plugins if isinstance(f, Path)]
    declared = {"kind": spec.kind} | spec.model_dump(mode="json", exclude_unset=True)
    return {"section": section, "spec": declared, "plugins": files if outside else []}


_STEPS = {
    step.__name__.lstrip("_"): step
    for step in (_instances, _runs, _round, _aggregate, _analysis, _figure, _report)
}
