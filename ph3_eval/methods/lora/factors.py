"""An adapter's factors as one vector, and the unit in which each of its numbers moves.

Models differ a hundredfold in the size of their activations, and so do the channels of one model.
Measuring steps against those sizes is what lets one learning rate serve them all.
"""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from ph3_eval.decoding.kernels import fast_inference
from ph3_eval.decoding.likelihood import Continued
from ph3_eval.heads.hooks import layer_input
from ph3_eval.heads.layout import Layout, Model
from ph3_eval.heads.low_rank import Update, sizes, update_hooks
from ph3_eval.heads.scope import Hook, hooked

DOWN_STEP = 2.0  # the most that one step changes a projected input, whose own spread is 1
UP_STEP = 0.004  # of the size of what the update is added to


class Factors:
    def __init__(self, model: Model, layout: Layout, texts: Sequence[Continued], rank: int) -> None:
        self._layout, self._modules = layout, list(layout.projections.values())
        self._shapes = [s for i, o in map(sizes, self._modules) for s in ((rank, i), (o, rank))]
        units: list[Tensor] = []
        spreads: list[Tensor] = []
        for inputs, outputs in _activation_sizes(model, layout, texts):
            down = (1 / inputs).expand(rank, -1).flatten()
            up = torch.full([self._shapes[len(units) + 1][0] * rank], outputs)
            units += DOWN_STEP / len(inputs) * down, UP_STEP * up
            spreads += down / len(inputs) ** 0.5, 0 * up
        self.units, self._spreads = torch.cat(units), torch.cat(spreads)

    def start(self, seed: int) -> Tensor:
        """An adapter that changes nothing yet."""
        noise = torch.randn(len(self.units), generator=torch.Generator().manual_seed(seed))
        return noise * self._spreads

    def updates(self, values: Tensor) -> dict[nn.Module, Update]:
        parts = values.split([rows * columns for rows, columns in self._shapes])
        halves = [part.view(shape) for part, shape in zip(parts, self._shapes, strict=True)]
        return dict(zip(self._modules, map(Update, halves[::2], halves[1::2]), strict=True))

    def applied(self, values: Tensor) -> AbstractContextManager[None]:
        return hooked(self._layout, update_hooks(self.updates(values)))


def _activation_sizes(
    model: Model, layout: Layout, texts: Sequence[Continued]
) -> list[tuple[Tensor, float]]:
    """For each projection, the size of each input channel and that of what its output joins."""
    seen: dict[nn.Module, list[Tensor]] = {}

    def keep(module: nn.Module, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        # The first token's activations are huge, and unlike those of any other.
        values = layer_input(args, kwargs).flatten(0, -2)[1:]
        seen.setdefault(module, []).append(values.cpu().float())

    def keep_output(module: nn.Module, output: Tensor) -> None:
        keep(module, (output,), {})

    hooks, pairs = [], []
    for index, projection in layout.projections.items():
        block = layout.blocks[index]
        hooks.append(Hook(projection, partial(keep, projection)))
        if block.update("attention") is block.attention:
            hooks.append(Hook(block.layer, partial(keep, block.layer)))
        else:  # the output is normalised before it joins the residual
            hooks.append(Hook(projection, after=partial(keep_output, block.layer)))
        pairs.append((projection, block.layer))
    with fast_inference(model), hooked(layout, hooks):
        for text in texts:
            model(input_ids=torch.tensor([text.tokens], device=model.device), use_cache=False)

    found = []
    for projection, layer in pairs:
        channels = torch.cat(seen[projection]).square().mean(0).sqrt()
        typical = float(torch.cat(seen[layer]).abs().median())
        found.append((channels + 0.3 * channels.median() + 1e-12, typical))
    return found
