"""Facts from the rows of a user's file, and as the CSV that a task file holds."""

import csv
import io
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from ph3_eval.conflicts.answers.matching import subject_name
from ph3_eval.conflicts.facts import AnswerKey, Fact
from ph3_eval.conflicts.text import words
from ph3_eval.errors import PH3Error
from ph3_eval.reading.bad_rows import BadRows
from ph3_eval.reading.columns import Columns
from ph3_eval.reading.list_cells import as_list
from ph3_eval.reading.rows import Float, Row, read_rows, reading, table_rows

MAX_CHARACTERS = 200_000_000
MAX_ROWS = 1_000_000
MAX_NAME = 500  # characters
MAX_NAMES = 1_000  # answers, aliases and counterfactuals of one subject
DRAWN = 3  # counterfactuals for a fact that gives none
COLUMNS = Columns(("subject", "answer"), ("counterfactual",))


def read_facts(path: Path, skip_bad_rows: bool = False) -> list[Fact]:
    """The facts of a file, each with its counterfactuals."""
    bad = BadRows(path, skip_bad_rows, "pass --skip-bad-rows")
    with reading("facts", path):
        return _gather(as_meant(read_rows(path, COLUMNS, bad, MAX_CHARACTERS), bad), bad)


def from_csv(text: str) -> list[Fact]:
    """The inverse of `to_csv`. A name that looks like a list is a name here."""
    bad = BadRows("facts_csv")
    return _gather(table_rows(text, COLUMNS, bad), bad)


def to_csv(facts: Iterable[Fact]) -> str:
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    writer.writerow(COLUMNS.required + COLUMNS.optional)
    for fact in facts:
        for index, answer in enumerate(fact.answers):
            false = () if index else fact.counterfactuals
            writer.writerow([fact.subject, "|".join(answer), "|".join(false)])
    return output.getvalue()


def limited(rows: Iterable[Row]) -> Iterator[Row]:
    for count, row in enumerate(rows, 1):
        if count > MAX_ROWS:
            raise PH3Error(f"it is over the limit of {MAX_ROWS:,} rows; split it")
        yield row


def as_meant(rows: Iterable[Row], bad: BadRows) -> Iterator[Row]:
    """Undo what pandas does to lists, to gaps, and to whole numbers in a column that has gaps."""
    for number, cells in rows:
        if str(cells.get("counterfactual")).strip() in ("nan", "NaN", "<NA>"):
            cells["counterfactual"] = None
        answer = cells.get("answer")
        pair = f"{_whole(answer) or answer} {cells.get('counterfactual')}"
        if whole := re.fullmatch(r"-?\d+ (-?\d+)\.0", pair):
            cells["counterfactual"] = whole[1]
        with bad.checking(number):
            cells |= {c: as_list(cells[c]) for c in ("answer", "counterfactual") if c in cells}
        answer = cells.get("answer")
        names = answer if isinstance(answer, list) else [answer]
        cells["answer"] = [*filter(None, map(_whole, names)), *names]
        yield number, cells


def _whole(value: object) -> str | None:
    """1969, for the JSON number 1969.0."""
    return value[:-2] if isinstance(value, Float) and value.endswith(".0") else None


def names_in(cells: Mapping[str, object], column: str) -> list[str]:
    """A cell's names: one for a subject, and otherwise any number, listed or separated by |."""
    cell, is_single = cells.get(column), column == "subject"
    names: list[str] = []
    for value in cell if isinstance(cell, list) and not is_single else [cell]:
        if value is None:
            continue
        if not isinstance(value, str):
            raise PH3Error(f"{column} must be text{'' if is_single else ', or a list of texts'}")
        if "\n" in value.strip():
            raise PH3Error(f"{column} runs over several lines; is a quote left open?")
        value = unicodedata.normalize("NFC", value)
        parts = [value] if is_single else value.split("|")
        names += (" ".join(part.split()) for part in parts if part.strip())
    if any(len(name) > MAX_NAME for name in names):
        raise PH3Error(f"{column} is over the limit of {MAX_NAME} characters")
    matchable = list(filter(words, names))
    # Wikidata lists a country's flag among its aliases. Nothing is lost with such an alias.
    if matchable != names and not (column == "answer" and matchable):
        name = next(name for name in names if name not in matchable)
        raise PH3Error(f"{column} {name!r} has no letter or digit to match")
    return matchable


def extended(fact: Fact, answer: list[str], false: list[str]) -> Fact:
    """The fact with one more row's names."""
    if not answer:
        raise PH3Error("it has no answer")
    if subject_name(fact.subject) in map(words, answer + false):
        raise PH3Error(
            f"an answer is the subject itself, {fact.subject!r}, and cannot be told from an echo "
            "of the question; leave the row out"
        )
    answers = tuple(dict.fromkeys([*fact.answers, tuple(answer)]))
    counterfactuals = tuple(dict.fromkeys([*fact.counterfactuals, *false]))
    if sum(map(len, answers)) + len(counterfactuals) > MAX_NAMES:
        raise PH3Error(f"{fact.subject!r} has over {MAX_NAMES:,} answers")
    return Fact(fact.subject, answers, counterfactuals)


# For each subject, in lower case: the numbers of its rows, and the counterfactuals that each gives.
_Origins = dict[str, dict[int, list[str]]]


def _by_subject(rows: Iterable[Row], bad: BadRows) -> tuple[list[Fact], _Origins]:
    facts: dict[str, Fact] = {}
    origins: _Origins = defaultdict(dict)
    for number, cells in limited(rows):
        with bad.checking(number):
            if not (subject := names_in(cells, "subject")):
                raise PH3Error("it has no subject")
            name = subject[0].casefold()
            origins[name][number] = []
            answer, false = names_in(cells, "answer"), names_in(cells, "counterfactual")
            facts[name] = extended(facts.get(name, Fact(subject[0], ())), answer, false)
            origins[name][number] = false
    return list(facts.values()), origins


def _gather(rows: Iterable[Row], bad: BadRows) -> list[Fact]:
    """Gather rows by subject, check them, and draw the counterfactuals that are not given."""
    facts, origins = _by_subject(rows, bad)
    # Again after any fact is left out, so that the result is that of a file without its rows.
    while True:
        key = AnswerKey(facts)
        drawn = [_with_counterfactuals(f, key, origins[f.subject.casefold()], bad) for f in facts]
        good = [f for f in facts if bad.problems.keys().isdisjoint(origins[f.subject.casefold()])]
        bad.refuse_unless_skipping(any_good=bool(good))
        if len(good) == len(facts):
            break
        # With only some of its true answers, a subject's right outputs would be judged wrong.
        for fact in set(facts).difference(good):
            for number in origins[fact.subject.casefold()]:
                bad.add(number, f"another row of {fact.subject!r} is bad")
        facts = good
    if not facts:
        raise PH3Error("it holds no facts")
    bad.report_skipped()
    return drawn


def _with_counterfactuals(
    fact: Fact, key: AnswerKey, rows: Mapping[int, list[str]], bad: BadRows
) -> Fact:
    for number, names in rows.items():
        for name in names:
            if key.is_true(fact, words(name)):
                bad.add(
                    number,
                    f"the counterfactual {name!r} is a true answer for {fact.subject!r}; "
                    "give a false one",
                )
    false = fact.counterfactuals or key.counterfactuals(fact, DRAWN)
    if not false:
        bad.add(
            min(rows),
            f"no other row has an answer that is false for {fact.subject!r}; "
            "give it a counterfactual",
        )
    return replace(fact, counterfactuals=tuple(false))
