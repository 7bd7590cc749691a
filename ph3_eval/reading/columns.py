"""The columns of a table, or the keys of a JSON object, whatever their case."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import lru_cache

from ph3_eval.errors import PH3Error

_SHOWN = 20  # names of a file's columns in a message


@dataclass(frozen=True)
class Columns:
    required: tuple[str, ...]
    optional: tuple[str, ...] = ()
    synonyms: tuple[tuple[str, str], ...] = ()
    """Pairs of another accepted name and the column that it stands for."""
    chosen: tuple[tuple[str, str], ...] = ()
    """Such pairs from the user. No other name then stands for that column."""
    preferred: tuple[str, ...] = ()
    """Synonyms that win over the column's own name, where a file has both."""
    flag: str = ""
    """The one by which a user chooses, if there is one."""
    header: dict[str, None] = field(default_factory=dict, compare=False)
    """With `flag`, every name that has been met so far."""
    found: dict[str, str] = field(default_factory=dict, compare=False)
    """With `flag`, the name that each column has been met under."""

    def name(self, written: str) -> str:
        name, chosen = written.strip().lower(), dict(self.chosen)
        if name and name in chosen:
            return chosen[name]
        name = dict(self.synonyms).get(name, name)
        return "" if name in chosen.values() else name

    def places(self, header: Sequence[str]) -> dict[str, int]:
        """Where each known column stands. Others are ignored, unless they look like a slip."""
        if not self.flag:
            return _places(self, tuple(header))
        self.header.update(dict.fromkeys(name.strip().lower() for name in header))
        places = _places(self, tuple(header))
        self.found.update({column: header[at].strip() for column, at in places.items()})
        return places

    def pick(self, record: Mapping[str, object]) -> dict[str, object]:
        """A JSON object's values in the known columns."""
        values = list(record.values())
        return {column: values[at] for column, at in self.places(list(record)).items()}

    def check_all_were_found(self) -> None:
        """Refuse a file in which no row has a column that is required, or that the user chose."""
        wanted = {c: c for c in self.required} | {c: name for name, c in self.chosen if name}
        for column, name in wanted.items():
            if self.header and column not in self.found:
                _places(self, tuple(self.header))  # a clash of names is the likelier cause
                raise PH3Error(
                    f"it has no column named {name}, only {', '.join(list(self.header)[:_SHOWN])}; "
                    f"say which holds the {column} with {self.flag} {column}=NAME"
                )


@lru_cache(maxsize=64)  # JSON repeats its header in every object
def _places(columns: Columns, header: tuple[str, ...]) -> dict[str, int]:
    known, names = columns.required + columns.optional, list(map(columns.name, header))
    plain = [written.strip().lower() for written in header]
    beaten = {name for name, own in zip(names, plain, strict=True) if own in columns.preferred}
    names = ["" if own == name in beaten else name for name, own in zip(names, plain, strict=True)]
    for column in known:
        if names.count(column) > 1:
            both = [own for name, own in zip(names, plain, strict=True) if name == column]
            if not columns.flag or len(set(both)) < len(both):
                raise PH3Error(f"it has two columns named {column}; rename one")
            raise PH3Error(
                f"{' and '.join(both)} could each hold the {column}; say which, as in "
                f"{columns.flag} {column}={both[-1]}"
            )
        is_chosen = column in dict(columns.chosen).values()
        if is_chosen or (column in names and column in columns.required):
            continue
        for written, name in zip(header, names, strict=True):
            if name not in known and _resembles(name, column):
                raise PH3Error(
                    f"does {written!r} mean {column!r}? {_remedy(columns, column, name)}"
                )
    return {column: names.index(column) for column in known if column in names}


def _remedy(columns: Columns, column: str, name: str) -> str:
    if not columns.flag:
        return f"If so, name it {column}, and if not, give it a name less like that"
    other = "NAME" if column in columns.required else ""
    return f"If so, add {columns.flag} {column}={name}, and if not, {columns.flag} {column}={other}"


def _resembles(name: str, column: str) -> bool:
    one, other = (re.sub(r"[\W\d_]", "", each) for each in (name, column))
    return bool(get_close_matches(one, [other], cutoff=0.8)) or one[:8] == other[:8]
