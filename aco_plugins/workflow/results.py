"""Jobs that turn a study's runs into its results."""

from functools import partial
from pathlib import Path
from typing import Any

from aco_plugins.analysis.specs import Output, Tune
from aco_plugins.fingerprint import code_digest, digest, file_digest
from aco_plugins.store.layout import PARTS, RESULTS, STORE
from aco_plugins.study.cells import Run
from aco_plugins.workflow.checked import Checked
from aco_plugins.workflow.design import design_table
from aco_plugins.workflow.jobs import Job, stamped, unstamped

STEPS = "aco_plugins.workflow.steps"
TEMPLATES = sorted((Path(__file__).parents[1] / "report" / "templates").glob("*.html"))


def result_jobs(checked: Checked, runs: list[Run], awaited: list[str], old: bool) -> list[Job]:
    """Aggregation, each analysis and figure, and last the report."""
    study = checked.study
    follow = partial(_follow, study.name, len(runs))
    design = design_table(checked, runs, old)
    seconds = study.file.optimum_seconds
    aggregate = follow("aggregate", "", [], design, [seconds], awaited)
    jobs, sections, kinds = [aggregate], [], set()
    for name, analysis in checked.analyses.items():
        details = _declared(name, analysis) | {"prefix": f"{name}_" * (analysis.kind in kinds)}
        kinds.add(analysis.kind)
        published = getattr(analysis, "published", None)
        sources = [code_digest(analysis.module), published and file_digest(Path(published))]
        stages = [follow("analyse", name, [aggregate], details, sources)]
        if isinstance(analysis, Tune):
            again = {"path": str(study.path), "keys": study.runnable_keys(), "keep_old_runs": old}
            stages.append(follow("confirm", name, stages[-1:], details | again, []))
            typical = sum(cell.recipe.seconds for cell in checked.cells) / len(checked.cells)
            stages[-1].seconds += 20 * analysis.replicates * typical
            stages[-1].exclusive = study.file.exclusive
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
