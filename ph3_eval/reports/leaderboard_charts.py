"""The leaderboard's figures: what each model's tables put in them."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple, get_args

from ph3_eval.conflicts.facts import RATES, Source
from ph3_eval.reports.charts import Axis, Chart, Guide, Plot, Point, around, mask_chart
from ph3_eval.reports.intervals import Estimate
from ph3_eval.reports.runs import BASE
from ph3_eval.reports.summary import Summary, summarise
from ph3_eval.reports.tables import Row, Table


class ModelCharts(NamedTuple):
    side_effects: list[Chart]
    rates: Chart | None
    masks: list[Chart]


def by_model(tables: Sequence[Table]) -> list[tuple[str, list[Table]]]:
    return [(name, list(own)) for name, own in groupby(tables, lambda table: table.model)]


def model_charts(tables: Sequence[Table]) -> ModelCharts:
    rates = [_rates(table) for table in tables if table.count and "ro" in table.metrics]
    masks = {
        repr((mask.sha256, mask.scores, mask.dev)): (mask, _label(row))
        for table in tables
        for row in reversed(table.rows)  # so that a mask alone gives the title
        if (mask := row.run.mask) and mask.dev
    }
    return ModelCharts(
        [_side_effects(each) for each in summarise(tables) if each.control],
        Chart("", rates, min(len(rates), 3)) if rates else None,
        [mask_chart(mask, title) for mask, title in masks.values()],
    )


def by_title(tables: Sequence[Table]) -> dict[str, Chart]:
    found: dict[str, Chart] = {}
    for name, own in by_model(tables):
        charts = model_charts(own)
        costs = (("Control against side effects", each) for each in charts.side_effects)
        masks = ((each.title, each) for each in charts.masks)
        for title, chart in [("RM against RC", charts.rates), *costs, *masks]:
            count = sum(key.startswith(f"{name}: {title}") for key in found)
            if chart:
                found[f"{name}: {title}" + f" #{count + 1}" * (count > 0)] = chart
    return found


def _label(row: Row) -> str:
    return f"{row.method} → {row.run.target}" if row.run.target else row.method


def _rates(table: Table) -> Plot:
    points = [Point(_label(r), r.rates["rc"], r.rates["rm"]) for r in table.rows if r.rates]
    x, y = Axis("RC (%)", (-4, 104)), Axis("RM (%)", (-4, 104))
    return Plot(f"{table.task}, {table.count} facts", x, y, Guide((0, 100), (100, 0)), points)


def _side_effects(summary: Summary) -> Chart:
    """A row of panels for each direction, and a column for each side effect."""
    plots = []
    for target in get_args(Source):
        row = [list(_costs(summary, table.task, target)) for table in summary.side_effects]
        rates = [end for points in row for point in points for end in vars(point.y).values()]
        y = Axis(f"Towards {target}: {RATES[target].upper()} (%)", around(rates))
        for table, points in zip(summary.side_effects, row, strict=True):
            effects = [end for point in points for end in vars(point.x).values()]
            x = Axis(table.heading, around([0, *effects]))
            plots.append(Plot("", x, y, Guide((0, 0), y.limits), points))
    return Chart("", plots, len(summary.side_effects))


def _costs(summary: Summary, task: str, target: Source) -> Iterator[Point]:
    for line in (line for line in summary.lines if line.rates):
        if line.method == BASE:
            yield Point(line.method, Estimate(0, 0, 0), line.rates[RATES[target]])
        elif line.target == target and task in line.side_effects:
            yield Point(line.method, line.side_effects[task], line.rates[RATES[target]])
