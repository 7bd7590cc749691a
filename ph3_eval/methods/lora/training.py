"""Training an adapter: Adam on the target answers, with a penalty that holds the KL budget."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import cycle
from math import cos, pi
from typing import Any

import torch
from torch import Tensor
from tqdm.auto import trange

from ph3_eval.decoding.likelihood import Continued
from ph3_eval.distributed import gather, is_main
from ph3_eval.heads.layout import find_layout
from ph3_eval.heads.low_rank import adapter_files
from ph3_eval.heads.mask import Mask
from ph3_eval.methods.base import Search
from ph3_eval.methods.lora.factors import Factors
from ph3_eval.methods.lora.material import ordinary_texts, real_passages
from ph3_eval.methods.lora.unread import Unread
from ph3_eval.search.grid import Axis, Candidates
from ph3_eval.search.practice import TrainingRecord, own_facts, varied_facts
from ph3_eval.training.divergence import KLBudget, Penalty, plain_predictions
from ph3_eval.training.examples import Sampler
from ph3_eval.training.gradient import Loss, mean_gradient

EXAMPLE_TOKENS = 640  # in each step
UNREAD_SHARE = 0.6  # of those, towards memory
TEXTS = 2  # of ordinary text, in each step
MOST_TEXTS, HELD_OUT = 120, 16
WARM_UP = 8  # steps
PENALTY = 0.1  # at first, the loss that a divergence of one whole budget counts as

Gradient = Callable[[Tensor, Sequence[tuple[Continued, Loss]]], tuple[list[float], Tensor]]


class _Batches:
    """The examples of each step."""

    def __init__(self, search: Search) -> None:
        study, relations = search.studies[0], {s.task: s.relation for s in search.studies}
        facts = {name: own_facts(relation) for name, relation in relations.items()}
        if varied := varied_facts(relations):
            facts |= varied | {"real passages": real_passages()}
        true_only = search.options.true_only
        target = None if true_only else search.target
        self.sampler = Sampler(study, facts, target, search.seed, endings=True)
        records = [f for own in facts.values() for f in own if isinstance(f, TrainingRecord)]
        is_unread = search.target == "memory" and not true_only
        self._unread = Unread(study, records * is_unread, search.seed)

    def gradient(self, gradient: Gradient, values: Tensor) -> Tensor:
        unread = self._unread.draw(round(UNREAD_SHARE * EXAMPLE_TOKENS))
        examples = self.sampler.draw(EXAMPLE_TOKENS - sum(len(text.tokens) for text, _ in unread))
        losses, found = gradient(values, [(each.text, each.loss) for each in examples] + unread)
        self.sampler.note(examples, losses[: len(examples)])
        return found


def learn_adapter(search: Search) -> Candidates:
    model, options = search.model, search.options
    search.studies[0].check_plain_text()
    layout, count = find_layout(model), min(TEXTS * options.steps, MOST_TEXTS) + HELD_OUT
    texts = ordinary_texts(search.studies[0].encode, count, search.seed, search.studies[0].wrap)
    batches, held = _Batches(search), min(HELD_OUT, len(texts) // 2)
    budget = KLBudget(model, layout, texts[held:], texts[:held], plain_predictions(model, texts))
    factors = Factors(model, layout, budget.training[:6], options.rank)
    gradient = partial(mean_gradient, model, factors.applied)
    values = _train(gradient, factors, batches, budget, options, search.seed)

    # Each of the two factors takes the square root of a change in strength.
    strength = budget.strength_within(options.max_kl, lambda s: factors.applied(values * s**0.5))
    files = adapter_files(model, factors.updates((values * strength**0.5).half()))
    mask = Mask(format_version=2, heads=[], data={"rank": options.rank}).with_files(files)
    recipe = {"locate_facts": batches.sampler.size}
    grid = {"step": Axis([options.steps])}
    return Candidates(grid, lambda step: mask, recipe, is_forced=options.true_only)


def _train(
    gradient: Gradient,
    factors: Factors,
    batches: _Batches,
    budget: KLBudget,
    options: Any,
    seed: int,
) -> Tensor:
    units = gather(factors.units)[0]
    steps = gather(factors.start(seed))[0] / units
    optimiser = torch.optim.Adam([steps], betas=(0.9, 0.98), eps=1e-12)
    texts, penalty = cycle(budget.training), Penalty(PENALTY, options.max_kl, least=0.5)

    for step in trange(options.steps, desc="Training", unit="step", disable=not is_main()):
        batch = [next(texts) for _ in range(TEXTS)]
        control = batches.gradient(gradient, steps * units)
        found, damage = gradient(steps * units, [(t, partial(budget.divergence, t)) for t in batch])
        steps.grad = (control + penalty.after(found) / options.max_kl * damage) * units
        steps.grad /= steps.grad.norm() + 1e-30  # so that no one hard example sets Adam's scale
        rate = min((step + 1) / WARM_UP, 1) * (1 + cos(pi * step / options.steps)) / 2
        optimiser.param_groups[0]["lr"] = rate
        optimiser.step()
    return steps * units
