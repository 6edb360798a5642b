"""One run from Python."""

import os
import reprlib
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from aco_plugins.engine.driver import Process, run
from aco_plugins.engine.instance import Instance
from aco_plugins.engine.outcome import Outcome
from aco_plugins.engine.watchdog import Watcher
from aco_plugins.errors import AcoError
from aco_plugins.plugins.registry import load_registry, plugin_sources
from aco_plugins.plugins.resolve import declared_settings, refuse_unread, resolve, setting_name

Plugins = Iterable[str | Path | type]


@dataclass(frozen=True, eq=False, repr=False)
class Result(Outcome):
    """The best solution of a run, and the settings that repeat it."""

    settings: dict[str, Any]
    instance: Instance = field(repr=False)

    def __repr__(self) -> str:
        return (
            f"Result(value={self.value:.15g}, solution={reprlib.repr(self.solution)}, "
            f"evaluations={self.evaluations}, seconds={self.seconds:.3g})"
        )


class Progress(NamedTuple):
    """How a run stands."""

    evaluations: int
    value: float
    """The best so far."""
    seconds: float


def solve(
    problem: str,
    instance: str | os.PathLike[str] | Instance,
    *,
    plugins: Plugins = (),
    callback: Callable[[Progress], object] | None = None,
    interpret: bool = False,
    **settings: Any,
) -> Result:
    """Solve one instance, starting from the problem's recommended settings.

    `instance` is a generator's name, a file, or an object such as `Knapsack`. `plugins` lists
    files or classes. `callback` is told the progress about 20 times a second and at the end, and
    ends the run by returning True. `interpret` runs the loop as plain Python, for a debugger.
    """
    if isinstance(instance, os.PathLike):
        instance = os.fspath(instance)
    settings |= {"problem": problem, "instance": instance}
    if callback is None:
        return solve_with(settings, plugins, interpret)
    if not callable(callback):
        raise AcoError(f"callback must be a function, not {reprlib.repr(callback)}.")
    raised: list[Exception] = []

    def watch(evaluations: int, best: float, seconds: float) -> bool:
        try:
            answer = callback(Progress(evaluations, best, seconds))
        except Exception as error:  # inside the run, a plugin would get the blame
            raised.append(error)
            return True
        return answer is True or answer is np.True_

    result = solve_with(settings, plugins, interpret, watch)
    if raised:
        raise raised[0]
    callback(Progress(result.evaluations, result.value, result.seconds))
    return result


def solve_with(
    settings: Mapping[str, Any],
    plugins: Plugins = (),
    interpret: bool = False,
    watch: Watcher | None = None,
    spare: Collection[str] = (),
) -> Result:
    """`solve`, with every setting in one mapping. Those that are `spare` need only exist."""
    written = {setting_name(k): v for k, v in settings.items() if not _is_blank(v)}
    registry = load_registry(*plugin_sources(plugins))
    setup, source, resolved = resolve(written, registry, recommended=True)
    unread = declared_settings(registry).intersection(spare) if spare else set()
    refuse_unread(written, [*resolved, *unread], registry)
    instance = source.load() if source else _as(setup.problem.instance_type, written["instance"])
    # A fork costs milliseconds, which a caller of many short runs of built-in code would feel.
    stoppable = watch or setup.outside_plugins()
    process: Process = "forked" if stoppable else "shared"
    outcome = run(setup, instance, interpret=interpret, watch=watch, process=process)
    return Result(**vars(outcome), settings=resolved, instance=instance)


def _is_blank(value: Any) -> bool:
    """An empty cell of runs.csv is a setting that the run did not read."""
    return value is None or (np.isscalar(value) and (value == "" or value != value))


def _as(kind: type[Instance], instance: Instance) -> Instance:
    """The same data in the plugin's own class, if the caller's is from another import of it."""
    if str(type(instance)) != str(kind) or isinstance(instance, kind):
        return instance
    return kind(**{part.name: getattr(instance, part.name) for part in fields(kind) if part.init})
