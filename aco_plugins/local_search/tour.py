"""A tour that can be changed, with the cities at which a search should look."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aco_plugins.api import (
    Buffer,
    Floats,
    Integers,
    Random,
    called,
    compiled,
    index,
    kernel,
    variables,
)
from aco_plugins.problems.tsp.instance import Tsp
from aco_plugins.problems.tsp.metric import Metric


@kernel
def _wrapped(place: int, size: int) -> int:
    """place mod size, for one that is less than a lap out. A division costs ten times as much."""
    return place - size if place >= size else place + size if place < 0 else place


@compiled
class Tour(NamedTuple):
    metric: Metric
    neighbours: Integers
    lengths: Floats  # of the edges to `neighbours`
    order: Integers
    place: Integers

    def after(self, city: int, way: int) -> int:
        """The next city, going forwards (1) or backwards (-1)."""
        return index(self.order[_wrapped(self.place[np.uint32(city)] + way, self.order.size)])

    def neighbour(self, city: int, slot: int) -> int:
        return index(self.neighbours[np.uint32(city), np.uint32(slot)])

    def between(self, first: int, city: int, last: int, way: int) -> bool:
        """Whether `city` is met on the way from `first` to `last`, both included."""
        start, size = self.place[first], self.order.size
        to_city, to_last = way * (self.place[city] - start), way * (self.place[last] - start)
        return to_city + size * (to_city < 0) <= to_last + size * (to_last < 0)

    @called
    def flip(self, a: int, b: int, c: int, d: int) -> None:
        """Replace the edges a-b and c-d, which point the same way, by a-c and b-d."""
        first, last = (b, c) if self.after(a, 1) == b else (c, b)
        low, high, size = self.place[first], self.place[last], self.order.size
        count = high - low + 1 + size * (high < low)
        if 2 * count > size:  # reversing the rest gives the same tour
            low, high, count = high + 1, low - 1, size - count
        self._reverse(low, high, count)

    def reverse_path(self, first: int, last: int) -> None:
        low, high = self.place[first], self.place[last]
        self._reverse(low, high, high - low + 1 + self.order.size * (high < low))

    def _reverse(self, low: int, high: int, count: int) -> None:
        """Reverse the `count` cities from place `low` to `high`, around the end if need be."""
        size, swaps = self.order.size, count // 2
        while swaps:
            low, high = _wrapped(low, size), _wrapped(high, size)
            stretch = min(swaps, size - low, high + 1)
            for step in range(stretch):
                left, right = np.uint32(low + step), np.uint32(high - step)
                one, other = self.order[left], self.order[right]
                self.order[left], self.order[right] = other, one
                self.place[np.uint32(other)], self.place[np.uint32(one)] = left, right
            low, high, swaps = low + stretch, high - stretch, swaps - stretch


@compiled
class Agenda(NamedTuple):
    """Don't-look bits. A city sleeps while it lies as it lately did when nothing helped there."""

    queue: Integers
    awake: NDArray[np.bool_]
    settled: Integers  # for each city, its last two pairs of neighbours at which it fell asleep
    now: Any

    def load(self, tour: Tour, solution: Buffer) -> None:
        cities = solution.items()
        before, city = cities[-2], cities[-1]
        for at, following in enumerate(cities):
            tour.order[at], tour.place[following] = following, at
            pair = self._pair(before, following)
            if (pair != self.settled[city, 0]) & (pair != self.settled[city, 1]):
                self.wake(city)
            before, city = city, following

    def wake(self, city: int) -> None:
        if not self.awake[city]:
            self.awake[city] = True
            self.queue[_wrapped(self.now.head + self.now.waiting, self.queue.size)] = city
            self.now.waiting += 1

    def next_city(self) -> int:
        city = index(self.queue[self.now.head])
        self.now.head, self.now.waiting = (
            _wrapped(self.now.head + 1, self.queue.size),
            self.now.waiting - 1,
        )
        self.awake[city] = False
        return city

    def settle(self, tour: Tour, city: int) -> None:
        pair = self._pair(tour.after(city, 1), tour.after(city, -1))
        if pair != self.settled[city, 0]:
            self.settled[city, 0], self.settled[city, 1] = pair, self.settled[city, 0]

    def _pair(self, one: int, other: int) -> int:
        return index(min(one, other)) * self.queue.size + index(max(one, other))


@compiled
class Descent(NamedTuple):
    """Makes improving moves until every city sleeps."""

    moves: Any  # with `improve_at(city, tour, agenda)`, which says whether it changed the tour
    tour: Tour
    agenda: Agenda

    def improve(self, solution: Buffer, rng: Random) -> None:
        if solution.size() > 2:
            self.agenda.load(self.tour, solution)
            while self.agenda.now.waiting:
                city = self.agenda.next_city()
                if not self.moves.improve_at(city, self.tour, self.agenda):
                    self.agenda.settle(self.tour, city)
            solution.replace(self.tour.order)


def descent(moves: Any, instance: Tsp, neighbours: int) -> Descent:
    size, adjacent = instance.size, instance.adjacent(neighbours)
    lengths = instance.metric.between(np.arange(size)[:, None], adjacent)
    order, place, queue = np.empty((3, size), np.int32)
    agenda = Agenda(
        queue, np.zeros(size, np.bool_), np.full((size, 2), -1), variables(head=0, waiting=0)
    )
    return Descent(moves, Tour(instance.metric, adjacent, lengths, order, place), agenda)
