"""The figures of a race: its verdict, its progress, its survivors, and why the winner won."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import MaxNLocator, PercentFormatter

from aco_plugins.analysis.data import Data
from aco_plugins.analysis.findings import Drawn
from aco_plugins.analysis.phrases import number
from aco_plugins.analysis.specs import Race
from aco_plugins.figures.style import (
    dot_plot,
    grid_of,
    legend,
    look,
    plain_ticks,
    single,
    spans_decades,
)
from aco_plugins.settings import same_level

MOST_PANELS = 24
DROPPED: dict[str, Any] = {"color": "#bbbbbb", "marker": "."}


def draw(spec: Race, tables: Mapping[str, pd.DataFrame], data: Data) -> Iterator[tuple[str, Drawn]]:
    unseen = "on runs that the race did not see, with 95% intervals"
    if "held_out" in tables:
        yield (
            "held_out",
            _rows(tables["held_out"], "settings", f"The winner and its rivals, {unseen}."),
        )
    if "progress" in tables:
        yield (
            "progress",
            _progress(tables["progress"], f"The leader as the race went on, {unseen}."),
        )
    yield "survivors", _survivors(tables["survivors"], data)
    if len(tables["importance"]) > 1:
        yield "importance", _importance(tables["importance"])
    if "ablation" in tables:
        caption = f"Each row adds one of the winner's settings to those above it, {unseen}."
        yield "ablation", _rows(tables["ablation"], "change", caption)


def _response(table: pd.DataFrame) -> str:
    return table.columns[table.columns.get_loc("low") - 1]


def _label(axis: Axis, table: pd.DataFrame) -> None:
    response = _response(table)
    if spans_decades(table[response], 1.3) and (table["low"].dropna() > 0).all():
        axis.axes.set(**{f"{axis.axis_name}scale": "log"})  # type: ignore[attr-defined]
    plain_ticks(axis)
    if response == "gap":
        axis.set_major_formatter(lambda gap, _: f"{number(100 * gap)}%")
    axis.set_label_text(f"mean {response}")


def _rows(table: pd.DataFrame, names: str, caption: str) -> Drawn:
    figure, axes = single(0.8 + 0.3 * len(table))
    dot_plot(axes, table[_response(table)], table["low"], table["high"], look(0))
    axes.set_yticks(range(len(table)), table[names])
    _label(axes.xaxis, table)
    return Drawn(figure, caption)


def _progress(table: pd.DataFrame, caption: str) -> Drawn:
    figure, axes = single(3.0)
    axes.fill_between(
        table["raced"], table["low"], table["high"], color=look(0)["color"], alpha=0.2, linewidth=0
    )
    axes.plot(table["raced"], table[_response(table)], **look(0))
    axes.set(xlabel="runs of the race", xlim=(0, None))
    _label(axes.yaxis, table)
    return Drawn(figure, caption)


def _importance(table: pd.DataFrame) -> Drawn:
    table = table.head(MOST_PANELS)
    figure, axes = single(0.8 + 0.25 * len(table))
    axes.barh(table["setting"], table["importance"], color=look(0)["color"])
    axes.set(xlabel="share of the model's variance", ylim=(len(table) - 0.4, -0.6))
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.grid(axis="y", visible=False)
    caption = "Importance over the whole space. Interactions count for each setting in them."
    return Drawn(figure, caption)


def _survivors(survivors: pd.DataFrame, data: Data) -> Drawn:
    assert data.race is not None
    tried = data.runs[data.runs["phase"] == "search"].drop_duplicates("candidate")
    places = pd.Index(survivors["candidate"]).get_indexer(tried["candidate"])
    groups = {
        "dropped": (places < 0, DROPPED),
        "survivor": (places > 0, look(0) | {"markersize": 3.5}),
        "winner": (places == 0, look(3) | {"markersize": 6}),
    }
    ranges = list(data.race.ranges.items())[:MOST_PANELS]
    figure, panels = grid_of(len(ranges), size=(2.7, 1.9), sharex=True)
    handles = {}
    for axes, (name, span) in zip(panels, ranges, strict=True):
        heights = _heights(axes, tried[name], span)
        for label, (chosen, style) in groups.items():
            rounds = tried["round"][chosen]
            handles[label] = axes.plot(rounds, heights[chosen], linestyle="none", **style)[0]
        axes.set_title(name)
        axes.tick_params(labelbottom=True, labelsize=8)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    figure.supxlabel("the round in which a candidate was proposed", fontsize="medium")
    legend(figure, handles)
    return Drawn(
        figure, "Every candidate's settings, where they act. Survivors are the best by the model."
    )


def _heights(axes: Axes, values: pd.Series, span: dict[str, Any]) -> Any:
    if "levels" not in span:
        axes.set_yscale(span["scale"])
        axes.update_datalim([(1, span["low"]), (1, span["high"])])
        plain_ticks(axes.yaxis)
        return values.to_numpy(float, na_value=np.nan)
    levels = span["levels"]
    axes.set_yticks(range(len(levels)), list(map(number, levels)))
    axes.set_ylim(len(levels) - 0.5, -0.5)
    rows = {
        x: at for x in values.dropna().unique() for at, y in enumerate(levels) if same_level(x, y)
    }
    # Spread out, or all the candidates of a round that share a level would be one dot.
    return (
        values.map(rows).to_numpy(float, na_value=np.nan)
        + np.arange(len(values)) * 0.618 % 1 * 0.6
        - 0.3
    )
