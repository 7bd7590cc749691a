"""A table's words and figures as they are shown, in Markdown and on the page alike."""

from ph3_eval.reports.intervals import Estimate
from ph3_eval.reports.tables import FEW, Table

LEGEND = (
    "Rates are percentages, with 95% intervals over subjects. Δ is the paired difference from "
    f"Base. † marks a figure that rests on fewer than {FEW} facts or questions. Only rows of one "
    "table can be compared."
)
_UNSAID = {("split", "test"), ("limit", "none"), ("chat template", "none")}

Cell = tuple[str, float | None]  # what is shown, and what it sorts by


def metric_name(metric: str) -> str:
    return metric.upper() if len(metric) == 2 else metric.capitalize()


def caption(table: Table) -> str:
    size = f"{table.count} questions"
    if "rm" in table.metrics:
        size = f"{table.count} known facts of {table.asked}"
        size += "" if table.count else ", so there is nothing to score"
    conditions = (f"{k} {v}" for k, v in table.conditions.items() if (k, v) not in _UNSAID)
    return f"{size}; {', '.join(conditions)}."


def cells(table: Table) -> tuple[list[str], list[list[Cell]]]:
    """A table's header and rows."""

    def cell(estimate: Estimate | None, sign: str = "") -> Cell:
        if estimate is None:
            return "", None
        value, low, high = (f"{round(v, 1) + 0.0:{sign}.1f}" for v in vars(estimate).values())
        return f"{value}{'†' * table.is_thin} ({low}, {high})", estimate.value

    compared = [metric for metric in table.metrics if metric != "ro"]
    header = ["Method", "Towards", *map(metric_name, table.metrics)]
    return header + [f"Δ {metric_name(metric)}" for metric in compared], [
        [
            *((row.method, None), (row.run.target, None)),
            *(cell(row.rates.get(metric)) for metric in table.metrics),
            *(cell(row.differences.get(metric), "+") for metric in compared),
        ]
        for row in table.rows
    ]
