"""Keeping credentials out of everything that is written, since results and masks get shared."""

import re
from collections.abc import Mapping
from typing import Any

HIDDEN = "<hidden>"
_SECRET_KEY = re.compile(
    r"header|auth|secret|passw|credential|cookie|bearer|(api|access|private)[_-]?key|(^|[_-])key$"
    r"|^token$|(access|api|hf|hub|iam|session|refresh)[_-]?token$",
    re.IGNORECASE,
)
_URL_USER = re.compile(r"(?<=://)[^/\s]*@")
_URL_QUERY = re.compile(r"(://[^\s?]*\?)[^\s'\"]*")


def is_secret(key: object) -> bool:
    return bool(_SECRET_KEY.search(str(key)))


def redacted(value: Any) -> Any:
    """Arguments, at any depth, with credentials hidden: by key, and inside URLs."""
    if isinstance(value, Mapping):
        return {k: HIDDEN if is_secret(k) and v else redacted(v) for k, v in value.items()}
    if isinstance(value, list):
        return list(map(redacted, value))
    if isinstance(value, str) and "://" in value:
        return _URL_QUERY.sub(rf"\1{HIDDEN}", _URL_USER.sub("", value))
    return value
