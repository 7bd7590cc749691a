"""JSON whose every fault is a `PH3Error`, and so a `ValueError`."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

from ph3_eval.errors import PH3Error
from ph3_eval.reading.plain import TOO_DEEP, check_tree


def read_json(path: Path) -> Any:
    """A file's value. The caller names the file in its message, and handles `OSError`."""
    value = parse_json(path.read_bytes())
    check_tree(value)
    return value


def parse_json(text: str | bytes, **options: Any) -> Any:
    """`json.loads`, less repeated keys. What the caller keeps should go through `check_tree`."""
    try:
        return json.loads(text, object_pairs_hook=_without_repeats, **options)
    except RecursionError:
        raise PH3Error(TOO_DEEP) from None
    except PH3Error:
        raise
    except ValueError as error:
        # One line of JSON Lines is not line 1 of its file.
        cause = str(error).replace("line 1 column", "column")
        raise PH3Error(f"it is cut short or is not valid JSON ({cause})") from None


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    record = dict(pairs)
    if len(record) < len(pairs):
        key, _ = Counter(key for key, _ in pairs).most_common(1)[0]
        raise PH3Error(f"the key {key!r} is repeated")
    return record
