"""Places on a map, from a table, from Daskin's 49 US cities or at random."""

import csv
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from aco_plugins.api import AcoError, Floats, Reader, kernel
from aco_plugins.problems.columns import Columns

SORTCAP = Path(__file__).parents[1] / "bundled" / "instances" / "sortcap.csv"
EARTH_RADIUS = {"miles": 3958.8, "km": 6371.0}


class Places(NamedTuple):
    points: Floats
    """Rows of x and y, and maybe z. On the globe they are longitude and latitude in degrees."""
    globe: float
    """The Earth's radius, or 0 in the plane."""
    demand: Floats
    costs: Floats | None

    def distances(self, rows: slice = slice(None)) -> Floats:
        """From these places to all."""
        some, every = self.points[rows, None], self.points
        if not self.globe:
            return np.linalg.norm(some - every, axis=2)
        return self.globe * arc(some[..., 0], some[..., 1], every[:, 0], every[:, 1])


@kernel
def arc(east: Any, north: Any, other_east: Any, other_north: Any) -> Any:
    """The angle between places given in degrees, by the haversine formula."""
    across = np.sin(np.radians(east - other_east) / 2) ** 2
    haversine = np.sin(np.radians(north - other_north) / 2) ** 2
    haversine = haversine + np.cos(np.radians(north)) * np.cos(np.radians(other_north)) * across
    return 2 * np.arcsin(np.sqrt(np.minimum(haversine, 1.0)))


def sortcap_places() -> Places:
    cities = list(csv.DictReader(SORTCAP.read_text("utf-8").splitlines()))
    names = ("longitude", "latitude", "population", "fixed_cost")
    table = np.array([[float(city[name]) for name in names] for city in cities])
    return Places(table[:, :2], EARTH_RADIUS["miles"], table[:, 2], table[:, 3])


class PlacesReader(Reader):
    unit: Literal["miles", "km"] = "miles"
    """The unit of great-circle distances, for a table of latitudes and longitudes."""

    def places(self, path: Path, most: int) -> Places:
        columns = Columns(path)
        north, x = columns.find("latitude", "lat"), columns.find("x", "easting")
        if north is not None:
            axes = [columns.need("longitude", "lon", "lng", "long"), north]
            for name, degrees, limit in (("longitude", axes[0], 360), ("latitude", north, 90)):
                for at in np.flatnonzero(np.abs(degrees) > limit)[:1]:
                    raise AcoError(f"line {columns.table.index[at]}: {degrees[at]:g} is no {name}.")
        elif x is not None:
            height = columns.find("z")
            axes = [x, columns.need("y", "northing"), *([] if height is None else [height])]
        else:
            raise AcoError(
                "a table of places needs the columns latitude and longitude, or x and y. "
                f"It has {columns.names()}."
            )
        if len(axes[0]) > most:
            raise AcoError(f"it has {len(axes[0]):,} places, and the limit is {most:,}.")
        demand = columns.find("demand", "population", "weight")
        return Places(
            points=np.column_stack(axes),
            globe=0.0 if north is None else EARTH_RADIUS[self.unit],
            demand=np.ones(len(axes[0])) if demand is None else demand,
            costs=columns.find("fixed_cost", "cost", "opening_cost"),
        )


def draw_sites(axes: Any, points: Floats, chosen: list[int], servers: Any) -> None:
    """A map of all places, each joined to the chosen site that serves it."""
    spokes = np.stack([points, points[servers], np.full_like(points, np.nan)], axis=1)
    axes.plot(*spokes.reshape(-1, points.shape[1]).T[:2], color="#bbbbbb", linewidth=0.7)
    axes.plot(*points.T[:2], ".", color="#0072B2", label="place")
    axes.plot(*points[chosen].T[:2], "^", color="#D55E00", markersize=8, label="chosen site")
    axes.legend()
    label_map(axes)


def label_map(axes: Any) -> None:
    axes.set(aspect="equal", xlabel="x or longitude", ylabel="y or latitude")
    axes.grid(visible=False)
