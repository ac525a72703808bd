"""Figures as SVG. Their text stays text, so the browser's own fonts draw any script."""

import io
import warnings
from collections.abc import Callable, Sequence
from datetime import date
from typing import Any

import numpy as np

from newscnn.errors import import_extra

matplotlib = import_extra("matplotlib", "report")
STYLE = {
    "svg.fonttype": "none",
    "text.parse_math": False,  # a label may hold dollar signs
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}


def _svg(draw: Callable[[Any], None], height: float) -> str:
    from matplotlib.figure import Figure

    # matplotlib warns of each character that its own font lacks.
    with matplotlib.rc_context(STYLE), warnings.catch_warnings(action="ignore"):
        figure, text = Figure((6.4, height)), io.StringIO()
        draw(figure.subplots())
        no_metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        figure.savefig(text, format="svg", bbox_inches="tight", metadata=no_metadata)
    return "<svg" + text.getvalue().partition("<svg")[2]


def lines(series: dict[str, tuple[Sequence[Any], Sequence[float]]], across: str, up: str) -> str:
    from matplotlib.dates import ConciseDateFormatter

    def draw(axes: Any) -> None:
        for number, (name, (x, y)) in enumerate(series.items()):
            dashes = ("-", "--", ":")[number // 10 % 3]  # there are ten colours
            axes.plot(x, y, dashes, marker="o" if len(x) <= 30 else "", markersize=4, label=name)
            if all(isinstance(value, int) for value in x):
                axes.locator_params("x", integer=True)
            if isinstance(x[0], date):
                axes.xaxis.set_major_formatter(ConciseDateFormatter(axes.xaxis.get_major_locator()))
        axes.set(xlabel=across, ylabel=up)
        if len(series) > 1:
            axes.legend(axes.lines, list(series), loc="upper left", bbox_to_anchor=(1, 1))

    return _svg(draw, 3.2)


def bars(names: Sequence[str], series: dict[str, list[float]], limit: float | None = 1) -> str:
    """A group of bars for each name."""

    def draw(axes: Any) -> None:
        places, thickness = np.arange(len(names)), 0.8 / len(series)
        for number, (name, values) in enumerate(series.items()):
            axes.barh(
                places - 0.4 + number * thickness, values, thickness, align="edge", label=name
            )
        axes.set_yticks(places, names)
        axes.set(xlim=(0, limit), ylim=(len(names) - 0.5, -0.5))
        if len(series) > 1:
            axes.legend(loc="upper left", bbox_to_anchor=(1, 1))

    return _svg(draw, 0.8 + 0.13 * len(names) * max(len(series), 2))
