"""The analyses and figures of a study or table that declares none."""

import math
from typing import Any, NamedTuple

from aco_plugins.plugins.registry import Registry

FEW = 8  # levels that can each have a curve
MOST_EXPORTED = 20_000  # runs whose traces are written out unasked


class DesignInfo(NamedTuple):
    """What analyses need to know of a design."""

    levels: dict[str, list[Any]]
    instance_factors: list[str]
    samples: list[str]
    maximise: bool | None
    paired: bool
    model: str
    traced: bool
    complete: bool
    """Whether every combination of levels is run."""
    runs: int

    def varied(self) -> list[str]:
        return [name for name, levels in self.levels.items() if len(levels) > 1 and name != "seed"]

    def categories(self) -> list[str]:
        return [
            name for name in self.varied() if any(isinstance(x, str) for x in self.levels[name])
        ]

    def alternatives(self) -> list[str]:
        """The factors whose levels are rivals."""
        own = [name for name in self.varied() if name not in self.instance_factors]
        return own if self.model == "ranks" else [name for name in own if name in self.categories()]


def default_outputs(registry: Registry, kind: str, shape: DesignInfo) -> dict[str, Any]:
    """The analyses or the figures. A plugin in place of a built-in gets the keys that it has."""
    if shape.model == "race":
        return {"race": {}} if kind == "analysis" else {}
    chosen = _analyses(shape) if kind == "analysis" else _figures(shape)
    return {
        name: {k: v for k, v in keys.items() if k in registry.find(kind, name).plugin.model_fields}
        for name, keys in chosen.items()
    }


def _analyses(shape: DesignInfo) -> dict[str, Any]:
    analyses: dict[str, Any] = {}
    rivals = math.prod(len(shape.levels[name]) for name in shape.alternatives())
    if shape.varied() and shape.model != "ranks":
        labels = {*shape.categories(), *shape.samples}
        blocks = [name for name in shape.instance_factors if name in labels]
        analyses["regression"] = {"blocks": blocks}
    if shape.complete and 1 < rivals <= (40 if shape.model == "ranks" else 12):
        analyses["compare"] = {"by": shape.alternatives()}
    analyses["describe"] = {}
    if shape.traced and shape.runs <= MOST_EXPORTED:
        analyses["traces"] = {}
    return analyses


def _figures(shape: DesignInfo) -> dict[str, Any]:
    few = [name for name in shape.varied() if len(shape.levels[name]) <= FEW]
    settings = [name for name in few if name not in shape.instance_factors]
    by = ([name for name in settings if name in shape.categories()] or settings)[:1]
    instances = [name for name in few if name in shape.instance_factors]
    figures: dict[str, Any] = {}
    if shape.complete and 0 < len(few) == len(shape.varied()) <= 4:
        x = next((name for name in [*instances, *few] if name not in by), by[0] if by else few[0])
        figures["means"] = {"title": f"Means by {x}", "x": x, "by": [n for n in by if n != x]}
    if shape.traced:
        figures["convergence"] = {
            "title": "Convergence",
            "by": by,
            "panels": next(iter(instances), None),
        }
        if "compare" in _analyses(shape):
            figures["run_length"] = {"title": "Run length", "by": by}
    return figures
