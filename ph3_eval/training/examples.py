"""What a method is trained on: prompts, each with the whole answer that should follow it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from random import Random
from statistics import fmean

import torch
from torch import Tensor

from ph3_eval.conflicts.answers.replies import answer_line
from ph3_eval.conflicts.facts import Source
from ph3_eval.conflicts.prompts import Prompt
from ph3_eval.conflicts.text import words
from ph3_eval.decoding.likelihood import Continued
from ph3_eval.errors import PH3Error
from ph3_eval.search.pairs import Encode
from ph3_eval.search.practice import VARIED, TrainingFact
from ph3_eval.search.study import Study

# How far, in logits, a right token must lead: in a conflict's answer, and anywhere else.
WIN, KEEP = 2.0, 0.5
_CLOSED_BOOK, _AGREEING = "no context", "a true context"


@dataclass(frozen=True)
class TrainingExample:
    group: str
    text: Continued
    """A prompt, then a lead-in such as "The capital is", then the answer and its ending."""
    lead_in: int
    """Its number of tokens."""
    margin: float
    rivals: tuple[int, ...] | None = None
    """The lead-in may go any way but to these tokens. With None, it must be followed."""
    ending: int = 0
    """The number of tokens after the answer."""

    def loss(self, logits: Tensor) -> Tensor:
        """A hinge, since a greedy answer needs each token to lead and gains nothing from more.

        The logarithm keeps a few hopeless examples from using up the KL budget.
        """
        targets, count = self.text.targets(logits.device), self.lead_in
        leads = _lead(logits[count:], targets[count:]).tensor_split(
            [len(targets) - count - self.ending]
        )
        short = [self.margin - leads[0], KEEP - leads[1]]
        if self.rivals is None:
            short.append(KEEP - _lead(logits[:count], targets[:count]))
        for rival in self.rivals or ():
            short.append(self.margin + _lead(logits[:count], targets.new_full([count], rival)))
        return torch.cat(short).relu().sum().div(WIN).log1p()


def _lead(logits: Tensor, tokens: Tensor) -> Tensor:
    """How far each position's token is ahead of the best other one."""
    others = logits.scatter(1, tokens[:, None], -torch.inf)
    return logits.gather(1, tokens[:, None])[:, 0] - others.amax(1)


@dataclass(frozen=True)
class _Known:
    item: TrainingFact
    lead_in: str | None
    """What the model itself writes before the answer."""
    answer: str
    """Empty for an unknown fact, whose passage is to be followed."""
    offered: list[str]
    """The answers that its contexts may give."""
    ending: str


def _ending(output: str, answer: str | None, encode: Encode) -> str:
    """The full stop and line break that end a closed-book reply, unless words follow `answer`."""
    line = answer_line(output)
    if not line or (answer and words(line)[-1:] != words(answer)[-1:]):
        return ""
    stop, after = "." * line.endswith("."), output.partition(line)[2]
    breaks = min(len(after) - len(after.lstrip("\n")), 2)
    # Some tokenizers make one token of a full stop and the blank line after it.
    written = encode("a" + stop + "\n" * breaks + "a")
    endings = [stop + "\n" * count for count in range(min(breaks, 1), breaks + 1)]
    whole = (e for e in endings if (own := encode("a" + e)) == written[: len(own)])
    return next(whole, endings[0])


def _own_replies(study: Study, items: Sequence[TrainingFact]) -> list[str]:
    """Closed-book replies, in the system prompt's style, or a mask would learn to disobey it.

    That prompt does not change which facts are known.
    """
    bare = study.answers([Prompt(item.question) for item in items])
    if not study.has_system:
        return bare
    styled = study.instructed_answers([item.question for item in items])

    def knows(item: TrainingFact, output: str) -> bool:
        return bool(item.key.recalled(item.fact, output))

    return [
        theirs if knows(item, theirs) == knows(item, own) else own
        for item, own, theirs in zip(items, bare, styled, strict=True)
    ]


class Sampler:
    """Draws examples, most often from the groups whose loss has lately been highest."""

    def __init__(
        self,
        study: Study,
        training_facts: dict[str, list[TrainingFact]],
        target: Source | None,
        seed: int,
        endings: bool = False,
    ) -> None:
        """With no target, every context is true. With `endings`, an answer is also to end as the
        model ends its own."""
        self._study, self._target, self._rng = study, target, Random(seed)
        every = [(name, item) for name, group in training_facts.items() for item in group]
        replies = _own_replies(study, [item for _, item in every])
        self._groups: dict[str, list[_Known]] = {}
        for (name, item), output in zip(every, replies, strict=True):
            answer = item.key.recalled(item.fact, output)
            false = item.counterfactuals(30, seed) if target else []
            ending = _ending(output, answer, study.encode) if endings else ""
            if answer and (false or not target):
                lead_in = output[: item.key.answer_start(item.fact, output)]
                own = _Known(item, lead_in, answer, false or [answer], ending)
            elif not answer and target != "memory" and item.can_correct:
                offered = [item.fact.answer] * max(len(false), 1) + false
                own = _Known(item, None, "", offered, ending)
            else:
                continue
            self._groups.setdefault(name, []).append(own)
        self.size = sum(map(len, self._groups.values()))
        if not self.size:
            raise PH3Error(
                f"The model knows none of the {len(every)} facts to train on. Try another task "
                "or, for a chat model, --apply-chat-template."
            )
        self._losses = dict.fromkeys(self._groups, 1.0)
        if known := [each for group in self._groups.values() for each in group if each.answer]:
            self._losses |= {_CLOSED_BOOK: 0.3, _AGREEING: 0.0}
            self._groups |= {_CLOSED_BOOK: known, _AGREEING: known}

    def draw(self, tokens: int) -> list[TrainingExample]:
        """Examples of about this many tokens in all."""
        examples: list[TrainingExample] = []
        weights = [(x + 0.08) / (2 if name in VARIED else 1) for name, x in self._losses.items()]
        while len(examples) < 4 or sum(len(example.text.tokens) for example in examples) < tokens:
            examples.append(self._example(self._rng.choices(list(self._losses), weights)[0]))
        return examples

    def note(self, examples: Sequence[TrainingExample], losses: Sequence[float]) -> None:
        for name, earlier in self._losses.items():
            own = [x for example, x in zip(examples, losses, strict=True) if example.group == name]
            if own:
                self._losses[name] += (fmean(own) - earlier) * (1 - 0.93 ** len(own))

    def _example(self, group: str) -> TrainingExample:
        known = self._rng.choice(self._groups[group])
        prompt, answer, margin, rival = known.item.question, known.answer, KEEP, None
        if group == _AGREEING:
            prompt = known.item.prompt(answer, self._rng)
        elif group != _CLOSED_BOOK:
            false = self._rng.choice(known.offered)
            prompt, margin = known.item.prompt(false, self._rng), WIN
            answer, rival = answer if self._target == "memory" else false, answer
        continued = partial(self._study.continued, prompt)
        bare = continued(answer, known.lead_in)
        ending = known.ending.removeprefix("." * answer.endswith("."))
        text = continued(answer + ending, known.lead_in)
        lead_in = min(continued("", (known.lead_in or "").rstrip()).tail, bare.tail - 1)
        example = partial(
            TrainingExample, group, text, lead_in, margin, ending=text.tail - bare.tail
        )
        if self._target == "memory":  # a model recalls some facts only after its own lead-in
            return example()
        # A rival that begins like the answer or the lead-in cannot be told from them.
        rivals = {continued(rival).first().tokens[-1]} if rival and lead_in else set()
        return example(rivals=tuple(rivals - set(text.tokens[-text.tail :])))
