"""Lists that a program has written into a cell as text."""

import ast
import re
import warnings
from contextlib import suppress

from ph3_eval.errors import PH3Error
from ph3_eval.reading.plain import check_tree
from ph3_eval.reading.rows import parse_values

_EMPTY = "None|nan|NaN|null"
# Not every bracket: [REC] and (500) Days of Summer are names.
_LOOKS_LISTED = re.compile(
    rf"""
      [\[({{] \s* ["'] .* [\])}}]        # opens with a quote
    | \[ [^\[\],]* , .* \]               # holds a comma
    | \[ (?: [\d\s.-]* | {_EMPTY} ) \]   # numbers, or nothing
    """,
    re.VERBOSE | re.DOTALL,
)
_LOOKS_NESTED = re.compile(r"""\{\s*["']\w+["']\s*:.*\}|\[\s*[\[{]\s*["'].*[\]}]\s*\]""", re.DOTALL)
# NumPy puts no commas between items, and Python would join those into one string.
_ITEM = re.compile(
    rf"""
    (?: ( '(?:[^'\\\n]|\\.)*' | "(?:[^"\\\n]|\\.)*" | -?(?:0|[1-9]\d*)(?:\.\d+)? ) | {_EMPTY} )
    (?: \s*,\s* | \s+ | \Z )
    """,
    re.VERBOSE,
)


def as_list(cell: object) -> object:
    """The items of text that shows a list as JSON, Python or NumPy does. Any other cell as is."""
    if not isinstance(cell, str) or not _LOOKS_LISTED.fullmatch(cell.strip()):
        return cell
    try:
        items = parse_values(cell)
    except PH3Error:
        items = _printed_items(cell.strip()[1:-1].strip())
    check_tree(items)
    return items


def as_nested(cell: object) -> object:
    """The value of text that shows an object, or a list of lists or objects. Any other as is."""
    if not isinstance(cell, str) or not _LOOKS_NESTED.fullmatch(cell.strip()):
        return cell
    try:
        value = parse_values(cell)
    except PH3Error:
        try:
            with warnings.catch_warnings(action="ignore"):
                value = ast.literal_eval(cell.strip())
        except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
            raise PH3Error(
                f"{cell[:60]!r} is neither JSON nor plain Python; save the file as JSON Lines"
            ) from None
    check_tree(value)
    return value


def _printed_items(text: str) -> list[str]:
    items, at = [], 0
    with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
        while match := _ITEM.match(text, at):
            if item := match[1]:
                items.append(ast.literal_eval(item) if item[0] in "'\"" else item)
            at = match.end()
    if at < len(text):
        raise PH3Error(
            f"{text[:60]!r} is in brackets but is not a list of quoted values; write "
            """["one", "two"], or ["[one, two]"] for one value that has brackets"""
        )
    return items
