"""Keeping credentials out of everything that is written, since results and masks get shared."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

HIDDEN = "<hidden>"
_SECRET_KEY = re.compile(
    r"header|auth|secret|passw|credential|cookie|bearer|(api|access|private)[_-]?key|(^|[_-])key$"
    r"|(^|[_-])pat$|(?<!_bos_|_eos_|_end_|_pad_|_unk_)token$",
    re.IGNORECASE,
)
_URL_USER = re.compile(r"(?<=://)[^/\s]*@")
_URL_QUERY = re.compile(r"(://[^\s?]*\?)[^\s'\"]*")


def is_secret(key: object) -> bool:
    return bool(_SECRET_KEY.search(str(key)))


def secrets_in(value: Any, is_inside: bool = False) -> Iterator[str]:
    """Each piece of text that `redacted` would hide."""
    if isinstance(value, Mapping):
        for key, each in value.items():
            yield from secrets_in(each, is_inside or is_secret(key))
    elif isinstance(value, list):
        for each in value:
            yield from secrets_in(each, is_inside)
    elif isinstance(value, str) and is_inside and value:
        yield value
    elif isinstance(value, str):
        yield from _URL_USER.findall(value)
        yield from (found[0].removeprefix(found[1]) for found in _URL_QUERY.finditer(value))


def redacted(value: Any) -> Any:
    """Arguments, at any depth, with credentials hidden: by key, and inside URLs."""
    if isinstance(value, Mapping):
        return {k: HIDDEN if is_secret(k) and v else redacted(v) for k, v in value.items()}
    if isinstance(value, list):
        return list(map(redacted, value))
    if isinstance(value, str) and "://" in value:
        return _URL_QUERY.sub(rf"\1{HIDDEN}", _URL_USER.sub("", value))
    return value
