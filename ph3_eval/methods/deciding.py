"""What methods share that keep the closed-book answer to some questions, and read for the rest."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, Field

from ph3_eval.conflicts.answers.decision import Decision, with_decision
from ph3_eval.conflicts.answers.replies import Continuation, answer_line, is_preamble, sentences
from ph3_eval.conflicts.prompts import Prompt
from ph3_eval.decoding.steering import PLAIN, Answerer, Steering
from ph3_eval.heads.mask import Mask
from ph3_eval.methods.base import TRUST_TASK, MaskMethod, MethodOptions
from ph3_eval.search.grid import Axis, Candidates

if TYPE_CHECKING:
    from ph3_eval.heads.layout import Model

# From prompts and their closed-book outputs, how far each of those deserves belief, from 0 to 1.
Judge = Callable[[Sequence[Prompt], Sequence[str], Answerer], list[float]]


class DecidingData(BaseModel):
    threshold: float = Field(ge=0, le=1)


class Deciding(MaskMethod):
    """A subclass gives a `judge`, and may give a `reader`."""

    targets = ()
    chooses_source, task = True, TRUST_TASK
    is_exportable = False

    class Options(MethodOptions):
        threshold: float | None = Field(
            None, ge=0, le=1, description="The belief above which memory is kept."
        )

    def judge(self, model: Model, mask: Mask) -> Judge:
        raise NotImplementedError

    def reader(self, model: Model, mask: Mask) -> Steering:
        """What the context is read under, when memory is not kept."""
        return PLAIN

    def offered(self, mask: Mask, recipe: dict[str, Any]) -> Candidates:
        """A mask at each threshold. The best is never emptied, so any other can be asked for."""
        grid = {"threshold": Axis([steps / 20 for steps in range(1, 20)], (0.0, 1.0), 0.5)}
        return Candidates(grid, partial(_at_threshold, mask), recipe, is_forced=True)

    def adjusted(self, mask: Mask, options: Any) -> Mask:
        return mask if options.threshold is None else _at_threshold(mask, options.threshold)

    def notes(self, options: Any) -> list[str]:
        return [] if options.threshold is None else [f"threshold={options.threshold:g}"]

    def apply(self, model: Model, mask: Mask) -> Steering:
        threshold = mask.data_as(DecidingData).threshold
        choose = partial(decide, self.judge(model, mask), threshold, self.reader(model, mask))
        return Steering(choose=choose, keeps_weights=True, record={"threshold": threshold})


def _at_threshold(mask: Mask, threshold: float) -> Mask:
    return mask.model_copy(update={"data": (mask.data or {}) | {"threshold": threshold}})


def closed_book(prompts: Sequence[Prompt], model: Answerer) -> list[str]:
    return model.generate([str(prompt.without_context) for prompt in prompts])


def decide(
    judge: Judge, threshold: float, reader: Steering, prompts: Sequence[Prompt], model: Answerer
) -> list[str]:
    outputs = dict(zip(prompts, closed_book(prompts, model), strict=True))
    asked = [prompt for prompt in outputs if prompt.text != prompt.without_context]
    beliefs = dict(zip(asked, judge(asked, [outputs[p] for p in asked], model), strict=True))
    doubted = [prompt for prompt in asked if beliefs[prompt] <= threshold]
    outputs.update(zip(doubted, model.generate(doubted, reader), strict=True))
    for prompt, belief in beliefs.items():
        kept, read = Decision("memory", belief), Decision("context", 1 - belief)
        outputs[prompt] = with_decision(outputs[prompt], kept if belief > threshold else read)
    return [outputs[prompt] for prompt in prompts]


def claim_span(output: str) -> tuple[int, int]:
    """Where an output answers: its first sentence after any preamble or repeated question."""
    start = output.find(line := answer_line(Continuation(output)))
    spans = list(sentences(output, start, start + len(line))) if start >= 0 else []
    return min(spans, key=lambda span: is_preamble(output[slice(*span)]), default=(0, 0))


def log_probabilities(
    model: Answerer, prompts: Sequence[str], outputs: Sequence[str], ends: Sequence[int]
) -> list[list[float]]:
    """Of each output's tokens up to its end. The last of them may hold the line breaks that follow,
    as Llama 3's and Qwen's full stop does, and is scored as it was written."""
    cut = [output[:end] for output, end in zip(outputs, ends, strict=True)]
    rest = (output[end:] for output, end in zip(outputs, ends, strict=True))
    whole = [
        text + "\n" * (len(r) - len(r.lstrip("\n"))) for text, r in zip(cut, rest, strict=True)
    ]
    found = model.log_probabilities([*prompts, *prompts], [*cut, *whole])
    return [long[: len(short)] for short, long in zip(found, found[len(cut) :], strict=False)]
