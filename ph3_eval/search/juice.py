"""JuICE's choice of heads and strengths (Li, Chen and Tong 2025). `heads/dual.py` applies it."""

from collections.abc import Callable, Mapping, Sequence
from math import ceil

import torch
from torch import Tensor

from ph3_eval.conflicts.facts import RATES
from ph3_eval.conflicts.practice import frames
from ph3_eval.conflicts.relation import Conflict
from ph3_eval.decoding.likelihood import Continued
from ph3_eval.heads.dual import check_dual_run
from ph3_eval.heads.layout import Layout, Model, find_layout
from ph3_eval.heads.mask import Mask, scaled_heads
from ph3_eval.search.dev import Dev, best_on_dev
from ph3_eval.search.settings import Search
from ph3_eval.search.study import Study, known_in_each
from ph3_eval.search.sweep import probability_changes

FACTS = 4
FACTORS = {+1: (1, 3, 5, 10, 30), -1: (-1, -2, -5)}
HEADS = (5, 10)
MOST_ADDED, MOST_TAKEN = 5, {"memory": 3, "context": 5}
FINALISTS = 3

Setting = tuple[int, ...]  # the heads of each sign, the multiple added, and that taken away


def find_juice(studies: Mapping[str, Study], search: Search) -> Mask:
    every = list(studies.values())
    model, layout = every[0].model, find_layout(every[0].model)
    check_dual_run(model, layout)
    dev = Dev(every, search.dev_prompts, search.seed)
    kinds = _prompt_kinds(every, search)
    gains = {sign: consistent_gains(model, layout, kinds, FACTORS[sign]) for sign in FACTORS}

    few = Dev(every, ceil(search.dev_prompts / 4), search.seed)
    axes = HEADS, range(MOST_ADDED + 1), range(MOST_TAKEN[search.target] + 1)
    ranked = ascend(lambda each: few.rates(_mask(gains, each))[RATES[search.target]], axes)
    finalists: dict[str, tuple[str, Mask]] = {}
    for setting in ranked:
        mask = _mask(gains, setting)
        if mask.heads and len(finalists) < FINALISTS:
            finalists.setdefault(mask.sha256, ("{} heads, +{}, -{}".format(*setting), mask))
    candidates = dict(finalists.values()) or {"no head helps": mask}
    return best_on_dev(dev, candidates, search.target, {"locate_facts": len(kinds[0])})


def ascend(rate: Callable[[Setting], float], axes: Sequence[Sequence[int]]) -> list[Setting]:
    """The settings tried, best first, in searching one axis at a time until none gains."""
    best: Setting = (axes[0][0], 1, 1)
    rates = {best: rate(best)}
    while True:
        start = best
        for axis in (2, 1, 0):
            for value in axes[axis]:
                setting = (*best[:axis], value, *best[axis + 1 :])
                if setting not in rates:
                    rates[setting] = rate(setting)
            best = max(rates, key=rates.__getitem__)
        if best == start:
            return sorted(rates, key=lambda setting: -rates[setting])


def _prompt_kinds(studies: Sequence[Study], search: Search) -> list[list[Continued]]:
    """Known facts as closed-book, one-line and document prompts, with the target's first token."""
    study, known = known_in_each(studies, "locate")[0]
    lines = study.relation.sample(list(known)[:FACTS], min(FACTS, len(known)), search.seed)
    questions = [study.relation.closed_book(line.fact) for line in lines]
    kinds = [questions, [line.prompt() for line in lines], _documents(studies, study, lines)]
    answers = [known[c.fact] if search.target == "memory" else c.counterfactual for c in lines]
    return [[text.first() for text in map(study.continued, kind, answers)] for kind in kinds]


def _documents(studies: Sequence[Study], own: Study, lines: Sequence[Conflict]) -> list[str]:
    """From a task that has documents for the same facts, or else from a general passage."""
    for study in studies:
        if study is not own and study.relation.facts == own.relation.facts:
            return [study.relation.conflicts(c.fact, [c.counterfactual])[0].prompt() for c in lines]
    longest = sorted(frames(), key=len, reverse=True)
    claims = (c.context(subject=c.fact.subject, attribute=c.counterfactual) for c in lines)
    return [
        line.prompt().replace(claim, frame.replace("CLAIM", claim), 1)
        for line, claim, frame in zip(lines, claims, longest, strict=False)
    ]


def consistent_gains(
    model: Model, layout: Layout, kinds: Sequence[Sequence[Continued]], factors: Sequence[float]
) -> Tensor:
    """Each head's summed gain in probability, or 0 if it does not help on every kind of prompt."""
    helps = torch.ones(layout.shape, dtype=torch.bool)
    total = torch.zeros(layout.shape, dtype=torch.float64)
    for texts in kinds:  # a head that has failed on one kind is not tried on the next, longer one
        changes = probability_changes(model, layout, texts, helps, factors)
        helps &= changes > 0
        total += changes
    return total * helps


def _mask(gains: Mapping[int, Tensor], setting: Setting) -> Mask:
    count, added, taken = setting
    scales = 1.0 + added * _best(gains[+1], count) - taken * _best(gains[-1], count)
    scores = (gains[+1] - gains[-1]).round(decimals=6).tolist()
    return Mask(format_version=1, dual_run=True, heads=scaled_heads(scales.tolist()), scores=scores)


def _best(gains: Tensor, count: int) -> Tensor:
    """Which heads are among the `count` that gain most."""
    return (gains > 0) & (gains >= gains.flatten().sort(descending=True).values[:count][-1])
