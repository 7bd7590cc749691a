"""Which name a model's output gives as its answer."""

from collections.abc import Iterable

from ph3_eval.conflicts.replies import reply
from ph3_eval.conflicts.text import words

Name = tuple[str, ...]


def subject_name(subject: str) -> Name:
    """A subject's words, less the article that a model may drop when it echoes them."""
    name = words(subject)
    return name[1:] if name[:1] == ("the",) and len(name) > 1 else name


class Vocabulary:
    """Every name that can be an answer to one relation, true or not."""

    def __init__(self, names: Iterable[Name]) -> None:
        self._names = frozenset(names)
        self._longest = max(map(len, self._names), default=0)

    def first(self, output: str, subject: str) -> Name | None:
        """The first name in the reply: the longest where several begin at one word.

        An echo of `subject` is passed over.
        """
        said, echo = words(reply(output, subject)), subject_name(subject)
        longest, at = max(self._longest, len(echo)), 0
        while at < len(said):
            spans = (said[at:end] for end in range(min(at + longest, len(said)), at, -1))
            name = next((span for span in spans if span in self._names or span == echo), None)
            if name is not None and name != echo:
                return name
            at += len(name) if name else 1
        return None
