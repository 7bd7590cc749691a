"""Each method's control beside its price: one line from all of a model's tables."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ph3_eval.conflicts.completeness import Completeness
from ph3_eval.files import STEERED
from ph3_eval.reports.intervals import Estimate, mean_rate
from ph3_eval.reports.tables import Row, Table, place
from ph3_eval.search.settings import CONFLICT_TASKS

PRICES = {
    "ph3_perplexity": "Δ Perplexity (%)",
    "ph3_lambada": "Δ LAMBADA",
    "ph3_closed_book": "Δ Closed-book",
    "ph3_token_time": "Δ Time (%)",
}
_OF_ONE_TASK = ("version", "limit", "slice", "timed on", "prompts", "subjects", "known facts of")


@dataclass(frozen=True)
class Line:
    method: str
    target: str
    rates: dict[str, Estimate]
    """The means of RM and RC. Empty if the method lacks one of the tasks."""
    prices: dict[str, Estimate]
    """By task."""
    counts: list[Completeness]
    """Of the tasks in the mean."""


@dataclass(frozen=True)
class Summary:
    conditions: dict[str, str]
    control: list[Table]
    left_out: list[str]
    """The conflict tasks that were run and are not in the mean, having no known fact."""
    prices: list[Table]
    lines: list[Line]


def _standing(table: Table) -> tuple[object, ...]:
    """Of a task's tables, the greatest is the one summed up."""
    return (
        table.conditions.get("known facts of") != STEERED,
        bool(table.count),
        table.asked,
        len(table.rows),
    )


def summarise(tables: Sequence[Table]) -> list[Summary]:
    """For one model: a summary for each set of conditions that has side effects."""
    groups: dict[tuple[tuple[str, str], ...], dict[str, Table]] = defaultdict(dict)
    for table in sorted(tables, key=_standing):
        shared = tuple((k, v) for k, v in table.conditions.items() if k not in _OF_ONE_TASK)
        groups[shared][table.task] = table
    summaries = (_summary(dict(conditions), groups[conditions]) for conditions in sorted(groups))
    return [summary for summary in summaries if summary.prices]


def _summary(conditions: dict[str, str], by_task: dict[str, Table]) -> Summary:
    left_out = [task for task, t in by_task.items() if "ro" in t.metrics and not t.count]
    by_task = {task: table for task, table in by_task.items() if table.count}
    control = [by_task[task] for task in CONFLICT_TASKS if task in by_task]
    # Without any of the five, the user's own conflict tasks stand in.
    own = (table for task, table in sorted(by_task.items()) if task != "ph3_nq_swap")
    control = control or [table for table in own if "ro" in table.metrics]
    prices = [by_task[task] for task in PRICES if task in by_task]
    by_method: dict[object, dict[str, Row]] = defaultdict(dict)
    for table in (*control, *prices):
        for row in table.rows:  # the newest of a method's repeats comes first
            by_method[row.run.identity].setdefault(table.task, row)
    ordered = sorted(by_method.values(), key=lambda rows: place(next(iter(rows.values())).run))
    lines = [_line(rows, control) for rows in ordered]
    return Summary(conditions, control, left_out, prices, lines)


def _line(rows: dict[str, Row], control: Sequence[Table]) -> Line:
    rates, first = {}, next(iter(rows.values()))
    if control and all(table.task in rows and rows[table.task].rates for table in control):
        scores = [rows[table.task].run.scores for table in control]
        for metric in ("rm", "rc"):
            rates[metric] = mean_rate([{s: each[s][metric] for s in each} for each in scores])
    prices = {}
    for task in PRICES.keys() & rows.keys() if first.run.method != "Base" else ():
        row = rows[task]
        if price := row.rates.get("time_ratio") or next(iter(row.differences.values()), None):
            prices[task] = price
    counts = [c for table in control if rates and (c := rows[table.task].run.completeness)]
    return Line(first.method, first.run.target, rates, prices, counts)
