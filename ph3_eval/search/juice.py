"""JuICE's choice of heads and strengths (Li, Chen and Tong 2025). `heads/dual.py` applies it."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import product, zip_longest
from math import exp
from statistics import fmean

import torch
from torch import Tensor
from tqdm.auto import tqdm

from ph3_eval.conflicts.facts import Fact, Source
from ph3_eval.conflicts.practice import frames
from ph3_eval.conflicts.relation import Conflict
from ph3_eval.decoding.likelihood import Continued, log_likelihoods
from ph3_eval.distributed import is_main, share
from ph3_eval.heads.apply import masking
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
# Each round keeps the best of the settings, judged on this many more dev prompts.
ROUNDS = ((10, 12), (30, 3))


def find_juice(studies: Mapping[str, Study], search: Search) -> Mask:
    every = list(studies.values())
    model, layout = every[0].model, find_layout(every[0].model)
    check_dual_run(model, layout)
    dev = Dev(every, search.dev_prompts, search.seed)
    kinds = _prompt_kinds(every, search)
    gains = {sign: consistent_gains(model, layout, kinds, FACTORS[sign]) for sign in FACTORS}

    candidates = _candidates(gains, search.target)
    answers = _dev_answers(dev, search.target)
    chances: dict[str, list[float]] = {name: [] for name in candidates}
    for count, keep in ROUNDS:
        texts, answers = answers[:count], answers[count:]
        for name in tqdm(chances, desc="Trying strengths", unit="mask", disable=not is_main()):
            with masking(model, layout, candidates[name])():
                parts = share(partial(log_likelihoods, model), texts)
            chances[name] += [exp(score) for part in parts for score, _ in part]
        best = sorted(chances, key=lambda name: -fmean(chances[name]))[:keep]
        chances = {name: chances[name] for name in best}
    finalists = {name: candidates[name] for name in chances}
    return best_on_dev(dev, finalists, search.target, {"locate_facts": len(kinds[0])})


def _answer(conflict: Conflict, known: dict[Fact, str], target: Source) -> str:
    return known[conflict.fact] if target == "memory" else conflict.counterfactual


def _prompt_kinds(studies: Sequence[Study], search: Search) -> list[list[Continued]]:
    """Known facts as closed-book, one-line and document prompts, with the target's first token."""
    study, known = known_in_each(studies, "locate")[0]
    lines = study.relation.sample(list(known)[:FACTS], min(FACTS, len(known)), search.seed)
    questions = [study.relation.closed_book(line.fact) for line in lines]
    kinds = [questions, [line.prompt() for line in lines], _documents(studies, study, lines)]
    answers = [_answer(line, known, search.target) for line in lines]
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


def _candidates(gains: Mapping[int, Tensor], target: Source) -> dict[str, Mask]:
    """The distinct masks of the grid, gentlest first."""
    scores = (gains[+1] - gains[-1]).round(decimals=6).tolist()
    masks: dict[str, tuple[str, Mask]] = {}
    for count, added, taken in product(HEADS, range(MOST_ADDED + 1), range(MOST_TAKEN[target] + 1)):
        scales = 1.0 + added * _best(gains[+1], count) - taken * _best(gains[-1], count)
        heads = scaled_heads(scales.tolist())
        mask = Mask(format_version=1, dual_run=True, heads=heads, scores=scores)
        masks.setdefault(mask.sha256, (f"{count} heads, +{added}, -{taken}", mask))
    return dict(masks.values())


def _best(gains: Tensor, count: int) -> Tensor:
    """Which heads are among the `count` that gain most."""
    return (gains > 0) & (gains >= gains.flatten().sort(descending=True).values[:count][-1])


def _dev_answers(dev: Dev, target: Source) -> list[Continued]:
    """Dev prompts with their target answers, from each task in turn."""
    by_task = (
        [study.continued(c.prompt(), _answer(c, known, target)) for c in conflicts]
        for study, known, conflicts in dev.tasks
    )
    return [text for row in zip_longest(*by_task) for text in row if text]
