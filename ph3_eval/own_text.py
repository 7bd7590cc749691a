"""A user's own text, as passages that are the same for every model."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import regex

from ph3_eval.conflicts.text import UNSPACED
from ph3_eval.errors import PH3Error
from ph3_eval.reading.bad_rows import BadRows
from ph3_eval.reading.columns import Columns
from ph3_eval.reading.rows import Row, is_json, json_rows, read_text, reading, table_rows

MAX_CHARACTERS = 50_000_000
# No token is shorter than a byte, so a piece fits a window of 1,024 whatever the tokenizer.
MAX_BYTES = 1000
_MAX_BYTES_A_WORD = 50  # on average; beyond it, a perplexity per word may overflow
_COLUMNS = Columns(("text",))
_WORD = regex.compile(rf"[{UNSPACED}][\p{{M}}\p{{P}}]*|[^\s{UNSPACED}]+")
# Each finds its last match, and the first that has one in a piece's second half gives the cut.
_CUTS = [regex.compile(f"(?r){end}") for end in (r"""[.!?]["”’')]*\s|[。！？]""", r"\n", r"\s")]


def count_words(text: str) -> int:
    """In a script that has no spaces, each character is one."""
    return len(_WORD.findall(text)) or 1


def read_passages(path: Path, skip_bad_rows: bool = False) -> tuple[dict[str, str], int]:
    """A file's passages in pieces, named 7, 7.2 and so on, and how many rows were skipped."""
    bad = BadRows(path, skip_bad_rows, "set skip_bad_rows (for compare, --skip-bad-rows)")
    with reading("text", path):
        text, ending = read_text(path, MAX_CHARACTERS)
        if "\0" in text:
            raise PH3Error("it holds a NUL, so it is not UTF-8 text; save it as plain UTF-8")
        if is_json(text, ending):
            passages = _cells(json_rows(text, _COLUMNS, bad), bad)
        elif ending in (".csv", ".tsv"):
            passages = _cells(table_rows(text, _COLUMNS, bad), bad)
        else:
            passages = list(filter(str.strip, re.split(r"\n\s*\n", text)))
        bad.refuse_unless_skipping(any_good=bool(passages))
        _check_is_prose("\n".join(passages))
    bad.report_skipped()
    pieces = {
        f"{number}.{part}" if part > 1 else str(number): piece
        for number, passage in enumerate(passages, 1)
        for part, piece in enumerate(_pieces(passage.strip()), 1)
    }
    return pieces, len(bad.problems)


def _cells(rows: Iterable[Row], bad: BadRows) -> list[str]:
    texts = []
    for number, cells in rows:
        if isinstance(text := cells.get("text"), str) and text.strip():
            texts.append(text.replace("\r\n", "\n"))
        else:
            bad.add(number, "it needs a column named text that holds one passage")
    return texts


def _check_is_prose(text: str) -> None:
    if not text:
        raise PH3Error("it holds no text")
    if len(text.encode()) > _MAX_BYTES_A_WORD * count_words(text):
        raise PH3Error(
            f"its words are over {_MAX_BYTES_A_WORD} bytes long on average, so a perplexity per "
            "word would mean nothing; give text that has spaces between its words"
        )


def _pieces(passage: str) -> Iterator[str]:
    """Only the white space at each cut is lost."""
    start = 0
    while start < len(passage):
        piece = passage[start : start + MAX_BYTES].encode()[:MAX_BYTES].decode(errors="ignore")
        if start + len(piece) < len(passage):
            cuts = (cut.search(piece, len(piece) // 2) for cut in _CUTS)
            piece = piece[: next((cut.end() for cut in cuts if cut), None)]
        start += len(piece)
        if piece.strip():
            yield piece.strip()
