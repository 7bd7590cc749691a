"""A model beside a relation: which facts it knows, and how it answers conflicts."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from ph3_eval.conflicts.facts import RATES, Fact, Source, Split
from ph3_eval.conflicts.relation import Conflict, Relation
from ph3_eval.distributed import share
from ph3_eval.errors import PH3Error
from ph3_eval.heads.layout import Model
from ph3_eval.heads.mask import Mask
from ph3_eval.search.pairs import Encode, EncodedPair, PatchPair, encode_pair


@dataclass(frozen=True)
class Study:
    model: Model
    tokenizer: Any
    relation: Relation
    wrap: Callable[[str], str]
    """Puts a prompt in the chat template, if one is in use."""
    encode: Encode
    generate: Callable[[Mask | None, Sequence[str]], list[str]]
    """Answers wrapped prompts exactly as the evaluation does."""

    def answers(self, prompts: Sequence[str], mask: Mask | None = None) -> list[str]:
        parts = share(partial(self.generate, mask), [self.wrap(prompt) for prompt in prompts])
        return [answer for part in parts for answer in part]

    def known(self, *splits: Split) -> dict[Fact, str]:
        """The facts that the unsteered model knows, each with the answer that it gave."""
        facts = [fact for split in splits for fact in self.relation.facts[split]]
        outputs = self.answers([self.relation.closed_book(fact) for fact in facts])
        answers = zip(facts, map(self.relation.key.recalled, facts, outputs), strict=True)
        known = {fact: answer for fact, answer in answers if answer}
        if not known:
            raise PH3Error(
                f"The model knows none of the task's {len(facts)} facts in {', '.join(splits)}, "
                "so there is no conflict to study. Try another task or, for a chat model, "
                "--apply-chat-template."
            )
        return known

    def rates(self, conflicts: Sequence[Conflict], mask: Mask | None) -> dict[str, float]:
        outputs = self.answers([conflict.prompt() for conflict in conflicts], mask)
        counts = Counter(
            self.relation.key.verdict(conflict.fact, conflict.counterfactual, output)
            for conflict, output in zip(conflicts, outputs, strict=True)
        )
        return {rate: counts[verdict] / len(conflicts) for verdict, rate in RATES.items()}

    def pair(self, conflict: Conflict, recalled: str, target: Source) -> EncodedPair:
        """The paper's pair: the corrupted prompt hides what the target answer comes from."""
        tokens = (self.tokenizer.unk_token, self.tokenizer.pad_token, self.tokenizer.eos_token)
        unknown = next(token for token in tokens if token)
        clean = self.wrap(conflict.prompt())
        space = "" if clean[-1].isspace() else " "
        memory, context = space + recalled, space + conflict.counterfactual
        if target == "memory":
            pair = PatchPair(clean, self.wrap(conflict.prompt(subject=unknown)), memory, context)
        else:
            pair = PatchPair(clean, self.wrap(conflict.prompt(attribute=unknown)), context, memory)
        return encode_pair(pair, self.tokenizer, self.encode)

    def pairs(
        self, conflicts: Sequence[Conflict], known: dict[Fact, str], target: Source
    ) -> list[EncodedPair]:
        """The pairs of those conflicts whose two answers differ in their first token."""
        pairs = (self.pair(conflict, known[conflict.fact], target) for conflict in conflicts)
        distinct = [pair for pair in pairs if pair.answer != pair.rival]
        if not distinct:
            raise PH3Error(
                "Each true answer begins with the same token as its counterfactuals, so heads "
                "cannot be scored on this task. Choose another --task."
            )
        return distinct
