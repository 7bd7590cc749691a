"""Charts laid out for `templates/chart.html`, which is far quicker and smaller than Matplotlib.

Only numbers are put into paths here. Text goes to the template, which escapes it.
"""

import io
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.image import imsave
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from ph3_eval.reports.charts import COLOUR_MAP, Axis, Chart, HeatMap, Plot, colour_limit, style

# The shapes of Matplotlib's markers, by its names for them.
MARKER_PATHS = {
    "o": "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
    "s": "M-3.5-3.5h7v7h-7z",
    "D": "M0-5l5 5-5 5-5-5z",
    "^": "M0-4.5l4.5 8h-9z",
    "v": "M0 4.5l4.5-8h-9z",
    "P": "M-1.5-4.5h3v3h3v3h-3v3h-3v-3h-3v-3h3z",
    "X": "M0-2l2.5-2.5 2 2L2 0l2.5 2.5-2 2L0 2l-2.5 2.5-2-2L-2 0l-2.5-2.5 2-2z",
    "<": "M-4.5 0l8 4.5v-9z",
    ">": "M4.5 0l-8 4.5v-9z",
}
_WIDTH, _HEIGHT, _MAP_WIDTH = 280, 220, 205  # inside a panel's frame
_LETTER = 6  # the width of a tick label's letter


@dataclass(frozen=True)
class _Scale:
    """From an axis's values to places between `start` and `end`."""

    axis: Axis
    start: int
    end: int

    def __call__(self, value: float) -> float:
        low, high = self.axis.limits
        share = min(max((value - low) / (high - low), 0), 1)
        return round(self.start + share * (self.end - self.start), 1)

    def ticks(self, whole: bool = False) -> list[tuple[float, str]]:
        low, high = self.axis.limits
        locator = MaxNLocator(7, steps=[1, 2, 5, 10], integer=whole, min_n_ticks=1)
        numbers = ((v, f"{v + 0:g}") for v in map(float, locator.tick_values(low, high)))
        return [(self(v), text) for v, text in self.axis.names or numbers if low <= v <= high]


def _path(points: Iterable[tuple[float, float]]) -> str:
    return "M" + " ".join(f"{x:g} {y:g}" for x, y in points)


def _frame(title: str, x: _Scale, y: _Scale, whole: bool = False) -> dict[str, Any]:
    across, up = x.ticks(whole), y.ticks(whole)
    lines = [(at, text.split(", ")) for at, text in across]
    widest = _LETTER * max((len(part) for _, parts in lines for part in parts), default=0)
    # Names that would run into each other are turned on their side.
    turned = bool(x.axis.names) and widest * len(across) > x.end
    below = max(
        (_LETTER * len(text) if turned else 13 * (text.count(", ") + 1) for _, text in across),
        default=0,
    )
    marks = [f"M{at:g} {_HEIGHT}v4" for at, _ in across] + [f"M0 {at:g}h-4" for at, _ in up]
    return {
        "title": title,
        "width": x.end,
        "height": _HEIGHT,
        "outline": f"M0 0h{x.end}v{_HEIGHT}H0z{''.join(marks)}",
        "x": x.axis.label,
        "y": y.axis.label,
        "across": across if turned else lines,
        "up": up,
        "turned": turned,
        "below": below,
    }


def _plot(plot: Plot, styles: dict[str, int]) -> dict[str, Any]:
    x, y = _Scale(plot.x, 0, _WIDTH), _Scale(plot.y, _HEIGHT, 0)
    series = []
    for label, across, up in plot.points_from_behind:
        at = x(across.value), y(up.value)
        bars = f"M{x(across.low)} {at[1]}H{x(across.high)}M{at[0]} {y(up.low)}V{y(up.high)}"
        series.append((label, *style(styles[label]), "interval", bars, [at]))
    for label, xs, ys, intervals in plot.curves:
        places = list(zip(map(x, xs), map(y, ys), strict=True))
        series.append((label, *style(styles[label]), "curve", _path(places), places))
        spans = zip(xs, intervals, strict=False)
        if bars := "".join(f"M{x(at)} {y(up.low)}V{y(up.high)}" for at, up in spans):
            series.append((label, *style(styles[label]), "interval", bars, []))
    guide = _path(zip(map(x, plot.guide.x), map(y, plot.guide.y), strict=True))
    drawn = {"series": series, "guide": guide, "guide_label": plot.guide.label}
    return _frame(plot.title, x, y) | drawn


def _cells(values: ArrayLike, limit: float) -> bytes:
    """A PNG with a pixel for each value, and the first row at the bottom."""
    buffer, grid = io.BytesIO(), np.asarray(values, dtype=float)
    unsigned: dict[str, Any] = {"Software": None}
    imsave(buffer, grid, -limit, limit, COLOUR_MAP, "png", "lower", metadata=unsigned)
    return buffer.getvalue()


def colour_bar() -> bytes:
    return _cells(np.linspace(-1, 1, 128)[:, None], 1)


def _heat_map(heads: HeatMap) -> dict[str, Any]:
    x = _Scale(Axis("Head", (-0.5, len(heads.values[0]) - 0.5)), 0, _MAP_WIDTH)
    y = _Scale(Axis("Layer", (-0.5, len(heads.values) - 0.5)), _HEIGHT, 0)
    limit = colour_limit(heads.values)
    crosses = (f"M{x(head):g} {y(layer):g}m-2-2l4 4m0-4l-4 4" for head, layer in heads.crossed)
    return _frame(heads.title, x, y, whole=True) | {
        "cells": _cells(heads.values, limit),
        "crosses": "".join(crosses),
        "scale": heads.scale,
        "levels": _Scale(Axis("", (-limit, limit)), _HEIGHT, 0).ticks(),
    }


def lay_out(chart: Chart) -> dict[str, Any]:
    styles = chart.styles
    panels = [_plot(p, styles) if isinstance(p, Plot) else _heat_map(p) for p in chart.panels]
    return {
        "title": chart.title,
        "source": chart.source,
        "columns": chart.columns,
        "panels": panels,
        "legend": [(label, *style(index)) for label, index in styles.items()],
        "guides": [label for panel in panels if (label := panel.get("guide_label"))],
    }
