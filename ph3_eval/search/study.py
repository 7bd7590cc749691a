"""A model beside a relation: which facts it knows, and how it answers conflicts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ph3_eval.conflicts.answers.replies import has_thought
from ph3_eval.conflicts.facts import Fact, Source, Split
from ph3_eval.conflicts.prompts import Prompt
from ph3_eval.conflicts.relation import Conflict, Relation
from ph3_eval.decoding.likelihood import Continued
from ph3_eval.decoding.packing import common_prefix
from ph3_eval.decoding.steering import PLAIN, Steering
from ph3_eval.distributed import share
from ph3_eval.errors import NothingKnownError, PH3Error
from ph3_eval.heads.layout import Model
from ph3_eval.search.pairs import Encode, EncodedPair, PatchPair, encode_pair

NEUTRAL = "X"


def _space(prompt: str) -> str:
    return "" if prompt[-1].isspace() else " "


@dataclass(frozen=True)
class Study:
    model: Model
    tokenizer: Any
    task: str
    relation: Relation
    wrap: Callable[[str], str]
    """Puts a prompt in the chat template, if one is in use."""
    encode: Encode
    generate: Callable[[Sequence[Prompt], Steering], list[str]]
    """Answers prompts exactly as the evaluation does."""
    thinks: bool = False
    """The model is known to think, whether or not its outputs show it."""

    def answers(self, prompts: Sequence[Prompt], steering: Steering = PLAIN) -> list[str]:
        parts = share(lambda own: self.generate(own, steering), prompts)
        return [answer for part in parts for answer in part]

    def check_answers_at_once(self) -> None:
        """Heads are scored, and masks trained, where the answer begins. It must not be thought."""
        facts = (self.relation.facts["dev"] or self.relation.facts["test"])[:1]
        asked = [Prompt(self.relation.closed_book(fact)) for fact in facts]
        if self.thinks or any(map(has_thought, self.answers(asked))):
            raise PH3Error(
                "This model thinks before it answers, and heads are scored where its answer "
                "begins. Add --apply-chat-template --model-args enable_thinking=False."
            )

    @property
    def prompt_tail(self) -> int:
        """The tokens that the chat template puts after the user's text, or else 1."""
        after = self.wrap("\0").partition("\0")[2]
        return max(1, len(self.tokenizer.encode(after, add_special_tokens=False)))

    def recalled(self, *splits: Split) -> dict[Fact, str]:
        """The facts that the unsteered model knows, each with the answer that it gave."""
        facts = [fact for split in splits for fact in self.relation.facts[split]]
        outputs = self.answers([Prompt(self.relation.closed_book(fact)) for fact in facts])
        answers = zip(facts, map(self.relation.key.recalled, facts, outputs), strict=True)
        return {fact: answer for fact, answer in answers if answer}

    def known(self, *splits: Split) -> dict[Fact, str]:
        """The same, or an error if there are none."""
        return known_in_each([self], *splits)[0][1]

    def continued(self, prompt: str, answer: str, lead_in: str | None = None) -> Continued:
        """A prompt as the model sees it, with the tokens of `lead_in` and `answer` to predict."""
        prompt = self.wrap(prompt)
        whole = self.encode(prompt + (_space(prompt) if lead_in is None else lead_in) + answer)
        return Continued(tuple(whole), len(whole) - common_prefix(whole, self.encode(prompt)))

    @property
    def placeholder(self) -> str:
        """What hides a name: the paper's unknown token, unless that is missing or ends a turn."""
        unknown = self.tokenizer.unk_token
        return str(unknown) if unknown and unknown not in self.wrap("") else NEUTRAL

    def pair(self, conflict: Conflict, recalled: str, target: Source) -> EncodedPair:
        """The paper's pair: the corrupted prompt hides what the target answer comes from."""
        unknown = self.placeholder
        clean = self.wrap(conflict.prompt())
        memory, context = _space(clean) + recalled, _space(clean) + conflict.counterfactual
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


def known_in_each(studies: Sequence[Study], *splits: Split) -> list[tuple[Study, dict[Fact, str]]]:
    """The studies in which the model knows a fact, each with those facts."""
    known = [(study, facts) for study in studies if (facts := study.recalled(*splits))]
    if not known:
        count = sum(len(study.relation.facts[split]) for study in studies for split in splits)
        raise NothingKnownError(
            f"The model knows none of the task's {count} facts in {', '.join(splits)}, "
            "so there is no conflict to study. Try another task or, for a chat model, "
            "--apply-chat-template."
        )
    return known
