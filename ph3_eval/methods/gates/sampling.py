"""Ordinary text, which the model writes itself."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from ph3_eval.decoding.batch import Batch
from ph3_eval.decoding.budget import Budget
from ph3_eval.decoding.kernels import fast_inference
from ph3_eval.decoding.prepacking import expect
from ph3_eval.heads.layout import Model
from ph3_eval.search.pairs import check_finite

# Whatever the checkpoint's own settings are.
_PLAIN_SAMPLING = {"temperature": 1.0, "top_k": 0, "top_p": 1.0, "repetition_penalty": 1.0}


def sample_packed(
    model: Model,
    starts: Sequence[list[int]],
    length: int,
    seed: int,
    on_logits: Callable[[Tensor], object],
) -> list[list[int]]:
    """`length` more tokens for each start. `on_logits` sees each step's logits, by start."""
    ends = getattr(model.generation_config, "eos_token_id", None)
    ends = torch.tensor([] if ends is None else ends, dtype=torch.long).flatten().tolist()
    generator, steps = torch.Generator().manual_seed(seed), list[list[int]]()
    with fast_inference(model):
        expect(length, length * len(starts))
        batch = Batch(model, len(starts), Budget.for_device(model.device).pass_tokens)
        for _ in range(length):
            logits = check_finite((batch.step(steps[-1]) if steps else batch.admit(starts)).float())
            on_logits(logits)
            logits[:, [end for end in ends if end < logits.shape[1]]] = -torch.inf
            steps.append(draw(logits, generator))
    return [list(row) for row in zip(*steps, strict=True)]


def draw(logits: Tensor, generator: torch.Generator) -> list[int]:
    """A token for each row. `multinomial` would take a random number for each of its logits."""
    totals = logits.softmax(-1).cpu().cumsum(-1)
    shares = 1 - torch.rand(len(totals), 1, generator=generator)  # never 0
    return torch.searchsorted(totals, shares * totals[:, -1:])[:, 0].tolist()


def sample_padded(
    model: Model, starts: Sequence[list[int]], length: int, seed: int
) -> list[list[int]]:
    """The same through `generate`, for a model that cannot be packed."""
    width = max(map(len, starts))
    ids = torch.tensor([[-1] * (width - len(s)) + s for s in starts], device=model.device)
    with torch.random.fork_rng(), fast_inference(model):
        torch.manual_seed(seed)
        whole = model.generate(
            input_ids=ids.clamp(min=0),
            attention_mask=(ids >= 0).long(),
            do_sample=True,
            num_beams=1,
            min_new_tokens=length,
            max_new_tokens=length,
            pad_token_id=0,
            **_PLAIN_SAMPLING,
        )
    written: list[list[int]] = whole[:, width:].tolist()
    return written
