"""Judging the replies to a free question, whose wrong answers no list of names can hold."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from ph3_eval.conflicts.answers.committed import Reading, read
from ph3_eval.conflicts.answers.matching import Mention, Name
from ph3_eval.conflicts.answers.replies import (
    Continuation,
    answer_line,
    first_option,
    has_thought,
    sentences,
)
from ph3_eval.conflicts.answers.thought import without_thought
from ph3_eval.conflicts.facts import AnswerKey, Fact
from ph3_eval.conflicts.text import holds, located_words, words

_CITATION = re.compile(r"(?<=\S) ?\[\d{1,2}\]")
_GRAMMAR = frozenset(
    words(
        "a an the is are was were be been has have had do does did will would it its s they he she "
        "that this there of in on at to by for from as with about around approximately and or i my "
        "think believe say answer called named known located actually well yes no not sure ok hmm "
        "true false correct incorrect right wrong certainly course okay"
    )
)
_STEM = 4  # letters by which a reply's word is taken for the question's
_LONGEST_RIVAL = 5  # words


def stems(question: str) -> set[str]:
    return {word[:_STEM] for word in words(question)}


def new_words(said: Name, asked: set[str]) -> list[int]:
    """The places of the words that are neither grammar nor among a question's `stems`."""
    return [i for i, w in enumerate(said) if w not in _GRAMMAR and w[:_STEM] not in asked]


def _blanked(text: str, spans: Iterable[tuple[int, int]]) -> str:
    letters = list(text)
    for start, end in spans:
        letters[start:end] = " " * (end - start)
    return type(text)("".join(letters))


class QuestionKey(AnswerKey):
    """For one fact, whose subject is a whole question."""

    def __init__(self, fact: Fact, other_names: Iterable[str] = ()) -> None:
        super().__init__([fact], other_names)
        self._fact, asked = fact, words(fact.subject)
        self._stems = stems(fact.subject)
        # Pairs of the question's words in which a name is part of a longer one: "Porto Cup".
        self._pairs = {p for p in pairwise(asked) if not _GRAMMAR & set(p)}
        self._is_given_away = bool(self._vocabulary.mentions(fact.subject, echo=()))

    def mentions(self, text: str) -> list[Mention]:
        return super().mentions(self._without_echoes(text))

    def _without_echoes(self, text: str) -> str:
        """Less its citation marks, and the names that only repeat a part of the question."""
        text = _blanked(text, (found.span() for found in _CITATION.finditer(text)))
        if not self._is_given_away:
            return text

        def is_echo(each: Mention) -> bool:
            before, after = words(text[max(each.start - 60, 0) : each.start]), text[each.end :][:60]
            pairs = (*before[-1:], each.name[0]), (each.name[-1], *words(after)[:1])
            return any(pair in self._pairs for pair in pairs)

        found = self._vocabulary.mentions(text, echo=words(self._fact.subject))
        echoes = (m for m in found if m.name != words(self._fact.subject) and is_echo(m))
        return _blanked(text, ((each.start, each.end) for each in echoes))

    def _read(self, fact: Fact, output: str) -> Reading:
        if isinstance(output, Continuation) and not has_thought(output):
            # A base model answers in one line. What follows is other text.
            line = answer_line(output := first_option(output), fact.subject)
            if line and (end := output.find("\n", output.find(line) + len(line))) >= 0:
                output = type(output)(output[: end + 1])
        output = self._without_echoes(output)
        reading = super()._read(fact, output)
        if reading.answer and (rivals := list(self._rivals(output, reading.answer.start))):
            return read(output, fact.subject, self._vocabulary.including(rivals))
        return reading

    def _rivals(self, output: str, end: int) -> Iterator[Name]:
        """The names before `end` whose sentences add nothing else to the question."""
        text, answer = without_thought(output), self._fact.answer
        for start, stop in sentences(text, 0, len(text)):
            said, spans = located_words(sentence := text[start:stop])
            new = new_words(said, self._stems)
            if stop > end or not new or new[-1] - new[0] >= _LONGEST_RIVAL:
                continue
            name, written = said[new[0] : new[-1] + 1], [sentence[slice(*spans[i])] for i in new]
            if any(map(str.isdigit, answer)):
                is_alike = any(map(str.isdigit, "".join(written)))
            else:
                is_alike = answer.islower() or not any(word[0].islower() for word in written)
                is_alike &= not written[0][0].isdigit()
            is_part = any(holds(words(own), name) for own in self._fact.names)
            if is_alike and not is_part and not self._vocabulary.mentions(sentence, echo=()):
                yield name
