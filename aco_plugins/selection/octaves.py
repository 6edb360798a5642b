"""Components grouped by octave: the power of two just above their weight."""

import math
from typing import Any, NamedTuple

import numpy as np

from aco_plugins.api import Floats, Integers, Random, compiled, variables


@compiled
class Octaves(NamedTuple):
    """The groups that have members, lightest first. Most changes happen at the heavy end."""

    members: Integers  # group after group
    place: Integers  # of each component in `members`
    share: Floats  # of each component: weight ÷ its group's power of two
    octave: Integers  # of each group
    start: Integers  # of each group in `members`, and the end of the last
    now: Any

    def groups(self) -> int:
        return self.now.groups

    def size(self, group: int) -> int:
        return self.start[group + 1] - self.start[group]

    def any_member(self, group: int, rng: Random) -> int:
        return self.members[self.start[group] + rng.below(self.size(group))]

    def rescore(self, component: int, score: float) -> None:
        """Give a component the weight 2^score. It crosses each boundary with one swap."""
        octave = math.ceil(score)
        self.share[component] = math.exp2(score - octave)
        place = self.place[component]
        home = 0 if place < self.start[1] else self.now.groups - 1
        while self.start[home] > place:
            home -= 1
        if self.octave[home] == octave:
            return
        goal = self.now.groups
        while goal > 0 and self.octave[goal - 1] >= octave:
            goal -= 1
        if goal == self.now.groups or self.octave[goal] != octave:
            self._open_group(goal, octave)
            home += goal <= home
        for group in range(home + 1, goal + 1):
            self.start[group] -= 1
            place = self._vacate(self.start[group], place)
        for group in range(home, goal, -1):
            place = self._vacate(self.start[group], place)
            self.start[group] += 1
        self.members[place], self.place[component] = component, place
        if self.size(home) == 0:
            self._close_group(home)

    def _vacate(self, place: int, hole: int) -> int:
        """Move the member at `place` into `hole`. Returns the new hole."""
        if place != hole:
            self.members[hole] = self.members[place]
            self.place[self.members[hole]] = hole
        return place

    def _open_group(self, at: int, octave: int) -> None:
        for group in range(self.now.groups, at - 1, -1):
            self.start[group + 1] = self.start[group]
            self.octave[group + 1] = self.octave[group]
        self.octave[at] = octave
        self.now.groups += 1

    def _close_group(self, at: int) -> None:
        for group in range(at, self.now.groups):
            self.start[group] = self.start[group + 1]
            self.octave[group] = self.octave[group + 1]
        self.now.groups -= 1


def sort_into_octaves(size: int, scores: Floats) -> Octaves:
    """Group components of weight 2^score, where the highest score is 0. No scores means all 0."""
    members = np.arange(size, dtype=np.int32)
    place = members.copy()
    if scores.size:
        octaves = np.ceil(scores)
        share = np.exp2(scores - octaves)
        members = np.argsort(octaves, kind="stable").astype(np.int32)
        place[members] = np.arange(size)
        present, firsts = np.unique(octaves[members], return_index=True)
    else:  # without a heuristic there is nothing to sort
        share, present, firsts = np.ones(size), np.zeros(1), np.zeros(1, np.int64)
    groups = present.size
    octave, start = np.empty(size + 2, np.int64), np.empty(size + 2, np.int32)
    octave[:groups], start[:groups], start[groups] = present, firsts, size
    return Octaves(members, place, share, octave, start, variables(groups=groups))
