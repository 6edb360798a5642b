from typing import NamedTuple

from pydantic import Field

from aco_plugins.api import Colony, Context, Random, Trails, compiled
from aco_plugins.update.ant_system import Evaporating, EveryAnt


class Elitist(Evaporating):
    """Ant System, where the best solution so far deposits too, as e more ants would.

    τ ← (1 - ρ)·τ + Σ Q·quality + e·Q·best quality, with e `elite_ants` (Dorigo, Maniezzo and
    Colorni 1996).
    """

    name = "elitist"

    elite_ants: float = Field(5.0, ge=0, le=1e9)
    """The weight of the best solution so far, in ants."""

    def state(self, run: Context) -> "WithElite":
        return WithElite(EveryAnt(self.evaporation, self.q), self.elite_ants * self.q)


@compiled
class WithElite(NamedTuple):
    every_ant: EveryAnt
    weight: float

    def update(self, trails: Trails, colony: Colony, rng: Random) -> None:
        self.every_ant.update(trails, colony, rng)
        colony.reinforce(trails, colony.best_solution(), self.weight * colony.best_quality())
