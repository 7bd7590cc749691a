"""How far a method moves a model's predictions on ordinary text."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from math import exp, sqrt
from statistics import fmean

import torch
from torch import Tensor

from ph3_eval.decoding.budget import Budget
from ph3_eval.decoding.kernels import fast_inference
from ph3_eval.decoding.likelihood import Continued, tail_logits
from ph3_eval.distributed import share
from ph3_eval.heads.hooks import gated
from ph3_eval.heads.layout import Layout, Model
from ph3_eval.search.pairs import check_finite

_TOP = 256  # tokens kept of each prediction; the rest count as one

# At each position, the top tokens and their `_grouped` log-probabilities.
Predictions = tuple[Tensor, Tensor]


def _grouped(logits: Tensor, top: Tensor) -> Tensor:
    """Log-probabilities of the `top` tokens, and of all others together."""
    rest = logits.scatter(1, top, -torch.inf).logsumexp(1, keepdim=True)
    return torch.cat([logits.gather(1, top), rest], dim=1).log_softmax(1)


def predictions(logits: Tensor) -> Predictions:
    top = logits.topk(min(_TOP, logits.shape[1] - 1), sorted=False).indices
    return top.cpu(), _grouped(logits, top).cpu()


def _logits(model: Model, texts: Sequence[Continued]) -> Iterator[tuple[Continued, Tensor]]:
    with fast_inference(model):
        for part in tail_logits(model, texts, Budget.for_device(model.device).pass_tokens):
            yield from ((texts[index], logits) for index, logits in part.items())


def plain_predictions(model: Model, texts: Sequence[Continued]) -> dict[Continued, Predictions]:
    def work(own: Sequence[Continued]) -> dict[Continued, Predictions]:
        return {text: predictions(check_finite(logits)) for text, logits in _logits(model, own)}

    return {text: each for part in share(work, texts) for text, each in part.items()}


def divergence(plain: Predictions, logits: Tensor) -> Tensor:
    """The mean KL divergence of `logits` from the plain predictions, in nats a token."""
    top, wanted = (part.to(logits.device) for part in plain)
    return (wanted.exp() * (wanted - _grouped(logits, top))).sum(1).mean()


class Penalty:
    """A weight that answers an excess at once, and drifts until the divergence is at its budget."""

    def __init__(self, start: float, budget: float, least: float = 0.0) -> None:
        self._level, self._budget, self._least = start, budget, least
        self._spent = 0.0  # a running mean of the divergence, as a share of the budget

    def after(self, divergences: Sequence[float]) -> float:
        """The weight for the step at which these were measured."""
        self._spent += (max(0.0, fmean(divergences)) / self._budget - self._spent) / 4
        self._level *= exp(0.04 * min(self._spent - 1, 2))
        return self._level * min(max(self._spent, self._least), 4)


class KLBudget:
    """Texts to train on and texts to check on, with the plain model's predictions for them."""

    def __init__(
        self,
        model: Model,
        layout: Layout,
        training: Sequence[Continued],
        held_out: Sequence[Continued],
        plain: Mapping[Continued, Predictions],
    ) -> None:
        self._model, self.training, self._held_out, self._plain = model, training, held_out, plain
        # In half precision, any change at all rounds differently. That is not the method's doing.
        self._rounding, almost_one = 0.0, 1 - torch.finfo(model.dtype).eps / 2
        with gated(layout, torch.full(layout.shape, almost_one)):
            self._rounding = self.held_out_divergence()

    def divergence(self, text: Continued, logits: Tensor) -> Tensor:
        return divergence(self._plain[text], logits) - self._rounding

    def held_out_divergence(self) -> float:
        """Of the model under whatever hooks are on it."""

        def total(texts: Sequence[Continued]) -> float:
            return sum(float(self.divergence(*each)) for each in _logits(self._model, texts))

        return sum(share(total, self._held_out)) / len(self._held_out)

    def strength_within(
        self, budget: float, applied: Callable[[float], AbstractContextManager[object]]
    ) -> float:
        """1, or less if a method is over the budget on the text that it was not trained on."""
        strength = 1.0
        for _ in range(4):
            with applied(strength):
                found = self.held_out_divergence()
            if found <= budget:
                break
            strength *= 0.98 * sqrt(budget / found)
        return strength
