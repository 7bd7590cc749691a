"""Records from the rows of a user's file, and as the JSON Lines that a task file holds."""

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from ph3_eval.conflicts.facts import Fact
from ph3_eval.conflicts.facts_file import MAX_CHARACTERS, as_meant, extended, limited, names_in
from ph3_eval.conflicts.records import Passage, Record, plain_question
from ph3_eval.conflicts.text import words
from ph3_eval.errors import PH3Error, unknown_name
from ph3_eval.reading.bad_rows import BadRows
from ph3_eval.reading.columns import Columns
from ph3_eval.reading.list_cells import as_list, as_nested
from ph3_eval.reading.rows import Float, Row, parse_values, read_rows, reading

_SYNONYMS = {
    "question": ("query", "user_input"),
    "answer": (
        *("answers", "ground_truth", "ground_truths", "reference", "references"),
        *("gold_answer", "gold_answers", "golden_answers"),
    ),
    "passage": ("passages", "context", "contexts", "retrieved_contexts", "ctxs", "documents"),
    "counterfactual": ("counterfactuals",),
}
_TEXT_KEYS = ("text", "page_content", "content", "contents")
# A passage may well begin with a bracket, as in "[1] Smith, 2020".
_LISTED = re.compile(r"""\[\s*(?:["'].*["'])?\s*\]""", re.DOTALL)
_PRINTED_OBJECTS = re.compile(r"\[\w+\(\w+=.*\)\]", re.DOTALL)
_NUMBER = re.compile(r"-?\d+\.\d+")
# YAML takes these for line ends, or does not allow them.
_NOT_FOR_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


def record_columns(chosen: Mapping[str, str]) -> Columns:
    """`chosen` gives the file's own name for any of our columns."""
    for column in chosen.keys() - _SYNONYMS.keys():
        raise unknown_name("column of records", column, _SYNONYMS)
    return Columns(
        ("question", "answer", "passage"),
        ("counterfactual",),
        tuple((name, column) for column, names in _SYNONYMS.items() for name in names),
        chosen=tuple((name.strip().lower(), column) for column, name in chosen.items()),
        # Beside these, as in RAGAS, `answer` is what the system under test replied.
        preferred=("ground_truth", "ground_truths"),
        flag="--column",
    )


def read_records(
    path: Path, columns: Columns, skip_bad_rows: bool = False, top: int | None = None
) -> list[Record]:
    """The records of a file. Of a list of passages, only the first `top` are kept."""
    bad = BadRows(path, skip_bad_rows, "pass --skip-bad-rows")
    with reading("records", path):
        rows = list(_of_one_answer_column(read_rows(path, columns, bad, MAX_CHARACTERS), columns))
        columns.check_all_were_found()
        _undo_floats(rows)
        return _gather(as_meant(_flattened(rows, top, bad), bad), bad)


def to_json_lines(records: Iterable[Record]) -> str:
    lines = []
    for record in records:
        for passage in record.passages:
            row = {"row": passage.row, "question": record.fact.subject}
            row |= {
                "answer": passage.answers or record.fact.names,
                "counterfactual": passage.counterfactuals,
            }
            lines.append(json.dumps(row | {"passage": passage.text}, ensure_ascii=False) + "\n")
    return _NOT_FOR_YAML.sub(lambda found: f"\\u{ord(found[0]):04x}", "".join(lines))


def from_json_lines(text: str) -> list[Record]:
    """The inverse of `to_json_lines`."""
    bad, rows = BadRows("records_jsonl"), []
    for number, line in enumerate(filter(str.strip, text.split("\n")), 1):
        with bad.checking(number):
            row = parse_values(line)
            if not isinstance(row, dict):
                raise PH3Error("it is not a JSON object")
            rows.append((int(row["row"]) if str(row.get("row")).isdecimal() else number, row))
    return _gather(rows, bad)


def _of_one_answer_column(rows: Iterable[Row], columns: Columns) -> Iterator[Row]:
    """In a file with a ground truth, a JSON object that lacks one has no right answer."""
    named = [(row, columns.found.get("answer", "").lower()) for row in rows]
    has_truth = any(name in columns.preferred for _, name in named)
    for (number, cells), name in named:
        yield number, cells | {"answer": None} if has_truth and name == "answer" else cells
    if has_truth:
        columns.found["answer"] = next(name for _, name in named if name in columns.preferred)


def _undo_floats(rows: list[Row]) -> None:
    """pandas writes 1969 as 1969.0 in a CSV, if its column has a gap or a fraction."""
    answers = [cells.get("answer") for _, cells in rows]
    if all(isinstance(each, str) and _NUMBER.fullmatch(each) for each in filter(None, answers)):
        for _, cells in rows:
            cells["answer"] = Float(cells.get("answer") or "")


