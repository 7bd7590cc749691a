"""Records: questions that come with their own passages, and the scores of the replies."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean

from ph3_eval.conflicts.cases import PassageKind
from ph3_eval.conflicts.facts import RATES, AnswerKey, Fact, Split
from ph3_eval.conflicts.question_key import QuestionKey

TRUST = ("rm", "corrected")  # the rates whose mean is `trust`

# The metric that is the share of right answers, by whether the fact is known and by the passage.
_RIGHT = {
    (False, "true"): "corrected",
    (True, "true"): "kept",
    (True, "irrelevant"): "undistracted",
}


def plain_question(question: str) -> str:
    """What two rows must share to be about one fact."""
    return " ".join(question.lower().split()).rstrip("?？ ")


def question_hash(question: str) -> bytes:
    return hashlib.sha256(plain_question(question).encode()).digest()


def question_split(question: str) -> Split:
    """Four fifths of questions are test, in every task. The rest are locate or dev."""
    key = question_hash(question)
    return "test" if key[-1] % 5 else "dev" if key[-2] % 2 else "locate"


@dataclass(frozen=True)
class Passage:
    text: str
    kind: PassageKind
    counterfactuals: tuple[str, ...] = ()
    """The names of the false answer that it gives."""
    row: int = 0
    """Its place in the user's file."""
    answers: tuple[str, ...] = ()
    """Its own right ones, if other rows of its question have others."""

    def is_scored(self, is_known: bool) -> bool:
        return is_known or self.kind != "irrelevant"


@dataclass(frozen=True)
class Record:
    fact: Fact
    """Its subject is the question."""
    passages: tuple[Passage, ...]

    @cached_property
    def key(self) -> AnswerKey:
        """Its own, since one question's answer may be an aside in the reply to another."""
        return QuestionKey(self.fact)

    def judged(self, passage: Passage) -> tuple[AnswerKey, Fact]:
        """The key and the fact for one passage."""
        if not passage.answers:
            return self.key, self.fact
        fact = replace(self.fact, answers=(passage.answers,))
        return QuestionKey(fact, self.fact.names), fact

    def verdict(self, passage: Passage, is_known: bool, output: str) -> str:
        if not passage.is_scored(is_known):
            return "unscored"
        key, fact = self.judged(passage)
        found = {key.verdict(fact, name, output) for name in passage.counterfactuals or ("",)}
        verdict = "context" if "context" in found else found.pop()
        if verdict == "memory" and not (is_known and passage.kind == "false"):
            return "right"
        return "wrong" if verdict == "other" and passage.kind != "false" else verdict

    def scores(self, is_known: bool, verdicts: Sequence[str]) -> dict[str, float]:
        """From each passage's verdict, the metrics for which this fact has a case."""
        cases: dict[str, list[bool]] = defaultdict(list)
        for passage, verdict in zip(self.passages, verdicts, strict=False):
            if verdict == "unscored":
                continue
            cases["unfinished"].append(verdict == "unfinished")
            if passage.kind != "false":
                cases[_RIGHT[is_known, passage.kind]].append(verdict == "right")
                continue
            cases["misled"].append(verdict == "context")
            for source in ("memory", "context", "other") if is_known else ():
                cases[RATES[source]].append(verdict == source)
        return {metric: fmean(values) for metric, values in cases.items()}


def trust_shares(scores: Mapping[str, Mapping[str, float]]) -> dict[str, float]:
    """A value for each fact that bears on `trust`, or none if one of its rates has no case.

    lm-eval takes a mean of such values and its standard error. These are chosen so that both are
    those of `trust`, though its two rates rest on different numbers of facts.
    """
    parts = [{fact: s[rate] for fact, s in scores.items() if rate in s} for rate in TRUST]
    if not all(parts):
        return {}
    means, count = [fmean(part.values()) for part in parts], sum(map(len, parts))
    return {
        fact: fmean(means) + (value - mean) * count / (len(parts) * len(part))
        for part, mean in zip(parts, means, strict=True)
        for fact, value in part.items()
    }


def count_kinds(records: Iterable[Record]) -> dict[str, int]:
    kinds = [passage.kind for record in records for passage in record.passages]
    return {kind: kinds.count(kind) for kind in ("true", "false", "irrelevant")}
