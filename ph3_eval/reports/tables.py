"""Runs sorted into tables, each holding only runs that can be compared."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from ph3_eval.labels import TaskRole
from ph3_eval.reports.intervals import Estimate
from ph3_eval.reports.metrics import METRICS
from ph3_eval.reports.runs import Run

FEW = 20
_TARGET_ORDER = ("", "memory", "context")


@dataclass(frozen=True)
class Row:
    run: Run
    method: str
    rates: dict[str, Estimate]
    """Empty where the model knows no fact, or left most replies unfinished."""
    differences: dict[str, Estimate]
    """From Base. Empty for Base, and where the table has none or several."""


@dataclass(frozen=True)
class Table:
    model: str
    task: str
    conditions: dict[str, str]
    metrics: tuple[str, ...]
    count: int
    asked: int
    rows: list[Row]
    role: TaskRole
    bases: int
    """The different unsteered runs. Differences are taken only if there is just one."""

    @property
    def heading(self) -> str:
        """Of its column in the summary."""
        return self.role.heading or f"Δ {self.task}"

    @property
    def is_thin(self) -> bool:
        return self.count < FEW and "time_ratio" not in self.metrics


def _rank(name: str, order: tuple[str, ...]) -> int:
    return order.index(name) if name in order else len(order)


def tabulate_runs(runs: Iterable[Run]) -> list[Table]:
    groups: dict[tuple[str, str, tuple[tuple[str, str], ...]], list[Run]] = defaultdict(list)
    for run in runs:
        subjects = hashlib.sha256(repr(sorted(run.scores)).encode()).hexdigest()[:8]
        conditions = run.conditions | {"subjects": subjects}
        groups[run.model, run.task, tuple(sorted(conditions.items()))].append(run)
    order = sorted(groups, key=lambda g: (g[0], groups[g][0].role.order, g))
    return [_table(groups[key], dict(key[2])) for key in order]


def _table(runs: list[Run], conditions: dict[str, str]) -> Table:
    # A repeat of a run is shown once; a repeat with other scores or another mask is shown too.
    distinct = {
        (r.identity, repr(sorted(r.scores.items())), r.completeness): r
        for r in sorted(runs, key=lambda run: run.date)
    }
    ordered = sorted(distinct.values(), key=place)
    bases = [run for run in ordered if not run.labels]
    base = bases[0] if len(bases) == 1 else None
    subjects, seen = sorted(runs[0].scores), Counter[tuple[str, str]]()

    def column(run: Run, metric: str) -> list[Any]:
        return [run.scores[subject][metric] for subject in subjects]

    rows = []
    for run in ordered:
        seen[run.method, run.target] += 1
        number = seen[run.method, run.target]
        metrics = run.metrics if run.has_rates else ()
        rates = {metric: METRICS[metric].estimate(column(run, metric)) for metric in metrics}
        differences = {
            metric: change(column(run, metric), column(base, metric))
            for metric in metrics
            if base and base.has_rates and base is not run and (change := METRICS[metric].change)
        }
        rows.append(Row(run, run.method + f" #{number}" * (number > 1), rates, differences))
    first = runs[0]
    return Table(
        first.model,
        first.task,
        conditions,
        first.metrics,
        len(subjects),
        first.asked,
        rows,
        first.role,
        len(bases),
    )


def place(run: Run) -> tuple[object, ...]:
    kind, k = (run.labels[0].order, run.labels[0].k or 0) if run.labels else (0, 0)
    return _rank(run.target, _TARGET_ORDER), kind, k, run.method, -run.date
