"""A study's race, as far as it has got."""

import json
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING

from aco_plugins.analysis.columns import RACE_COLUMNS, WINNER
from aco_plugins.errors import Failure, RunsFailed
from aco_plugins.fingerprint import digest, refuse_changed
from aco_plugins.fingerprint.built_in import logic_behind
from aco_plugins.store import Store
from aco_plugins.study.best_of import Winner
from aco_plugins.study.cells import Run
from aco_plugins.study.designs import Racing
from aco_plugins.study.inputs import in_full
from aco_plugins.study.survey import Survey
from aco_plugins.tuning.blocks import judging_blocks, run_of
from aco_plugins.tuning.ledger import Entry, Ledger, Trial

if TYPE_CHECKING:
    from pandas import DataFrame

TIMED = 100  # of the latest runs, for sizing the next shards
BEST = "best.yaml"
ROUNDS = "aco_plugins.tuning.rounds"
Found = Callable[[list[Run]], list[str | None]]


class Race:
    def __init__(
        self, survey: Survey, store: Store, file: Path, found: Found, keep_old_runs: bool
    ) -> None:
        """Its ledger is in `file`. `found` gives the key under which each run is stored."""
        self.survey, self.space, self.store, self.file = survey, survey.space, store, file
        self.found, self.keep_old_runs = found, keep_old_runs
        assert isinstance(self.space.study.design, Racing)
        self.design = self.space.study.design
        self._hashes = _hashes(survey)
        self.catch_up()

    def catch_up(self) -> None:
        """Read the ledger. One that was kept for another race is begun anew."""
        self.ledger = stored = Ledger.load(self.file)
        study, design, code = self._hashes
        same_runs = (stored.study, stored.code) == (study, code)
        if (stored.study, stored.design) == (study, design) and (
            same_runs or (self.keep_old_runs and all(self.found(self._runs(self.succeeded()))))
        ):
            return
        self.ledger = Ledger(*self._hashes, failures=stored.failures if same_runs else {})

    def succeeded(self) -> list[Trial]:
        return [trial for trial in self.ledger.trials if trial.cost is not None]

    def standing(self) -> str:
        """How far it has got, in words."""
        raced, waiting = self.ledger.raced(), len(self.ledger.waiting)
        if self.ledger.survivors:
            return f"the race is decided, and {waiting:,} runs judge its winner"
        if not (raced or waiting):
            return f"a race of {self.design.budget()} begins"
        seconds = f" in {sum(t.seconds for t in raced):,.1f} s" if self.design.cpu_seconds else ""
        return f"{len(raced):,} raced{seconds}, of {self.design.budget()}; {waiting:,} come next"

    def runs(self) -> list[Run]:
        """Those of the round that is waiting, or in the end all that succeeded."""
        if self.ledger.finished:
            return self._runs(self.succeeded())
        runs = self._runs(self.ledger.waiting)
        if latest := [trial.seconds for trial in self.ledger.trials[-TIMED:]]:
            for cell in (run.cell for run in runs):  # a better guess than the usual one
                cell.config = cell.config._replace(seconds=max(2 * fmean(latest), 1e-3))
        return [run for run in runs if run.key not in self.ledger.failures]

    def advance(self, failures: Mapping[str, Failure]) -> None:
        """Take in the round that was waiting, and go on for as long as the store has the runs."""
        from aco_plugins.tuning.rounds import next_round  # scikit-learn is slow to import

        ledger = self.ledger
        for key in failures.keys() & {run.key for run in self.runs()}:
            ledger.failures[key] = failures[key].reason, failures[key].seconds
        if ledger.code != self._hashes[-1]:
            ledger.code = ""  # old runs meet new ones
        if not self._take_in():
            raise RunsFailed("a run is not in the store: its shard is damaged, or was removed.")
        while not ledger.waiting and not ledger.finished:
            ledger.waiting = next_round(self.survey, self.design, ledger)
            self._take_in()
        for config in (cell.config for cell in self.survey.cells):
            # Runs that were refused for a changed file must not count against their candidates.
            programs = config.command.files if config.command else {}
            refuse_changed({**programs, **config.inputs.files})
        ledger.save(self.file)

    def winner(self) -> Winner:
        """Until there is one, its place is held by a candidate that can be run."""
        best = self.ledger.candidates[WINNER] if self.ledger.finished else self.survey.usual
        shared: dict[str, object] = {}
        varied = {name for case in self.space.training for name in case.settings}
        for config in (self.space.cell(best, case).config for case in self.space.kinds):
            varied |= {"instance", *config.instance.settings}
            for name, value in json.loads(config.settings).items():
                if shared.setdefault(name, value) != value:
                    varied.add(name)
        kept = {k: v for k, v in shared.items() if v is not None and k not in varied}
        settings = {name: in_full(name, value, self.store.home) for name, value in kept.items()}
        return Winner(settings, set().union(*(factor.sets for factor in self.space.tuned)))

    def labelled(self, runs: "DataFrame") -> "DataFrame":
        """The table of its `runs`, with the part that each had in it."""
        trials, runs = self.succeeded(), runs.copy()
        for name in RACE_COLUMNS:
            column = [getattr(trial, name) for trial in trials]
            runs.insert(runs.columns.get_loc("replicate"), name, column)
        return runs

    def _runs(self, entries: Iterable[Entry | Trial]) -> list[Run]:
        return [run_of(self.space, e, self.ledger.candidates[e.candidate]) for e in entries]

    def _take_in(self) -> bool:
        """Move the waiting round to the trials, if each of its runs is stored or has failed."""
        ledger, runs = self.ledger, self._runs(self.ledger.waiting)
        keys = self.found(runs)
        stored = self.store.runs.rows(keys).select(["value", "seconds"]).to_pylist()
        trials = []
        for entry, run, key, row in zip(ledger.waiting, runs, keys, stored, strict=True):
            config, cost = run.cell.config, None
            if row["value"] is None and run.key not in ledger.failures:
                return False
            limit = config.command and config.command.program.time_limit
            if limit and (row["seconds"] or 0) >= limit:  # it was stored under a longer one
                ledger.failures[run.key] = f"It passes the time_limit of {limit:g} s.", limit
            if run.key in ledger.failures:
                seconds = ledger.failures[run.key][1]
            else:
                cost, seconds = row["value"] * (-1 if config.maximise else 1), row["seconds"]
            if key not in (None, run.key):
                ledger.code = ""
            trials.append(
                Trial(ledger.rounds + 1, *entry, key or run.key, cost, seconds * config.threads)
            )
        ledger.trials += trials
        ledger.rounds, ledger.waiting = ledger.rounds + bool(trials), []
        return True


def _hashes(survey: Survey) -> tuple[str, str, str]:
    """The ledger's `study`, `design` and `code`."""
    study, configs = survey.space.study, [cell.config for cell in survey.cells]
    factors = [
        (f.name, f.ranged and f.ranged.model_dump(), [level[:2] for level in f.levels])
        for f in survey.space.tuned
    ]
    limits = {name: program.time_limit for name, program in study.programs.items()}
    requests = [(c.written, c.instance.contents, c.inputs.data, c.maximise) for c in configs]
    file = study.file.model_dump(include={"seed", "preset", "exclusive"})
    judging = judging_blocks(survey.space), len(survey.space.held_out)
    design = study.design.model_dump(mode="json"), judging
    tuner = logic_behind([(ROUNDS, "next_round"), (__name__, "Race")])
    code = tuner, [config.identity for config in configs]
    cases = [case.name for case in (*survey.space.training, *survey.space.held_out)]
    return digest(repr(factors), limits, requests, file, cases), digest(design), digest(code)
