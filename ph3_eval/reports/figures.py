"""Drawing with Matplotlib."""

import io
import textwrap
from math import ceil
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from ph3_eval.heads.mask import Mask
from ph3_eval.reports.charts import (
    COLOUR_MAP,
    Chart,
    HeatMap,
    Plot,
    colour_limit,
    mask_chart,
    style,
)

_STAMPS = {"png": "Software", "pdf": "CreationDate", "svg": "Date"}


def plain(text: str) -> str:
    """Text that Matplotlib will not read as mathematics."""
    return text.replace("$", r"\$")


def panels(count: int, width: float = 5.0, height: float = 4.0) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(width * count, height), layout="constrained")
    return figure, list(figure.subplots(1, count, squeeze=False)[0])


def image(figure: Figure, format: str = "png", dpi: int = 150) -> bytes:
    """The same bytes for the same figure. A PDF's fonts are TrueType, as publishers ask."""
    buffer = io.BytesIO()
    with rc_context({"svg.hashsalt": "ph3", "pdf.fonttype": 42}):
        figure.savefig(buffer, format=format, dpi=dpi, metadata={_STAMPS[format]: None})
    return buffer.getvalue()


def png(figure: Figure) -> bytes:
    return image(figure, dpi=90)


def heat_map(axes: Axes, values: ArrayLike, x: str, y: str, scale: str) -> None:
    """Rows of `values` from the bottom up, on a colour scale that is centred on zero."""
    grid = np.asarray(values, dtype=float)
    limit = colour_limit(grid)
    image = axes.imshow(
        grid, cmap=COLOUR_MAP, vmin=-limit, vmax=limit, origin="lower", aspect="auto"
    )
    axes.figure.colorbar(image, ax=axes, label=scale)
    axes.set(xlabel=x, ylabel=y)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True))


def line(axes: Axes, index: int, x: ArrayLike, y: ArrayLike, label: str) -> None:
    colour, marker = style(index)
    axes.plot(x, y, color=colour, marker=marker, markersize=4, label=plain(label))


def _draw_heads(axes: Axes, heads: HeatMap) -> None:
    heat_map(axes, heads.values, "Head", "Layer", heads.scale)
    crosses = [head for head, _ in heads.crossed], [layer for _, layer in heads.crossed]
    axes.scatter(*crosses, marker="x", s=18, color="black", linewidths=1)


def _draw_plot(axes: Axes, plot: Plot, styles: dict[str, int]) -> dict[str, Any]:
    """Gives the handles of its points, by label."""
    for curve in plot.curves:
        line(axes, styles[curve.label], curve.x, curve.y, curve.label)
        for at, span in zip(curve.x, curve.intervals, strict=False):
            low, high = np.clip([span.low, span.high], *plot.y.limits)
            axes.vlines(at, low, high, style(styles[curve.label])[0], linewidth=0.5)
    guide, handles = plot.guide, {}
    colour, dashes = ("grey", ":") if guide.label else ("lightgrey", "-")
    axes.plot(guide.x, guide.y, color=colour, linestyle=dashes, zorder=0, label=guide.label)
    for label, x, y in plot.points_from_behind:
        across, up = ([[max(e.value - e.low, 0)], [max(e.high - e.value, 0)]] for e in (x, y))
        colour, marker = style(styles[label])
        handles[label] = axes.errorbar(
            x.value, y.value, up, across, marker, color=colour, elinewidth=0.5
        )
    if plot.x.names:
        places, names = zip(*plot.x.names, strict=True)
        axes.set_xticks(places, [plain(name).replace(", ", "\n") for name in names])
    axes.set(xlabel=plain(plot.x.label), xlim=plot.x.limits)
    axes.set(ylabel=plain(plot.y.label), ylim=plot.y.limits)
    if plot.curves:
        axes.legend()
    return handles


def draw(chart: Chart) -> Figure:
    rows, columns = ceil(len(chart.panels) / chart.columns), chart.columns
    has_points = any(isinstance(panel, Plot) and not panel.curves for panel in chart.panels)
    size = (3.2 * columns + 4.6, max(3.2 * rows, 4)) if has_points else (5 * columns, 4 * rows)
    figure, handles = Figure(figsize=size, layout="constrained"), {}
    if title := "\n".join(filter(None, (chart.title, chart.source))):
        figure.suptitle(plain(title))
    for number, panel in enumerate(chart.panels, 1):
        axes = figure.add_subplot(rows, columns, number)
        axes.set_title(plain(panel.title), fontsize=10 if has_points else 12)
        if isinstance(panel, HeatMap):
            _draw_heads(axes, panel)
        else:
            handles.update(_draw_plot(axes, panel, chart.styles))
    if handles:
        handles = {label: handles[label] for label in chart.styles if label in handles}
        labels = [plain(textwrap.fill(label, 50)) for label in handles]
        figure.legend(handles.values(), labels, loc="outside right upper", fontsize=8)
    return figure


def plot_mask(mask: Mask, title: str = "") -> Figure:
    """A generated mask's head scores, with the chosen heads crossed, and its candidates on dev."""
    return draw(mask_chart(mask, title or repr(mask)))
