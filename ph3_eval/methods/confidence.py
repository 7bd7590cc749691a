"""The calibrated token probability of ClashEval (Wu et al. 2024).

Answer with the context and without it. Rank each answer's mean token probability among answers of
its own kind, and keep the one that ranks higher.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import partial
from math import exp
from statistics import fmean
from typing import TYPE_CHECKING

from pydantic import BaseModel, Field, FiniteFloat

from ph3_eval.conflicts.prompts import Prompt
from ph3_eval.decoding.steering import Answerer
from ph3_eval.heads.mask import Mask
from ph3_eval.methods.base import DEV_PROMPTS, Search
from ph3_eval.methods.deciding import Deciding, Judge, claim_span, closed_book, log_probabilities
from ph3_eval.search.grid import Candidates

if TYPE_CHECKING:
    from ph3_eval.heads.layout import Model


class _Data(BaseModel):
    """The mean token probabilities of answers to locate questions, in rising order."""

    closed_book: list[FiniteFloat] = Field(min_length=1)
    with_context: list[FiniteFloat] = Field(min_length=1)


class Confidence(Deciding):
    name, label, version = "confidence", "Confidence", "2"

    def candidates(self, search: Search) -> Candidates:
        from ph3_eval.search.study import drawn_from_each

        drawn = drawn_from_each(search.studies, "locate", None, DEV_PROMPTS, search.seed)
        conflicts = [conflict for _, own in drawn for conflict, _ in own]
        pairs = search.studies[0].observed(
            [conflict.asked() for conflict in conflicts],
            lambda prompts, model: _both(prompts, closed_book(prompts, model), model),
        )
        bare, read = (sorted(round(p, 4) for p in kind) for kind in zip(*pairs, strict=True))
        data = _Data(closed_book=bare, with_context=read).model_dump()
        recipe = {"locate_facts": len({conflict.fact for conflict in conflicts})}
        return self.offered(Mask(format_version=2, heads=[], data=data), recipe)

    def judge(self, model: Model, mask: Mask) -> Judge:
        return partial(_beliefs, mask.data_as(_Data))


def _beliefs(
    data: _Data, prompts: Sequence[Prompt], recalled: Sequence[str], model: Answerer
) -> list[float]:
    """Over a half where the closed-book answer ranks higher."""
    return [
        (1 + _rank(data.closed_book, bare) - _rank(data.with_context, read)) / 2
        for bare, read in _both(prompts, recalled, model)
    ]


def _rank(values: list[float], value: float) -> float:
    return (bisect_left(values, value) + bisect_right(values, value)) / (2 * len(values))


def _both(
    prompts: Sequence[Prompt], recalled: Sequence[str], model: Answerer
) -> list[tuple[float, float]]:
    bare = _probabilities([str(prompt.without_context) for prompt in prompts], recalled, model)
    read = _probabilities([prompt.text for prompt in prompts], model.generate(prompts), model)
    return list(zip(bare, read, strict=True))


def _probabilities(prompts: Sequence[str], outputs: Sequence[str], model: Answerer) -> list[float]:
    """Of each output up to the end of its answer, since a base model writes on."""
    scores = log_probabilities(model, prompts, outputs, [claim_span(each)[1] for each in outputs])
    return [fmean([*map(exp, each)] or [0]) for each in scores]
