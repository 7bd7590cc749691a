"""A relation in which each fact is a sentence of its own to complete."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

from ph3_eval.conflicts.answers.committed import Reading
from ph3_eval.conflicts.answers.replies import Continuation, has_thought, sentences
from ph3_eval.conflicts.facts import AnswerKey, Fact
from ph3_eval.conflicts.prompts import Template, context_template, question_template
from ph3_eval.conflicts.relation import Relation


@dataclass(frozen=True)
class Completion:
    fact: Fact
    opening: str
    """A template of the sentence up to its answer."""
    rivals: tuple[str, ...]
    """False answers of the same kind as the true one."""


class _Key(AnswerKey):
    def __init__(self, completions: Sequence[Completion], other_names: Iterable[str]) -> None:
        self._rivals = {each.fact: each.rivals for each in completions}
        names = {*other_names}.union(*self._rivals.values())
        super().__init__(list(self._rivals), names)

    def pool(self, fact: Fact) -> Sequence[str]:
        return self._rivals[fact]

    def _read(self, fact: Fact, output: str) -> Reading:
        """A base model answers in the sentence that it completes. What follows is other text."""
        if isinstance(output, Continuation) and not has_thought(output):
            _, end = next(sentences(output, 0, len(output)), (0, len(output)))
            output = type(output)(output[:end])
        return super()._read(fact, output)


@cache
def _wording(opening: str) -> tuple[Sequence[Template], Template]:
    return [context_template(opening + " {{attribute}}.")], question_template(opening)


class Completions(Relation):
    """The context is the sentence with a false answer, and the question is its opening."""

    def __init__(self, completions: Sequence[Completion], other_names: Iterable[str] = ()) -> None:
        self._openings = {each.fact: each.opening for each in completions}
        super().__init__(list(self._openings), "{{attribute}}", "{{subject}}")
        self.key = _Key(completions, other_names)

    def wording(self, fact: Fact) -> tuple[Sequence[Template], Template]:
        return _wording(self._openings[fact])
