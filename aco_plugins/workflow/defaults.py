"""The analyses and figures of a study that declares none."""

from typing import Any, NamedTuple

FEW = 8  # levels that can each have a curve


class Shape(NamedTuple):
    """What analyses need to know of a design."""

    levels: dict[str, list[Any]]
    instance_factors: list[str]
    maximise: bool | None
    paired: bool
    model: str
    traced: bool

    def varied(self) -> list[str]:
        return [name for name, levels in self.levels.items() if len(levels) > 1]

    def categories(self) -> list[str]:
        return [
            name for name in self.varied() if any(isinstance(x, str) for x in self.levels[name])
        ]


def default_analyses(shape: Shape) -> dict[str, Any]:
    analyses: dict[str, Any] = {}
    if shape.varied():
        blocks = [name for name in shape.categories() if name in shape.instance_factors]
        analyses["regression"] = {"blocks": blocks}
    return analyses


def default_figures(shape: Shape) -> dict[str, Any]:
    few = [name for name in shape.varied() if len(shape.levels[name]) <= FEW]
    settings = [name for name in few if name not in shape.instance_factors]
    by = ([name for name in settings if name in shape.categories()] or settings)[:1]
    instances = [name for name in few if name in shape.instance_factors]
    figures: dict[str, Any] = {}
    if len(few) == len(shape.varied()) <= 4 and few:
        x = next((name for name in [*instances, *few] if name not in by), by[0] if by else few[0])
        figures["means"] = {"title": f"Means by {x}", "x": x, "by": [n for n in by if n != x]}
    if shape.traced:
        figures["convergence"] = {
            "title": "Convergence",
            "by": by,
            "panels": next(iter(instances), None),
        }
    return figures
