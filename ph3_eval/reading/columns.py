"""The columns of a table, or the keys of a JSON object, whatever their case."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache

from ph3_eval.errors import PH3Error


@dataclass(frozen=True)
class Columns:
    required: tuple[str, ...]
    optional: tuple[str, ...] = ()
    synonyms: tuple[tuple[str, str], ...] = ()
    """Pairs of another accepted name and the column that it stands for."""

    def name(self, written: str) -> str:
        name = written.strip().lower()
        return dict(self.synonyms).get(name, name)

    def places(self, header: Sequence[str]) -> dict[str, int]:
        """Where each known column stands. Others are ignored, unless they look like a slip."""
        return _places(self, tuple(header))

    def pick(self, record: Mapping[str, object]) -> dict[str, object]:
        """A JSON object's values in the known columns."""
        values = list(record.values())
        return {column: values[at] for column, at in self.places(list(record)).items()}


@lru_cache(maxsize=64)  # JSON repeats its header in every object
def _places(columns: Columns, header: tuple[str, ...]) -> dict[str, int]:
    known, names = columns.required + columns.optional, list(map(columns.name, header))
    for column in known:
        if names.count(column) > 1:
            raise PH3Error(f"it has two columns named {column}; rename one")
        if column in names and column in columns.required:
            continue
        for written, name in zip(header, names, strict=True):
            if name not in known and _resembles(name, column):
                raise PH3Error(
                    f"does {written!r} mean {column!r}? If so, name it {column}, and if not, "
                    "give it a name less like that"
                )
    return {column: names.index(column) for column in known if column in names}


def _resembles(name: str, column: str) -> bool:
    one, other = (re.sub(r"[\W\d_]", "", each) for each in (name, column))
    return bool(get_close_matches(one, [other], cutoff=0.8)) or one[:8] == other[:8]
