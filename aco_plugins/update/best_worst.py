import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from aco_plugins.api import Colony, Context, Fraction, Random, Trails, compiled, variables
from aco_plugins.update.ant_system import Evaporating
from aco_plugins.update.leader import Leader, new_leader


class BestWorst(Evaporating):
    """The best so far deposits, the iteration's worst evaporates twice, and trails mutate.

    τ ← (1 - ρ)·τ + Q·best quality, and (1 - ρ)²·τ where only the worst ant went. A mutation
    adds or takes away s·σ·(the best's mean τ), where s is the share of the evaluations left
    at the last restart that is now spent (Cordón, de Viana, Herrera and Moreno 2000).
    """

    name = "best_worst"

    mutation: Fraction = Field(0.3, ge=0, le=1)
    """The chance that a component mutates in an iteration. It needs a budget of solutions."""
    mutation_power: float = Field(4.0, ge=0, le=1e6)
    """σ, the strength of a mutation."""
    restart_after: int = Field(0, ge=0)
    """Reset the trails after this many iterations without a better solution. 0 never does."""

    def state(self, run: Context) -> "Contrasting":
        bounded = run.engine.iterations or run.engine.evaluations
        return Contrasting(
            self.evaporation,
            self.q,
            self.mutation if bounded else 0.0,
            self.mutation_power,
            run.engine.evaluation_limit() / run.engine.ants,
            run.trails.pheromone(0),
            new_leader(run, self.restart_after),
            np.zeros(run.trails.size(), np.bool_),
            variables(restarted=0),
        )


@compiled
class Contrasting(NamedTuple):
    evaporation: float
    q: float
    mutation: float
    power: float
    iterations: float
    initial: float
    leader: Leader
    in_best: NDArray[np.bool_]
    now: Any

    def update(self, trails: Trails, colony: Colony, rng: Random) -> None:
        if self.leader.follow_or_restart(colony):
            trails.limit(self.initial, self.initial)
            self.now.restarted = colony.iterations() + 1
            return
        trails.evaporate(self.evaporation)
        amount, total, count = self.q * self.leader.quality(), 0.0, 0
        for component in colony.trail(self.leader.solution()):
            trails.assign(component, trails.pheromone(component) + amount)
            self.in_best[component] = True
            total, count = total + trails.pheromone(component), count + 1
        for component in colony.trail(colony.solution(colony.worst_ant())):
            if not self.in_best[component]:
                trails.assign(component, (1.0 - self.evaporation) * trails.pheromone(component))
        for component in colony.trail(self.leader.solution()):
            self.in_best[component] = False
        since = self.now.restarted
        spent = (colony.iterations() - since) / max(self.iterations - since, 1.0)
        self._mutate(trails, spent * self.power * total / max(count, 1), rng)

    def _mutate(self, trails: Trails, step: float, rng: Random) -> None:
        if self.mutation == 0.0 or step == 0.0:
            return
        # The gaps between mutations are geometric, so the others need not be visited.
        rate, at = -math.log(max(1.0 - self.mutation, 1e-300)) + 1e-300, -1.0
        while True:
            at += 1.0 + np.floor(-math.log(1.0 - rng.random()) / rate)
            if at >= trails.size():
                return
            change = step if rng.random() < 0.5 else -step
            trails.assign(int(at), min(max(trails.pheromone(int(at)) + change, 0.0), 1e200))
