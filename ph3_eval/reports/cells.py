"""A model's tables as they are shown, in Markdown and on the page alike."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ph3_eval.conflicts.answers.completeness import Completeness
from ph3_eval.reports import captions
from ph3_eval.reports.intervals import Estimate
from ph3_eval.reports.metrics import METRICS
from ph3_eval.reports.summary import Summary, summarise
from ph3_eval.reports.tables import Table

_CHANGES_BESIDE = 3  # with more columns of differences than this, they get a section of their own

Cell = tuple[str, float | None]  # what is shown, and what it sorts by
Column = tuple[str, list[Cell]]


class Section(NamedTuple):
    title: str
    caption: str
    header: list[str]
    rows: list[list[Cell]]


def sections(tables: Sequence[Table]) -> list[Section]:
    """For one model: its summaries, then a table for each task."""
    return [*map(of_summary, summarise(tables)), *(s for t in tables for s in of_table(t))]


def _section(title: str, caption: str, columns: list[Column]) -> Section:
    rows = zip(*(cells for _, cells in columns), strict=True)
    return Section(title, caption, [name for name, _ in columns], list(map(list, rows)))


def _cell(estimate: Estimate | None, heading: str, is_thin: bool) -> Cell:
    if estimate is None:
        return "", None
    sign = "+" * heading.startswith("Δ")
    value, low, high = (f"{round(v, 1) + 0.0:{sign}.1f}" for v in vars(estimate).values())
    return f"{value}{'†' * is_thin} ({low}, {high})", estimate.value


def _unfinished(counts: Sequence[Completeness]) -> Cell:
    lost, whole = sum(c.unfinished for c in counts), sum(c.replies for c in counts)
    text = f"{lost} of {whole}" if whole else ""
    if all(each.is_enough for each in counts):
        return text, lost
    by_closed_book = all(2 * each.unfinished <= each.replies for each in counts)
    return f"{text} (too many{' closed-book' * by_closed_book} for a rate)".strip(), lost


def _texts(heading: str, texts: Iterable[str]) -> Column:
    return heading, [(text, None) for text in texts]


def _estimates(heading: str, estimates: Iterable[Estimate | None], is_thin: bool) -> Column:
    return heading, [_cell(estimate, heading, is_thin) for estimate in estimates]


def _made_on(tasks: list[str]) -> list[Column]:
    return [_texts("Made on", tasks)] if any(tasks) else []


def of_table(table: Table) -> list[Section]:
    rows, caption = table.rows, captions.of_table(table)
    names = [
        _texts("Method", (row.method for row in rows)),
        _texts("Towards", (row.run.target for row in rows)),
    ]
    rates = [
        _estimates(METRICS[name].heading, (r.rates.get(name) for r in rows), table.is_thin(name))
        for name in table.metrics
    ]
    changes = [
        _estimates(heading, (row.differences.get(name) for row in rows), table.is_thin(name))
        for name in table.metrics
        if (heading := METRICS[name].change_heading)
    ]
    counts = [list(filter(None, [row.run.completeness])) for row in rows]
    more = [("Unfinished", list(map(_unfinished, counts)))] * any(counts)
    more += _made_on([row.run.made_on for row in rows])
    if len(changes) <= _CHANGES_BESIDE:
        return [_section(table.task, caption, names + rates + changes + more)]
    apart = _section(
        f"{table.task}, differences from Base", "Of the runs in the table above.", names + changes
    )
    kept = [cells for row, cells in zip(rows, apart.rows, strict=True) if row.differences]
    first = _section(table.task, caption, names + rates + more)
    return [first, apart._replace(rows=kept)] if kept else [first]


def of_summary(summary: Summary) -> Section:
    lines = summary.lines
    columns = [
        _texts("Method", (line.method for line in lines)),
        _texts("Towards", (line.target for line in lines)),
    ]
    changes = []
    for name in ("rm", "rc") if summary.control else ():
        rates = (line.rates.get(name) for line in lines)
        is_thin = any(table.is_thin(name) for table in summary.control)
        columns.append(_estimates(METRICS[name].heading, rates, is_thin))
        if any(own := [line.differences.get(name) for line in lines]):
            changes.append(_estimates(f"Δ {METRICS[name].heading}", own, is_thin))
    columns += changes
    are_several = len({table.task for table, _ in summary.records}) > 1
    for table, name in summary.records:
        rates = (line.records.get((table.task, name)) for line in lines)
        heading = METRICS[name].heading + f" on {table.task}" * are_several
        columns.append(_estimates(heading, rates, table.is_thin(name)))
    for table in summary.side_effects:
        effects = (line.side_effects.get(table.task) for line in lines)
        columns.append(_estimates(table.heading, effects, table.is_thin(table.metrics[0])))
    if any(counts.unfinished for line in lines for counts in line.counts):
        columns.append(("Unfinished", [_unfinished(line.counts) for line in lines]))
    columns += _made_on([line.made_on for line in lines])
    title = "Control and side effects" if summary.side_effects else "Control"
    return _section(title, captions.of_summary(summary), columns)
