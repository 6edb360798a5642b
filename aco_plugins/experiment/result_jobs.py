"""The jobs that turn runs into results, and what each depends on besides those runs."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from aco_plugins.experiment.experiment import Experiment
from aco_plugins.experiment.jobs import Job
from aco_plugins.fingerprint import digest, file_digest
from aco_plugins.fingerprint.built_in import text_behind
from aco_plugins.plugins.code import plugin_code
from aco_plugins.settings import Kind
from aco_plugins.study.run_configs import RunConfig

STEPS = "aco_plugins.experiment.steps"
DRAWING = "aco_plugins.figures.style"
TEMPLATES = sorted((Path(__file__).parents[1] / "report" / "templates").glob("*.html"))


def design_digest(experiment: Experiment) -> str:
    """All that a study's table and methods rest on, but for its stored runs."""
    study = experiment.study
    cells = [(cell.levels, cell.copies, _bearing(cell.config)) for cell in experiment.cells]
    file = study.file.model_dump(include={"seed", "seeds", "replicates", "optimum_seconds"})
    design = _declaration(experiment, study.design)
    factors = [(factor.column, factor.named, sorted(factor.sets)) for factor in study.factors]
    race = experiment.race and experiment.race.ledger.finished and experiment.race.ledger.content()
    return digest(cells, file, design, factors, experiment.shape, experiment.outside, race)


def _bearing(config: RunConfig) -> Any:
    runs = config.identity, config.seeding, config.seed
    gaps = config.optimum, config.maximise, config.instance.solver
    return runs, gaps, config.instance.file, config.idle, config.unstated


def sections(experiment: Experiment) -> Iterator[tuple[Job, Any]]:
    """The job of each figure and analysis, and what it depends on besides the runs."""
    folder = f"results/{experiment.name}"
    for name, plot in experiment.figures.items():
        files = [f"{folder}/figures/{name}.{ending}" for ending in ("png", "pdf")]
        job = result_job(experiment, "figure", name, files, [DRAWING, *plot.modules()])
        yield job, _declaration(experiment, plot)
    for name, analysis in experiment.analyses.items():
        files = [f"{folder}/analyses/{name}.txt"]
        job = result_job(experiment, "analysis", name, files, analysis.modules())
        job.kind = analysis.kind
        if count := analysis.fresh_runs():
            seconds = [cell.config.seconds for cell in experiment.cells]
            job.seconds += count * sum(seconds) / len(seconds)
            job.threads = max(cell.config.threads for cell in experiment.cells)
            job.exclusive = experiment.study.file.exclusive
        yield job, [_declaration(experiment, analysis), experiment.prefixes[name]]


def _declaration(experiment: Experiment, spec: Kind) -> Any:
    """A design, analysis or figure: its keys, the files that it names, and its code."""
    registry = experiment.study.registry
    files = [file_digest(Path(getattr(spec, key) or "")) for key in spec.file_keys]
    keys = spec.model_dump(mode="json", exclude=set(spec.file_keys))
    code = plugin_code(registry, registry.find(spec.plugin_kind, spec.kind), wording=True)
    return spec.kind, keys, files, code, text_behind(*spec.modules())


def result_job(
    experiment: Experiment, step: str, label: str, outputs: list[str], imports: list[str]
) -> Job:
    job = Job(experiment.name, step, label, outputs, imports=[STEPS, *imports])
    job.seconds = 60 + len(experiment.runs) / 1000
    job.megabytes = 1500 + len(experiment.runs) // 100
    return job


def page_code() -> Any:
    return text_behind(STEPS), list(map(file_digest, TEMPLATES))
