"""Turns a setup and an instance into the loop's arguments."""

from typing import NamedTuple

import numpy as np

from aco_plugins.engine.buffer import Buffer, buffer
from aco_plugins.engine.colony import Colony, new_colony
from aco_plugins.engine.contracts import Construction, Deposit, Improvement, Picker
from aco_plugins.engine.kernels import Fault, Floats
from aco_plugins.engine.offer import empty_offer
from aco_plugins.engine.pickers import FromList, FromPool
from aco_plugins.engine.plugin import Instance, Setup
from aco_plugins.engine.random import Random, seeded
from aco_plugins.engine.trails import TINY, Trails, fresh_trails, with_weights
from aco_plugins.errors import AcoError

MOST_MARKS = 2_000_000_000


class Parts(NamedTuple):
    """The arguments of `loop.advance`, in order."""

    colony: Colony
    problem: Construction
    picker: Picker
    search: Improvement
    update: Deposit
    trails: Trails
    solution: Buffer
    rng: Random


def wire(setup: Setup, instance: Instance) -> Parts:
    engine, problem = setup.engine, setup.problem
    heuristic, longest = problem.space(instance)
    if engine.ants * longest > MOST_MARKS:
        raise AcoError(
            f"{engine.ants:,} ants with solutions of up to {longest:,} components pass the limit "
            f"of {MOST_MARKS:,} an iteration. Use fewer ants."
        )
    initial = engine.initial_pheromone
    initial = problem.initial_pheromone(instance) if initial == "auto" else initial
    trails = fresh_trails(_bias(heuristic, engine.beta), initial, engine.alpha)
    picker, trails = choose_picker(setup, trails)
    return Parts(
        colony=new_colony(engine.ants, longest, problem.maximise),
        problem=problem.state(instance, engine.ants),
        picker=picker,
        search=setup.local_search.state(instance),
        update=setup.update.state(trails),
        trails=trails,
        solution=buffer(longest),
        rng=seeded(engine.seed),
    )


def choose_picker(setup: Setup, trails: Trails) -> tuple[Picker, Trails]:
    """The rule's index if it has one and may use it, and otherwise a scan."""
    pooled = setup.problem.pooled
    if pooled and setup.engine.sampling == "indexed":
        index = setup.selection.index(trails, setup.engine.ants)
        if index is not None:
            return index, trails
    trails = with_weights(trails)
    offer = empty_offer(trails, setup.engine.beta, pooled)
    return (FromPool if pooled else FromList)(setup.selection.state(), offer), trails


def _bias(heuristic: Floats, beta: float) -> Floats:
    """β·log2 η, with its maximum at 0."""
    if beta == 0:
        return np.zeros(len(heuristic))
    if not 0 <= np.min(heuristic) <= np.max(heuristic) < np.inf:
        raise Fault("problem", "gave a negative, infinite or NaN heuristic value")
    logs = np.log2(np.maximum(heuristic, TINY, dtype=np.float64))
    return beta * (logs - logs.max())
