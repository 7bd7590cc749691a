"""The leaderboard's figures: what each model's tables put in them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, get_args

from ph3_eval.conflicts.facts import RATES, Source
from ph3_eval.reports import mask_charts
from ph3_eval.reports.charts import Axis, Chart, Guide, Plot, Point, around, families, rates_plot
from ph3_eval.reports.intervals import Estimate
from ph3_eval.reports.metrics import METRICS
from ph3_eval.reports.overview import OVERVIEW, overview
from ph3_eval.reports.runs import BASE
from ph3_eval.reports.summary import Summary, summarise
from ph3_eval.reports.tables import Table, by_model, numbers


class ModelCharts(NamedTuple):
    side_effects: list[Chart]
    trust: Chart | None
    rates: Chart | None
    strengths: list[Chart]
    masks: list[Chart]


def model_charts(tables: Sequence[Table], methods: Sequence[str]) -> ModelCharts:
    """`tables` are one model's, and `methods` the whole leaderboard's."""
    with_costs = (each for each in summarise(tables) if each.control and each.side_effects)
    return ModelCharts(
        [_side_effects(each, methods) for each in with_costs],
        _rm_against("corrected", tables, methods),
        _rm_against("rc", [table for table in tables if "ro" in table.metrics], methods),
        list(mask_charts.strengths(tables)),
        list(mask_charts.masks(tables)),
    )


def by_title(tables: Sequence[Table]) -> dict[str, Chart]:
    found = {OVERVIEW: chart} if (chart := overview(tables)) else {}
    seen, methods = Counter[str](), families(tables)
    for name, own in by_model(tables):
        charts = model_charts(own, methods)
        rates = ("RM against RC", charts.rates), ("RM against Corrected", charts.trust)
        costs = (("Control against side effects", each) for each in charts.side_effects)
        masks = ((each.title, each) for each in (*charts.strengths, *charts.masks))
        for title, chart in [*rates, *costs, *masks]:
            if chart:
                seen[key := f"{name}: {title}"] += 1
                titled = replace(chart, title=": ".join(filter(None, (name, chart.title))))
                found[key + f" #{seen[key]}" * (seen[key] > 1)] = titled
    return found


def _rm_against(metric: str, tables: Sequence[Table], methods: Sequence[str]) -> Chart | None:
    """A panel for each table that has both rates."""
    plots = []
    for table in (t for t in tables if t.counts.get("rm") and t.counts.get(metric)):
        points = [Point(r.name, r.rates[metric], r.rates["rm"]) for r in table.rows if r.rates]
        size = f"{table.counts['rm']} known"
        size += f" and {table.counts[metric]} unknown" * (metric == "corrected")
        title = f"{numbers([table])}: {table.task},\n{size} facts"
        plots.append(rates_plot(title, METRICS[metric].heading, "RM", points))
    return Chart("", plots, min(len(plots), 3), methods=methods) if plots else None


def _side_effects(summary: Summary, methods: Sequence[str]) -> Chart:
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
    return Chart(
        "",
        plots,
        len(summary.side_effects),
        f"From {numbers([*summary.control, *summary.side_effects])}",
        methods,
    )


def _costs(summary: Summary, task: str, target: Source) -> Iterator[Point]:
    for line in (line for line in summary.lines if line.rates):
        if line.method == BASE:
            yield Point(line.method, Estimate(0, 0, 0), line.rates[RATES[target]])
        elif line.target == target and task in line.side_effects:
            yield Point(line.method, line.side_effects[task], line.rates[RATES[target]])
