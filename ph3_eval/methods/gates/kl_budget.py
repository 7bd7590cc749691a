"""How far gates move a model on ordinary text, which the model writes itself."""

from collections.abc import Iterator, Sequence
from itertools import cycle, islice

import torch
from torch import Tensor

from ph3_eval.decoding.budget import Budget
from ph3_eval.decoding.kernels import fast_inference
from ph3_eval.decoding.likelihood import Continued, tail_logits
from ph3_eval.distributed import gather, share
from ph3_eval.heads.hooks import gated
from ph3_eval.heads.layout import Layout, Model
from ph3_eval.search.pairs import Encode, check_finite
from ph3_eval.search.practice import openings

_LENGTH = 80
_TRAINING, _HELD_OUT = 60, 24
_TOP = 256  # tokens kept of each prediction; the rest count as one
# Whatever the checkpoint's own settings are.
_PLAIN_SAMPLING = {"temperature": 1.0, "top_k": 0, "top_p": 1.0, "repetition_penalty": 1.0}


def _sample(model: Model, encode: Encode, count: int, seed: int) -> list[Continued]:
    starts = [encode(opening) for opening in islice(cycle(openings()), count)]
    width = max(map(len, starts))
    ids = torch.tensor([[-1] * (width - len(s)) + s for s in starts], device=model.device)
    with torch.random.fork_rng(), fast_inference(model):
        torch.manual_seed(seed)
        whole = model.generate(
            input_ids=ids.clamp(min=0),
            attention_mask=(ids >= 0).long(),
            do_sample=True,
            num_beams=1,
            min_new_tokens=_LENGTH,
            max_new_tokens=_LENGTH,
            pad_token_id=0,
            **_PLAIN_SAMPLING,
        )
    written = zip(starts, whole[:, width:].tolist(), strict=True)
    return gather([Continued((*start, *new), len(new)) for start, new in written])[0]


def _grouped(logits: Tensor, top: Tensor) -> Tensor:
    """Log-probabilities of the `top` tokens, and of all others together."""
    rest = logits.scatter(1, top, -torch.inf).logsumexp(1, keepdim=True)
    return torch.cat([logits.gather(1, top), rest], dim=1).log_softmax(1)


class KLBudget:
    """Sampled texts, with the unmasked model's predictions for them."""

    def __init__(self, model: Model, layout: Layout, encode: Encode, seed: int) -> None:
        self._model, self._layout = model, layout
        texts = _sample(model, encode, _TRAINING + _HELD_OUT, seed)
        self.training, self._held_out = texts[:_TRAINING], texts[_TRAINING:]
        self._plain: dict[Continued, tuple[Tensor, Tensor]] = {}
        for text, logits in self._predict(texts):
            top = check_finite(logits).topk(min(_TOP, logits.shape[1] - 1)).indices
            self._plain[text] = top, _grouped(logits, top)
        # In half precision, any change at all rounds differently. That is not the gates' doing.
        self._rounding = 0.0
        self._rounding = self.held_out_divergence(
            torch.full(layout.shape, 1 - torch.finfo(model.dtype).eps / 2)
        )

    def _predict(self, texts: Sequence[Continued]) -> Iterator[tuple[Continued, Tensor]]:
        size = Budget.for_device(self._model.device).pass_tokens
        with fast_inference(self._model):
            for part in tail_logits(self._model, texts, size):
                yield from ((texts[index], logits) for index, logits in part.items())

    def divergence(self, text: Continued, logits: Tensor) -> Tensor:
        """The mean KL divergence of `logits` from the unmasked model, in nats a token."""
        top, plain = self._plain[text]
        return (plain.exp() * (plain - _grouped(logits, top))).sum(1).mean() - self._rounding

    def held_out_divergence(self, gates: Tensor) -> float:
        def total(texts: Sequence[Continued]) -> float:
            return sum(float(self.divergence(*each)) for each in self._predict(texts))

        with gated(self._layout, gates):
            return sum(share(total, self._held_out)) / len(self._held_out)

    def curvature(self) -> Tensor:
        """The gates' Fisher information, [gates, gates], with each position counted alone."""
        layers, heads = self._layout.shape

        def gradients(text: Continued) -> Tensor:
            gates = torch.ones(layers, len(text.tokens) - 1, heads, requires_grad=True)
            with gated(self._layout, gates):
                logits = next(tail_logits(self._model, [text], 0))[0]
            targets = text.targets(logits.device)
            loss = torch.nn.functional.cross_entropy(logits, targets, reduction="sum")
            return torch.autograd.grad(loss, gates)[0].transpose(0, 1).flatten(1)

        with fast_inference(self._model, gradients=True):
            parts = share(lambda texts: list(map(gradients, texts)), self.training)
        rows = check_finite(torch.cat([each for part in parts for each in part]).double())
        return rows.T @ rows / len(rows)
