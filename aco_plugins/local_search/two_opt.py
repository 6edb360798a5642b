from typing import NamedTuple

from pydantic import Field

from aco_plugins.api import AcoError, LocalSearch, compiled
from aco_plugins.local_search.tour import Agenda, Descent, Tour, descent
from aco_plugins.problems.tsp.instance import MOST_NEAR, Tsp


class TwoOpt(LocalSearch):
    """Replaces two edges of a symmetric tour by shorter ones, until no such pair is left."""

    name = "two_opt"
    problems = ("tsp",)

    neighbours: int = Field(12, ge=1, le=MOST_NEAR)
    """How many new edges are tried from each city."""

    def state(self, instance: Tsp) -> Descent:
        if not instance.symmetric:
            raise AcoError(
                "two_opt reverses paths, so it needs symmetric distances. Use three_opt."
            )
        return descent(TwoEdges(), instance, self.neighbours)


@compiled
class TwoEdges(NamedTuple):
    def improve_at(self, a: int, tour: Tour, agenda: Agenda) -> bool:
        """Make the best move that gives `a` a nearer neighbour."""
        metric, most, move = tour.metric, 0.0, (0, 0, 0)
        for way in (1, -1):
            b = tour.after(a, way)
            removed = metric.between(a, b)
            for slot in range(tour.neighbours.shape[1]):
                saved = removed - tour.lengths[a, slot]
                if saved <= 0:
                    break
                c = tour.neighbour(a, slot)
                d = tour.after(c, way)
                gain = saved + metric.between(c, d) - metric.between(b, d)
                if gain > most:
                    most, move = gain, (b, c, d)
        if most > 0:
            tour.flip(a, *move)
            for city in (a, *move):
                agenda.wake(city)
        return most > 0
