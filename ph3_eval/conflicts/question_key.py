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
    only_introduces,
    sentences,
)
from ph3_eval.conflicts.answers.thought import without_thought
from ph3_eval.conflicts.facts import AnswerKey, Fact
from ph3_eval.conflicts.text import holds, located_words, words

# Of the rules below. Raising it, and not `READER_VERSION`, leaves other tasks' results good.
FREE_READER = "free questions 2"
_CITATION = re.compile(r"(?<=\S) ?\[\d{1,2}\]")
_GRAMMAR = frozenset(
    words(
        "a an the is are was were be been has have had do does did will would it its s they he she "
        "that this there of in on at to by for from as with about around approximately and or i my "
        "think believe say answer called named known located actually well yes no not sure ok hmm "
        "true false correct incorrect right wrong certainly course okay"
    )
)
_LINKS = frozenset(words("is are was were s"))
_AMOUNT = re.compile(r"\W*\d++(?![.)] )")  # and not the number of an item in a list
# The words with which a rule sets a limit or a condition. They neither deny nor suppose.
_OF_A_RULE = re.compile(
    r"""(?: \b(?:can)?not | n['’]t | \bnever ) (?= \ (?:to\ )? (?: exceed | (?:\w+\ ){0,2}
            (?:more|less|fewer|longer|later|earlier|higher|lower)\ than ) )
        | \b(?:if|unless) (?= \ (?:you|we)\ (?! (?:are\ |were\ )?
            (?:sa[iy]|mean|think|assum|suppos|believ|trust|go(?:ing)?\ by) ) )""",
    re.I | re.VERBOSE,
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
        if reading == Reading(None) and not isinstance(output, Continuation):
            output = _blanked(output, (found.span() for found in _OF_A_RULE.finditer(output)))
            reading = again if (again := super()._read(fact, output)).answer else reading
        if rivals := list(self._rivals(output, reading)):
            return read(output, fact.subject, self._vocabulary.including(rivals))
        return reading

    def _rivals(self, output: str, reading: Reading) -> Iterator[Name]:
        """The names before the answer whose sentences add nothing else to the question."""
        answer = self._fact.answer
        for sentence in self._earlier_sentences(output, reading):
            said, spans = located_words(sentence)
            new = new_words(said, self._stems)
            if not new or new[-1] - new[0] >= _LONGEST_RIVAL:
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

    def _earlier_sentences(self, output: str, reading: Reading) -> list[str]:
        """Those before the answer's own, less the greetings and headings of a chat model."""
        if not (answer := reading.answer):
            return []
        text = without_thought(output)
        spans = list(sentences(text, 0, len(text)))
        earlier = [text[start:stop] for start, stop in spans if stop <= answer.start]
        if isinstance(output, Continuation) or not earlier:
            return earlier
        own = words(text[slice(*spans[len(earlier)])])
        adds = {own[i] for i in new_words(own, self._stems)} - set(answer.name)
        is_plain = reading.is_direct or all(map(str.isdigit, adds))  # as an item's number
        return [each for each in earlier if not self._leads_in(each, is_plain)]

    def _leads_in(self, sentence: str, to_plain_answer: bool) -> bool:
        """A lone word may be a name or a courtesy. What follows it tells which."""
        said, line = words(sentence), sentence.strip()
        is_on_topic = any(word[:_STEM] in self._stems for word in set(said) - _GRAMMAR)
        states = _LINKS & set(said) or _AMOUNT.match(line) or (is_on_topic and line.endswith("."))
        greets = line.rstrip("*").endswith(("!", ","))
        return only_introduces(line) or (not states and (greets or to_plain_answer))
