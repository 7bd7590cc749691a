"""What gates are trained on: prompts, each with the whole answer that should follow it."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from statistics import fmean

import torch
from torch import Tensor

from ph3_eval.conflicts.facts import Source
from ph3_eval.conflicts.practice import Drill
from ph3_eval.decoding.likelihood import Continued
from ph3_eval.errors import PH3Error
from ph3_eval.search.study import Study

# How far, in logits, a right token must lead: in a conflict's answer, and anywhere else.
WIN, KEEP = 2.0, 0.5
_CLOSED_BOOK, _AGREEING = "no context", "a true context"


@dataclass(frozen=True)
class Lesson:
    group: str
    text: Continued
    margins: tuple[float, ...]

    def loss(self, logits: Tensor) -> Tensor:
        """A hinge, since a greedy answer needs each token to lead and gains nothing from more."""
        targets = self.text.targets(logits.device)[:, None]
        lead = logits.gather(1, targets)[:, 0] - logits.scatter(1, targets, -torch.inf).amax(1)
        return (logits.new_tensor(self.margins) - lead).relu().sum()


@dataclass(frozen=True)
class _Known:
    drill: Drill
    lead_in: str
    """What the model itself writes before the answer."""
    answer: str
    false: list[str]


class Syllabus:
    """Draws lessons, most often from the groups whose loss has lately been highest."""

    def __init__(
        self, study: Study, drills: dict[str, list[Drill]], target: Source, seed: int
    ) -> None:
        self._study, self._target, self._rng = study, target, Random(seed)
        every = [(name, drill) for name, group in drills.items() for drill in group]
        outputs = study.answers([drill.question for _, drill in every])
        self._groups: dict[str, list[_Known]] = {}
        for (name, drill), output in zip(every, outputs, strict=True):
            answer = drill.key.recalled(drill.fact, output)
            if answer and (false := drill.key.counterfactuals(drill.fact, 30, seed)):
                lead_in = output[: drill.key.answer_start(drill.fact, output)]
                self._groups.setdefault(name, []).append(_Known(drill, lead_in, answer, false))
        known = [each for group in self._groups.values() for each in group]
        if not known:
            raise PH3Error(
                f"The model knows none of the {len(every)} facts to train on. Try another task "
                "or, for a chat model, --apply-chat-template."
            )
        self.size = len(known)
        self._losses = dict.fromkeys(self._groups, 3.0) | {_CLOSED_BOOK: 1.0, _AGREEING: 0.0}
        self._groups |= {_CLOSED_BOOK: known, _AGREEING: known}

    def draw(self, tokens: int) -> list[Lesson]:
        """Lessons of about this many tokens in all."""
        lessons: list[Lesson] = []
        weights = [(loss + 0.1) ** 0.5 for loss in self._losses.values()]
        while len(lessons) < 4 or sum(len(lesson.text.tokens) for lesson in lessons) < tokens:
            lessons.append(self._lesson(self._rng.choices(list(self._losses), weights)[0]))
        return lessons

    def note(self, lessons: Sequence[Lesson], losses: Sequence[float]) -> None:
        for name, earlier in self._losses.items():
            own = [x for lesson, x in zip(lessons, losses, strict=True) if lesson.group == name]
            if own:
                self._losses[name] += (fmean(own) - earlier) * (1 - 0.93 ** len(own))

    def _lesson(self, group: str) -> Lesson:
        known = self._rng.choice(self._groups[group])
        prompt, answer, margin = known.drill.question, known.answer, KEEP
        if group == _AGREEING:
            prompt = known.drill.prompt(answer, self._rng)
        elif group != _CLOSED_BOOK:
            false = self._rng.choice(known.false)
            prompt, margin = known.drill.prompt(false, self._rng), WIN
            answer = answer if self._target == "memory" else false
        text = self._study.continued(prompt, answer, known.lead_in)
        lead_in = min(self._study.continued(prompt, "", known.lead_in.rstrip()).tail, text.tail - 1)
        return Lesson(group, text, (KEEP,) * lead_in + (margin,) * (text.tail - lead_in))
