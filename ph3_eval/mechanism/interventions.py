"""Many interventions on one prompt in a few forward passes.

An intervention changes nothing before its first token or below its first layer. So each is a
branch of a pack that shares the earlier tokens, and the pass starts at that layer.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import torch
from torch import Tensor

from ph3_eval.decoding.budget import Budget, retry_smaller
from ph3_eval.decoding.packing import Pack
from ph3_eval.heads.hooks import block_attention, edit_updates
from ph3_eval.heads.layout import Component, Layout, Model
from ph3_eval.search.pairs import check_finite
from ph3_eval.search.replay import Replayer


@dataclass(frozen=True)
class Intervention:
    kind: Component | Literal["block"]
    """Zero a component's update at `positions`, or stop the last token attending to them."""
    positions: Sequence[int]
    layers: range

    def first_changed(self, length: int) -> int:
        return length - 1 if self.kind == "block" else min(self.positions, default=length - 1)


def probabilities(
    model: Model, layout: Layout, tokens: list[int], target: int, changes: Sequence[Intervention]
) -> tuple[Tensor, Tensor]:
    """The probability of `target` next: beside each intervention without it, and with it."""
    replayer = Replayer(model, layout)
    prefixes = [tokens[: end + 1] for end in range(len(tokens))]
    residuals = replayer.trace(prefixes, torch.zeros(len(tokens), 0).long(), len(tokens)).residuals
    results = torch.zeros(2, len(changes))

    def work(budget: Budget) -> None:
        for batch in _batches(changes, len(tokens), budget.pass_tokens):
            packed = Pack()
            packed.add(tokens, 0)
            for index in batch:
                packed.add(tokens, changes[index].first_changed(len(tokens)))
            start = min(changes[index].layers.start for index in batch)
            with replayer.starting_at(start, residuals[start][packed.positions][None]):
                logits = _run(model, layout, packed, [changes[index] for index in batch])
            found = check_finite(logits.float().softmax(-1)[:, target]).cpu()
            results[0, batch], results[1, batch] = found[0], found[1:]

    retry_smaller(work, Budget.for_device(model.device))
    return results[0], results[1]


def _batches(changes: Sequence[Intervention], length: int, pass_tokens: int) -> Iterator[list[int]]:
    """Indices with like first layers. In a batch, each branch leaves the prompt no later than
    the one before it, so that what it shares with that one is unchanged."""

    def by_branch(batch: list[int]) -> list[int]:
        return sorted(batch, key=lambda index: -changes[index].first_changed(length))

    batch: list[int] = []
    used = 0
    for index in sorted(range(len(changes)), key=lambda index: changes[index].layers.start):
        size = length - changes[index].first_changed(length)
        # Once a pass is large enough to be efficient, a higher start saves more than its size.
        higher = bool(batch) and changes[index].layers.start > changes[batch[0]].layers.start
        if batch and used + size > (pass_tokens // 3 if higher else pass_tokens):
            yield by_branch(batch)
            batch, used = [], 0
        batch.append(index)
        used += size
    if batch:
        yield by_branch(batch)


def _run(model: Model, layout: Layout, packed: Pack, changes: Sequence[Intervention]) -> Tensor:
    size = len(packed.tokens)
    zeroed: dict[tuple[int, Component], list[int]] = defaultdict(list)
    blocked: dict[int, Tensor] = defaultdict(lambda: torch.zeros(size, size, dtype=torch.bool))
    for change, path in zip(changes, packed.paths[1:], strict=True):
        nodes = [path[position] for position in change.positions]
        for layer in change.layers:
            if change.kind == "block":
                blocked[layer][path[-1], nodes] = True
            else:
                zeroed[layer, change.kind] += nodes

    def zero(nodes: list[int], update: Tensor) -> Tensor:
        return update.index_fill(0, torch.tensor(nodes, device=update.device).long(), 0)

    edits = {place: partial(zero, nodes) for place, nodes in zeroed.items()}
    with edit_updates(layout, edits), block_attention(layout, blocked):
        logits: Tensor = model(**packed.inputs(model), use_cache=False).logits
    return logits[0]
