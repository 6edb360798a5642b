"""A tour that can be changed."""

from typing import Any, NamedTuple

import numpy as np

from aco_plugins.api import Floats, Integers, compiled, index, kernel
from aco_plugins.problems.tsp.instance import Tsp
from aco_plugins.problems.tsp.metric import Metric


@kernel
def wrapped(place: int, size: int) -> Any:
    """place mod size, for one that is less than a lap out. A division costs ten times as much."""
    return np.uint32(place - size if place >= size else place + size if place < 0 else place)


@compiled
class Tour(NamedTuple):
    metric: Metric
    neighbours: Integers
    lengths: Floats  # of the edges to `neighbours`
    order: Integers
    place: Integers

    def load(self, cities: Integers) -> None:
        for at, city in enumerate(cities):
            self.order[at], self.place[np.uint32(city)] = city, at

    def after(self, city: int, way: int) -> int:
        """The next city, going forwards (1) or backwards (-1)."""
        return index(self.order[wrapped(self.place[np.uint32(city)] + way, self.order.size)])

    def way(self, city: int, other: int) -> int:
        """1 if `other` comes next after `city`, -1 if just before it, and otherwise 0."""
        ahead = index(self.place[np.uint32(other)] - self.place[np.uint32(city)])
        lap = self.order.size - 1
        return index((ahead == 1) | (ahead == -lap)) - index((ahead == -1) | (ahead == lap))

    def neighbour(self, city: int, slot: int) -> int:
        return index(self.neighbours[np.uint32(city), np.uint32(slot)])

    def between(self, first: int, city: int, last: int, way: int) -> bool:
        """Whether `city` is met on the way from `first` to `last`, both included."""
        start, size = self.place[first], self.order.size
        to_city, to_last = way * (self.place[city] - start), way * (self.place[last] - start)
        return to_city + size * (to_city < 0) <= to_last + size * (to_last < 0)

    def flip(self, a: int, b: int, c: int, d: int) -> None:
        """Replace the edges a-b and c-d, which point the same way, by a-c and b-d."""
        first, last = (b, c) if self.after(a, 1) == b else (c, b)
        low, high, size = self.place[np.uint32(first)], self.place[np.uint32(last)], self.order.size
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
            low, high = index(wrapped(low, size)), index(wrapped(high, size))
            stretch = min(swaps, size - low, high + 1)
            for step in range(np.uint64(stretch)):
                left, right = np.uint64(low) + step, np.uint64(high) - step
                one, other = self.order[left], self.order[right]
                self.order[left], self.order[right] = other, one
                self.place[np.uint32(other)], self.place[np.uint32(one)] = left, right
            low, high, swaps = low + stretch, high - stretch, swaps - stretch


def new_tour(instance: Tsp, neighbours: int) -> Tour:
    size, adjacent = instance.size, instance.adjacent(neighbours)
    lengths = instance.metric.between(np.arange(size)[:, None], adjacent)
    order, place = np.empty((2, size), np.int32)
    return Tour(instance.metric, adjacent, lengths, order, place)
