"""The rows of a CSV, TSV, JSON or JSON Lines file."""

import csv
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ph3_eval.errors import PH3Error
from ph3_eval.reading.bad_rows import BadRows
from ph3_eval.reading.columns import Columns
from ph3_eval.reading.json_file import parse_json
from ph3_eval.reading.plain import check_tree

Row = tuple[int, dict[str, object]]  # its number, and its values by column

_JSON_ENDINGS = {".json", ".jsonl", ".ndjson"}
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')
_TITLE_LINES = 50


@contextmanager
def reading(what: str, path: Path) -> Iterator[None]:
    """Names the file in any error that comes of reading it."""
    try:
        yield
        return
    except UnicodeDecodeError:
        problem = (
            'it is not UTF-8 text; save it as UTF-8, which a spreadsheet calls "CSV UTF-8" '
            "(a gzipped file's name must end in .gz)"
        )
    except (OSError, EOFError, zlib.error, PH3Error) as error:
        problem = getattr(error, "strerror", None) or str(error)
    raise PH3Error(f"Cannot read {what} from {path}: {problem}.")


def read_text(path: Path, max_characters: int | None = None) -> tuple[str, str]:
    """A file's text, and the ending of its name before any .gz."""
    is_gzipped = path.suffix.lower() == ".gz"
    with (gzip.open if is_gzipped else open)(path, "rt", encoding="utf-8-sig") as file:
        text = file.read(max_characters + 1 if max_characters else -1)
    if max_characters and len(text) > max_characters:
        raise PH3Error(f"it is over the limit of {max_characters:,} characters; split it")
    return text, (path.with_suffix("") if is_gzipped else path).suffix.lower()


def is_json(text: str, ending: str) -> bool:
    return ending in _JSON_ENDINGS or bool(_JSON_START.match(text))


def read_rows(
    path: Path, columns: Columns, bad: BadRows, max_characters: int | None = None
) -> Iterator[Row]:
    """The rows that are not empty. A row that cannot be read goes to `bad` instead."""
    text, ending = read_text(path, max_characters)
    return (json_rows if is_json(text, ending) else table_rows)(text, columns, bad)


class Float(str):
    """A JSON number with a point or an exponent, as typed."""


def parse_values(text: str) -> Any:
    """JSON in which a number is text, as typed, and pandas' NaN is null."""
    constants = {"Infinity": "Infinity", "-Infinity": "-Infinity"}
    return parse_json(text, parse_int=str, parse_float=Float, parse_constant=constants.get)


def json_rows(text: str, columns: Columns, bad: BadRows) -> Iterator[Row]:
    is_array = re.match(r"\s*\[", text)
    if re.match(r"\s*\{[ \t]*\n", text):
        raise PH3Error(
            "it is a JSON object over several lines; write one object a line, or one array of them"
        )
    bad.unit = "record" if is_array else "row"
    for number, item in enumerate(parse_values(text) if is_array else text.split("\n"), 1):
        with bad.checking(number):
            record = item if is_array else parse_values(item.strip() or "{}")
            if not isinstance(record, dict):
                raise PH3Error("it is not a JSON object; write one a line, or one array of them")
            values = columns.pick(record)
            check_tree(values)
            if any(str(value or "").strip() for value in record.values()):
                yield number, values


def table_rows(text: str, columns: Columns, bad: BadRows) -> Iterator[Row]:
    """The same, from text that is separated by commas, semicolons or tabs."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    lines = io.StringIO(text).readlines()
    start, delimiter, header = _find_header(lines, columns)
    places, names = columns.places(header), list(map(columns.name, header))
    # Strict, or a quote left open in a column that is ignored would swallow the rows after it.
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
    while (number := start + reader.line_num + 1) <= len(lines):
        try:
            cells = next(reader)
        except csv.Error as error:
            bad.add(number, f"a quote is open, or text follows it ({error})")
            if start + reader.line_num > number:
                raise PH3Error(
                    f"{bad.listing()}\nThe rows after that cannot be told apart"
                ) from None
            continue
        if any(cell.strip() for cell in cells[len(header) :]):
            bad.add(
                number,
                "it has more values than the header has columns; "
                f"put quotes around a value that holds {delimiter!r}",
            )
        elif any(map(str.strip, cells)) and list(map(columns.name, cells[: len(header)])) != names:
            yield number, {column: cells[at] for column, at in places.items() if at < len(cells)}


def _find_header(lines: list[str], columns: Columns) -> tuple[int, str, list[str]]:
    """The header's line number, delimiter and cells. A title may stand above it."""
    closest: list[str] = []
    for number, line in enumerate(lines[:_TITLE_LINES], 1):
        for delimiter in ",;\t":
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            found = set(columns.required).intersection(map(columns.name, cells))
            if found == set(columns.required):
                while not cells[-1].strip():
                    cells.pop()
                return number, delimiter, cells
            closest = closest or (cells if found else [])
    columns.places(closest)  # a misspelt name is the likelier cause
    if closest and columns.flag:
        columns.check_all_were_found()
    raise PH3Error(
        f"no header row names the columns {' and '.join(columns.required)}, separated by commas, "
        f"semicolons or tabs{f'; give other names with {columns.flag}' * bool(columns.flag)}"
    )
