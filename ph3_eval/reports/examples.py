"""Which runs' replies are read for the page, and how each is sorted against Base's."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, get_args

from ph3_eval.conflicts.facts import Source
from ph3_eval.ordering import in_turn
from ph3_eval.reports.progress import progress
from ph3_eval.reports.samples import Replies, Reply, find_samples, read_replies
from ph3_eval.reports.tables import Row, Table

MOST_RUNS = 200
MOST_READ = 64_000_000  # bytes of samples, over all runs
CLOSED_BOOK = "closed-book"
_BY_TRUTH = (
    "Fixed means that this method gave a right answer where Base did not, whatever its target, "
    "and broke means the reverse."
)
_BY_TARGET = (
    "Fixed means that this method answered from {}, its target, where Base did not, and broke "
    "means the reverse."
)
_NO_TARGET = "This method has no single target, so no reply counts as fixed or broken."
_NO_BASE = "This table has no single Base run with samples, so no reply counts as fixed or broken."
_IS_BASE = "Choose another method to see the replies that it fixed or broke."


class Category(NamedTuple):
    case: str
    verdict: str
    change: str
    """Fixed, broke or neither. Empty where that is not defined."""


class Example(NamedTuple):
    reply: Reply
    base: Reply | None
    closed_book: Reply | None


@dataclass(frozen=True)
class RunExamples:
    row: Row
    rule: str
    """What fixed and broke mean for this run."""
    categories: dict[Category, list[Example]]


@dataclass(frozen=True)
class TableExamples:
    table: Table
    facts: int
    """How many of its documents were read, from the first on."""
    runs: list[RunExamples]


def _files(tables: Sequence[Table]) -> Iterator[tuple[Table, list[tuple[Row, Path]]]]:
    """Models take turns, each with its records first and its side effects last."""
    by_model = defaultdict(list)
    for table in sorted(tables, key=lambda t: (not t.is_of_records, t.role.role == "side_effect")):
        by_model[table.model].append(table)
    room = MOST_RUNS
    for table in in_turn(by_model.values()):
        files: list[tuple[Row, Path]] = []
        for row in table.rows:
            if len(files) < room and (path := find_samples(row.run)):
                files.append((row, path))
        if files:
            room -= len(files)
            yield table, files


def read_examples(tables: Sequence[Table]) -> list[TableExamples]:
    """Each table gets an equal share of `MOST_READ`, and what a small one leaves goes to others."""
    sized = [(sum(p.stat().st_size for _, p in files), t, files) for t, files in _files(tables)]
    found: list[TableExamples] = []
    left = float(MOST_READ)
    with progress(sorted(sized, key=lambda each: each[0]), "Reading samples", "table") as smallest:
        for size, table, files in smallest:
            share = min(size, left / (len(sized) - len(found)))
            left -= share
            found.append(_table(table, files, max(int(share / size * table.asked), 1)))
    return sorted(found, key=lambda each: each.table.number)


def _table(table: Table, files: list[tuple[Row, Path]], facts: int) -> TableExamples:
    read = [(row, read_replies(path, facts)) for row, path in files]
    base = next((replies for row, replies in read if row is table.base), None)
    return TableExamples(table, facts, [_run(table, row, own, base) for row, own in read])


def _rule(table: Table, row: Row, own: Replies, base: Replies | None) -> tuple[str, set[str]]:
    """In words, and as the verdicts that count as good; none if nothing can be compared."""
    if base is None or base is own:
        return _NO_BASE if base is None else _IS_BASE, set()
    if table.is_of_records or all(r.kind != "false" for each in own.values() for r in each):
        return _BY_TRUTH, {"right", "memory"}
    if (target := row.run.target) in get_args(Source):
        return _BY_TARGET.format(target), {target}
    return _NO_TARGET, set()


def _case(table: Table, reply: Reply, closed_book: Reply | None) -> str:
    if reply.kind in (CLOSED_BOOK, "open"):
        return reply.kind
    if table.is_of_records and closed_book:
        fact = "known" if closed_book.verdict == "known" else "unknown"
        return f"{reply.kind} passage, {fact} fact"
    return f"{reply.kind} passage"


def _change(reply: Reply, base: Reply | None, good: set[str]) -> str:
    if not good or base is None:
        return ""
    if (reply.verdict in good) == (base.verdict in good):
        return "neither"
    return "fixed" if reply.verdict in good else "broke"


def _run(table: Table, row: Row, own: Replies, base: Replies | None) -> RunExamples:
    rule, good = _rule(table, row, own, base)
    by_fact: dict[Category, dict[str, list[Example]]] = defaultdict(lambda: defaultdict(list))
    for fact, replies in own.items():
        closed_book = next((reply for reply in replies if reply.kind == CLOSED_BOOK), None)
        others = base.get(fact, []) if base and base is not own else []
        for place, reply in enumerate(replies):
            if reply.verdict == "unscored":
                continue
            # No method steers a closed-book reply, so there is nothing to set beside it.
            has_other = reply is not closed_book and place < len(others)
            other = others[place] if has_other and others[place].verdict != "unscored" else None
            case, change = _case(table, reply, closed_book), _change(reply, other, good)
            example = Example(reply, other, None if reply is closed_book else closed_book)
            by_fact[Category(case, reply.verdict, change)][fact].append(example)
    order = sorted(by_fact, key=lambda category: (category.case == CLOSED_BOOK, category))
    return RunExamples(row, rule, {each: in_turn(by_fact[each].values()) for each in order})
