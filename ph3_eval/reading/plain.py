"""Loaded data that is safe to copy, print and write: not too deep or large, and valid Unicode."""

from collections.abc import Collection, Iterable, Mapping
from itertools import chain

from ph3_eval.errors import PH3Error

MAX_DEPTH = 50
TOO_DEEP = f"it is nested over {MAX_DEPTH} levels deep"
# Aliases may repeat a value this many times, and add this many items and characters beyond that.
_REPEATS, _SPARE = 4, 1_000_000
_NESTED = (Mapping, list, tuple, set)


def check_text(text: str) -> None:
    """Refuse a lone surrogate, which a JSON escape or a command line can hold and UTF-8 cannot."""
    try:
        text.encode()
    except UnicodeEncodeError as error:
        near = text[max(error.start - 20, 0) : error.start + 1]
        raise PH3Error(
            f"{near!r} ends in a lone surrogate, which is not a character; remove it"
        ) from None


def check_tree(value: object, depth: int = 0) -> None:
    """Refuse deep nesting and lone surrogates. A part that is shared is visited each time."""
    if isinstance(value, str):
        check_text(value)
    elif isinstance(value, _NESTED):
        for part in _parts(value, depth):
            check_tree(part, depth + 1)


def check_plain(value: object) -> None:
    """Refuse what `check_tree` does, and data that YAML's aliases blow up, such as a config."""
    sizes: dict[int, int] = {}
    written = 0

    def expanded(part: object, depth: int) -> int:
        nonlocal written
        written += 1
        if id(part) not in sizes:
            size = len(part) if isinstance(part, str | bytes) else 0
            written += size
            if isinstance(part, _NESTED):
                size = sum(expanded(each, depth + 1) for each in _parts(part, depth))
            sizes[id(part)] = 1 + size
        return sizes[id(part)]

    if expanded(value, 0) > _REPEATS * written + _SPARE:
        raise PH3Error("its aliases expand to far more than the file holds; use fewer of them")
    check_tree(value)


def _parts(value: Collection[object], depth: int) -> Iterable[object]:
    if depth >= MAX_DEPTH:
        raise PH3Error(TOO_DEEP)
    return chain(value, value.values()) if isinstance(value, Mapping) else value
