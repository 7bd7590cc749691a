"""The leaderboard as one page, with its figures inside."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from math import ceil
from typing import Any, NamedTuple, get_args

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ph3_eval.conflicts.facts import RATES, Source
from ph3_eval.reports.cells import LEGEND, sections
from ph3_eval.reports.figures import COLOURS, MARKERS, plain, plot_mask, png
from ph3_eval.reports.html import fill
from ph3_eval.reports.intervals import Estimate
from ph3_eval.reports.runs import BASE
from ph3_eval.reports.summary import Summary, summarise
from ph3_eval.reports.tables import Row, Table


class _Figures(NamedTuple):
    """Those of one model."""

    side_effects: list[Figure]
    rates: Figure | None
    masks: list[tuple[str, Figure]]


def _by_model(tables: Sequence[Table]) -> Iterator[tuple[str, list[Table], _Figures]]:
    for name, group in groupby(tables, lambda table: table.model):
        own = list(group)
        plotted = [table for table in own if table.count and "ro" in table.metrics]
        masks = {
            repr((row.run.mask.sha256, row.run.mask.scores, row.run.mask.dev)): (
                _label(row),
                row.run.mask,
            )
            for table in own
            for row in reversed(table.rows)  # so that a mask alone gives the title
            if row.run.mask and row.run.mask.dev
        }
        yield (
            name,
            own,
            _Figures(
                [_side_effects_figure(each) for each in summarise(own) if each.control],
                _rates_figure(plotted) if plotted else None,
                [(title, plot_mask(mask, title)) for title, mask in masks.values()],
            ),
        )


def figures(tables: Sequence[Table]) -> dict[str, Figure]:
    found: dict[str, Figure] = {}
    for name, _, drawn in _by_model(tables):
        costs = (("Control against side effects", each) for each in drawn.side_effects)
        for title, figure in [("RM against RC", drawn.rates), *costs, *drawn.masks]:
            count = sum(key.startswith(f"{name}: {title}") for key in found)
            if figure:
                found[f"{name}: {title}" + f" #{count + 1}" * (count > 0)] = figure
    return found


def page(tables: Sequence[Table]) -> str:
    models = [
        {
            "name": name,
            "side_effects": list(map(png, drawn.side_effects)),
            "plot": drawn.rates and png(drawn.rates),
            "tables": sections(own),
            "masks": [(title, png(figure)) for title, figure in drawn.masks],
        }
        for name, own, drawn in _by_model(tables)
    ]
    return fill("leaderboard.html", title="Memory against context", legend=LEGEND, models=models)


def _label(row: Row) -> str:
    return f"{row.method} → {row.run.target}" if row.run.target else row.method


class _Points:
    """Points with intervals, in one style for each label over all of a figure's panels."""

    def __init__(self, rows: int, columns: int) -> None:
        self.figure = Figure(
            figsize=(3.2 * columns + 4.6, max(3.2 * rows, 4)), layout="constrained"
        )
        self._handles: dict[str, Any] = {}

    def add(self, axes: Axes, label: str, x: Estimate, y: Estimate) -> None:
        style = [*self._handles, label].index(label)
        across, up = ([[max(e.value - e.low, 0)], [max(e.high - e.value, 0)]] for e in (x, y))
        marker, colour = MARKERS[style % len(MARKERS)], COLOURS[style % len(COLOURS)]
        self._handles[label] = axes.errorbar(
            x.value, y.value, up, across, marker, color=colour, elinewidth=0.5
        )

    def finished(self) -> Figure:
        labels = map(plain, self._handles)
        self.figure.legend(self._handles.values(), labels, loc="outside right upper", fontsize=8)
        return self.figure


def _rates_figure(tables: Sequence[Table]) -> Figure:
    columns = min(len(tables), 3)
    rows = ceil(len(tables) / columns)
    points = _Points(rows, columns)
    for number, table in enumerate(tables, 1):
        axes = points.figure.add_subplot(rows, columns, number)
        axes.plot([0, 100], [100, 0], color="lightgrey", zorder=0)
        for row in (row for row in table.rows if row.rates):
            points.add(axes, _label(row), row.rates["rc"], row.rates["rm"])
        axes.set(xlabel="RC (%)", ylabel="RM (%)", xlim=(-4, 104), ylim=(-4, 104))
        axes.set_title(plain(f"{table.task}, {table.count} facts"), fontsize=10)
    return points.finished()


def _side_effects_figure(summary: Summary) -> Figure:
    """A row of panels for each direction, and a column for each side effect."""
    points = _Points(2, len(summary.side_effects))
    grid = points.figure.subplots(2, len(summary.side_effects), squeeze=False, sharey="row")
    for panels, target in zip(grid, get_args(Source), strict=True):
        rate = RATES[target]
        panels[0].set_ylabel(f"Towards {target}: {rate.upper()} (%)")
        for axes, table in zip(panels, summary.side_effects, strict=True):
            axes.axvline(0, color="lightgrey", zorder=0)
            axes.set_xlabel(table.heading)
            for line in (line for line in summary.lines if line.rates):
                if line.method == BASE:
                    points.add(axes, line.method, Estimate(0, 0, 0), line.rates[rate])
                elif line.target == target and table.task in line.side_effects:
                    points.add(axes, line.method, line.side_effects[table.task], line.rates[rate])
    return points.finished()
