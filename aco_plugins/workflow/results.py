"""Jobs that turn a study's runs into its results."""

from functools import partial
from pathlib import Path
from typing import Any

from aco_plugins.analysis.specs import Output
from aco_plugins.fingerprint import code_digest, digest, file_digest
from aco_plugins.store.layout import PARTS, RESULTS, STORE
from aco_plugins.study.cells import Run
from aco_plugins.workflow.checked import Checked
from aco_plugins.workflow.jobs import Job, stamped, unstamped

STEPS = "aco_plugins.workflow.steps"
TEMPLATES = sorted((Path(__file__).parents[1] / "report" / "templates").glob("*.html"))


def result_jobs(checked: Checked, runs: list[Run], awaited: list[str], old: bool) -> list[Job]:
    """Aggregation, each analysis and figure, and last the report."""
    study = checked.study
    follow = partial(_follow, study.name, len(runs))
    design = _design(checked, runs, old)
    seconds = study.file.optimum_seconds
    aggregate = follow("aggregate", "", [], design, [seconds], awaited)
    jobs, sections, kinds = [aggregate], [], set()
    for name, analysis in checked.analyses.items():
        details = _declared(name, analysis) | {"prefix": f"{name}_" * (analysis.kind in kinds)}
        kinds.add(analysis.kind)
        published = getattr(analysis, "published", None)
        sources = [code_digest(analysis.module), published and file_digest(Path(published))]
        stages = [follow("analyse", name, [aggregate], details, sources)]
        if analysis.plots:
            stages.append(
                follow("plots", name, stages[-1:], details, [code_digest(analysis.plots)])
            )
        jobs += stages
        sections.append([stage.stamp for stage in stages])
    for name, plot in checked.figures.items():
        jobs.append(
            follow("figure", name, [aggregate], _declared(name, plot), [code_digest(plot.module)])
        )
        sections.insert(len(sections) - len(checked.analyses), [jobs[-1].stamp])
    page = {"title": study.file.title or study.name, "description": study.file.description}
    page |= {"overview": aggregate.stamp, "sections": sections}  # type: ignore[dict-item]
    return [*jobs, follow("report", "", jobs, page, list(map(file_digest, TEMPLATES)))]


def index_job(reports: list[Job]) -> Job:
    """The index lists earlier studies too, so it is stale when one of them comes or goes."""
    names = {page.parent.name for page in RESULTS.glob("*/report.html")} | {
        r.study for r in reports
    }
    depends_on = [sorted(names), code_digest(f"{STEPS}.index"), list(map(file_digest, TEMPLATES))]
    job = stamped("index", "", STORE / PARTS, depends_on)
    job.message, job.inputs = "Index the studies", [report.stamp for report in reports]
    return _after(job, any(report.stale for report in reports))


def _follow(
    study: str,
    runs: int,
    step: str,
    label: str,
    after: list[Job],
    details: dict[str, Any],
    sources: list[Any],
    awaited: list[str] | None = None,
) -> Job:
    earlier = [job.name.rpartition(".")[0] for job in after]
    depends_on = [digest(details), sources, earlier, code_digest(f"{STEPS}.{step}")]
    job = stamped(step, label, RESULTS / study / PARTS, depends_on)
    job.study, job.message = study, f"{study}: {step} {label}".strip()
    job.inputs = [job.stamp for job in after] + (awaited or [])
    job.seconds, job.megabytes = 60 + runs / 1000, 1500 + runs // 100
    job.details = lambda: details
    return _after(job, bool(awaited) or any(job.stale for job in after))


def _after(job: Job, stale_inputs: bool) -> Job:
    """A job whose inputs are to be redone gets a new stamp, so a crash between cannot skip it."""
    if stale_inputs and not job.stale:
        fresh = unstamped(job.step, job.name.rpartition(".")[0], Path(job.stamp).parent)
        job.name, job.stamp, job.stale = fresh.name, fresh.stamp, True
    return job


def _declared(name: str, spec: Output) -> dict[str, Any]:
    return {
        "label": name,
        "spec": {"kind": spec.kind} | spec.model_dump(mode="json", exclude_unset=True),
    }


def _design(checked: Checked, runs: list[Run], old: bool) -> dict[str, Any]:
    """All that aggregation needs to know of the study."""
    study, cells = checked.study, checked.cells
    position = {id(cell): at for at, cell in enumerate(cells)}
    return {
        "shape": checked.shape._asdict(),
        "named": [factor.column for factor in study.factors if factor.named],
        "sets": [sorted(factor.sets) for factor in study.factors],
        "design": {"kind": study.design.kind} | study.design.model_dump(mode="json"),
        "replicates": study.file.replicates,
        "seed": study.file.seed,
        "match": "request" if old else "key",
        "cells": {
            "levels": [cell.levels for cell in cells],
            "instance": [cell.recipe.instance.key for cell in cells],
            "file": [cell.recipe.instance.file for cell in cells],
            "optimum": [cell.recipe.optimum for cell in cells],
            "maximise": [cell.recipe.maximise for cell in cells],
            "idle": [cell.recipe.idle for cell in cells],
        },
        "runs": {
            "cell": [position[id(run.cell)] for run in runs],
            "replicate": [run.replicate for run in runs],
            "key": [run.key for run in runs],
            "request": [run.request for run in runs] if old else [],
        },
    }
