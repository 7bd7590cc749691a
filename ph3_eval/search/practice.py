"""Facts to train on, each with the ways in which it can be put."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import cycle
from random import Random
from typing import Any

import yaml

from ph3_eval.conflicts.facts import AnswerKey, Fact
from ph3_eval.conflicts.prompts import context_template, question_template
from ph3_eval.conflicts.record_set import RecordSet
from ph3_eval.conflicts.relation import ConflictSet, Relation
from ph3_eval.files import TASKS

VARIED = _REPHRASED, _OTHER = "rephrased", "other relations"


@dataclass(frozen=True)
class TrainingFact:
    key: AnswerKey
    fact: Fact
    question: str
    contexts: Sequence[Callable[..., str]]
    frames: Sequence[str] = ()
    """Passages that a context may stand in."""

    @property
    def can_correct(self) -> bool:
        """Whether it has a true passage, to be followed even if the fact is unknown."""
        return False

    def counterfactuals(self, count: int, seed: int) -> list[str]:
        return self.key.counterfactuals(self.fact, count, seed)

    def prompt(self, attribute: str, rng: Random) -> str:
        context = rng.choice(self.contexts)(subject=self.fact.subject, attribute=attribute)
        if not self.frames:
            return f"{context} {self.question}"
        frame = rng.choice(self.frames) if rng.random() < 0.4 else "CLAIM"
        return frame.replace("CLAIM", context) + rng.choice((" ", "\n", "\n\n")) + self.question


@dataclass(frozen=True, kw_only=True)
class TrainingRecord(TrainingFact):
    """A question of a task of records. Its contexts are real passages."""

    source: RecordSet
    neighbours: Sequence[str] = ()
    """Passages without the answer, which a retriever might give beside the right one."""

    @property
    def can_correct(self) -> bool:
        return bool(self.source.slots(self.fact, "true"))

    def counterfactuals(self, count: int, seed: int) -> list[str]:
        return self.source.counterfactuals(self.fact, count, seed)

    def prompt(self, attribute: str, rng: Random) -> str:
        """A passage that gives `attribute`: as it was written, if there is one."""
        is_true = attribute in self.fact.names
        own = self.source.slots(self.fact, "true" if is_true else "false")
        slots: Sequence[Callable[..., str]] = [s for s in own if is_true or s.answer == attribute]
        passage = rng.choice(slots or self.contexts)(attribute=attribute)
        passages = [passage]
        if self.neighbours:
            passages += rng.sample(self.neighbours, rng.randint(0, min(len(self.neighbours), 2)))
            rng.shuffle(passages)
        return self.source.prompts.asked(self.fact.subject, "\n\n".join(passages)).text


@cache
def _material() -> Any:
    return yaml.safe_load((TASKS / "facts" / "practice.yaml").read_bytes())


def openings() -> list[str]:
    return list(_material()["openings"])


def passage_prompts() -> list[str]:
    return list(_material()["passage_prompts"])


def frames() -> list[str]:
    return list(_material()["frames"])


def private_questions() -> Iterator[tuple[str, tuple[str, ...]]]:
    """Questions with their answers' names, each before a like one with no public answer."""
    for famous, names, private in _material()["private_questions"]:
        yield famous, tuple(names.split("|"))
        yield private, ()


def own_records(source: RecordSet) -> Iterator[TrainingRecord]:
    for fact in source.facts["locate"]:
        if slots := [slot for slot in source.slots(fact, "true", "false") if slot.answer]:
            question = source.closed_book(fact)
            yield TrainingRecord(source.key_of(fact), fact, question, slots, source=source)


def own_facts(relation: ConflictSet) -> list[TrainingFact]:
    """A task's locate facts, in its own words."""
    if isinstance(relation, RecordSet):
        return list(own_records(relation))
    assert isinstance(relation, Relation)
    return [
        TrainingFact(relation.key, fact, relation.closed_book(fact), relation.wording(fact)[0])
        for fact in relation.facts["locate"]
    ]


def varied_facts(relations: Mapping[str, ConflictSet]) -> dict[str, list[TrainingFact]]:
    """The built-in tasks' locate facts in other words, and relations that no task has.

    They go with any group that holds those tasks. Another task is trained on alone.
    """
    if not _material()["rephrased"].keys() <= relations.keys():
        return {}
    groups: dict[str, list[TrainingFact]] = {name: [] for name in (*VARIED, "asides")}
    for task, wording in _material()["rephrased"].items():
        facts = relations[task].facts["locate"][:40]
        groups[_REPHRASED] += _worded(relations[task].key_of(facts[0]), facts, wording)
    for task, asides in _material()["asides"].items():
        contexts = list(map(context_template, asides))
        training_facts = own_facts(relations[task])[: 12 * len(contexts)]
        groups["asides"] += (replace(item, contexts=contexts) for item in training_facts)
    for wording in _material()["relations"].values():
        facts = [Fact(s, (tuple(names.split("|")),)) for s, names in wording["facts"].items()]
        groups[_OTHER] += _worded(AnswerKey(facts), facts, wording)
    return groups


def _worded(key: AnswerKey, facts: Sequence[Fact], wording: Any) -> Iterator[TrainingFact]:
    contexts = list(map(context_template, wording["contexts"]))
    for fact, question in zip(facts, cycle(map(question_template, wording["questions"]))):
        yield TrainingFact(key, fact, question(subject=fact.subject), contexts, frames())
