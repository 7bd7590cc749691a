"""Each method's control beside its effect: one line from all of a model's tables."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ph3_eval.conflicts.answers.completeness import Completeness
from ph3_eval.reports.intervals import Estimate, mean_rate
from ph3_eval.reports.tables import Row, Table, place
from ph3_eval.reports.version_1 import STEERED

_OF_ONE_TASK = ("version", "limit", "slice", "timed on", "prompts", "subjects", "known facts of")


@dataclass(frozen=True)
class Line:
    method: str
    target: str
    made_on: str
    rates: dict[str, Estimate]
    """The means of RM and RC. Empty if the method lacks one of the tasks."""
    side_effects: dict[str, Estimate]
    """By task."""
    counts: list[Completeness]
    """Of the tasks in the mean."""


@dataclass(frozen=True)
class Summary:
    conditions: dict[str, str]
    control: list[Table]
    left_out: list[str]
    """The conflict tasks that were run and are not in the mean, having no known fact."""
    side_effects: list[Table]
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
    return [summary for summary in summaries if summary.side_effects]


def _summary(conditions: dict[str, str], by_task: dict[str, Table]) -> Summary:
    scored = sorted((t for t in by_task.values() if t.count), key=lambda t: (t.role.order, t.task))

    def with_role(role: str) -> list[Table]:
        return [table for table in scored if table.role.role == role]

    control, side_effects = with_role("control") or with_role("own"), with_role("side_effect")
    roles = {table.role.role for table in control} or {"control", "own"}
    left_out = [task for task, t in by_task.items() if t.role.role in roles and not t.count]
    by_method: dict[object, dict[str, Row]] = defaultdict(dict)
    for table in (*control, *side_effects):
        for row in table.rows:  # the newest of a method's repeats comes first
            by_method[row.run.identity].setdefault(table.task, row)
    ordered = sorted(by_method.values(), key=lambda rows: place(next(iter(rows.values())).run))
    lines = [_line(rows, control) for rows in ordered]
    return Summary(conditions, control, left_out, side_effects, lines)


def _line(rows: dict[str, Row], control: Sequence[Table]) -> Line:
    rates, first = {}, next(iter(rows.values()))
    if control and all(table.task in rows and rows[table.task].rates for table in control):
        scores = [rows[table.task].run.scores for table in control]
        for metric in ("rm", "rc"):
            rates[metric] = mean_rate([{s: each[s][metric] for s in each} for each in scores])
    side_effects = {}
    for task, row in rows.items() if first.run.labels else ():
        if row.run.role.role != "side_effect":
            continue
        if effect := row.rates.get("time_ratio") or next(iter(row.differences.values()), None):
            side_effects[task] = effect
    counts = [c for table in control if rates and (c := rows[table.task].run.completeness)]
    return Line(first.method, first.run.target, first.run.made_on, rates, side_effects, counts)
