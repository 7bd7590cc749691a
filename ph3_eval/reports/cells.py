"""A model's tables as they are shown, in Markdown and on the page alike."""

from collections.abc import Sequence
from typing import NamedTuple

from ph3_eval.conflicts.answers.completeness import Completeness
from ph3_eval.reports.intervals import Estimate
from ph3_eval.reports.metrics import METRICS
from ph3_eval.reports.summary import Summary, summarise
from ph3_eval.reports.tables import FEW, Table

LEGEND = (
    "Rates are percentages, with 95% intervals over subjects. Δ is the paired difference from "
    f"Base. † marks a figure that rests on fewer than {FEW} facts or questions. Only rows of one "
    "table can be compared."
)
_UNSAID = {("split", "test"), ("limit", "none"), ("chat template", "none")}

Cell = tuple[str, float | None]  # what is shown, and what it sorts by


class Section(NamedTuple):
    title: str
    caption: str
    header: list[str]
    rows: list[list[Cell]]


def sections(tables: Sequence[Table]) -> list[Section]:
    """For one model: its summaries, then a table for each task."""
    return [*map(_summary, summarise(tables)), *map(_table, tables)]


def _cell(estimate: Estimate | None, heading: str, is_thin: bool) -> Cell:
    if estimate is None:
        return "", None
    sign = "+" * heading.startswith("Δ")
    value, low, high = (f"{round(v, 1) + 0.0:{sign}.1f}" for v in vars(estimate).values())
    return f"{value}{'†' * is_thin} ({low}, {high})", estimate.value


def _unfinished(counts: Sequence[Completeness]) -> Cell:
    lost, whole = sum(c.unfinished for c in counts), sum(c.replies for c in counts)
    text = f"{lost} of {whole}" if whole else ""
    return text if all(c.is_enough for c in counts) else f"{text} (too many for a rate)", lost


def _add_made_on(header: list[str], rows: list[list[Cell]], tasks: list[str]) -> None:
    if any(tasks):
        header.append("Made on")
        for cells, task in zip(rows, tasks, strict=True):
            cells.append((task, None))


def _bases(tables: Sequence[Table]) -> str:
    return "".join(
        f" {table.bases} runs of {table.task} claim to be Base and differ, so no differences are "
        "taken. Move those that are wrong out of the folder."
        for table in tables
        if table.bases > 1
    )


def _said(conditions: dict[str, str]) -> str:
    return ", ".join(f"{k} {v}" for k, v in conditions.items() if (k, v) not in _UNSAID)


def _size(table: Table) -> str:
    if "ro" not in table.metrics:
        return f"{table.count} {table.role.unit}"
    size = f"{table.count} known facts of {table.asked}"
    counts = (row.run.completeness for row in table.rows)
    if lost := max((each.unfinished_closed_book for each in counts if each), default=0):
        size += f", with {lost} closed-book {'reply' if lost == 1 else 'replies'} unfinished"
    return size if table.count else f"{size}, so there is nothing to score"


def _basis(table: Table) -> str:
    own = _said(
        {k: v for k, v in table.conditions.items() if k in ("limit", "slice", "known facts of")}
    )
    return f"{table.task} ({_size(table)}{f', {own}' * bool(own)})"


def _table(table: Table) -> Section:
    values = {name: METRICS[name].heading for name in table.metrics}
    changes = {name: text for name in table.metrics if (text := METRICS[name].change_heading)}
    rows: list[list[Cell]] = [
        [
            *((row.method, None), (row.run.target, None)),
            *(_cell(row.rates.get(name), text, table.is_thin) for name, text in values.items()),
            *(_cell(row.differences.get(n), text, table.is_thin) for n, text in changes.items()),
        ]
        for row in table.rows
    ]
    header = ["Method", "Towards", *values.values(), *changes.values()]
    if any(row.run.completeness for row in table.rows):
        header.append("Unfinished")
        for cells, row in zip(rows, table.rows, strict=True):
            cells.append(_unfinished(list(filter(None, [row.run.completeness]))))
    _add_made_on(header, rows, [row.run.made_on for row in table.rows])
    caption = f"{_size(table)}; {_said(table.conditions)}.{_bases([table])}"
    return Section(table.task, caption, header, rows)


def _summary(summary: Summary) -> Section:
    rates = {"rm": "RM", "rc": "RC"} if summary.control else {}
    is_thin = any(table.is_thin for table in summary.control)
    rows: list[list[Cell]] = [
        [
            *((line.method, None), (line.target, None)),
            *(_cell(line.rates.get(name), text, is_thin) for name, text in rates.items()),
            *(
                _cell(line.side_effects.get(t.task), t.heading, t.is_thin)
                for t in summary.side_effects
            ),
        ]
        for line in summary.lines
    ]
    header = ["Method", "Towards", *rates.values(), *(t.heading for t in summary.side_effects)]
    if any(counts.unfinished for line in summary.lines for counts in line.counts):
        header.append("Unfinished")
        for cells, line in zip(rows, summary.lines, strict=True):
            cells.append(_unfinished(line.counts))
    _add_made_on(header, rows, [line.made_on for line in summary.lines])
    means, side_effects = (
        ", ".join(map(_basis, part)) for part in (summary.control, summary.side_effects)
    )
    caption = f"RM and RC are means over {means}. " * bool(rates)
    if summary.left_out:
        caption += f"They leave out {', '.join(summary.left_out)}, where no fact is known. "
    caption += f"Side effects are from {side_effects}; {_said(summary.conditions)}."
    caption += _bases([*summary.control, *summary.side_effects])
    return Section("Control and side effects", caption, header, rows)
