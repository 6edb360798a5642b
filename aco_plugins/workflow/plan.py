"""The plan that the Snakefile follows."""

import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from snakemake.exceptions import WorkflowError

from aco_plugins.errors import AcoError, located
from aco_plugins.experiment.experiment import Experiment
from aco_plugins.experiment.jobs import Job
from aco_plugins.experiment.planning import Plan
from aco_plugins.experiment.running import go_on, workers_for
from aco_plugins.files import read_json, write_json
from aco_plugins.fingerprint import digest
from aco_plugins.store import PARTS, Store
from aco_plugins.study.file import Study, parse_study, read_study
from aco_plugins.workflow.config import Config
from aco_plugins.workflow.dates import show_staleness
from aco_plugins.workflow.graph import Graph, by_products

RULES = Path(__file__).with_name("rules")
_graphs: dict[Any, tuple[Graph, Any]] = {}
_claim = cache(lambda home: Store(home).claim())


def make_plan(workflow: Any, config: Mapping[str, Any]) -> Graph:
    """Validate every study, and find what is stale. A cluster job reads the plan back."""
    home = Path(workflow.modifier.modify_path("results")).parent  # a module may have a prefix
    try:
        with located("config"):
            settings = Config.among(config)
        key = id(workflow), home, settings.model_dump_json()
        if key not in _graphs:  # Snakemake reads a module's Snakefile once for each `use rule`
            _graphs[key] = _graph(workflow, Store(home), settings), workflow
        return _graphs[key][0]
    except AcoError as error:
        sys.exit(f"Error: {error}")


def _graph(workflow: Any, store: Store, settings: Config) -> Graph:
    home, shared = store.home, store.folder / PARTS / f"{digest(settings.model_dump_json())}.plan"
    if not workflow.is_main_process:
        return _read_back(store, settings, shared)
    studies = [read_study(*entry) for entry in settings.entries().values()]
    dry = workflow.output_settings.dryrun
    if not dry:
        _claim(home)
    cores = workflow.resource_settings.cores or os.cpu_count() or 1
    asked = dict(workflow.resource_settings.resources).get("shard_minutes")
    experiments = Experiment.of(studies, store, settings.keep_old_runs)
    with located(store.results):
        plan = Plan(experiments, cores, asked and 60 * float(asked.value))
    print(*plan.summary, sep="\n", file=sys.stderr)
    graph = Graph(home, plan.jobs, by_products(plan), 1 if asked else cores)
    if dry:
        with suppress(AcoError), store.claim():  # a plan that is being carried out is left alone
            show_staleness(graph, plan.jobs.values())
        return graph
    with located(store.results):
        show_staleness(graph, plan.jobs.values())
        plan.claim_folders()
        _share(plan, graph, shared)
    graph.go_on = partial(_go_on, plan, graph, shared)
    count = plan.workers(graph.cores)
    graph.workers = workers_for(store, plan.experiments.get, count, as_planned=True)
    return graph


def _go_on(plan: Plan, graph: Graph, shared: Path) -> None:
    try:
        jobs = go_on(plan)
    except AcoError as error:
        raise WorkflowError(str(error)) from None
    show_staleness(graph, jobs)
    _share(plan, graph, shared)


def _share(plan: Plan, graph: Graph, file: Path) -> None:
    """For cluster jobs. They get each study as it is now, whatever then happens to its file."""
    studies = {name: [str(e.study.path), e.study.text] for name, e in plan.experiments.items()}
    jobs = list(map(vars, plan.jobs.values()))
    write_json(file, {"jobs": jobs, "by_products": graph.by_products, "studies": studies})


def _read_back(store: Store, config: Config, file: Path) -> Graph:
    shared = read_json(file)
    jobs = {job.record: job for job in (Job(**keys) for keys in shared["jobs"])}

    def study(name: str) -> Study:
        path, text = shared["studies"][name]
        return parse_study(Path(path), text, config.entries().get(name, (path, {}))[1])

    def race(file: Path) -> Study:
        return study(
            next(n for n, (p, _) in shared["studies"].items() if Path(p).resolve() == file)
        )

    def experiment(name: str) -> Experiment | None:
        if name not in shared["studies"]:
            return None
        return Experiment.of([study(name)], store, config.keep_old_runs, race)[-1]

    graph = Graph(store.home, jobs, shared["by_products"], 1)
    graph.workers = workers_for(store, experiment, 1, as_planned=False)
    return graph
