"""A study's results, made or opened from Python and notebooks."""

import os
import sys
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from aco_plugins.errors import AcoError, unknown
from aco_plugins.experiment.experiment import Experiment
from aco_plugins.experiment.jobs import read_record
from aco_plugins.experiment.planning import Plan
from aco_plugins.experiment.running import carry_out
from aco_plugins.isolation import available_cores
from aco_plugins.plugins.registry import Source, load_registry, plugin_sources
from aco_plugins.plugins.resolve import read_kind
from aco_plugins.report.dataset import load_data, load_runs, load_tables, load_traces
from aco_plugins.report.pages import notebook_summary
from aco_plugins.report.tables import read_csv
from aco_plugins.store import PARTS
from aco_plugins.study.yaml_file import parse_yaml, read_text
from aco_plugins.tuning.race import BEST

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Results:
    """The files in a study's results folder, as they were when it was opened."""

    def __init__(self, folder: Path, plugins: tuple[Source, ...] = ()) -> None:
        self.folder, self._plugins = folder.absolute(), plugins
        if not (folder / "runs.parquet").is_file():
            raise AcoError(f"{folder} holds no results. Give the folder of a runs.csv.")
        self.runs: pd.DataFrame = load_runs(folder)
        """The table of runs.csv."""
        tables = sorted(folder.glob("tables/*.csv"))
        self.tables: dict[str, pd.DataFrame] = {path.stem: read_csv(path) for path in tables}
        best = folder / BEST
        self.best: dict[str, Any] | None = parse_yaml(read_text(best)) if best.exists() else None
        """The settings of best.yaml, if the study is a race."""
        self._data = load_data(folder)
        records = {path.stem: read_record(path) for path in sorted(folder.glob(f"{PARTS}/*.json"))}
        self._records = {name: r for name, r in records.items() if "section" in r}
        self._plotted = {name: load_tables(folder, name) for name in self._records}
        self._figures = {
            Path(figure["file"]).stem: name
            for name, record in self._records.items()
            for figure in record["section"]["figures"]
        }
        self.figures: list[str] = list(self._figures)
        """The names that `figure` takes."""

    @cached_property
    def traces(self) -> pd.DataFrame:
        """A row for each improvement of each run's best value."""
        starts, evaluations, values, seconds = self._data.traces or load_traces(self.folder)
        run = np.repeat(self.runs["run"].to_numpy(), np.diff(starts))
        return pd.DataFrame(
            {"run": run, "evaluations": evaluations, "seconds": seconds, "value": values}
        )

    def figure(self, name: str) -> "Figure":
        """One of the report's figures, drawn anew for you to restyle and save."""
        from aco_plugins.figures.style import for_jupyter, styled

        if name not in self._figures:
            raise unknown("figure", name, self.figures)
        record, data = self._records[self._figures[name]], self._data
        if "spec" not in record:
            raise AcoError(f"an earlier version drew {name}. Run the study again to restyle it.")
        registry = load_registry(*(self._plugins or plugin_sources(record["plugins"], self.folder)))
        step, _, label = self._figures[name].partition("-")
        spec, tables = read_kind(registry, step, record["spec"]), self._plotted[self._figures[name]]
        with styled():
            if step == "figure":
                figure = spec.draw(data).figure
            else:
                figure = dict(spec.draw(tables, data))[name.removeprefix(f"{label}_")].figure
        return for_jupyter(figure)

    def __repr__(self) -> str:
        return f"<Results of {self.folder.name}: {len(self.runs):,} runs>"

    def _repr_html_(self) -> str:
        sections = [record["section"] for record in self._records.values()]
        return notebook_summary(self.folder.name, sections, list(self.tables), self.figures)


def run_study(
    study: str | os.PathLike[str] | Mapping[str, Any],
    *,
    name: str | None = None,
    folder: str | os.PathLike[str] = ".",
    cores: int | None = None,
    keep_old_runs: bool = False,
) -> Results:
    """Bring a study's results up to date, as `snakemake` would, and return them.

    `study` is a file, or its keys with a `name`. `folder` is where results/ lies. By default it
    uses every core.
    """
    cores = available_cores() if cores is None else cores
    if not (isinstance(cores, int) and cores > 0):
        raise AcoError(f"cores must be a whole number above 0, not {cores!r}.")
    experiment = Experiment.load(study, name=name, folder=folder, keep_old_runs=keep_old_runs)
    with experiment.store.claim():
        plan = Plan([experiment], cores)
        print(*plan.summary, sep="\n", file=sys.stderr)
        plan.claim_folders()
        carry_out(plan)
    return Results(experiment.folder, experiment.study.plugins)


def load_results(folder: str | os.PathLike[str]) -> Results:
    """What lies in a folder such as results/my. Nothing is run."""
    return Results(Path(folder).expanduser())
