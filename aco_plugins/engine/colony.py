"""What the ants of a run have found so far."""

from typing import Any, NamedTuple

import numpy as np

from aco_plugins.engine.buffer import Buffer, buffer
from aco_plugins.engine.kernels import Fault, Floats, Integers, compiled, variables

LOG_ROOM = 256  # the driver empties a log when it is full
LEAST_COST = 1e-100  # keeps 1 ÷ cost finite


@compiled
class Log(NamedTuple):
    """Readings, each with the number of evaluations at which it was taken."""

    rows: Floats
    now: Any

    def add(self, evaluations: int, reading: float) -> None:
        self.rows[self.now.length, 0] = evaluations
        self.rows[self.now.length, 1] = reading
        self.now.length += 1

    def full(self) -> bool:
        return self.now.length == LOG_ROOM


@compiled
class Colony(NamedTuple):
    """The ants of the current iteration, and the best one so far. Update rules read it."""

    values: Floats
    marks: Buffer  # the ants' trails, end to end
    ends: Integers
    best_solution: Buffer
    best_marks: Buffer
    improvements: Log
    entropies: Log
    maximise: bool
    now: Any

    def size(self) -> int:
        """The number of ants."""
        return self.values.size

    def iterations(self) -> int:
        """The number of iterations before this one."""
        return self.now.iterations

    def trail(self, ant: int) -> Integers:
        """The components that an ant's solution reinforces."""
        return self.marks.room[self.ends[ant] : self.ends[ant + 1]]

    def quality(self, ant: int) -> float:
        """The value of an ant's solution, or 1 ÷ its cost: more is better."""
        return self._quality(self.values[ant])

    def best_trail(self) -> Integers:
        return self.best_marks.items()

    def best_quality(self) -> float:
        return self._quality(self.now.best)

    def record(self, solution: Buffer, value: float) -> None:
        """Note the current ant's solution, whose trail has just been added to `marks`."""
        if not abs(value) < np.inf:
            raise Fault("problem", "gave a solution the value NaN or infinity")
        ant = self.now.ant
        self.values[ant] = value
        self.ends[ant + 1] = self.marks.size()
        self.now.ant += 1
        self.now.evaluations += 1
        if value > self.now.best if self.maximise else value < self.now.best:
            self.now.best = value
            self.best_solution.clear()
            self.best_solution.extend(solution.items())
            self.best_marks.clear()
            self.best_marks.extend(self.trail(ant))
            self.improvements.add(self.now.evaluations, value)

    def next_iteration(self) -> None:
        self.now.iterations += 1
        self.now.ant = 0
        self.marks.clear()

    def _quality(self, value: float) -> float:
        if value < 0.0:
            raise Fault("problem", "gave a negative value, which cannot be deposited: shift it")
        return value if self.maximise else 1.0 / max(value, LEAST_COST)


def new_colony(ants: int, longest: int, maximise: bool) -> Colony:
    worst = -np.inf if maximise else np.inf
    return Colony(
        values=np.empty(ants),
        marks=buffer(ants * longest),
        ends=np.zeros(ants + 1, np.int64),
        best_solution=buffer(longest),
        best_marks=buffer(longest),
        improvements=Log(np.empty((LOG_ROOM, 2)), variables(length=0)),
        entropies=Log(np.empty((LOG_ROOM, 2)), variables(length=0)),
        maximise=maximise,
        now=variables(ant=0, iterations=0, evaluations=0, best=worst, pause=0, budget=0),
    )
