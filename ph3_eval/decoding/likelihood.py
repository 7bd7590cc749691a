"""The logits of given continuations, with no padding and each shared prefix computed once."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import torch
from torch import Tensor

from ph3_eval.decoding.budget import Budget, retry_smaller
from ph3_eval.decoding.check import packable
from ph3_eval.decoding.kernels import fast_inference
from ph3_eval.decoding.packing import pack
from ph3_eval.decoding.prepacking import expect
from ph3_eval.heads.layout import Model
from ph3_eval.heads.positions import prompt_tail


class Continued(NamedTuple):
    """A text whose last `tail` tokens are to be predicted."""

    tokens: tuple[int, ...]
    tail: int

    def first(self) -> "Continued":
        """The text up to the first token of its tail."""
        return Continued(self.tokens[: len(self.tokens) - self.tail + 1], 1)

    def targets(self, device: torch.device) -> Tensor:
        return torch.tensor(self.tokens[-self.tail :], device=device)


def tail_logits(
    model: Model, texts: Sequence[Continued], pass_tokens: int
) -> Iterator[dict[int, Tensor]]:
    """For each forward pass, the [tail, vocabulary] logits of its texts, by their index."""
    by_input: dict[tuple[tuple[int, ...], int], list[int]] = defaultdict(list)
    for index, text in enumerate(texts):
        # Under a hook that acts from the end of the prompt on, the tail's length matters too.
        by_input[text.tokens[:-1], text.tail * bool(prompt_tail())].append(index)
    keys = sorted(by_input)
    waiting = map(by_input.__getitem__, keys)
    inputs, own = [tokens for tokens, _ in keys], [tail for _, tail in keys]
    for packed in pack(inputs, pass_tokens * packable(model), own):
        groups = list(islice(waiting, len(packed.paths)))
        tails = [max(texts[i].tail for i in group) for group in groups]
        logits = packed.run(model, tails, use_cache=False)
        parts = zip(groups, (part.float() for part in logits.split(tails)), strict=True)
        yield {i: part[-texts[i].tail :] for group, part in parts for i in group}


def log_likelihoods(
    model: Model,
    texts: Sequence[Continued],
    budget: Budget | None = None,
    on_score: Callable[[Continued, tuple[float, bool]], object] = lambda text, score: None,
) -> list[tuple[float, bool]]:
    """Each tail's log-likelihood, and whether greedy decoding would give it."""
    scores: dict[Continued, tuple[float, bool]] = {}

    def work(budget: Budget) -> None:
        new = list(set(texts) - scores.keys())
        for part in tail_logits(model, new, budget.pass_tokens):
            for index, logits in part.items():
                text, targets = new[index], new[index].targets(logits.device)
                loss = torch.nn.functional.cross_entropy(logits, targets, reduction="sum")
                scores[text] = -float(loss), torch.equal(logits.argmax(-1), targets)
                on_score(text, scores[text])

    with fast_inference(model):
        expect(0, sum(len(text.tokens) for text in texts))
        retry_smaller(work, budget or Budget.for_device(model.device))
    return [scores[text] for text in texts]
