"""The picture of one run: its convergence, and its tour or map."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from aco_plugins.figures.style import COLOURS, plain_ticks, styled
from aco_plugins.files import replacing


def save_solution(
    path: Path,
    trace: Any,
    evaluations: int,
    draw: Callable[[Any, list[int]], bool],
    solution: list[int],
) -> None:
    with styled():
        figure = Figure((11, 4.8), layout="constrained")
        curve, drawing = figure.subplots(1, 2, width_ratios=(2, 3))
        steps = np.vstack([trace, [evaluations, trace[-1, 1]]])
        curve.step(*steps.T, where="post", color=COLOURS[0])
        curve.set(xlabel="evaluations", ylabel="best value so far", xscale="log")
        plain_ticks(curve.xaxis)
        plain_ticks(curve.yaxis)
        if draw(drawing, solution):
            drawing.set(aspect="equal", xlabel="x or longitude", ylabel="y or latitude")
            drawing.set_title(f"value {trace[-1, 1]:,.10g}")
            drawing.grid(visible=False)
        else:
            drawing.remove()
            curve.set_subplotspec(figure.add_gridspec()[0])
            figure.set_size_inches(7, 4)
        with replacing(path) as draft:
            figure.savefig(draft, format=path.suffix[1:].lower())
