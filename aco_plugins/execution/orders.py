"""Work as it is handed to another process: plain JSON."""

from collections.abc import Iterable
from typing import Any, TypedDict

from aco_plugins.study.cells import Run
from aco_plugins.study.recipes import InstanceOrder, Recipes


class InstanceWork(TypedDict):
    key: str
    settings: dict[str, Any]
    content: str | None
    seconds: float
    plugins: list[str]


class CellWork(TypedDict):
    settings: str
    instance: str
    content: str | None
    code: str
    plugins: list[str]
    program: dict[str, Any] | None
    runs: list[tuple[int, str, str]]
    """Seed, key and request."""


def instance_work(order: InstanceOrder, seconds: float, recipes: Recipes) -> InstanceWork:
    return InstanceWork(
        key=order.key,
        settings=order.settings,
        content=order.content,
        seconds=seconds,
        plugins=list(map(str, recipes.study.plugin_files)),
    )


def cell_work(runs: Iterable[tuple[Run, Recipes]]) -> list[CellWork]:
    """The runs, grouped by cell."""
    cells: dict[int, CellWork] = {}
    for run, recipes in runs:
        if id(run.cell) not in cells:
            recipe = run.cell.recipe
            program = recipes.programs[recipe.program][0] if recipe.program else None
            cells[id(run.cell)] = CellWork(
                settings=recipe.settings,
                instance=recipe.instance.key,
                content=recipe.instance.content,
                code=recipe.code,
                plugins=list(map(str, recipes.study.plugin_files)),
                program=program.model_dump() if program else None,
                runs=[],
            )
        cells[id(run.cell)]["runs"].append((run.seed, run.key, run.request))
    return list(cells.values())
