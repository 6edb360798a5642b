"""New candidates: spread evenly at first, and then where the model expects the best."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator
from scipy.stats import qmc

from aco_plugins.engine.kernels import Floats
from aco_plugins.study.space import Space
from aco_plugins.tuning.model import Model
from aco_plugins.tuning.shares import blanked, shares_of

DRAFTS, PARENTS, CLIMBS = 300, 30, 2
OPTIMISM = 4.0  # standard errors by which an unknown candidate is thought better, on average
SPACING = 0.03  # between the shares of two proposals of one round
AT_DEFAULT = 0.25  # the chance for each number of a draft that the model did not choose
HIGHEST = 1 - 1e-9


def evenly(space: Space, count: int, seed: int) -> Iterator[Floats]:
    """A Latin hypercube of so many drafts, and then more in case some are declined."""
    draws = np.random.default_rng(seed)
    sampler = qmc.LatinHypercube(len(space.parameters), rng=draws)
    for size in (count, 10 * DRAFTS):
        yield from _partly_default(space, sampler.random(size), draws)


def wildcards(model: Model, ranked: list[str], count: int, draws: Generator) -> Floats:
    """Good candidates with their categories drawn anew, and no say for the model.

    It learns from the leading categories, and can be wrong about what suits the others.
    """
    space = model.space
    drafts = _mutated(space, model.shares(ranked[:8]), count, draws)
    ordered = [parameter.ordered for parameter in space.parameters]
    return _partly_default(space, np.where(ordered, drafts, draws.random(drafts.shape)), draws)


def _partly_default(space: Space, drafts: Floats, draws: Generator) -> Floats:
    """With some numbers at their defaults, which may mark a region too narrow to hit by chance."""
    defaults = shares_of(space, [space.completed({})])
    ordered = [parameter.ordered for parameter in space.parameters]
    return np.where((draws.random(drafts.shape) < AT_DEFAULT) & ordered, defaults, drafts)


def promising(model: Model, ranked: list[str], count: int, draws: Generator) -> Iterator[Floats]:
    """Drafts in order of promise, for a round that wants so many. `ranked` are those tried.

    Each is chosen as if the earlier ones had been run, so that a round learns different things.
    """
    parents = model.shares(ranked[: max(8, len(ranked) // 10)])
    drafts, shares = _pool(model, parents, min(max(count // 50, 1), 4) * DRAFTS, draws)
    if not len(drafts):
        return
    mean, covariance = model.joint(shares)
    places = np.nan_to_num(shares, nan=0.5)
    while np.isfinite(mean).any():
        errors = np.sqrt(np.maximum(np.diag(covariance), 0))
        pick = np.argmin(mean - draws.exponential(OPTIMISM) * errors)
        yield drafts[pick]
        mean[np.linalg.norm(places - places[pick], axis=1) < SPACING / max(1, count / 20)] = np.inf
        shared = covariance[pick].copy()
        covariance -= np.outer(shared, shared / (shared[pick] + model.noise))


def _pool(model: Model, parents: Floats, count: int, draws: Generator) -> tuple[Floats, Floats]:
    """Drafts near the best candidates and anywhere else, after a short climb on the model."""
    space = model.space
    anywhere = draws.random((count, len(space.parameters)))
    drafts = np.vstack([_mutated(space, parents, 2 * count, draws), anywhere])
    for climb in range(CLIMBS + 1):
        shares, feasible = blanked(space, drafts)
        drafts, shares = drafts[feasible], shares[feasible]
        if climb < CLIMBS and len(drafts):
            mean, errors = model.spread(shares)
            drafts = drafts[np.argsort(mean - OPTIMISM * errors)[: 2 * count // 3]]
            drafts = np.vstack([drafts, _mutated(space, drafts[:PARENTS], count, draws)])
    return drafts, shares


def _mutated(space: Space, parents: Floats, count: int, draws: Generator) -> Floats:
    """Each changes from a few to most of a parent's values, by small or large steps."""
    drafts = draws.choice(parents, count)
    fresh = draws.random(drafts.shape)
    drafts = np.where(np.isnan(drafts), fresh, drafts)
    steps = np.exp(draws.uniform(np.log(0.03), np.log(0.4), (count, 1)))
    moved = np.clip(drafts + steps * draws.normal(size=drafts.shape), 0, HIGHEST)
    # A new category makes the other values a guess, so categories change half as often.
    ordered = np.array([parameter.ordered for parameter in space.parameters])
    chances = draws.uniform(0.1, 0.6, (count, 1)) * np.where(ordered, 1, 0.5)
    return np.where(draws.random(drafts.shape) < chances, np.where(ordered, moved, fresh), drafts)