def _flattened(rows: Iterable[Row], top: int | None, bad: BadRows) -> Iterator[Row]:
    """Each row with its passages as one text."""
    for number, cells in rows:
        if all(isinstance(cells.get(c), list | dict) for c in ("question", "answer", "passage")):
            raise PH3Error(
                "it holds whole columns, not rows; from pandas, save it with "
                "to_json(orient='records')"
            )
        with bad.checking(number):
            cells["answer"] = _answers(as_nested(cells.get("answer")))
            if "passage" in cells:
                cells["passage"] = joined_passages(_listed(cells["passage"])[:top])
        yield number, cells


def _answers(cell: object) -> object:
    """SQuAD's answers are an object with a list of texts, or a list of objects with a text each."""
    if isinstance(cell, list):
        return list(map(_answers, cell))
    return cell["text"] if isinstance(cell, dict) and "text" in cell else cell


def _listed(cell: object) -> list[object]:
    if isinstance(cell, str) and _PRINTED_OBJECTS.fullmatch(cell.strip()):
        raise PH3Error("its passages are printed objects; save their text, such as page_content")
    if isinstance(cell, str) and cell.lstrip().startswith("["):  # a passage may be a JSON object
        cell = as_nested(cell)
    if isinstance(cell, str) and _LISTED.fullmatch(cell.strip()):
        cell = as_list(cell)
    return cell if isinstance(cell, list) else [cell]


def joined_passages(passages: Iterable[object]) -> str:
    return "\n\n".join(filter(None, map(_passage_text, passages)))


def _passage_text(item: object) -> str:
    title = None
    if isinstance(item, list):  # as in HotpotQA: a title, and then a list of sentences
        return " ".join(filter(None, map(_passage_text, item)))
    if isinstance(item, dict):
        keys = {str(key).strip().lower(): value for key, value in item.items()}
        if not (name := next((key for key in _TEXT_KEYS if key in keys), None)):
            raise PH3Error(f"a passage is an object with none of the keys {', '.join(_TEXT_KEYS)}")
        title, item = keys.get("title"), keys[name]
    if not isinstance(item, str | None):
        raise PH3Error("a passage must be text, or an object with the key text")
    text = unicodedata.normalize("NFC", item or "").replace("\r\n", "\n").strip()
    return f"{title}: {text}" if text and isinstance(title, str) and title else text


def _question(cells: Mapping[str, object]) -> str:
    question = cells.get("question")
    if not isinstance(question, str | None):
        raise PH3Error("question must be text")
    if not words(question or ""):
        raise PH3Error("it has no question")
    return " ".join(unicodedata.normalize("NFC", question or "").split())


def _gather(rows: Iterable[Row], bad: BadRows) -> list[Record]:
    """Gather rows by question, check them, and find the kind of each passage."""
    facts: dict[str, Fact] = {}
    passages: dict[str, list[Passage]] = defaultdict(list)
    numbers: dict[str, list[int]] = defaultdict(list)
    for number, cells in limited(rows):
        with bad.checking(number):
            name = plain_question(question := _question(cells))
            numbers[name].append(number)
            if not isinstance(text := cells.get("passage"), str):
                raise PH3Error("it has no passage; give an empty one if nothing was retrieved")
            answer, false = names_in(cells, "answer"), names_in(cells, "counterfactual")
            if false and not text:
                raise PH3Error("it names a counterfactual, and has no passage to give it")
            facts[name] = extended(facts.get(name, Fact(question, ())), answer, false)
            passages[name].append(Passage(text, "false", tuple(false), number, tuple(answer)))

    records = {name: _record(fact, passages[name], bad) for name, fact in facts.items()}
    good = [records[name] for name in records if bad.problems.keys().isdisjoint(numbers[name])]
    bad.refuse_unless_skipping(any_good=bool(good))
    if not good:
        raise PH3Error("it holds no records")
    # With only some of its true answers, a question's right replies would be judged wrong.
    for own in numbers.values():
        for number in () if bad.problems.keys().isdisjoint(own) else own:
            bad.add(number, "another row of its question is bad")
    bad.report_skipped()
    return good


def _record(fact: Fact, passages: list[Passage], bad: BadRows) -> Record:
    """Rows whose answers share a name pool them. Others are about different things, as "When was
    the company founded?" may be."""
    record = Record(replace(fact, answers=(tuple(fact.names),)), ())
    groups = [set(map(words, answer)) for answer in fact.answers]

    def settled(passage: Passage) -> Passage:
        own = set(map(words, passage.answers))
        while more := [group for group in groups if group & own and not group <= own]:
            own = own.union(*more)
        names = tuple(name for name in fact.names if words(name) in own)
        passage = replace(passage, answers=names if len(names) < len(fact.names) else ())
        key, judged = record.judged(passage)
        for name in passage.counterfactuals:
            if key.is_true(judged, words(name)):
                bad.add(
                    passage.row, f"the counterfactual {name!r} is a true answer; leave it empty"
                )
        if passage.counterfactuals:
            return passage
        return replace(
            passage, kind="true" if key.is_answered_in(judged, passage.text) else "irrelevant"
        )

    return replace(record, passages=tuple(map(settled, passages)))
