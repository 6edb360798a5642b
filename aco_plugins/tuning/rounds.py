"""The rounds of a race.

The search runs heats: on one block, the best candidates so far meet new ones. Those that the
model then rates below the best are dropped. The last of the budget goes to three finals.

No round of the search depends on the budget until that runs short, so a larger one repeats them.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, islice

import numpy as np

from aco_plugins.engine.kernels import Floats
from aco_plugins.errors import RunsFailed
from aco_plugins.study.designs import Racing
from aco_plugins.study.space import Candidate
from aco_plugins.study.survey import Survey
from aco_plugins.tuning.ledger import Entry, Ledger, Phase
from aco_plugins.tuning.model import Model
from aco_plugins.tuning.proposals import evenly, promising, wildcards
from aco_plugins.tuning.shares import candidate_at
from aco_plugins.tuning.verdict import verdict_round

OPENING, HEAT, SURVIVORS = 30, 20, 8
GROWTH, LARGEST_ROUND = 0.2, 400  # a round's runs, as a share of all so far and at most
FINALS_SHARE, MOST_FINAL_RUNS, FINALISTS = 0.25, 400, (16, 8, 4)
CLEARLY, FIRST_TEST = 2.5, 5  # standard errors, and the blocks before which nothing is clear
WILD_SHARE = 0.2  # of the newcomers
PILOT = 2  # runs that show how many a budget in seconds buys


def next_round(survey: Survey, design: Racing, ledger: Ledger) -> list[Entry]:
    """Its entries, or none when all is done. What it decides on the way goes into the ledger."""
    if ledger.survivors:
        return []
    race = Round(survey, design, ledger)
    if entries := race.opening() or race.search() or race.final():
        return entries
    ledger.survivors = race.survivors()
    return verdict_round(survey, design, ledger)


class Round:
    def __init__(self, survey: Survey, design: Racing, ledger: Ledger) -> None:
        self.survey, self.space, self.design, self.ledger = survey, survey.space, design, ledger
        self.trials, self.seed = ledger.raced(), survey.space.study.file.seed
        self.draws = np.random.default_rng([self.seed, ledger.rounds])
        self.block = max((trial.block for trial in self.trials), default=-1) + 1
        self.left = self._runs_left()
        self.budget = len(self.trials) + self.left
        self.finals = sorted({trial.round for trial in self.trials if trial.phase == "final"})
        self.decided = False
        """Whether all candidates have been tried, and one is clearly the best."""

    def opening(self) -> list[Entry]:
        """The starts, the defaults and an even spread of the space, all on the first block."""
        size = max(OPENING, self.design.round_runs)
        known = [*map(self.space.acting, self.survey.starts.values()), self.survey.usual]
        wanted = max(min(size, round(0.4 * self.budget)), len(known)) - len(self.trials)
        if self.design.cpu_seconds and not self.trials:
            wanted = PILOT
        elif self.block > 1:
            return []
        spread = self._candidates(evenly(self.space, size, self.seed))
        names = self._entered(chain(known, spread), max(min(wanted, self.left), 0))
        return [Entry("search", name, 0) for name in names]

    def search(self) -> list[Entry]:
        heat = max(min(HEAT, self.budget // 5), 4)
        size = max(min(GROWTH * len(self.trials), LARGEST_ROUND), self.design.round_runs)
        spare = self.left - min(FINALS_SHARE * self.budget, MOST_FINAL_RUNS)
        heats = int(min(size / HEAT, spare / heat))
        if self.finals or heats < 1:
            return []
        survivors = min(SURVIVORS, heat // 2, len(self.standings))
        newcomers = self._newcomers(heats * (heat - survivors))
        if not newcomers:
            contenders = self._contenders()[:heat]
            self.decided = len(contenders) == 1
            return self._entries("search", contenders, heats * heat // len(contenders))
        # The leaders run in every heat, which ties the blocks together. The next best take turns.
        leaders, turns = self.standings[: survivors // 2], self.standings[survivors // 2 :]
        entries = []
        for at in range(heats):
            own = newcomers[at::heats]
            names = [*leaders, *turns[at::heats]][: heat - len(own)] + own
            entries += [Entry("search", name, self.block + at) for name in names]
        return entries

    def final(self) -> list[Entry]:
        """Successive halving."""
        if self.decided or len(self.finals) == len(FINALISTS):
            return []
        runs = min(self.left, MOST_FINAL_RUNS) // (len(FINALISTS) - len(self.finals))
        finalists = self._finalists()[: min(FINALISTS[len(self.finals)], max(runs, 2))]
        return self._entries("final", finalists, min(max(runs, 2), self.left) // len(finalists))

    def survivors(self) -> list[str]:
        """The last final's candidates, and then the rest of the best tenth."""
        best = self.standings[: max(len(self.ledger.candidates) // 10, SURVIVORS)]
        finalists = self._unbeaten(self._finalists()[:HEAT])
        return list(dict.fromkeys(finalists[: FINALISTS[-1]] + best))

    @cached_property
    def model(self) -> Model:
        model = Model(self.space, self.ledger)
        self.ledger.hyperparameters = model.hyperparameters
        return model

    @cached_property
    def standings(self) -> list[str]:
        """From the best down, the candidates that have not failed where another succeeded."""
        solved = {trial.block for trial in self.trials if trial.cost is not None}
        failed = {t.candidate for t in self.trials if t.cost is None and t.block in solved}
        if not (solved and (names := [n for n in self.model.known if n not in failed])):
            reason, _ = next(iter(self.ledger.failures.values()))
            raise RunsFailed(f"every candidate of the race failed. The first: {reason}")
        ranked = self.model.ranked(names)
        self.ledger.leaders.append((len(self.trials), ranked[0]))
        return ranked

    def _contenders(self) -> list[str]:
        """Those that are not clearly behind the leader, or have had too few blocks to tell."""
        best = self.standings[:HEAT]
        mean, covariance = self.model.joint(self.model.shares(best))
        variances = np.diag(covariance) + covariance[0, 0] - 2 * covariance[0]
        behind = mean - mean[0] > CLEARLY * np.sqrt(np.maximum(variances, 0))
        runs = Counter(trial.candidate for trial in self.trials)
        return [n for n, out in zip(best, behind, strict=True) if not out or runs[n] < FIRST_TEST]

    def _unbeaten(self, names: list[str]) -> list[str]:
        """Without any that another of them beat on each of its blocks, whatever the model says."""
        costs: dict[str, dict[int, float]] = {name: {} for name in names}
        for trial in self.trials:
            if trial.candidate in costs and trial.cost is not None:
                costs[trial.candidate][trial.block] = trial.cost

        def beats(rival: dict[int, float], own: dict[int, float]) -> bool:
            return all(rival.get(block, math.inf) < cost for block, cost in own.items())

        return [n for n in names if not any(beats(rival, costs[n]) for rival in costs.values())]

    def _finalists(self) -> list[str]:
        last = {trial.candidate for trial in self.trials if [trial.round] == self.finals[-1:]}
        return [name for name in self.standings if name in last] or self.standings

    def _entries(self, phase: Phase, names: list[str], blocks: int) -> list[Entry]:
        """With one candidate left, there is nothing to find out."""
        fresh = range(self.block, self.block + blocks) if len(names) > 1 else ()
        return [Entry(phase, name, block) for block in fresh for name in names]

    def _newcomers(self, count: int) -> list[str]:
        wild = wildcards(self.model, self.standings, round(WILD_SHARE * count), self.draws)
        drafts = chain(wild, promising(self.model, self.standings, count, self.draws))
        return self._entered(self._candidates(drafts), count)

    def _candidates(self, drafts: Iterable[Floats]) -> Iterator[Candidate]:
        candidates = (candidate_at(self.space, draft) for draft in drafts)
        return (candidate for candidate in candidates if candidate is not None)

    def _entered(self, candidates: Iterable[Candidate], count: int) -> list[str]:
        """The names of the first so many that are new."""
        new = (each for each in candidates if each not in self.ledger.candidates.values())
        return list(map(self.ledger.enter, islice(new, count)))

    def _runs_left(self) -> int:
        left = self.design.most_runs - len(self.trials)
        if self.design.cpu_seconds and self.trials:
            seconds = [trial.seconds for trial in self.trials]
            each = max(float(np.mean(seconds[-2 * HEAT :])), 1e-6)
            left = min(left, math.floor((self.design.cpu_seconds - sum(seconds)) / each))
        return max(left, 0)
