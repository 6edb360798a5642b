"""Sets that are tried in a fixed order, by ants that follow no pheromone."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aco_plugins.api import Buffer, Integers, Trails, compiled, variables


@compiled
class Sweep(NamedTuple):
    """Every set among the best two or three single SNPs, then with the next best, and so on."""

    by_strength: Integers
    ranks: Integers  # of the next set's SNPs, rising

    def complete(self) -> int:
        """Among how many SNPs every set has been tried."""
        return self.ranks[-1]

    def send(self, solution: Buffer) -> bool:
        if self.complete() == self.by_strength.size:
            return False
        for rank in self.ranks:
            solution.append(self.by_strength[rank])
        at = 0
        while at + 1 < self.ranks.size and self.ranks[at] + 1 == self.ranks[at + 1]:
            self.ranks[at] = at
            at += 1
        self.ranks[at] += 1
        return True


@compiled
class Bans(NamedTuple):
    """Pairs the SNP with most pheromone with every other, and keeps ants off it from then on."""

    usable: Integers
    banned: NDArray[np.bool_]
    trails: Trails
    every: int
    now: Any

    def next_iteration(self) -> None:
        now = self.now
        if now.exhausting < 0:
            now.waited += 1
        if 0 < self.every < now.waited and now.count + 3 < self.usable.size:
            for component in range(self.usable.size):
                stronger = (
                    now.exhausting < 0
                    or self.trails.level[component] > self.trails.level[now.exhausting]
                )
                if stronger and not self.banned[component]:
                    now.exhausting = component
            self.banned[now.exhausting] = True
            self.trails.assign(now.exhausting, 0.0)
            now.waited, now.partner, now.count = 0, 0, now.count + 1

    def send(self, solution: Buffer) -> bool:
        now = self.now
        while now.exhausting >= 0:
            partner, now.partner = now.partner, now.partner + 1
            if partner == self.usable.size:
                now.exhausting = -1
            elif not self.banned[partner]:
                solution.append(self.usable[now.exhausting])
                solution.append(self.usable[partner])
                return True
        return False


def new_bans(usable: Integers, trails: Trails, every: int) -> Bans:
    now = variables(exhausting=-1, partner=0, waited=0, count=0)
    return Bans(usable, np.zeros(usable.size, np.bool_), trails, every, now)
