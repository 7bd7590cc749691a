"""The leaderboard as one page, with its figures inside."""

from collections.abc import Sequence
from itertools import groupby
from math import ceil
from typing import Any

from matplotlib.figure import Figure

from ph3_eval.reports.cells import LEGEND, caption, cells
from ph3_eval.reports.figures import COLOURS, MARKERS, mask_figure, plain, png
from ph3_eval.reports.html import fill
from ph3_eval.reports.tables import Row, Table


def page(tables: Sequence[Table]) -> str:
    models = []
    for name, group in groupby(tables, lambda table: table.model):
        own = list(group)
        plotted = [table for table in own if table.count and "rm" in table.metrics]
        masks = {
            (row.run.mask.sha256, repr(row.run.mask.scores)): row.run.mask
            for table in own
            for row in table.rows
            if row.run.mask and row.run.mask.scores
        }
        titled = ((f"{m.method} towards {m.target}, k = {m.k or 0:g}", m) for m in masks.values())
        models.append(
            {
                "name": name,
                "plot": png(_rates_figure(plotted)) if plotted else None,
                "tables": [(table.task, caption(table), cells(table)) for table in own],
                "masks": [(title, png(mask_figure(mask, title))) for title, mask in titled],
            }
        )
    return fill("leaderboard.html", title="Memory against context", legend=LEGEND, models=models)


def _label(row: Row) -> str:
    return f"{row.method} → {row.run.target}" if row.run.target else row.method


def _rates_figure(tables: Sequence[Table]) -> Figure:
    columns = min(len(tables), 3)
    rows = ceil(len(tables) / columns)
    figure = Figure(figsize=(3.2 * columns + 3.4, 3.2 * rows), layout="constrained")
    labels = list(dict.fromkeys(_label(row) for table in tables for row in table.rows))
    handles: dict[str, Any] = {}
    for number, table in enumerate(tables, 1):
        axes = figure.add_subplot(rows, columns, number)
        axes.plot([0, 100], [100, 0], color="lightgrey", zorder=0)
        for row in table.rows:
            style, x, y = labels.index(_label(row)), row.rates["rc"], row.rates["rm"]
            errors = [[[max(e.value - e.low, 0)], [max(e.high - e.value, 0)]] for e in (y, x)]
            handles[plain(_label(row))] = axes.errorbar(
                x.value,
                y.value,
                yerr=errors[0],
                xerr=errors[1],
                fmt=MARKERS[style % len(MARKERS)],
                color=COLOURS[style % len(COLOURS)],
                elinewidth=0.5,
            )
        axes.set(xlabel="RC (%)", ylabel="RM (%)", xlim=(-4, 104), ylim=(-4, 104))
        axes.set_title(plain(f"{table.task}, {table.count} facts"), fontsize=10)
    figure.legend(handles.values(), handles.keys(), loc="outside right upper", fontsize=9)
    return figure
