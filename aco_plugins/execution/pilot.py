"""Estimates what runs will cost, by timing a few of them cut short."""

import random
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from itertools import accumulate
from time import monotonic

from aco_plugins.engine.driver import run
from aco_plugins.engine.instance import Instance
from aco_plugins.errors import AcoError
from aco_plugins.execution.program import run_program
from aco_plugins.plugins.resolve import Source
from aco_plugins.study.cells import Run
from aco_plugins.study.run_configs import RunConfigs

PILOTS = 48
SECONDS = 3.0  # for all of them, compiling aside
SECONDS_EACH = 0.25


def estimate_seconds(
    runs: list[Run], configs: RunConfigs, may_fail: bool = False
) -> tuple[float, int]:
    """The CPU seconds of `runs`, and how many were timed.

    Runs are sampled in proportion to their guessed cost, and the timings correct the guess.
    If they `may_fail`, as in a race, one that does counts with the time that it took.
    """
    groups = defaultdict(list)
    for each in runs:
        groups[each.cell.config.code].append(each)
    load, total, timed = cache(Source.load), 0.0, 0
    for group in groups.values():
        guesses = list(accumulate(each.cell.config.seconds for each in group))
        sample = random.Random(0).choices(group, cum_weights=guesses, k=min(len(group), PILOTS))
        ratios, spent = [], 0.0
        for each in sample:
            started = monotonic()
            try:
                seconds, took = _time(each, configs, load)
            except AcoError:
                if not may_fail:
                    raise
                seconds = took = monotonic() - started
            ratios.append(seconds / each.cell.config.seconds)
            spent += took
            if spent > SECONDS / len(groups):
                break
        total += guesses[-1] * sum(ratios) / len(ratios)
        timed += len(ratios)
    return total, timed


def _time(
    each: Run, configs: RunConfigs, load: Callable[[Source], Instance]
) -> tuple[float, float]:
    """What the whole run would take, and what the pilot took."""
    config = each.cell.config
    if config.command:  # it cannot be cut short
        started = monotonic()
        run_program(config.command, each.seed)
        return (monotonic() - started,) * 2
    setup, source = configs.setup(config), config.instance.source
    assert source is not None
    allowed = setup.engine.seconds or float("inf")
    short = setup.engine.model_copy(
        update={"seconds": min(allowed, SECONDS_EACH), "seed": each.seed}
    )
    outcome = run(setup._replace(engine=short), load(source), process="forked")
    patient = outcome.trace[-1, 0] + (setup.engine.patience or float("inf"))
    whole = outcome.seconds * min(setup.engine.evaluation_limit(), patient) / outcome.evaluations
    return min(whole, allowed), outcome.seconds
