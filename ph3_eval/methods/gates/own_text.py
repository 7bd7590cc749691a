"""The ordinary text of gates, which the model writes itself, and their curvature on it."""

from collections.abc import Sequence
from functools import partial
from itertools import cycle, islice

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from ph3_eval.decoding.budget import Budget, retry_smaller
from ph3_eval.decoding.check import packable
from ph3_eval.decoding.kernels import fast_inference
from ph3_eval.decoding.likelihood import Continued
from ph3_eval.decoding.packing import Pack
from ph3_eval.decoding.prepacking import expect
from ph3_eval.distributed import gather, share
from ph3_eval.heads.hooks import gated
from ph3_eval.heads.layout import Layout, Model
from ph3_eval.methods.gates.sampling import sample_packed, sample_padded
from ph3_eval.search.pairs import Encode, check_finite
from ph3_eval.search.practice import openings
from ph3_eval.training.divergence import KLBudget, Predictions, plain_predictions, predictions

_LENGTH = 80
_TRAINING, _HELD_OUT = 60, 24
_TOGETHER = 4  # texts in one pass with gradients


def _sample(
    model: Model, starts: list[list[int]], seed: int
) -> tuple[list[Continued], dict[Continued, Predictions]]:
    """The texts, and the predictions for them if sampling has given those too."""
    steps: list[Predictions] = []
    if packable(model):
        new = sample_packed(model, starts, _LENGTH, seed, lambda x: steps.append(predictions(x)))
    else:
        new = sample_padded(model, starts, _LENGTH, seed)
    texts = [Continued((*a, *b), len(b)) for a, b in zip(starts, new, strict=True)]
    if not steps:
        return texts, {}
    top, plain = (torch.stack(part, dim=1) for part in zip(*steps, strict=True))
    return texts, {text: (top[i].clone(), plain[i].clone()) for i, text in enumerate(texts)}


def sampled_budget(model: Model, layout: Layout, encode: Encode, seed: int) -> KLBudget:
    starts = [encode(opening) for opening in islice(cycle(openings()), _TRAINING + _HELD_OUT)]
    texts, plain = gather(_sample(model, starts, seed))[0]
    plain = plain or plain_predictions(model, texts)
    return KLBudget(model, layout, texts[:_TRAINING], texts[_TRAINING:], plain)


def curvature(model: Model, layout: Layout, texts: Sequence[Continued]) -> Tensor:
    """The gates' Fisher information, [gates, gates], with each position counted alone."""

    def work(own: Sequence[Continued], budget: Budget) -> list[Tensor]:
        size = max(1, min(_TOGETHER, budget.pass_tokens // _LENGTH) * packable(model))
        return [_gradients(model, layout, own[i : i + size]) for i in range(0, len(own), size)]

    budget = Budget.for_device(model.device)
    with fast_inference(model, gradients=True):
        expect(len(texts), len(texts) * _LENGTH)
        parts = share(lambda own: retry_smaller(partial(work, own), budget), texts)
    rows = check_finite(torch.cat([each for part in parts for each in part]).double())
    return rows.T @ rows / len(rows)


def _gradients(model: Model, layout: Layout, texts: Sequence[Continued]) -> Tensor:
    """Of the texts' loss, for the gates at each of their positions: [positions, gates]."""
    packed, tails = Pack(is_plain=len(texts) == 1), [text.tail for text in texts]
    for text in texts:
        packed.add(text.tokens[:-1], shared=0)
    layers, heads = layout.shape
    gates = torch.ones(layers, len(packed.tokens), heads, requires_grad=True)
    with gated(layout, gates):
        logits = packed.run(model, tails, use_cache=False)
    losses = (
        cross_entropy(part.float(), text.targets(part.device), reduction="sum")
        for text, part in zip(texts, logits.split(tails), strict=True)
    )
    return torch.autograd.grad(list(losses), gates)[0].transpose(0, 1).flatten(1)
