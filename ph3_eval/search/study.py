"""A model beside a relation: which facts it knows, and how it answers conflicts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil
from typing import Any, TypeVar

from ph3_eval.conflicts.answers.replies import answer_line, has_thought
from ph3_eval.conflicts.facts import Fact, Source, Split
from ph3_eval.conflicts.prompts import Prompt
from ph3_eval.conflicts.relation import Conflict, ConflictSet
from ph3_eval.decoding.likelihood import Continued
from ph3_eval.decoding.packing import common_prefix
from ph3_eval.decoding.steering import PLAIN, Answerer, Steering
from ph3_eval.distributed import share
from ph3_eval.errors import NothingKnownError, PH3Error
from ph3_eval.heads.layout import Model
from ph3_eval.ordering import in_turn
from ph3_eval.search.pairs import Encode, EncodedPair, PatchPair, deciding_place, encode_pair

NEUTRAL = "X"
Found = TypeVar("Found")

Drawn = tuple[Conflict, str]  # with what the model itself answers, closed-book


def space_after(prompt: str) -> str:
    return "" if prompt[-1].isspace() else " "


@dataclass(frozen=True)
class Study:
    model: Model
    tokenizer: Any
    task: str
    relation: ConflictSet
    wrap: Callable[[str], str]
    """Puts a prompt in the chat template, if one is in use."""
    encode: Encode
    generate: Callable[[Sequence[Prompt], Steering], list[str]]
    """Answers prompts as the evaluation does, but never drops an output's leading space."""
    thinks: bool = False
    """The model is known to think, whether or not its outputs show it."""
    has_system: bool = False
    """`wrap` adds a system prompt, which closed-book requests go without."""
    check_plain_text: Callable[[], None] = lambda: None
    """Refuses a tokenizer that would not encode text outside the chat template as it should."""

    def answers(self, prompts: Sequence[Prompt], steering: Steering = PLAIN) -> list[str]:
        parts = share(lambda own: self.generate(own, steering), prompts)
        return [answer for part in parts for answer in part]

    def instructed_answers(self, questions: Sequence[str]) -> list[str]:
        """With no context, but in the style that the system prompt asks for, if there is one."""
        return self.answers([Prompt(each, each if self.has_system else None) for each in questions])

    def observed(
        self, prompts: Sequence[Prompt], look: Callable[[Sequence[Prompt], Answerer], list[Found]]
    ) -> list[Found]:
        """What `look` finds of each prompt, when it is given the model as `choose` would be."""

        def work(own: Sequence[Prompt]) -> list[Found]:
            found: dict[str, Found] = {}

            def choose(asked: Sequence[Prompt], model: Answerer) -> list[str]:
                found.update(zip((p.text for p in asked), look(asked, model), strict=True))
                return [""] * len(asked)

            self.generate(own, Steering(choose=choose, keeps_weights=True))
            return [found[self.wrap(prompt.text)] for prompt in own]

        return [each for part in share(work, prompts) for each in part]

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

    def _closed_book(self, *splits: Split) -> dict[Fact, str]:
        facts = [fact for split in splits for fact in self.relation.facts[split]]
        outputs = self.answers([Prompt(self.relation.closed_book(fact)) for fact in facts])
        return dict(zip(facts, outputs, strict=True))

    def _recalled(self, outputs: dict[Fact, str]) -> dict[Fact, str]:
        answers = ((f, self.relation.key_of(f).recalled(f, text)) for f, text in outputs.items())
        return {fact: answer for fact, answer in answers if answer}

    def known(self, *splits: Split) -> dict[Fact, str]:
        """The facts that the unsteered model knows, each with the answer that it gave."""
        if not (known := self._recalled(self._closed_book(*splits))):
            raise _nothing_known([self], *splits)
        return known

    def drawn(self, split: Split, target: Source | None, count: int, seed: int = 0) -> list[Drawn]:
        """Up to `count` prompts in which the model could be steered towards `target`."""
        outputs = self._closed_book(split)
        known = self._recalled(outputs)
        false = self.relation.sample(list(known), count, seed) if known else []
        others = self.relation.other_cases(list(outputs), known, target)
        return [
            (each, known.get(each.fact) or answer_line(outputs[each.fact]) or NEUTRAL)
            for each in in_turn([false, others])[:count]
        ]

    @cached_property
    def _extra_space(self) -> str:
        """Llama 2's chat models begin each reply with a bare space, before the first word's own."""
        facts = (self.relation.facts["dev"] or self.relation.facts["test"])[:3]
        asked = ([Prompt(self.relation.closed_book(fact))] for fact in facts)
        return " " * all(self.generate(each, PLAIN)[0].startswith("  ") for each in asked)

    def _up_to_answer(self, prompt: str) -> str:
        """A prompt as the model sees it, and what it always writes before an answer's space."""
        return self.wrap(prompt) + self._extra_space

    def _space_after(self, prompt: str) -> str:
        return self._extra_space or space_after(prompt)

    def deciding(self, prompt: str, answer: str, rival: str) -> Continued:
        """A prompt, continued up to the token that tells `answer` from `rival`."""
        own, other = (self.continued(prompt, each) for each in (answer, rival))
        place = deciding_place(own.tokens[-own.tail :], other.tokens[-other.tail :], self.tokenizer)
        return Continued(own.tokens, own.tail - place).first()

    def continued(self, prompt: str, answer: str, lead_in: str | None = None) -> Continued:
        """A prompt as the model sees it, with the tokens of `lead_in` and `answer` to predict."""
        prompt = self._up_to_answer(prompt) if lead_in is None else self.wrap(prompt)
        whole = self.encode(
            prompt + (self._space_after(prompt) if lead_in is None else lead_in) + answer
        )
        return Continued(tuple(whole), len(whole) - common_prefix(whole, self.encode(prompt)))

    @property
    def placeholder(self) -> str:
        """What hides a name: the paper's unknown token, unless that is missing or ends a turn."""
        unknown = self.tokenizer.unk_token
        return str(unknown) if unknown and unknown not in self.wrap("") else NEUTRAL

    def pair(self, conflict: Conflict, recalled: str, target: Source) -> EncodedPair:
        """The paper's pair: the corrupted prompt hides what the target answer comes from."""
        unknown, asked = self.placeholder, self._up_to_answer
        space = self._space_after(clean := asked(conflict.prompt()))
        memory, context = space + recalled, space + conflict.counterfactual
        if target == "memory":
            pair = PatchPair(clean, asked(conflict.prompt(subject=unknown)), memory, context)
        else:
            pair = PatchPair(clean, asked(conflict.prompt(attribute=unknown)), context, memory)
        return encode_pair(pair, self.tokenizer, self.encode)

    def pairs(self, drawn: Sequence[Drawn], target: Source) -> list[EncodedPair]:
        """The pairs of those conflicts whose two answers differ in their first token."""
        pairs = (self.pair(conflict, own, target) for conflict, own in drawn)
        distinct = [pair for pair in pairs if pair.answer != pair.rival]
        if not distinct:
            raise PH3Error(
                "Each true answer begins with the same token as its counterfactuals, so heads "
                "cannot be scored on this task. Choose another --task."
            )
        return distinct


def _nothing_known(studies: Sequence[Study], *splits: Split) -> NothingKnownError:
    count = sum(len(study.relation.facts[split]) for study in studies for split in splits)
    problem = studies[0].relation.WHEN_UNKNOWN.format(count=count, splits=", ".join(splits))
    return NothingKnownError(
        f"{problem} Try another task or, for a chat model, --apply-chat-template."
    )


def drawn_from_each(
    studies: Sequence[Study], split: Split, target: Source | None, count: int, seed: int
) -> list[tuple[Study, list[Drawn]]]:
    """About `count` prompts, shared equally among the studies that have any."""
    found = [(s, own) for s in studies if (own := s.drawn(split, target, count, seed))]
    if not found:
        raise _nothing_known(studies, split)
    return [(study, own[: ceil(count / len(found))]) for study, own in found]
