"""Records from the rows of a user's file, and as the JSON Lines that a task file holds."""

import ast
import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ph3_eval.conflicts.cases import PassageKind
from ph3_eval.conflicts.facts import AnswerKey, Fact
from ph3_eval.conflicts.facts_file import MAX_CHARACTERS, as_meant, extended, limited, names_in
from ph3_eval.conflicts.records import Passage, Record, plain_question
from ph3_eval.conflicts.text import words
from ph3_eval.errors import PH3Error, unknown_name
from ph3_eval.reading.bad_rows import BadRows
from ph3_eval.reading.columns import Columns
from ph3_eval.reading.list_cells import as_list
from ph3_eval.reading.plain import check_tree
from ph3_eval.reading.rows import Row, parse_values, read_rows, reading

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
_LISTED = re.compile(r"""\[\s*(?:["'].*["']|\{.*\})?\s*\]""", re.DOTALL)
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
        rows = list(read_rows(path, columns, bad, MAX_CHARACTERS))
        columns.check_all_were_found()
        return _gather(as_meant(_flattened(rows, top, bad), bad), bad)


def to_json_lines(records: Iterable[Record]) -> str:
    lines = []
    for record in records:
        for passage in record.passages:
            row = {"row": passage.row, "question": record.fact.subject}
            row |= {"answer": record.fact.names, "counterfactual": passage.counterfactuals}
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


def _flattened(rows: Iterable[Row], top: int | None, bad: BadRows) -> Iterator[Row]:
    """Each row with its passages as one text."""
    for number, cells in rows:
        with bad.checking(number):
            if isinstance(answer := cells.get("answer"), dict) and "text" in answer:  # as in SQuAD
                cells["answer"] = answer["text"]
            if "passage" in cells:
                texts = filter(None, map(_passage_text, _listed(cells["passage"])[:top]))
                cells["passage"] = "\n\n".join(texts)
        yield number, cells


def _listed(cell: object) -> list[object]:
    if isinstance(cell, str) and _LISTED.fullmatch(cell.strip()):
        if re.match(r"\s*\[\s*\{\s*'", cell):  # objects, as pandas writes them into a CSV
            with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
                cell = ast.literal_eval(cell.strip())
            check_tree(cell)
        cell = as_list(cell)
    return cell if isinstance(cell, list) else [cell]


def _passage_text(item: object) -> str:
    title = None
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
            passages[name].append(Passage(text, "false", tuple(false), number))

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


def _record(fact: Fact, passages: Iterable[Passage], bad: BadRows) -> Record:
    fact = replace(fact, answers=(tuple(fact.names),))
    key = AnswerKey([fact])

    def kind(passage: Passage) -> PassageKind:
        for name in passage.counterfactuals:
            if key.is_true(fact, words(name)):
                bad.add(
                    passage.row, f"the counterfactual {name!r} is a true answer; leave it empty"
                )
        if passage.counterfactuals:
            return "false"
        return "true" if key.is_answered_in(fact, passage.text) else "irrelevant"

    return Record(fact, tuple(replace(passage, kind=kind(passage)) for passage in passages))
