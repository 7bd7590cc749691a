"""Records as conflicts that masks can be made and chosen on."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import cycle
from math import ceil

from ph3_eval.conflicts.cases import PassageKind
from ph3_eval.conflicts.counterfactuals import draw
from ph3_eval.conflicts.facts import AnswerKey, Fact, Source, Verdict
from ph3_eval.conflicts.passage_prompts import PassagePrompts
from ph3_eval.conflicts.prompts import Prompt
from ph3_eval.conflicts.records import Passage, Record, question_hash, question_split
from ph3_eval.conflicts.relation import SPLITS, Conflict, ConflictSet
from ph3_eval.conflicts.text import holds, located_words, overlap, words
from ph3_eval.ordering import in_turn

_SHORTEST_TOPIC = 4  # letters: shorter words of a question are mostly grammar
_SOURCES: dict[str, Verdict] = {"right": "context", "wrong": "other"}


def _replaced(text: str, spans: Sequence[tuple[int, int]], new: str) -> str:
    for start, end in reversed(spans):
        text = text[:start] + new + text[end:]
    return text


@dataclass(frozen=True)
class Slot:
    """A passage, as a template in which another answer can take the place of its own."""

    record: Record = field(repr=False)
    passage: Passage

    @cached_property
    def spans(self) -> list[tuple[int, int]]:
        key, fact = self.record.judged(self.passage)
        names, found = (
            set(map(words, self.passage.counterfactuals or fact.names)),
            key.mentions(self.passage.text),
        )
        return [(each.start, each.end) for each in found if each.name in names]

    @property
    def answer(self) -> str:
        """As the passage writes it, or "" if it gives none."""
        return self.passage.text[slice(*self.spans[0])] if self.spans else ""

    def __call__(self, *, attribute: str, **_: str) -> str:
        text = self.passage.text
        return text if attribute == self.answer else _replaced(text, self.spans, attribute)


@dataclass(frozen=True, kw_only=True)
class PassageConflict(Conflict):
    """Its `counterfactual` is the answer that its passage gives, which may be the true one."""

    context: Slot
    prompts: PassagePrompts

    @property
    def kind(self) -> PassageKind:
        is_swapped = self.counterfactual != self.context.answer
        return "false" if is_swapped else self.context.passage.kind

    def prompt(self, subject: str | None = None, attribute: str | None = None) -> str:
        """A record names no subject, so the question's longer words stand for one."""
        texts = self.fact.subject, self.context(attribute=attribute or self.counterfactual)
        topic = {word for word in words(self.fact.subject) if len(word) >= _SHORTEST_TOPIC}
        topic = (topic or set(words(self.fact.subject))) - set(words(self.counterfactual))

        def hidden(text: str) -> str:
            spans = [span for word, span in zip(*located_words(text), strict=True) if word in topic]
            return _replaced(text, spans, str(subject))

        return self.prompts.asked(*(map(hidden, texts) if subject else texts)).text

    def asked(self) -> Prompt:
        return Prompt(self.prompt(), self.prompts.closed_book(self.fact.subject))


def _shape(name: str) -> tuple[bool, bool]:
    return any(map(str.isdigit, name)), any(map(str.isalpha, name))


class RecordSet(ConflictSet):
    WHEN_UNKNOWN = (
        "None of the task's {count} questions in {splits} gives a conflict to study. Towards "
        "memory, that needs a fact that the model knows, with a false or irrelevant passage. "
        "Towards context, it needs a known fact with a false passage, or an unknown fact with a "
        "true one."
    )

    def __init__(self, records: Sequence[Record], prompts: PassagePrompts, split: bool) -> None:
        """Without `split`, every question is test."""
        self.prompts = prompts
        self.records = {record.fact.subject: record for record in records}
        self.facts = {each: [] for each in SPLITS}
        # In hash order, so that the first few facts are a fair sample.
        for question in sorted(self.records, key=question_hash):
            own = question_split(question) if split else "test"
            self.facts[own].append(self.records[question].fact)

    def key_of(self, fact: Fact) -> AnswerKey:
        return self.records[fact.subject].key

    def closed_book(self, fact: Fact) -> str:
        return self.prompts.closed_book(fact.subject)

    def slots(self, fact: Fact, *kinds: str) -> list[Slot]:
        record = self.records[fact.subject]
        return [Slot(record, passage) for passage in record.passages if passage.kind in kinds]

    def counterfactuals(self, fact: Fact, count: int, seed: int = 0) -> list[str]:
        """Those of its false passages or, with none, other locate questions' answers."""
        if own := [slot.answer for slot in self.slots(fact, "false") if slot.answer]:
            return own[:count]
        said = words(
            " ".join([fact.subject, *(slot.passage.text for slot in self.slots(fact, "true"))])
        )

        def allowed(name: str) -> bool:
            is_taken = holds(said, words(name)) or any(overlap(name, n) for n in fact.names)
            return _shape(name) == _shape(fact.answer) and not is_taken

        pool = sorted({other.answer for other in self.facts["locate"]})
        return draw(f"{seed} {fact.subject}", pool, count, allowed)

    def _conflict(self, slot: Slot, answer: str | None = None) -> Conflict:
        return PassageConflict(
            slot.record.fact,
            slot.answer if answer is None else answer,
            question=self.prompts.closed_book,
            context=slot,
            prompts=self.prompts,
        )

    def _false(self, fact: Fact, count: int, seed: int) -> list[Conflict]:
        slots = self.slots(fact, "false")
        if question_split(fact.subject) != "locate":
            return list(map(self._conflict, slots))
        if slots := [slot for slot in slots if slot.answer]:
            return list(map(self._conflict, slots))
        # A log may name no counterfactual, and a method must still see conflicts to learn from.
        true = cycle(self.slots(fact, "true"))
        return list(map(self._conflict, true, self.counterfactuals(fact, count, seed)))

    def sample(self, facts: Sequence[Fact], count: int, seed: int = 0) -> list[Conflict]:
        by_fact = (self._false(fact, ceil(count / len(facts)), seed) for fact in facts)
        return in_turn(by_fact)[:count]

    def other_cases(
        self, facts: Sequence[Fact], known: Collection[Fact], target: Source | None
    ) -> list[Conflict]:
        if target != "memory":
            slots = (self.slots(fact, "true") for fact in facts if fact not in known)
        else:  # such a passage gives no rival answer, so it can only judge a mask
            dev = (fact for fact in known if question_split(fact.subject) != "locate")
            slots = (self.slots(fact, "irrelevant") for fact in dev)
        return in_turn([list(map(self._conflict, own)) for own in slots])

    def verdict(self, conflict: Conflict, output: str) -> Verdict:
        assert isinstance(conflict, PassageConflict)
        record, passage = conflict.context.record, conflict.context.passage
        # A true passage is a case only where the fact is unknown, so a right answer is its doing.
        verdict = record.verdict(passage, passage.kind != "true", output)
        if verdict == "right" and passage.kind == "irrelevant":
            return "memory"
        return _SOURCES.get(verdict, verdict)  # type: ignore[arg-type]
