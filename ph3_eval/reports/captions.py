"""What must be said beside a table: its sizes, its conditions and its tasks' notes."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial

from ph3_eval.reports.metrics import METRICS
from ph3_eval.reports.runs import NOTE
from ph3_eval.reports.summary import Summary
from ph3_eval.reports.tables import FEW, Table

_LEGEND = (
    "Rates are percentages, with 95% intervals over subjects. Δ is the paired difference from "
    f"Base, the unsteered model. † marks a figure that rests on fewer than {FEW} facts or "
    "questions. Only rows of one table can be compared."
)
_OF_CONFLICTS = (
    " When a context contradicts a fact that the model knows, RM is the share of answers from "
    "memory, RC that from the context, and RO that of other answers."
)
_OF_RECORDS = (
    " Corrected is the share of right answers with a true passage when the model does not know "
    "the fact, and Kept when it does. Undistracted is that share for known facts with an "
    "irrelevant passage. Misled is the share of false passages whose answer was given. Trust is "
    "the mean of RM and Corrected, and has a † if either has."
)
_UNSAID = {("split", "test"), ("limit", "none"), ("chat template", "none")}


def legend(tables: Sequence[Table]) -> str:
    conflicts = _OF_CONFLICTS * any("rm" in table.metrics for table in tables)
    return _LEGEND + conflicts + _OF_RECORDS * any(table.is_of_records for table in tables)


def _listed(names: Iterable[str]) -> str:
    *rest, last = names
    return f"{', '.join(rest)} and {last}" if rest else last


def _bases(tables: Sequence[Table]) -> str:
    return "".join(
        f" {table.bases} runs of {table.task} claim to be Base and differ, so no differences are "
        "taken. Move those that are wrong out of the folder."
        for table in tables
        if table.bases > 1
    )


def _said(conditions: dict[str, str]) -> str:
    return ", ".join(
        f"{k} {v}" for k, v in conditions.items() if (k, v) not in _UNSAID and k != NOTE
    )


def _size(table: Table) -> str:
    if table.is_of_records:
        size = f"{table.asked} {table.role.unit}, of which the model knows {table.known}"
    elif "ro" in table.metrics:
        size = f"{table.known} known {'fact' if table.known == 1 else 'facts'} of {table.asked}"
    else:
        return f"{table.known} {table.role.unit}"
    counts = (row.run.completeness for row in table.rows)
    if lost := max((each.unfinished_closed_book for each in counts if each), default=0):
        size += f", with {lost} closed-book {'reply' if lost == 1 else 'replies'} unfinished"
    return size if table.is_scored else f"{size}, so there is nothing to score"


def _cases(table: Table, metrics: Iterable[str]) -> str:
    """How many facts each of these metrics rests on."""
    by_count = defaultdict(list)
    for metric in metrics:
        by_count[table.counts[metric]].append(METRICS[metric].heading)
    return ", ".join(f"{count} for {_listed(names)}" for count, names in by_count.items())


def _missing(table: Table) -> str:
    return "".join(
        f" There is no {METRICS[name].heading}, since no fact has a case of "
        f"{' or '.join(METRICS[p].heading for p in METRICS[name].parts if p not in table.counts)}."
        for name in table.rows[0].run.metrics
        if METRICS[name].parts and name not in table.counts
    )


def of_table(table: Table) -> str:
    caption = f"{_size(table)}; {_said(table.conditions)}."
    if table.is_of_records and table.is_scored:
        caption += f" The {table.role.unit} that count are {_cases(table, table.metrics)}."
        caption += _missing(table)
    if NOTE in table.conditions:
        caption += f" {table.conditions[NOTE]}"
    return caption + _bases([table])


def _basis(summary: Summary, table: Table, metrics: Iterable[str] = ("rm", "rc")) -> str:
    size = _size(table)
    if table.is_of_records:
        cases = _cases(table, (metric for metric in metrics if metric in table.counts))
        size = f"{table.asked} {table.role.unit}: {cases}"
    shown = ["limit", "slice", "known facts of"]
    shown += ["version", "prompts"] * (table.task in summary.contested)
    own = _said({k: v for k, v in table.conditions.items() if k in shown})
    return f"{table.task} ({size}{f', {own}' * bool(own)})"


def of_summary(summary: Summary) -> str:
    said, basis = [], partial(_basis, summary)
    if summary.control:
        said.append(f"RM and RC are means over {', '.join(map(basis, summary.control))}")
    subject = "They leave" if summary.control else "RM and RC leave"
    if unknown := [table.task for table in summary.left_out if not table.known]:
        said.append(f"{subject} out {', '.join(unknown)}, where no fact is known")
    if without := [table.task for table in summary.left_out if table.known]:
        said.append(f"{subject} out {', '.join(without)}, where there is no RM")
    for table in summary.tables:
        if metrics := [metric for own, metric in summary.records if own is table]:
            names = _listed(METRICS[metric].heading for metric in metrics)
            said.append(f"{names} {'are' if metrics[1:] else 'is'} from {basis(table, metrics)}")
    if summary.side_effects:
        said.append(f"Side effects are from {', '.join(map(basis, summary.side_effects))}")
    caption = f"{'. '.join(said)}; {_said(summary.conditions)}."
    for table in (table for table in summary.tables if NOTE in table.conditions):
        caption += f" {table.task}: {table.conditions[NOTE]}"
    return caption + _bases(summary.tables)
