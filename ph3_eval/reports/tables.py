"""Runs sorted into tables, each holding only runs that can be compared."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from ph3_eval.labels import Label, TaskRole
from ph3_eval.reports.intervals import Estimate, mean_of
from ph3_eval.reports.metrics import METRICS, is_of_records
from ph3_eval.reports.runs import SYSTEM_PROMPT, Run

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

    @property
    def name(self) -> str:
        """Where there is no column for its target."""
        return f"{self.method} → {self.run.target}" if self.run.target else self.method


@dataclass(frozen=True)
class Table:
    number: int
    model: str
    task: str
    conditions: dict[str, str]
    counts: dict[str, int]
    """The metrics that have a column, and the number of facts that each rests on."""
    known: int
    asked: int
    rows: list[Row]
    role: TaskRole
    bases: int
    """The different unsteered runs. Differences are taken only if there is just one."""

    @property
    def metrics(self) -> tuple[str, ...]:
        return tuple(self.counts)

    @property
    def is_of_records(self) -> bool:
        return is_of_records(self.rows[0].run.metrics)

    @property
    def is_scored(self) -> bool:
        return any(self.counts.values())

    @property
    def base(self) -> Row | None:
        return next(row for row in self.rows if not row.run.labels) if self.bases == 1 else None

    @property
    def heading(self) -> str:
        """Of its column in the summary."""
        return self.role.heading or f"Δ {self.task}"

    def is_thin(self, metric: str) -> bool:
        if trials := METRICS[metric].trials:
            return any(trials([*r.run.column(metric).values()]) < FEW for r in self.rows if r.rates)
        parts = METRICS[metric].parts or (metric,)
        return metric != "time_ratio" and any(self.counts.get(part, 0) < FEW for part in parts)


def numbers(tables: Iterable[Table]) -> str:
    """How a figure or a summary names the tables that it draws on."""
    *rest, last = sorted({table.number for table in tables})
    if len(rest) > 2 and last - rest[0] == len(rest):
        return f"Tables {rest[0]} to {last}"
    return f"Tables {', '.join(map(str, rest))} and {last}" if rest else f"Table {last}"


def by_model(tables: Sequence[Table]) -> list[tuple[str, list[Table]]]:
    return [(name, list(own)) for name, own in groupby(tables, lambda table: table.model)]


def _rank(name: str, order: tuple[str, ...]) -> int:
    return order.index(name) if name in order else len(order)


def _key(run: Run) -> tuple[object, ...]:
    return run.model, run.task, bool(run.system_prompt), tuple(sorted(run.conditions.items()))


def _unprompted(run: Run, name: Label) -> Run:
    """A run whose system prompt is taken as its method."""
    conditions = {key: value for key, value in run.conditions.items() if key != SYSTEM_PROMPT}
    return replace(run, labels=(name,), system_prompt=None, conditions=conditions)


def _by_cases(runs: list[Run]) -> Iterator[list[Run]]:
    """Apart, if a metric rests on other facts in some. A run with no rates joins the first."""
    groups: dict[object, list[Run]] = defaultdict(list)
    for run in (run for run in runs if run.has_rates):
        groups[frozenset((m, frozenset(run.column(m))) for m in run.metrics)].append(run)
    first, *rest = groups.values() or [[]]
    yield first + [run for run in runs if not run.has_rates]
    yield from rest


def tabulate_runs(runs: Iterable[Run]) -> list[Table]:
    groups: dict[tuple[object, ...], list[Run]] = defaultdict(list)
    guests = []
    for run in runs:
        groups[_key(run)].append(run)
        if run.system_prompt and not run.labels:
            guests.append(_unprompted(run, run.system_prompt))
    for guest in guests:
        if _key(guest) in groups:
            groups[_key(guest)].append(guest)
    order = sorted(groups, key=lambda key: (key[0], groups[key][0].role.order, key))
    alike = (each for key in order for each in _by_cases(groups[key]))
    return [_table(number, each) for number, each in enumerate(alike, 1)]


def _counts(run: Run) -> dict[str, int]:
    if not is_of_records(run.metrics):
        return dict.fromkeys(run.metrics, len(run.scores))
    sizes = {m: [len(run.column(part)) for part in METRICS[m].parts or (m,)] for m in run.metrics}
    # With no case at all, an empty column keeps the runs in the CSV.
    return {m: sum(each) for m, each in sizes.items() if all(each)} or {run.metrics[0]: 0}


def _rate(run: Run, metric: str) -> Estimate:
    if parts := METRICS[metric].parts:
        return mean_of([_rate(run, part) for part in parts])
    return METRICS[metric].estimate([score for _, score in sorted(run.column(metric).items())])


def _difference(run: Run, base: Run, metric: str) -> Estimate:
    if parts := METRICS[metric].parts:
        return mean_of([_difference(run, base, part) for part in parts])
    own, other, change = run.column(metric), base.column(metric), METRICS[metric].change
    assert change
    return change([own[item] for item in sorted(own)], [other[item] for item in sorted(own)])


def _table(number: int, runs: list[Run]) -> Table:
    # A repeat of a run is shown once; a repeat with other scores or another mask is shown too.
    distinct = {
        (r.identity, repr(sorted(r.scores.items())), r.completeness): r
        for r in sorted(runs, key=lambda run: run.date)
    }
    ordered = sorted(distinct.values(), key=place)
    bases = [run for run in ordered if not run.labels]
    base = bases[0] if len(bases) == 1 and bases[0].has_rates else None
    first, seen = runs[0], Counter[tuple[str, str]]()
    counts, rows = _counts(first), []
    for run in ordered:
        seen[run.method, run.target] += 1
        repeat = seen[run.method, run.target]
        rates = {name: _rate(run, name) for name, n in counts.items() if n and run.has_rates}
        differences = {
            name: _difference(run, base, name)
            for name in rates
            if base and base is not run and METRICS[name].change
        }
        rows.append(Row(run, run.method + f" #{repeat}" * (repeat > 1), rates, differences))
    return Table(
        number=number,
        model=first.model,
        task=first.task,
        conditions=dict(sorted(first.conditions.items())),
        counts=counts,
        known=first.known,
        asked=first.asked,
        rows=rows,
        role=first.role,
        bases=len(bases),
    )


def place(run: Run) -> tuple[object, ...]:
    kind, k = (run.labels[0].order, run.labels[0].k or 0) if run.labels else (0, 0)
    return _rank(run.target, _TARGET_ORDER), kind, k, run.method, -run.date
