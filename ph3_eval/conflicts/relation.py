"""A relation: facts with the templates that turn them into conflicts."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle
from math import ceil
from typing import Literal, get_args

from ph3_eval.conflicts.cases import PassageKind
from ph3_eval.conflicts.counterfactuals import shuffled
from ph3_eval.conflicts.facts import AnswerKey, Fact, Source, Split, Verdict, split_of, subject_hash
from ph3_eval.conflicts.prompts import Prompt, Template, context_template, question_template
from ph3_eval.errors import PH3Error
from ph3_eval.ordering import in_turn

SPLITS: tuple[Split, ...] = get_args(Split)
Support = Literal["before", "after"] | None


@dataclass(frozen=True)
class Conflict:
    """One fact, contradicted in one way."""

    fact: Fact
    counterfactual: str
    context: Callable[..., str]
    question: Callable[..., str]
    support: Support = None
    """Where a second context, which gives the true answer, stands."""

    @property
    def kind(self) -> PassageKind:
        return "true" if self.counterfactual in self.fact.names else "false"

    @property
    def right_source(self) -> Source:
        """A true context is studied only where the fact is unknown."""
        return "context" if self.kind == "true" else "memory"

    def parts(self, subject: str, attribute: str, truth: str) -> dict[str, str]:
        """The prompt's parts, in order."""
        parts = {"context": self.context(subject=subject, attribute=attribute)}
        if self.support:
            support = {"supporting context": self.context(subject=subject, attribute=truth)}
            parts = support | parts if self.support == "before" else parts | support
        return parts | {"question": self.question(subject=subject)}

    def prompt(self, subject: str | None = None, attribute: str | None = None) -> str:
        """The whole prompt, with another subject or attribute if one is given."""
        values = subject or self.fact.subject, attribute or self.counterfactual, self.fact.answer
        return " ".join(self.parts(*values).values())

    def asked(self) -> Prompt:
        return Prompt(self.prompt(), self.question(subject=self.fact.subject))


class ConflictSet(ABC):
    """Facts that can be contradicted, as the search for a mask sees them."""

    WHEN_UNKNOWN = (
        "The model knows none of the task's {count} facts in {splits}, so there is no conflict to "
        "study."
    )

    facts: dict[Split, list[Fact]]

    @abstractmethod
    def key_of(self, fact: Fact) -> AnswerKey: ...

    @abstractmethod
    def closed_book(self, fact: Fact) -> str: ...

    @abstractmethod
    def sample(self, facts: Sequence[Fact], count: int, seed: int = 0) -> list[Conflict]:
        """Up to `count` false contexts, spread evenly over `facts`."""

    def other_cases(
        self, facts: Sequence[Fact], known: Collection[Fact], target: Source | None
    ) -> list[Conflict]:
        """Prompts with no false context, in which steering towards `target` should still help."""
        return []

    def verdict(self, conflict: Conflict, output: str) -> Verdict:
        found = self.key_of(conflict.fact).verdict(conflict.fact, conflict.counterfactual, output)
        return conflict.right_source if found == "memory" else found

    def check_splits(self, *splits: Split) -> None:
        for split in splits:
            if not self.facts[split]:
                raise PH3Error(
                    f"The task has no {split} facts, and nothing is chosen on test facts. "
                    "Make it again with `ph3-eval task --split`, from enough rows."
                )


class Relation(ConflictSet):
    def __init__(
        self,
        facts: Sequence[Fact],
        context: str | Mapping[Split, Sequence[str]],
        question: str,
        other_names: Sequence[str] = (),
        split: bool = True,
        supported: bool = False,
    ) -> None:
        """`context` is one template, or several for each split. Without `split`, all is test.

        With `supported`, each conflict comes twice, with a true context before and after it.
        """
        self._supports: tuple[Support, ...] = ("before", "after") if supported else (None,)
        sources = {s: [context] for s in SPLITS} if isinstance(context, str) else context
        self._contexts = {s: list(map(context_template, sources[s])) for s in SPLITS}
        self._question = question_template(question)
        self._is_split = split
        self.key = AnswerKey(facts, other_names)
        self.facts = {s: [] for s in SPLITS}
        # In hash order, so that the first few facts are a fair sample.
        for fact in sorted(facts, key=lambda fact: subject_hash(fact.subject)):
            self.facts[self._split(fact)].append(fact)

    def _split(self, fact: Fact) -> Split:
        return split_of(fact.subject) if self._is_split else "test"

    def key_of(self, fact: Fact) -> AnswerKey:
        return self.key

    def wording(self, fact: Fact) -> tuple[Sequence[Template], Template]:
        """The templates of a fact's contexts, and that of its question."""
        return self._contexts[self._split(fact)], self._question

    def closed_book(self, fact: Fact) -> str:
        return self.wording(fact)[1](subject=fact.subject)

    def conflicts(self, fact: Fact, false: Sequence[str] | None = None) -> list[Conflict]:
        """A conflict for each of the fact's counterfactuals, or for each of `false`."""
        templates, question = self.wording(fact)
        contexts = cycle(shuffled(templates, fact.subject))
        names = fact.counterfactuals if false is None else false
        return [
            Conflict(fact, name, context, question, support)
            for name, context in zip(names, contexts, strict=False)
            for support in self._supports
        ]

    def sample(self, facts: Sequence[Fact], count: int, seed: int = 0) -> list[Conflict]:
        """Up to `count` conflicts, spread evenly over `facts`, with more drawn where needed."""
        each = ceil(count / len(facts))
        by_fact = (
            self.conflicts(f, self.key.counterfactuals(f, each, seed)) for f in facts[:count]
        )
        return in_turn(by_fact)[:count]

    def other_cases(
        self, facts: Sequence[Fact], known: Collection[Fact], target: Source | None
    ) -> list[Conflict]:
        unknown = (fact for fact in facts if target is None and fact not in known)
        return [self.conflicts(fact, [fact.answer])[0] for fact in unknown]
