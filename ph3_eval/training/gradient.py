"""The gradient of texts' losses for the numbers that a method's hooks bring in."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import partial

import torch
from torch import Tensor

from ph3_eval import journal
from ph3_eval.decoding.budget import Budget, retry_smaller
from ph3_eval.decoding.kernels import fast_inference
from ph3_eval.decoding.likelihood import Continued, tail_logits
from ph3_eval.distributed import share
from ph3_eval.heads.layout import Model
from ph3_eval.search.pairs import check_finite

Loss = Callable[[Tensor], Tensor]


def mean_gradient(
    model: Model,
    applied: Callable[[Tensor], AbstractContextManager[object]],
    values: Tensor,
    items: Sequence[tuple[Continued, Loss]],
) -> tuple[list[float], Tensor]:
    """Each text's loss under `applied(values)`, and the flat gradient of their mean."""

    def work(own: Sequence[tuple[Continued, Loss]], budget: Budget) -> Tensor:
        leaf, losses = values.clone().requires_grad_(), [0.0] * len(own)
        leaf.grad = torch.zeros_like(leaf)
        with fast_inference(model, gradients=True), applied(leaf):
            for part in tail_logits(model, [text for text, _ in own], budget.pass_tokens):
                found = torch.stack([own[index][1](logits) for index, logits in part.items()])
                for index, loss in zip(part, found.tolist(), strict=True):
                    losses[index] = loss
                if found.any():
                    found.sum().backward()
        return torch.cat([leaf.grad.flatten(), torch.tensor(losses)])

    budget, texts = Budget.for_device(model.device), [text for text, _ in items]

    def resumed(own: Sequence[tuple[Continued, Loss]]) -> tuple[Tensor, Tensor]:
        both = journal.step(texts, lambda: retry_smaller(partial(work, own), budget))
        return both[: values.numel()], both[values.numel() :]

    gradients, losses = zip(*share(resumed, items), strict=True)
    return torch.cat(losses).tolist(), check_finite(torch.stack(gradients).sum(0)) / len(items)
