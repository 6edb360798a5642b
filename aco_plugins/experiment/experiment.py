"""A study together with the store that holds its runs."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from copy import copy
from functools import cached_property, partial
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from aco_plugins.errors import AcoError, Failure, RunsFailed, in_prose, located
from aco_plugins.execution.instances import is_ready, make_instances
from aco_plugins.execution.packing import pack
from aco_plugins.execution.workers import Workers
from aco_plugins.experiment.linking import linked
from aco_plugins.experiment.old_runs import older_keys
from aco_plugins.store import PARTS, Store
from aco_plugins.study.best_of import with_winners
from aco_plugins.study.cells import Cell, Run, cells_at, distinct_cells, runs_of
from aco_plugins.study.file import Study, read_study, study_from
from aco_plugins.study.run_configs import RunConfigs
from aco_plugins.study.validation import validated
from aco_plugins.tuning.race import Race

if TYPE_CHECKING:  # a plan with nothing to do need not wait for these
    from pandas import DataFrame
    from pyarrow import Table

MOST_NAMED = 5
RUNNING = ["aco_plugins.execution.shard", "pandas"]  # pyarrow loads pandas to write
Failures = Mapping[str, Failure]
"""Why each run or instance could not be made, by its key."""


class Experiment:
    """A validated study. It knows its cells and its runs, and which of those are stored."""

    def __init__(
        self,
        study: Study,
        store: Store,
        keep_old_runs: bool = False,
        races: Mapping[Path, "Experiment"] = {},
    ) -> None:
        """`races` are the studies that its `best_of` levels name."""
        self.store, self.keep_old_runs, self.races = store, keep_old_runs, races
        self.name, self.folder = study.name, store.results / study.name
        self._validate(study)

    def _validate(self, written: Study) -> None:
        """It can be validated before its races are over, since each has a stand-in winner."""
        winners = {path: each.race.winner() for path, each in self.races.items() if each.race}
        self._written, self.study = written, with_winners(written, winners)
        self.has_winners = not any(each.unfinished_races() for each in self.races.values())
        valid = validated(self.study, self.store.home)
        vars(self).pop("runs", None)
        self.configs, self.cells, self.shape = valid.configs, valid.cells, valid.shape
        self.analyses, self.figures = valid.analyses, valid.figures
        self.prefixes, self.outside = valid.prefixes, valid.outside
        self.race: Race | None = None
        if valid.race:
            ledger = self.folder / PARTS / "race.ledger"
            self.race = Race(valid.race, self.store, ledger, self.found, self.keep_old_runs)

    def _reload(self) -> None:
        for race in self.races.values():
            race._reload()
        self._validate(self._written.with_current_plugins())

    def lineage(self) -> list["Experiment"]:
        """The races that it rests on, and then itself."""
        return list(dict.fromkeys([*(x for r in self.races.values() for x in r.lineage()), self]))

    def unfinished_races(self) -> list["Experiment"]:
        """Those that must end before all of its runs are known. Its own comes last."""
        lineage = self.lineage()
        return [e for e in lineage if e.race and not (e.has_winners and e.race.ledger.finished)]

    def require_finished_races(self) -> None:
        if unfinished := self.unfinished_races():
            raise AcoError(
                f"{self.name}: its runs are not known until the race of {unfinished[0].name} is "
                "over. Run that study."
            )

    def standing(self) -> str:
        """How it stands, if a race must end before its runs are known."""
        if not self.has_winners:
            races = [each.name for each in self.races.values() if each.unfinished_races()]
            return f"it waits for the winner of {in_prose(races, 6)}"
        return self.race.standing() if self.race and not self.race.ledger.finished else ""

    def catch_up(self) -> None:
        """Take in the rounds that other processes have run."""
        for each in self.lineage():
            if not each.has_winners:
                if not any(race.unfinished_races() for race in each.races.values()):
                    each._validate(each._written)
            elif each.race and not each.race.ledger.finished:
                each.race.catch_up()
                vars(each).pop("runs", None)

    @classmethod
    def load(
        cls,
        study: str | os.PathLike[str] | Mapping[str, Any],
        *,
        name: str | None = None,
        folder: str | os.PathLike[str] = ".",
        keep_old_runs: bool = False,
    ) -> Self:
        """From a study file, or from its keys with a `name`. `folder` is where results/ lies."""
        if isinstance(study, Mapping):
            read = study_from(study, name, Path.cwd())
        else:
            read = read_study(Path(study).expanduser().absolute(), name=name)
        return cls.of([read], Store(Path(folder).expanduser().absolute()), keep_old_runs)[-1]

    @classmethod
    def of(
        cls,
        studies: list[Study],
        store: Store,
        keep_old_runs: bool = False,
        read: Callable[[Path], Study] = read_study,
    ) -> list[Self]:
        """Each comes after the races whose winners it takes, which are `read` if not listed."""
        return linked(studies, lambda study, races: cls(study, store, keep_old_runs, races), read)

    @cached_property
    def runs(self) -> list[Run]:
        """Every run of the design. While a race goes on, those that are known to come next."""
        if not self.has_winners:
            return []
        if self.race:
            return self.race.runs()
        each = self.study.file.replicates
        return [run for cell in self.cells for run in runs_of(self.study, cell, cell.copies * each)]

    def missing(self) -> list[Run]:
        """The runs of the design that are not stored, with plugins and files as they are now."""
        self._reload()
        self.require_finished_races()
        return [run for run, key in zip(self.runs, self.found(self.runs), strict=True) if not key]

    def found(self, runs: list[Run]) -> list[str | None]:
        """The key under which each run is stored, if it is."""
        have = self.store.runs.keys()
        lacking = [run for run in runs if run.key not in have]
        older = older_keys(self.store, lacking) if self.keep_old_runs else {}
        return [run.key if run.key in have else older.get(run.key) for run in runs]

    def source(self) -> str:
        """The way from the store's home to the study's file, or nothing if it has no file."""
        path, home = self.study.path.resolve(), self.store.home.resolve()
        return os.path.relpath(path, home) if path.is_file() else ""

    def optimum_seconds(self, cells: list[Cell]) -> dict[str, float]:
        """How long the exact solver gets on the instance of each of these cells, by its key."""
        seconds = {cell.config.instance.key: 0.0 for cell in cells}
        unknown = (cell.config.instance.key for cell in cells if cell.config.optimum is None)
        return seconds | dict.fromkeys(unknown, self.study.file.optimum_seconds)

    def unready(self, cells: list[Cell], seconds: Mapping[str, float]) -> list[tuple[int, float]]:
        """For each instance to make, the position of a cell that has it, and its `seconds`."""
        position = {cell.config.instance.key: at for at, cell in enumerate(cells)}
        wanted = ((at, seconds[key]) for key, at in position.items())
        return [
            (at, s) for at, s in wanted if not is_ready(self.store, cells[at].config.instance, s)
        ]

    def shards(
        self, runs: list[Run], lacking: Iterable[int], cores: int, seconds: float | None = None
    ) -> list[list[int]]:
        """The runs at these positions, each once, packed for jobs of about so many `seconds`."""
        distinct = list({runs[at].key: at for at in lacking}.values())
        configs = [runs[at].cell.config for at in distinct]
        packed = pack(configs, 1 if self.study.file.exclusive else cores, seconds)
        return [[distinct[at] for at in shard] for shard in packed]

    def table(self) -> "DataFrame":
        """The design's runs, as in runs.csv. Those that are missing are run first."""
        self._reload()
        self._finish_races()
        return self.results(self._fill(self.runs, cores=1))[0]

    def run(
        self,
        points: Iterable[Mapping[str, Any]],
        replicates: int | None = None,
        *,
        cores: int = 1,
        stream: str = "",
        optima: Mapping[str, float] = {},
    ) -> "DataFrame":
        """Runs of any settings or named levels, over the study's fixed ones, through the store.

        The table is like runs.csv, and its index is each run's position in `points`. Another
        `stream` gives other seeds. `optima` gives gaps a reference for each `instance_id`.
        """
        if not self.has_winners:
            self._finish_races()
        now = copy(self)  # its files may have changed since it was loaded
        now.study = self.study.with_current_plugins()
        now.configs = RunConfigs(now.study, self.store.home)
        with located(self.study.path):
            cells = cells_at(now.study, now.configs, points, optima)
        count = replicates or self.study.file.replicates
        runs = [run for cell in cells for run in runs_of(self.study, cell, count, stream)]
        table = now.collect(runs, now._fill(runs, cores))[0]
        return table.set_axis(table.index // count).rename_axis("point")

    def results(self, failures: Failures) -> tuple["DataFrame", "Table"]:
        """The table of runs.csv, and the stored rows in the same order."""
        self.require_finished_races()
        runs, stored = self.collect(self.runs, failures)
        return self.race.labelled(runs) if self.race else runs, stored

    def advance(self, failures: Failures) -> None:
        """Take its race past the round whose runs were just made."""
        assert self.race is not None
        self._require_instances(self.cells, failures)
        with self.study.registry.imports.in_force():
            try:
                self.race.advance(failures)
            except AcoError as error:
                raise RunsFailed(f"{self.name}: {error}") from None
        vars(self).pop("runs", None)

    def collect(self, runs: list[Run], failures: Failures) -> tuple["DataFrame", "Table"]:
        """The table of these runs, and the stored rows in the same order."""
        from aco_plugins.report.runs import run_table

        self._require_instances(distinct_cells(runs)[0], failures)
        stored = self.store.runs.rows(self.found(runs))
        if stored["key"].null_count:
            lost = compress((run.key for run in runs), stored["key"].is_null().to_pylist())
            raise RunsFailed(_explain_missing(self.name, list(lost), failures))
        return run_table(self.store, self.study.factors, runs, stored), stored

    def make_instances(self, cells: list[Cell], unready: Iterable[tuple[int, float]]) -> Failures:
        with self.study.registry.imports.in_force():
            return make_instances(self.store, ((cells[at].config.instance, s) for at, s in unready))

    def make_runs(self, runs: list[Run], shard: list[int]) -> Failures:
        from aco_plugins.execution.shard import run_shard  # it imports numba

        with self.study.registry.imports.in_force():
            return run_shard(self.store, self.configs, [runs[at] for at in shard])

    def _require_instances(self, cells: list[Cell], failures: Failures) -> None:
        if unmade := self.unready(cells, defaultdict(float)):
            reason = failures.get(cells[unmade[0][0]].config.instance.key)
            raise RunsFailed(f"{self.name}: {reason or 'an instance is not in the store.'}")

    def _finish_races(self) -> None:
        while unfinished := self.unfinished_races():
            first = unfinished[0]
            first.advance(first._fill(first.runs, cores=1, also=first.cells))
            self.catch_up()

    def _fill(self, runs: list[Run], cores: int, also: Iterable[Cell] = ()) -> Failures:
        """Put what these runs lack into the store, and `also` the instances of these cells."""
        cells, cores = [*distinct_cells(runs)[0], *also], 1 if self.study.file.exclusive else cores
        unready = [[each] for each in self.unready(cells, self.optimum_seconds(cells))]
        shards = self.shards(runs, (at for at, k in enumerate(self.found(runs)) if not k), cores)
        failures = _in_workers(partial(self.make_instances, cells), unready, cores)
        at_once = max(cores // max(cell.config.threads for cell in cells), 1)
        return failures | _in_workers(partial(self.make_runs, runs), shards, at_once)


def _in_workers(
    make: Callable[[Any], Failures], tasks: list[Any], cores: int
) -> dict[str, Failure]:
    if not tasks:
        return {}
    with Workers(make, cores) as workers:
        each = workers.do_all([(task, RUNNING) for task in tasks], threads=1)
    return {key: why for failures in each for key, why in failures.items()}


def _explain_missing(study: str, keys: list[str], failures: Failures) -> str:
    lost = "It is not in the store: its shard is damaged, or was removed."
    named = list(dict.fromkeys(str(failures.get(key, lost)) for key in keys))
    lines = [
        f"{study}: {len(keys):,} of its runs failed, so no analysis was made. The others are "
        "kept, and the same command tries these again.",
        *named[:MOST_NAMED],
    ]
    if len(named) > MOST_NAMED:
        lines.append(f"The logs name {len(named) - MOST_NAMED:,} more.")
    return "\n  ".join(lines)
