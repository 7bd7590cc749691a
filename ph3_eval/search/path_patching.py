"""Exact path patching of every attention head (Jin et al. 2024, section 5.1)."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor
from tqdm.auto import tqdm

from ph3_eval import journal
from ph3_eval.decoding.budget import Budget, retry_smaller
from ph3_eval.decoding.kernels import fast_inference
from ph3_eval.decoding.prepacking import expect
from ph3_eval.heads.layout import Layout, Model, find_layout
from ph3_eval.search.pairs import EncodedPair, PatchPair, check_finite, check_pairs, encode_pair
from ph3_eval.search.replay import Replayer


def path_patch(
    model: Model, tokenizer: Any, pairs: Sequence[PatchPair], *, progress: bool = True
) -> Tensor:
    """How much each head favours `answer` over `rival`, as [layers, heads] on the CPU.

    A score is the mean over pairs of D(clean) - D(patched). D is the logit of the answer's first
    token minus that of the rival's, at the last position. In the patched run every head is frozen
    at its clean output except the one scored, which takes its output from the corrupted run.
    A hybrid's recurrent layers are frozen too, and score 0.
    """
    encoded = [encode_pair(pair, tokenizer) for pair in pairs]
    check_pairs(model, encoded)
    return (sum_effects(model, encoded, progress) / len(pairs)).float()


def sum_effects(model: Model, pairs: Sequence[EncodedPair], progress: bool = True) -> Tensor:
    """The sum over pairs of D(clean) - D(patched), as [layers, heads] in float64."""
    layout = find_layout(model)
    waiting = sorted(pairs, key=lambda pair: pair.clean)
    total = torch.zeros(layout.shape, dtype=torch.float64)
    bar = tqdm(total=len(pairs), desc="Path patching", unit="pair", disable=not progress)
    effects = partial(_effects, Replayer(model, layout), layout)

    def work(budget: Budget) -> None:
        size = max(1, budget.pass_tokens // layout.heads)
        while batch := waiting[:size]:
            total.add_(journal.step(batch, partial(effects, batch, budget.pass_tokens)))
            del waiting[:size]
            bar.update(len(batch))

    with bar, fast_inference(model):
        expect(len(layout.projections), len(pairs) * layout.heads * len(layout.projections))
        retry_smaller(work, Budget.for_device(model.device))
    return total


def _effects(
    replayer: Replayer, layout: Layout, pairs: Sequence[EncodedPair], pass_tokens: int
) -> Tensor:
    # Steps 1 and 2: record every head on the clean and on the corrupted prompts.
    tokens = torch.tensor([[pair.answer, pair.rival] for pair in pairs])
    prompts = [pair.clean for pair in pairs] + [pair.corrupted for pair in pairs]
    both = replayer.trace(prompts, tokens.repeat(2, 1), pass_tokens)
    check_finite(both.final)
    clean, corrupted = both[: len(pairs)], both[len(pairs) :]
    frozen = [replayer.project(layer, heads) for layer, heads in enumerate(clean.heads)]
    baseline = replayer.checked_baseline(clean, frozen, tokens)

    # Step 3: replay the clean run once for each head, with only that head corrupted.
    effects = torch.zeros(layout.shape, dtype=torch.float64)
    for layer in layout.projections:
        heads = clean.heads[layer]
        only = torch.eye(layout.heads, dtype=torch.bool, device=heads.device)[:, None, :, None]
        patched = torch.where(only, corrupted.heads[layer], heads)  # [heads, pairs, heads, size]
        updates = [replayer.project(layer, patched), *frozen[layer + 1 :]]
        _, logits = replayer.replay(clean, layer, updates, tokens)
        change = (baseline - logits).cpu().double()  # [heads, pairs, answer and rival]
        effects[layer] = (change[..., 0] - change[..., 1]).sum(dim=1)
    return check_finite(effects)
