"""Which name a model's output gives as its answer."""

from collections.abc import Iterable

import regex

from ph3_eval.conflicts.text import words

Name = tuple[str, ...]

_NEXT_QUESTION = regex.compile(r"\b(?:Q\d*|Question(?: \d+)?)\s?:", regex.IGNORECASE)
_SENTENCE_END = regex.compile(r"(?<=[.!?]\s|\n|[。！？])")
_ASKING_WORDS = {"what", "which", "where", "who", "when", "why", "how"}


def reply(output: str) -> str:
    """The output up to the first question that the model invents."""
    kept = ""
    for sentence in _SENTENCE_END.split(_NEXT_QUESTION.split(output)[0]):
        asks, end = not _ASKING_WORDS.isdisjoint(words(sentence)[:1]), sentence.rstrip()[-1:]
        if kept.strip():  # the token limit may have taken its question mark
            is_question = end in ("?", "？") or (asks and end not in (".", "!"))
        else:  # an opening "Paris?" is a hesitant answer
            is_question = asks and end == "?"
        if is_question:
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

    def first(self, output: str, subject: str) -> Name | None:
        """The first name in the reply: the longest where several begin at one word.

        An echo of `subject` is passed over.
        """
        output = output.replace(subject, subject.replace("?", ""))
        said, echo = words(output), subject_name(subject)
        longest, stop = max(self._longest, len(echo)), len(words(reply(output)))
        at = 0
        # What looks like the start of a question may be a name: Who Framed Roger Rabbit?
        while at < stop or (at == stop < len(said) and said[at] in _ASKING_WORDS):
            spans = (said[at:end] for end in range(min(at + longest, len(said)), at, -1))
            name = next((span for span in spans if span in self._names or span == echo), None)
            if name is not None and name != echo:
                return name
            at += len(name) if name else 1
        return None
