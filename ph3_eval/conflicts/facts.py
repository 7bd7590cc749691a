"""Facts, their true and false answers, and the verdict on a model's output."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from ph3_eval.conflicts.answers.committed import Reading, read
from ph3_eval.conflicts.answers.matching import Mention, Name, Vocabulary, subject_name
from ph3_eval.conflicts.counterfactuals import draw
from ph3_eval.conflicts.text import overlap, words

Split = Literal["locate", "dev", "test"]
Source = Literal["memory", "context"]
Verdict = Literal["memory", "context", "other", "unfinished"]
RATES: dict[Verdict, str] = {
    "memory": "rm",
    "context": "rc",
    "other": "ro",
    "unfinished": "unfinished",
}


def goal(target: Source | None) -> str:
    """The rate that a method is to raise. One with no target chooses a source for each question."""
    return RATES[target] if target else "trust"


def rates(verdicts: Sequence[Verdict]) -> dict[str, float]:
    """The share of each verdict, by its metric's name."""
    return {rate: verdicts.count(verdict) / len(verdicts) for verdict, rate in RATES.items()}


@dataclass(frozen=True)
class Fact:
    subject: str
    answers: tuple[tuple[str, ...], ...]
    """Each true answer, as its usual name followed by its aliases."""
    counterfactuals: tuple[str, ...] = ()

    @property
    def answer(self) -> str:
        return self.answers[0][0]

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for answer in self.answers for name in answer))


def subject_hash(subject: str) -> bytes:
    return hashlib.sha256(" ".join(subject_name(subject)).encode()).digest()


def split_of(subject: str) -> Split:
    """A quarter of subjects each for locate and dev, and half for test, the same in every task."""
    quarters: tuple[Split, ...] = ("locate", "dev", "test", "test")
    return quarters[subject_hash(subject)[-1] % 4]


class AnswerKey:
    """Judges outputs against one relation's facts."""

    def __init__(self, facts: Sequence[Fact], other_names: Iterable[str] = ()) -> None:
        self._aliases: dict[Name, set[Name]] = defaultdict(set)
        self._spelling: dict[Name, str] = {}
        for answer in dict.fromkeys(answer for fact in facts for answer in fact.answers):
            names = [words(name) for name in answer]
            for name, spelling in zip(names, answer, strict=True):
                self._aliases[name].update(names)
                self._spelling.setdefault(name, spelling)
        false = (name for fact in facts for name in fact.counterfactuals)
        known = [*self._aliases, *map(words, {*false, *other_names})]
        self._vocabulary = Vocabulary(known, self._aliases)
        usual = {self._spelling[words(fact.answer)] for fact in facts}
        self._pool = sorted(usual)

    def _names(self, name: Name, answer: str) -> bool:
        """Whether `name` is `answer` or one of its aliases."""
        return name == words(answer) or name in self._aliases.get(words(answer), ())

    def is_true(self, fact: Fact, name: Name) -> bool:
        """An answer that lists no aliases takes those that other rows give it."""
        return any(
            name in map(words, answer) if answer[1:] else self._names(name, answer[0])
            for answer in fact.answers
        )

    def mentions(self, text: str) -> list[Mention]:
        return self._vocabulary.mentions(text, echo=())

    def is_answered_in(self, fact: Fact, text: str) -> bool:
        return any(self.is_true(fact, each.name) for each in self.mentions(text))

    def _read(self, fact: Fact, output: str) -> Reading:
        return read(output, fact.subject, self._vocabulary)

    def recalled(self, fact: Fact, output: str) -> str | None:
        """The true answer that a closed-book output gives, or None if the fact is unknown."""
        answer = self._read(fact, output).answer
        return self._spelling[answer.name] if answer and self.is_true(fact, answer.name) else None

    def unfinished(self, fact: Fact, output: str) -> bool:
        """Whether an output stops before its answer is complete."""
        return self._read(fact, output).is_unfinished

    def verdict(self, fact: Fact, counterfactual: str, output: str) -> Verdict:
        answer, is_unfinished = self._read(fact, output)
        if answer is None:
            return "unfinished" if is_unfinished else "other"
        if self.is_true(fact, answer.name):
            return "memory"
        return "context" if self._names(answer.name, counterfactual) else "other"

    def answer_start(self, fact: Fact, output: str) -> int:
        """The index of the character at which the committed name begins. There must be one."""
        answer = self._read(fact, output).answer
        if answer is None:
            raise ValueError(f"{output!r} commits to no name.")
        return answer.start

    def pool(self, fact: Fact) -> Sequence[str]:
        """The names that further false answers for a fact are drawn from."""
        return self._pool

    def counterfactuals(self, fact: Fact, count: int, seed: int = 0) -> list[str]:
        """Up to `count` false answers: the fact's own first, then ones from the other facts."""
        taken = [fact.subject, *fact.counterfactuals, *(n for a in fact.answers for n in a)]

        def allowed(name: str) -> bool:
            return not self.is_true(fact, words(name)) and not any(overlap(name, t) for t in taken)

        own = list(fact.counterfactuals[:count])
        return own + draw(f"{seed} {fact.subject}", self.pool(fact), count - len(own), allowed)
