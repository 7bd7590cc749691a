"""Training gates.

The gates move to make the target answers win, while a penalty holds their KL divergence on
ordinary text at a budget. Steps follow the natural gradient, so they go furthest in the directions
that ordinary text feels least.
"""

from collections.abc import Iterator
from functools import partial
from itertools import cycle
from math import cos, pi, sqrt
from typing import Any

import torch
from torch import Tensor
from tqdm.auto import trange

from ph3_eval.distributed import gather, is_main
from ph3_eval.heads.hooks import gated
from ph3_eval.heads.layout import Layout, Model, find_layout
from ph3_eval.heads.mask import Mask, scaled_heads
from ph3_eval.methods.base import Search
from ph3_eval.methods.gates.own_text import curvature, sampled_budget
from ph3_eval.search.grid import Axis, Candidates
from ph3_eval.search.practice import own_facts, varied_facts
from ph3_eval.training.divergence import KLBudget, Penalty
from ph3_eval.training.examples import Sampler
from ph3_eval.training.gradient import mean_gradient

EXAMPLE_TOKENS = 400  # in each step
TEXTS = 2  # of ordinary text, in each step
STEP = 0.45
MOMENTUM = 0.7
DAMPING = 0.1  # times the budget: the least curvature that any direction counts as having
CHECKS = (0.7, 1.0)  # the shares of training after which the gates are tried on dev


def learn_gates(search: Search) -> Candidates:
    study, options = search.studies[0], search.options
    study.check_plain_text()
    layout, relations = find_layout(study.model), {s.task: s.relation for s in search.studies}
    facts = {name: own_facts(relation) for name, relation in relations.items()}
    sampler = Sampler(study, facts | varied_facts(relations), search.target, search.seed)
    text = sampled_budget(study.model, layout, study.encode, search.seed)

    masks, checks = {}, {round(options.steps * part) for part in CHECKS}
    for step, gates in enumerate(train(study.model, layout, sampler, text, options), 1):
        if step in checks:
            masks[step] = _as_mask(_within_budget(gates, layout, text, options.max_kl))
    recipe = {"locate_facts": sampler.size}
    return Candidates({"step": Axis(list(masks))}, lambda step: masks[step], recipe)


def _as_mask(gates: Tensor) -> Mask:
    scores = (gates.double() - 1).round(decimals=4).tolist()
    return Mask(format_version=1, heads=scaled_heads(gates.tolist()), scores=scores)


def _within_budget(gates: Tensor, layout: Layout, text: KLBudget, budget: float) -> Tensor:
    strength = text.strength_within(budget, lambda share: gated(layout, 1 + (gates - 1) * share))
    return 1 + (gates - 1) * strength


def train(
    model: Model, layout: Layout, sampler: Sampler, text: KLBudget, options: Any
) -> Iterator[Tensor]:
    """The gates, as [layers, heads], after each step."""
    damping = DAMPING * options.max_kl
    curvatures, directions = torch.linalg.eigh(curvature(model, layout, text.training))
    # In these coordinates a step of one length costs about the same divergence in any direction.
    basis = gather((directions / (1 + curvatures.clamp(min=0) / damping).sqrt()).float())[0]
    gradient = partial(mean_gradient, model, partial(gated, layout))
    gates, velocity = torch.ones(layout.shape), torch.zeros(len(basis))
    texts, size = cycle(text.training), 0.0
    penalty = Penalty(0.2 / sqrt(2 * options.max_kl * damping), options.max_kl)

    for step in trange(options.steps, desc="Training gates", unit="step", disable=not is_main()):
        examples = sampler.draw(EXAMPLE_TOKENS)
        losses, control = gradient(gates, [(example.text, example.loss) for example in examples])
        sampler.note(examples, losses)
        batch = [next(texts) for _ in range(TEXTS)]
        divergences, damage = gradient(gates, [(t, partial(text.divergence, t)) for t in batch])

        control, damage = control @ basis, damage @ basis
        size += (float(control.norm()) - size) / min(step + 1, 10)
        direction = control / max(size, 1e-9) + penalty.after(divergences) * damage
        velocity.lerp_(direction / max(1.0, float(direction.norm()) / 1.5), 1 - MOMENTUM)
        length = STEP * (1 + cos(pi * step / options.steps)) / 2
        gates = gates - length * (basis @ velocity).view_as(gates)
        yield gates
