"""How far gates move a model on ordinary text, which the model writes itself."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import cycle, islice

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from ph3_eval.decoding.budget import Budget, retry_smaller
from ph3_eval.decoding.check import packable
from ph3_eval.decoding.kernels import fast_inference
from ph3_eval.decoding.likelihood import Continued, tail_logits
from ph3_eval.decoding.packing import Pack
from ph3_eval.decoding.prepacking import expect
from ph3_eval.distributed import gather, share
from ph3_eval.heads.hooks import gated
from ph3_eval.heads.layout import Layout, Model
from ph3_eval.methods.gates.sampling import sample_packed, sample_padded
from ph3_eval.search.pairs import Encode, check_finite
from ph3_eval.search.practice import openings

_LENGTH = 80
_TRAINING, _HELD_OUT = 60, 24
_TOP = 256  # tokens kept of each prediction; the rest count as one
_TOGETHER = 4  # texts in one pass with gradients

# At each position, the top tokens and their `_grouped` log-probabilities.
Predictions = tuple[Tensor, Tensor]


def _grouped(logits: Tensor, top: Tensor) -> Tensor:
    """Log-probabilities of the `top` tokens, and of all others together."""
    rest = logits.scatter(1, top, -torch.inf).logsumexp(1, keepdim=True)
    return torch.cat([logits.gather(1, top), rest], dim=1).log_softmax(1)


def _predictions(logits: Tensor) -> Predictions:
    top = logits.topk(min(_TOP, logits.shape[1] - 1), sorted=False).indices
    return top.cpu(), _grouped(logits, top).cpu()


def _logits(model: Model, texts: Sequence[Continued]) -> Iterator[tuple[Continued, Tensor]]:
    with fast_inference(model):
        for part in tail_logits(model, texts, Budget.for_device(model.device).pass_tokens):
            yield from ((texts[index], logits) for index, logits in part.items())


def _sample(
    model: Model, starts: list[list[int]], seed: int
) -> tuple[list[Continued], dict[Continued, Predictions]]:
    steps: list[Predictions] = []
    if packable(model):
        new = sample_packed(model, starts, _LENGTH, seed, lambda x: steps.append(_predictions(x)))
    else:
        new = sample_padded(model, starts, _LENGTH, seed)
    texts = [Continued((*a, *b), len(b)) for a, b in zip(starts, new, strict=True)]
    if not steps:
        return texts, {text: _predictions(check_finite(x)) for text, x in _logits(model, texts)}
    top, plain = (torch.stack(part, dim=1) for part in zip(*steps, strict=True))
    return texts, {text: (top[i].clone(), plain[i].clone()) for i, text in enumerate(texts)}


class KLBudget:
    """Sampled texts, with the unmasked model's predictions for them."""

    def __init__(self, model: Model, layout: Layout, encode: Encode, seed: int) -> None:
        self._model, self._layout = model, layout
        starts = [encode(opening) for opening in islice(cycle(openings()), _TRAINING + _HELD_OUT)]
        texts, self._plain = gather(_sample(model, starts, seed))[0]
        self.training, self._held_out = texts[:_TRAINING], texts[_TRAINING:]
        # In half precision, any change at all rounds differently. That is not the gates' doing.
        self._rounding = 0.0
        self._rounding = self.held_out_divergence(
            torch.full(layout.shape, 1 - torch.finfo(model.dtype).eps / 2)
        )

    def divergence(self, text: Continued, logits: Tensor) -> Tensor:
        """The mean KL divergence of `logits` from the unmasked model, in nats a token."""
        top, plain = (part.to(logits.device) for part in self._plain[text])
        return (plain.exp() * (plain - _grouped(logits, top))).sum(1).mean() - self._rounding

    def held_out_divergence(self, gates: Tensor) -> float:
        def total(texts: Sequence[Continued]) -> float:
            return sum(float(self.divergence(*each)) for each in _logits(self._model, texts))

        with gated(self._layout, gates):
            return sum(share(total, self._held_out)) / len(self._held_out)

    def curvature(self) -> Tensor:
        """The gates' Fisher information, [gates, gates], with each position counted alone."""

        def work(texts: Sequence[Continued], budget: Budget) -> list[Tensor]:
            size = max(1, min(_TOGETHER, budget.pass_tokens // _LENGTH) * packable(self._model))
            return [self._gradients(texts[i : i + size]) for i in range(0, len(texts), size)]

        budget = Budget.for_device(self._model.device)
        with fast_inference(self._model, gradients=True):
            expect(len(self.training), len(self.training) * _LENGTH)
            parts = share(lambda own: retry_smaller(partial(work, own), budget), self.training)
        rows = check_finite(torch.cat([each for part in parts for each in part]).double())
        return rows.T @ rows / len(rows)

    def _gradients(self, texts: Sequence[Continued]) -> Tensor:
        """Of the texts' loss, for the gates at each of their positions: [positions, gates]."""
        packed, tails = Pack(is_plain=len(texts) == 1), [text.tail for text in texts]
        for text in texts:
            packed.add(text.tokens[:-1], shared=0)
        layers, heads = self._layout.shape
        gates = torch.ones(layers, len(packed.tokens), heads, requires_grad=True)
        with gated(self._layout, gates):
            logits = packed.run(self._model, tails, use_cache=False)
        losses = (
            cross_entropy(part.float(), text.targets(part.device), reduction="sum")
            for text, part in zip(texts, logits.split(tails), strict=True)
        )
        return torch.autograd.grad(list(losses), gates)[0].transpose(0, 1).flatten(1)
