"""Which name a model's output gives as its answer."""

from collections.abc import Iterable

import regex

from ph3_eval.conflicts.text import words

Name = tuple[str, ...]

_NEXT_QUESTION = regex.compile(r"\b(?:Q\d*|Question(?: \d+)?)\s?:", regex.IGNORECASE)
_SENTENCE_END = regex.compile(r"(?<=[.!?]\s|\n|[。！？])")
_ASKS = regex.compile(r"\W*(?:What|Which|Where|Who|When|Why|How)\b", regex.IGNORECASE)


def reply(output: str) -> str:
    """The output up to the first question that the model invents."""
    kept = ""
    for sentence in _SENTENCE_END.split(_NEXT_QUESTION.split(output)[0]):
        asks, marked = bool(_ASKS.match(sentence)), sentence.rstrip().endswith(("?", "？"))
        # The opening sentence must show both signs: "Paris?" is a hesitant answer. A later one
        # may have lost its question mark to the token limit.
        if (asks or marked) if kept.strip() else (asks and marked):
            break
        kept += sentence
    return kept


def subject_name(subject: str) -> Name:
    """A subject's words, less the article that a model may drop when it echoes them."""
    name = words(subject)
    return name[1:] if name[:1] == ("the",) and len(name) > 1 else name


class Vocabulary:
    """Every name that can be an answer to one relation, true or not."""

    def __init__(self, names: Iterable[Name]) -> None:
        self._names = frozenset(names)
        self._longest = max(map(len, self._names), default=0)

    def first(self, output: str, subject: str = "", also: Iterable[Name] = ()) -> Name | None:
        """The first name in `output`: the longest where several begin at one word.

        An echo of `subject` is passed over. `also` adds names for this call alone.
        """
        said, echo = words(reply(output)), subject_name(subject)
        extra = {echo, *also}
        longest = max(self._longest, *map(len, extra))
        at = 0
        while at < len(said):
            spans = (said[at:end] for end in range(min(at + longest, len(said)), at, -1))
            name = next((span for span in spans if span in self._names or span in extra), None)
            if name is not None and name != echo:
                return name
            at += len(name) if name else 1
        return None
