"""Facts as CSV, TSV and JSON Lines."""

import csv
import io
import json
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import islice
from pathlib import Path

from ph3_eval.conflicts.facts import AnswerKey, Fact
from ph3_eval.conflicts.matching import subject_name
from ph3_eval.conflicts.text import words
from ph3_eval.errors import PH3Error

MAX_BYTES = 200_000_000
MAX_ROWS = 1_000_000
MAX_NAME = 500  # characters
MAX_NAMES = 1_000  # answers, aliases and counterfactuals of one subject
DRAWN = 3  # counterfactuals for a fact that gives none
COLUMNS = ("subject", "answer", "counterfactual")

Row = tuple[int, Mapping[str, object]]  # line number, and values by lower-case column name


def read_facts(path: Path) -> list[Fact]:
    """The facts of a file, each with its counterfactuals."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise PH3Error(f"it is over the limit of {MAX_BYTES:,} bytes; split it")
        text = path.read_text(encoding="utf-8-sig")
        if text.count("\n") > MAX_ROWS + 1:
            raise PH3Error(f"it is over the limit of {MAX_ROWS:,} rows; split it")
        is_json = path.suffix.lower() in (".jsonl", ".ndjson")
        return _gather(_json_rows(text)) if is_json else from_csv(text)
    except UnicodeDecodeError:
        problem = 'it is not UTF-8 text; save it as "CSV UTF-8"'
    except OSError as error:
        problem = str(error.strerror)
    except PH3Error as error:
        problem = str(error)
    raise PH3Error(f"Cannot read facts from {path}: {problem}.")


def from_csv(text: str) -> list[Fact]:
    return _gather(_rows(text))


def to_csv(facts: Iterable[Fact]) -> str:
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    writer.writerow(COLUMNS)
    for fact in facts:
        for index, answer in enumerate(fact.answers):
            false = () if index else fact.counterfactuals
            writer.writerow([fact.subject, "|".join(answer), "|".join(false)])
    return output.getvalue()


def _json_rows(text: str) -> Iterator[Row]:
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line, parse_int=str, parse_float=str, parse_constant=str)
        except json.JSONDecodeError as error:
            raise PH3Error(f"row {number} is not JSON ({error.msg})") from None
        if not isinstance(record, dict):
            raise PH3Error(f"row {number} is not a JSON object; write one fact a line")
        yield number, dict(zip(_header(record, number), record.values(), strict=True))


def _header(cells: Iterable[str], number: int) -> list[str]:
    names = [cell.strip().lower() for cell in cells]
    for column in COLUMNS:
        if names.count(column) > 1:
            raise PH3Error(f"row {number} has two columns named {column}; rename one")
    for name in names:
        if name not in COLUMNS and name.replace(" ", "").replace("-", "").startswith("counterf"):
            raise PH3Error(f"row {number} has a column {name!r}; name it counterfactual")
    return names


def _rows(text: str) -> Iterator[Row]:
    lines = io.StringIO(text).readlines()
    start, delimiter, header = _find_header(lines)
    # Strict, or a quote left open in a column that is ignored would swallow the rows after it.
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
    end = start
    try:
        for cells in reader:
            number, end = end + 1, start + reader.line_num
            if any(cell.strip() for cell in cells[len(header) :]):
                raise PH3Error(
                    f"row {number} has more values than the header has columns; "
                    f"put quotes around a value that holds {delimiter!r}"
                )
            if [cell.strip().lower() for cell in cells[: len(header)]] != header:
                yield number, dict(zip(header, cells, strict=False))
    except csv.Error as error:
        raise PH3Error(f"row {end + 1}: {error}; a quote is open, or text follows it") from None


def _find_header(lines: list[str]) -> tuple[int, str, list[str]]:
    """The header's line number, delimiter and column names. A title may stand above it."""
    for number, line in enumerate(islice(lines, 50), 1):
        for delimiter in ",;\t":
            cells = next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True))
            if {"subject", "answer"} <= {cell.strip().lower() for cell in cells}:
                while not cells[-1].strip():
                    cells.pop()
                return number, delimiter, _header(cells, number)
    raise PH3Error(
        "no header row names the columns subject and answer, separated by commas, semicolons "
        "or tabs (a JSON Lines file must end in .jsonl)"
    )


def _values(row: Row, column: str) -> list[str]:
    """A cell's names: one for a subject, and any number, separated by |, otherwise."""
    number, value = row[0], row[1].get(column)
    if value is None:
        return []
    if not isinstance(value, str):
        raise PH3Error(f"row {number}: {column} must be text, with | between names")
    if "\n" in value.strip():
        raise PH3Error(f"row {number}: {column} runs over several lines; is a quote left open?")
    value = unicodedata.normalize("NFC", value)
    parts = [value] if column == "subject" else value.split("|")
    names = [" ".join(part.split()) for part in parts if part.strip()]
    for name in names:
        if len(name) > MAX_NAME:
            raise PH3Error(f"row {number}: {column} is over the limit of {MAX_NAME} characters")
        if not words(name):
            raise PH3Error(f"row {number}: {column} {name!r} has no letter or digit to match")
    return names


def _gather(rows: Iterable[Row]) -> list[Fact]:
    """Gather rows by subject, check them, and draw the counterfactuals that are not given."""
    facts: dict[str, Fact] = {}
    false_at: dict[tuple[str, str], int] = {}
    for row in rows:
        subject, answer, false = (_values(row, column) for column in COLUMNS)
        if not any(str(value or "").strip() for value in row[1].values()):
            continue
        if not subject or not answer:
            raise PH3Error(f"row {row[0]} has no {'answer' if subject else 'subject'}")
        if subject_name(subject[0]) in map(words, answer + false):
            raise PH3Error(
                f"row {row[0]}: an answer is the subject itself, {subject[0]!r}, and cannot be "
                "told from an echo of the question; leave the row out"
            )
        name = subject[0].casefold()
        fact = facts.get(name, Fact(subject[0], ()))
        facts[name] = fact = Fact(
            fact.subject,
            tuple(dict.fromkeys([*fact.answers, tuple(answer)])),
            tuple(dict.fromkeys([*fact.counterfactuals, *false])),
        )
        if sum(map(len, fact.answers)) + len(fact.counterfactuals) > MAX_NAMES:
            raise PH3Error(f"row {row[0]}: {fact.subject!r} has over {MAX_NAMES:,} answers")
        false_at.update({(fact.subject, counterfactual): row[0] for counterfactual in false})
    if not facts:
        raise PH3Error("it holds no facts")
    key = AnswerKey(list(facts.values()))
    return [_with_counterfactuals(fact, key, false_at) for fact in facts.values()]


def _with_counterfactuals(
    fact: Fact, key: AnswerKey, false_at: Mapping[tuple[str, str], int]
) -> Fact:
    for name in fact.counterfactuals:
        if key.is_true(fact, words(name)):
            raise PH3Error(
                f"row {false_at[fact.subject, name]}: the counterfactual {name!r} is a true "
                f"answer for {fact.subject!r}; give a false one"
            )
    false = fact.counterfactuals or key.counterfactuals(fact, DRAWN)
    if not false:
        raise PH3Error(
            f"no other row has an answer that is false for {fact.subject!r}; "
            "give it a counterfactual"
        )
    return replace(fact, counterfactuals=tuple(false))
