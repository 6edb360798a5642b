"""Runs the loop in slices, since the clock and Ctrl-C do not reach compiled code."""

import json
import traceback
from collections.abc import Callable
from dataclasses import replace
from time import perf_counter
from typing import Any

import numpy as np

from aco_plugins.engine import loop
from aco_plugins.engine.colony import Log
from aco_plugins.engine.kernels import CLASSES, Fault, Floats, machine_code
from aco_plugins.engine.outcome import Outcome
from aco_plugins.engine.plugin import Instance, Setup
from aco_plugins.engine.wiring import Parts, wire
from aco_plugins.errors import AcoError

SLICE_SECONDS = 0.05


Watcher = Callable[[int, float, float], bool]
"""Told the evaluations, best value and seconds so far. It returns True to end the run."""


def run(
    setup: Setup, instance: Instance, *, interpret: bool = False, watch: Watcher | None = None
) -> Outcome:
    """One run. `interpret` keeps it in plain Python, for a debugger: the result is the same."""
    try:
        with np.errstate(over="ignore", under="ignore", invalid="ignore"):
            parts, preparation = wire(setup, instance)
            plain = interpret or not all(type(state) in CLASSES for state in parts.states())
            advance = loop.advance if plain else machine_code(loop.advance, parts)
            outcome = _search(advance, parts, setup, watch, started=perf_counter() - preparation)
            details = setup.problem.details(instance, parts.colony.problem)
            plain_details = json.loads(json.dumps(details, default=lambda array: array.tolist()))
            return replace(outcome, details=plain_details)
    except AcoError:
        raise
    except Fault as fault:
        kind, deed = fault.args
        raise AcoError(f"the {kind} plugin '{setup.plugins()[kind].name}' {deed}.") from fault
    except Exception as error:
        raise AcoError(_blame(error, setup)) from error


def _search(
    advance: Callable[..., None], parts: Parts, setup: Setup, watch: Watcher | None, started: float
) -> Outcome:
    now = parts.colony.now
    deadline = started + (setup.engine.seconds or np.inf)
    trace: list[Floats] = []
    ants = 1
    while now.evaluations < now.budget:
        before = perf_counter()
        told = watch and trace and watch(int(now.evaluations), float(now.best), before - started)
        if told or before >= deadline:
            now.limit = now.budget = now.evaluations + 1  # one last ant closes the logs
        now.pause = min(now.evaluations + ants, now.budget)
        advance(*parts)
        trace.append(_drain(parts.colony.improvements))
        after = perf_counter()
        wanted = min(SLICE_SECONDS, deadline - after)
        ants = max(1, int(ants * min(wanted / max(after - before, 1e-9), 16)))
    return Outcome(
        value=float(now.best),
        solution=parts.colony.best_solution().tolist(),
        evaluations=int(now.evaluations),
        iterations=int(now.iterations + (now.ant > 0)),
        seconds=perf_counter() - started,
        trace=np.concatenate(trace),
        entropy=_drain(parts.colony.entropies),
        details={},
        levels=parts.trails.level,
    )


def _drain(log: Log) -> Floats:
    rows = log.rows[: log.now.length].copy()
    log.now.length = 0
    return rows


def _blame(error: Exception, setup: Setup) -> str:
    """Name the plugin whose code raised. Compiled code leaves no frames, so then name all."""
    frames = list(traceback.walk_tb(error.__traceback__))
    what = f"raised {type(error).__name__}: {error}"
    plugins: dict[str, Any] = setup.plugins()
    for frame, line in reversed(frames):
        for kind, plugin in plugins.items():
            if frame.f_globals.get("__name__") == type(plugin).__module__:
                place = f"{frame.f_code.co_filename}, line {line}"
                return f"the {kind} plugin '{plugin.name}' {what} ({place})"
    names = ", ".join(f"{kind} '{plugin.name}'" for kind, plugin in plugins.items())
    return f"one of the plugins ({names}) {what}"
