"""Where a relation's names stand in a text."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Set
from typing import NamedTuple

from ph3_eval.conflicts.text import located_words, words

Name = tuple[str, ...]

# In lower case these are not the US, grade A or the film It, unless the text has no capitals.
_ORDINARY = {"us", "a", "an", "the", "it", "is", "in", "of", "to", "and", "but", "not", "may"}


class Mention(NamedTuple):
    name: Name
    start: int
    end: int


def subject_name(subject: str) -> Name:
    """A subject's words, less the article that a model may drop when it echoes them."""
    name = words(subject)
    return name[1:] if name[:1] == ("the",) and len(name) > 1 else name


def _is_name(text: str, start: int, end: int, has_capitals: bool) -> bool:
    written = text[start:end]
    is_label = text[start : end + 1] in ("Q:", "A:")
    return not (is_label or "\n" in written or (has_capitals and written in _ORDINARY))


class Vocabulary:
    """Every name that can be an answer to one relation, true or not."""

    def __init__(self, names: Iterable[Name], aliases: Mapping[Name, Set[Name]]) -> None:
        self._names = frozenset(filter(None, names))
        self._aliases = aliases
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for name in self._names:
            self._lengths[name[0]].add(len(name))
        self._sorted = sorted(" ".join(name) for name in self._names)
        self.longest = max(map(len, self._names), default=0)

    def including(self, names: Iterable[Name]) -> "Vocabulary":
        return Vocabulary([*self._names, *names], self._aliases)

    def are_same(self, name: Name, other: Name) -> bool:
        return name == other or name in self._aliases.get(other, ())

    def mentions(self, text: str, echo: Name) -> list[Mention]:
        """Each name and each `echo` of the subject: the longest where several begin at one word."""
        said, spans = located_words(text)
        found: list[Mention] = []
        at, has_capitals = 0, not text.islower()
        while at < len(said):
            lengths = self._lengths.get(said[at], set())
            if echo and said[at] == echo[0]:
                lengths = lengths | {len(echo)}
            step = 1
            for length in sorted(lengths, reverse=True):
                name = said[at : at + length]
                if name in self._names or name == echo:
                    start, end = spans[at][0], spans[at + len(name) - 1][1]
                    is_clear = not found or found[-1].end <= start  # ½ folds to two words
                    if is_clear and _is_name(text, start, end, has_capitals):
                        found.append(Mention(name, start, end))
                        step = len(name)
                        break
            at += step
        return found

    def completions(self, beginning: str) -> Iterable[Name]:
        """The names that begin with some folded words, of which the last may be a part."""
        for at in range(bisect_right(self._sorted, beginning), len(self._sorted)):
            if not self._sorted[at].startswith(beginning):
                break
            yield tuple(self._sorted[at].split(" "))
