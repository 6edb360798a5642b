from typing import Any, NamedTuple

from aco_plugins.api import Buffer, LocalSearch, Random, compiled


class NoSearch(LocalSearch):
    """Solutions are evaluated as the ants built them."""

    name = "none"

    def state(self, instance: Any) -> "Unchanged":
        return Unchanged()


@compiled
class Unchanged(NamedTuple):
    def improve(self, solution: Buffer, rng: Random) -> None:
        pass
