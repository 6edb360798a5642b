"""Knapsack instances, and the random ones."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field

from aco_plugins.api import AcoError, Floats, Generator, Instance, Integers, Reference
from aco_plugins.problems.exact import amounts, as_integers, per_unit, whole_capacity
from aco_plugins.problems.knapsack.optimum import best_value, greedy_value

MOST_ITEMS = 50_000_000


class Whole(NamedTuple):
    """An instance in integers."""

    values: Integers
    weights: Integers
    capacity: int
    value_scale: float


@dataclass(frozen=True, eq=False)
class Knapsack(Instance):
    """Items with `values` and `weights`, to be packed up to `capacity`."""

    values: Floats
    weights: Floats
    capacity: float

    def __post_init__(self) -> None:
        vars(self).update(
            values=amounts("values", self.values), weights=amounts("weights", self.weights)
        )
        if self.values.size != self.weights.size:
            raise AcoError(f"there are {self.values.size} values but {self.weights.size} weights.")
        if not 0 <= self.capacity < np.inf:
            raise AcoError(f"capacity is {self.capacity}, but must be finite and 0 or more.")

    @cached_property
    def whole(self) -> Whole:
        values, value_scale = as_integers(self.values)
        weights, scale = as_integers(self.weights)
        return Whole(values, weights, whole_capacity(float(self.capacity), scale), value_scale)

    @cached_property
    def efficiency(self) -> Floats:
        return per_unit(self.values, self.weights)

    @cached_property
    def lightest_first(self) -> Integers:
        return np.argsort(self.whole.weights, kind="stable").astype(np.int32)

    @cached_property
    def most_items(self) -> int:
        """How many items the fullest solution can have."""
        loads = np.sort(self.whole.weights).cumsum()
        return int(np.searchsorted(loads, self.whole.capacity, side="right"))

    def optimum(self, seconds: float) -> Reference:
        values, weights, capacity, scale = self.whole
        value, proved = best_value(values, weights, capacity, seconds)
        return Reference(value / scale, proved)

    def greedy(self) -> float:
        values, weights, capacity, scale = self.whole
        return greedy_value(values, weights, capacity) / scale


class RandomKnapsack(Generator):
    """Values and weights are whole numbers, by default independent and from 1 to 100."""

    name = "random"

    items: int = Field(1000, ge=1, le=MOST_ITEMS)
    """The number of items."""
    capacity: float = Field(1000.0, ge=0)
    """The weight that the knapsack holds."""
    correlation: Literal["none", "weak", "strong"] = "none"
    """Whether a value is free, or its weight ± a tenth of the range, or + a tenth."""
    largest: int = Field(100, ge=1, le=10**9)
    """The highest weight."""
    instance_seed: int = Field(1, ge=0, lt=2**32)
    """Picks the instance. It is independent of the run's seed."""

    def generate(self) -> Knapsack:
        # RandomState is the one NumPy generator whose stream is promised never to change.
        source = np.random.RandomState([self.instance_seed, self.items])
        values, weights = source.randint(1, self.largest + 1, (2, self.items), dtype=np.int32)
        if self.correlation == "weak":
            values = np.maximum(weights + values // 5 - self.largest // 10, 1)
        elif self.correlation == "strong":
            values = weights + self.largest // 10
        return Knapsack(values, weights, self.capacity)

    def components(self) -> int:
        return self.items
