"""Each method's control beside its effect: one line from all of a model's tables."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ph3_eval.conflicts.answers.completeness import Completeness
from ph3_eval.reports.intervals import Estimate, mean_difference, mean_rate
from ph3_eval.reports.runs import DATE, GENERATION, KNOWN, NOTE
from ph3_eval.reports.tables import Row, Table, place
from ph3_eval.reports.version_1 import STEERED

_OF_ANSWERING = (GENERATION, DATE)
_OF_ONE_TASK = {
    *("version", "limit", "slice", "timed on", "prompts", "subjects"),
    *("known facts of", KNOWN, NOTE, *_OF_ANSWERING),
}
_OF_RECORDS = ("trust", "corrected")


@dataclass(frozen=True)
class Line:
    method: str
    target: str
    made_on: str
    rates: dict[str, Estimate]
    """The means of RM and RC. Empty if the method lacks one of the tasks."""
    differences: dict[str, Estimate]
    """Of those means from Base's. Empty if some task has no difference, and for a lone task,
    whose own table has it."""
    records: dict[tuple[str, str], Estimate]
    """By task and metric."""
    side_effects: dict[str, Estimate]
    """By task."""
    counts: list[Completeness]
    """Of the tasks in the mean."""


@dataclass(frozen=True)
class Summary:
    conditions: dict[str, str]
    control: list[Table]
    left_out: list[Table]
    """The tasks that were run and are not in the mean, having no RM."""
    records: list[tuple[Table, str]]
    """The metrics of records that get a column. They are never averaged over tasks."""
    side_effects: list[Table]
    contested: set[str]
    """The tasks that have other tables than the one that is used."""
    lines: list[Line]

    @property
    def tables(self) -> list[Table]:
        every = *self.control, *(table for table, _ in self.records), *self.side_effects
        return list({table.number: table for table in every}.values())


def _standing(table: Table) -> tuple[object, ...]:
    """Of a task's tables, the greatest is the one summed up."""
    return (
        table.conditions.get("known facts of") != STEERED,
        [int(part) for part in re.findall(r"\d+", table.conditions["version"])],
        table.is_scored,
        table.asked,
        len(table.rows),
        max(row.run.date for row in table.rows),
    )


def summarise(tables: Sequence[Table]) -> list[Summary]:
    """For one model: a summary for each set of conditions with side effects, or with a mean."""
    return [each for each in every_summary(tables) if each.side_effects or each.control[1:]]


def every_summary(tables: Sequence[Table]) -> list[Summary]:
    groups: dict[tuple[tuple[str, str], ...], list[Table]] = defaultdict(list)
    for table in sorted(tables, key=_standing):
        shared = tuple((k, v) for k, v in table.conditions.items() if k not in _OF_ONE_TASK)
        groups[shared].append(table)
    return [
        _summary(dict(conditions), own)
        for conditions in sorted(groups)
        for own in _by_answering(groups[conditions])
    ]


def _answering(table: Table) -> tuple[tuple[str, str], ...]:
    return tuple((k, v) for k, v in table.conditions.items() if k in _OF_ANSWERING)


def _by_answering(tables: list[Table]) -> list[list[Table]]:
    """Apart by the conditions that a side effect is free of if it generates nothing."""

    def is_free(table: Table) -> bool:
        return table.role.role == "side_effect" and not table.rows[0].run.generates

    kinds = sorted({_answering(table) for table in tables if not is_free(table)}) or [()]
    return [[t for t in tables if is_free(t) or _answering(t) == kind] for kind in kinds]


def _summary(conditions: dict[str, str], candidates: list[Table]) -> Summary:
    by_task, counts = {t.task: t for t in candidates}, Counter(t.task for t in candidates)
    conditions |= dict(max(map(_answering, candidates)))
    tables = sorted(by_task.values(), key=lambda table: (table.role.order, table.task))

    def with_rm(role: str) -> list[Table]:
        return [table for table in tables if table.role.role == role and table.counts.get("rm")]

    control = with_rm("control") or with_rm("own")
    roles = {table.role.role for table in control} or {"control", "own"}
    summary = Summary(
        conditions,
        control,
        left_out=[t for t in tables if t.role.role in roles and not t.counts.get("rm")],
        records=[(t, metric) for t in tables for metric in _OF_RECORDS if t.counts.get(metric)],
        side_effects=[t for t in tables if t.role.role == "side_effect" and t.is_scored],
        contested={task for task, count in counts.items() if count > 1},
        lines=[],
    )
    by_method: dict[object, dict[str, Row]] = defaultdict(dict)
    for table in summary.tables:
        for row in table.rows:  # the newest of a method's repeats comes first
            by_method[row.run.identity].setdefault(table.task, row)
    ordered = sorted(by_method.values(), key=lambda rows: place(next(iter(rows.values())).run))
    return replace(summary, lines=[_line(rows, control) for rows in ordered])


def _line(rows: dict[str, Row], control: Sequence[Table]) -> Line:
    rates, differences, first = {}, {}, next(iter(rows.values()))
    if control and all(table.task in rows and rows[table.task].rates for table in control):
        for metric in ("rm", "rc"):
            own = [rows[table.task].run.column(metric) for table in control]
            rates[metric] = mean_rate(own)
            if control[1:] and all(metric in rows[table.task].differences for table in control):
                base = [table.base.run.column(metric) for table in control if table.base]
                differences[metric] = mean_difference(own, base)
    records = {
        (task, metric): row.rates[metric]
        for task, row in rows.items()
        for metric in _OF_RECORDS
        if metric in row.rates
    }
    side_effects = {}
    for task, row in rows.items() if first.run.labels else ():
        if row.run.role.role != "side_effect":
            continue
        if effect := row.rates.get("time_ratio") or next(iter(row.differences.values()), None):
            side_effects[task] = effect
    counts = [c for table in control if rates and (c := rows[table.task].run.completeness)]
    names = first.method, first.run.target, first.run.made_on
    return Line(*names, rates, differences, records, side_effects, counts)
