"""Turns the runs of a cell into rows for the store."""

import json
import platform
import time
from collections.abc import Callable
from functools import cache, lru_cache
from importlib import metadata
from pathlib import Path
from typing import Any

from aco_plugins.engine.driver import run
from aco_plugins.engine.plugin import Instance
from aco_plugins.errors import AcoError
from aco_plugins.execution.instances import refuse_changed
from aco_plugins.execution.orders import CellWork
from aco_plugins.execution.program import run_program
from aco_plugins.plugins.registry import load_registry
from aco_plugins.plugins.resolve import resolve
from aco_plugins.store.instances import load_instance
from aco_plugins.study.programs import Program
from aco_plugins.study.recipes import engine_code

Row = dict[str, Any]
_latest_instance: Callable[..., Instance] = lru_cache(maxsize=1)(load_instance)


def prepare(cell: CellWork) -> Callable[[int, str, str], Row]:
    """A function from a run's seed, key and request to its row."""
    settings = json.loads(cell["settings"])
    search, origins = (_program if cell["program"] else _engine)(cell, settings)
    shared = {
        "settings": cell["settings"],
        "instance": cell["instance"],
        "code": cell["code"],
        "versions": json.dumps(_versions() | origins),
        "host": platform.node(),
    }

    def execute(seed: int, key: str, request: str) -> Row:
        found = search(seed)
        return (
            shared | found | {"seed": seed, "key": key, "request": request, "finished": time.time()}
        )

    return execute


def _engine(
    cell: CellWork, settings: dict[str, Any]
) -> tuple[Callable[[int], Row], dict[str, str]]:
    registry = load_registry(*map(Path, cell["plugins"]))
    setup = resolve(settings, registry).setup
    plugins = setup.plugins()
    if engine_code(*map(type, plugins.values())) != cell["code"]:
        raise AcoError("its code changed while snakemake was running.")
    instance = _latest_instance(cell["instance"], setup.problem.instance_type)

    def search(seed: int) -> Row:
        outcome = run(
            setup._replace(engine=setup.engine.model_copy(update={"seed": seed})), instance
        )
        row: Row = vars(outcome) | {
            "details": json.dumps(outcome.details) if outcome.details else None
        }
        del row["levels"]
        for log in ("trace", "entropy"):
            evaluations, values = row.pop(log).T
            row[f"{log}_evaluations"] = evaluations.astype(int).tolist()
            row[f"{log}_values"] = values.tolist()
        return row

    return search, {f"{k} {p.name}": registry.find(k, p.name).origin for k, p in plugins.items()}


def _program(
    cell: CellWork, settings: dict[str, Any]
) -> tuple[Callable[[int], Row], dict[str, str]]:
    program = Program.model_validate(cell["program"])
    if cell["content"]:
        refuse_changed(Path(settings["instance"]), cell["content"])
    origin = {f"program {settings['program']}": Path(program.command[0]).name}
    return lambda seed: run_program(program, settings, seed), origin


@cache
def _versions() -> dict[str, str]:
    packages = {name: metadata.version(name) for name in ("aco-plugins", "numba", "numpy")}
    return packages | {"Python": platform.python_version()}
