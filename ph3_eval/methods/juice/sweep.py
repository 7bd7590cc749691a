"""Scaling one head at a time, at every position, and reading a token's probability."""

from collections.abc import Sequence
from functools import partial

import torch
from torch import Tensor
from tqdm.auto import tqdm

from ph3_eval import journal
from ph3_eval.decoding.budget import Budget, retry_smaller
from ph3_eval.decoding.check import packable
from ph3_eval.decoding.kernels import fast_inference
from ph3_eval.decoding.likelihood import Continued
from ph3_eval.decoding.packing import Pack, pack
from ph3_eval.distributed import is_main, share
from ph3_eval.heads.hooks import edit_heads, scaling
from ph3_eval.heads.layout import Layout, Model
from ph3_eval.search.pairs import check_finite
from ph3_eval.search.replay import Replayer

Trial = tuple[int, int, float]  # a layer, a head, and the multiple of its output to add


def probability_changes(
    model: Model,
    layout: Layout,
    texts: Sequence[Continued],
    heads: Tensor,
    factors: Sequence[float],
) -> Tensor:
    """The mean change in the probability of each text's last token, as [layers, heads].

    Each of the `heads` that is true gains each factor times its own output, in turn.
    """
    trials = [(i, j, a) for j, i in heads.T.nonzero().tolist() for a in factors]
    ordered, budget = sorted(texts), Budget.for_device(model.device)

    def work(own: Sequence[Trial], budget: Budget) -> Tensor:
        total, waiting = torch.zeros(layout.shape, dtype=torch.float64), ordered
        prompts = [text.tokens[:-1] for text in ordered]
        for packed in pack(prompts, budget.pass_tokens // 2 * packable(model)):
            part, waiting = waiting[: len(packed.paths)], waiting[len(packed.paths) :]
            rows = max(1, 2 * budget.pass_tokens // len(packed.tokens))
            total += _changes(model, layout, packed, [t.tokens[-1] for t in part], own, rows)
        return total

    with fast_inference(model):
        parts = share(lambda own: retry_smaller(partial(work, own), budget), trials)
    return check_finite(torch.stack(parts).sum(0)) / (len(texts) * len(factors))


def _changes(
    model: Model,
    layout: Layout,
    packed: Pack,
    tokens: list[int],
    trials: Sequence[Trial],
    rows: int,
) -> Tensor:
    """The sum of the changes over a pack's prompts and over each head's trials."""
    inputs, replayer = packed.inputs(model), Replayer(model, layout)

    def probabilities(count: int) -> Tensor:
        copies = {"input_ids": inputs["input_ids"].expand(count, -1)}
        logits = model(**inputs | copies, use_cache=False).logits[:, -len(tokens) :].float()
        chances: Tensor = logits.softmax(-1)[:, range(len(tokens)), tokens]
        return chances.cpu().double().sum(1)

    with replayer.watching() as residuals:
        plain = probabilities(1)

    def changes(layer: int, own: Sequence[tuple[int, float]]) -> Tensor:
        total = torch.zeros(layout.heads, dtype=torch.float64)
        for batch in (own[start : start + rows] for start in range(0, len(own), rows)):
            heads, factors = map(torch.tensor, zip(*batch, strict=True))
            scales = 1 + torch.eye(layout.heads)[heads] * factors[:, None]
            # The layers below are the same in every trial, so they are skipped.
            with (
                replayer.starting_at(layer, residuals[layer].repeat(len(batch), 1, 1)),
                edit_heads(layout, {layer: scaling(scales[:, None])}),
            ):
                total.index_add_(0, heads, probabilities(len(batch)) - plain)
        return total

    found = torch.zeros(layout.shape, dtype=torch.float64)
    for layer in tqdm(range(len(residuals)), "Scaling heads", leave=False, disable=not is_main()):
        own = [(head, factor) for at, head, factor in trials if at == layer]
        asked = packed, tokens, layer, own
        found[layer] = journal.step(asked, partial(changes, layer, own))
    return found
