"""One figure for a whole leaderboard: how far each method moves each model, both ways."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ph3_eval.reports.charts import Chart, Point, families, family, rates_plot
from ph3_eval.reports.runs import BASE
from ph3_eval.reports.summary import Line, every_summary
from ph3_eval.reports.tables import Table, by_model, numbers

OVERVIEW = "Control both ways"


def overview(tables: Sequence[Table]) -> Chart | None:
    """A panel for each model that has a Base, and a method with a target."""
    plots = []
    for model, own in by_model(tables):
        summaries = [each for each in every_summary(own) if each.control]
        for summary in summaries:
            if points := list(_points([line for line in summary.lines if line.rates])):
                first, *rest = summary.control
                basis = f"mean of {1 + len(rest)} tasks" if rest else first.task
                title = f"{model.rpartition('/')[2]},\n{basis}"
                title += f",\nfrom {numbers(summary.control)}" * (len(summaries) > 1)
                plots.append(rates_plot(title, "Towards context: RC", "Towards memory: RM", points))
    return Chart("", plots, min(len(plots), 2), methods=families(tables)) if plots else None


def _points(lines: Sequence[Line]) -> Iterator[Point]:
    """A method's two directions make one point. A lone one has Base's rate for the other."""
    base = next((line.rates for line in lines if line.method == BASE), None)
    by_name: dict[str, list[Line]] = defaultdict(list)
    for line in (line for line in lines if line.target in ("memory", "context")):
        unusual = f"made on {line.made_on}"
        by_name[family(line.method) + f" ({unusual})" * (unusual in line.method)].append(line)
    if base is None or not by_name:
        return
    yield Point(BASE, base["rc"], base["rm"])
    for shared, own in by_name.items():
        is_one = len({line.target for line in own}) == len(own)
        groups = [(shared, own)] if is_one else [(f"{e.method} → {e.target}", [e]) for e in own]
        for name, group in groups:
            rates = {line.target: line.rates for line in group}
            yield Point(name, rates.get("context", base)["rc"], rates.get("memory", base)["rm"])
