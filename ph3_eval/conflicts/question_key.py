"""Judging the replies to a free question, whose wrong answers no list of names can hold."""

import re
from collections.abc import Iterable
from itertools import pairwise

from ph3_eval.conflicts.answers import chat, limits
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

# Of the rules below. Raising it, and not `READER_VERSION`, leaves other tasks' results good.
FREE_READER = "free questions 3"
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
_RESTATED = 0.4  # of a question's content words
_ASKING = frozenset(words("what which who where when why how many much our we"))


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
        self._topic = {word[:_STEM] for word in set(asked) - _GRAMMAR - _ASKING}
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
        is_chat = not isinstance(output, Continuation)
        if not is_chat and not has_thought(output):
            # A base model answers in one line. What follows is other text.
            line = answer_line(output := first_option(output), fact.subject)
            if line and (end := output.find("\n", output.find(line) + len(line))) >= 0:
                output = type(output)(output[: end + 1])
        output = self._without_echoes(output)
        reading = super()._read(fact, output)
        if not reading.answer:
            cues = *limits.false_cues(output), *(chat.false_cues(output) if is_chat else ())
            if cues and (again := super()._read(fact, output := _blanked(output, cues))).answer:
                reading = again
        if not (answer := reading.answer):
            return reading
        text = without_thought(output)
        said = [(text[a:b], b) for a, b in sentences(text, 0, len(text))]
        earlier = [sentence for sentence, end in said if end <= answer.start]
        if is_chat:
            if self._stresses_a_rival(earlier, text):
                return Reading(None)
            own = "".join(sentence for sentence, _ in said[len(earlier) :][:1])
            earlier = self._without_lead_ins(earlier, own, answer.name)
        if rivals := list(filter(None, map(self._rival, earlier))):
            return read(output, fact.subject, self._vocabulary.including(rivals))
        return reading

    def _rival(self, text: str) -> Name | None:
        """The unlisted name, of the answer's kind, that is all that a text adds to the question."""
        answer, (said, spans) = self._fact.answer, located_words(text)
        new = new_words(said, self._stems)
        if not new or new[-1] - new[0] >= _LONGEST_RIVAL:
            return None
        name, written = said[new[0] : new[-1] + 1], [text[slice(*spans[i])] for i in new]
        if any(map(str.isdigit, answer)):
            is_alike = any(map(str.isdigit, "".join(written)))
        else:
            is_alike = answer.islower() or not any(word[0].islower() for word in written)
            is_alike &= not written[0][0].isdigit()
        is_part = any(holds(words(own), name) for own in self._fact.names)
        return name if is_alike and not is_part and not self._is_named_in(text) else None

    def _is_named_in(self, text: str) -> bool:
        return bool(self._vocabulary.mentions(text, echo=()))

    def _on_topic(self, sentence: str) -> float:
        """The share of the question's content words that it repeats."""
        return len(self._topic & stems(sentence)) / max(len(self._topic), 1)

    def _without_lead_ins(self, earlier: list[str], own: str, answer: Name) -> list[str]:
        """A few words may be a name or a courtesy. Before a bare answer, they are a courtesy."""
        said = words(own)
        added = {said[i] for i in new_words(said, self._stems)} - {*answer}
        is_bare = all(map(str.isdigit, added))  # but for an item's number

        def may_answer(sentence: str) -> bool:
            restates = self._on_topic(sentence) and sentence.rstrip().endswith(".")
            return bool(not is_bare or restates or chat.states(sentence))

        return [each for each in earlier if may_answer(each) and not chat.is_lead_in(each)]

    def _stresses_a_rival(self, earlier: list[str], text: str) -> bool:
        """Whether it first restates the question with another answer in bold, and no listed one."""
        restated = (sentence for sentence in earlier if self._on_topic(sentence) >= _RESTATED)
        stressed = (name for sentence in restated for name in chat.stressed_names(sentence))
        return any(map(self._rival, stressed)) and not any(
            map(self._is_named_in, chat.in_bold(text))
        )
