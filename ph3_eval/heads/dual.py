"""JuICE's two runs (Li, Chen and Tong 2025), made side by side in one forward pass.

A layer of the steered run needs only the same layer of the plain one. So each row of the batch is
doubled at the first steered layer, and its plain copy is dropped after the last. The cache holds
the copy as extra heads of the same row, so reordering or cropping it keeps the two together.
"""

from collections.abc import Mapping
from functools import partial
from typing import Any

import torch
from torch import Tensor
from transformers import Cache

from ph3_eval.devices import is_out_of_memory
from ph3_eval.heads.hooks import HeadEdit, frozen, head_hooks, layer_input, scaling
from ph3_eval.heads.layout import Layout, Model, refuse
from ph3_eval.heads.safe_attention import safe_attention
from ph3_eval.heads.scope import Arguments, Hook, hooked


class _FoldedCache:
    """Stores [2 * rows, heads, ...] in `cache` as [rows, 2 * heads, ...]."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache

    def update(self, keys: Tensor, values: Tensor, *args: Any, **kwargs: Any) -> list[Tensor]:
        folded = (state.unflatten(0, (-1, 2)).flatten(1, 2) for state in (keys, values))
        whole = self._cache.update(*folded, *args, **kwargs)
        return [state.unflatten(1, (2, -1)).flatten(0, 1) for state in whole]

    def __getattr__(self, name: str) -> Any:
        return getattr(self._cache, name)


def _doubled(value: Any, rows: int) -> Any:
    """A layer's argument for twice the rows."""
    if type(value) is tuple:
        return tuple(_doubled(part, rows) for part in value)
    if isinstance(value, Tensor) and value.ndim > 1 and len(value) == rows:
        return value.repeat_interleave(2, dim=0)
    return _FoldedCache(value) if isinstance(value, Cache) else value


def _add_plain(share: HeadEdit, heads: Tensor) -> Tensor:
    plain, steered = heads.unflatten(0, (-1, 2)).unbind(1)
    return torch.stack([plain, steered + share(plain)], dim=1).flatten(0, 1)


def dual_run(layout: Layout, scales: Mapping[int, Tensor]) -> list[Hook]:
    """Add (scale - 1) times each head's output in a plain run. `scales` is by layer, then head."""
    # Layers that share keys must have the same rows.
    blocks = layout.blocks if layout.shares_keys else layout.blocks[min(scales) : max(scales) + 1]
    layers = [block.layer for block in blocks]

    def enter(copies: int, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Arguments:
        rows = len(layer_input(args, kwargs)) // copies
        return _doubled(args, rows), {name: _doubled(v, rows) for name, v in kwargs.items()}

    def leave(output: Any) -> Any:
        if isinstance(output, tuple):
            return (output[0][1::2].contiguous(), *output[1:])
        return output[1::2].contiguous()

    edits = {layer: partial(_add_plain, scaling(row - 1)) for layer, row in scales.items()}
    entries = [Hook(layer, partial(enter, 2 if i else 1)) for i, layer in enumerate(layers)]
    return [*entries, *head_hooks(layout, edits), Hook(layers[-1], after=leave)]


def check_dual_run(model: Model, layout: Layout) -> None:
    """Refuse a model whose logits change under a dual run that adds nothing."""
    if layout.headless:
        raise refuse(model, "JuICE's two runs cannot share the state of its recurrent layers")
    ids = torch.arange(6, device=model.device).view(2, 3)
    inputs = {"input_ids": ids, "attention_mask": (ids > 0).long(), "use_cache": True}
    with torch.no_grad(), frozen(model), safe_attention():
        own = model(**inputs).logits[:, -1].float()
        try:
            with hooked(layout, dual_run(layout, dict(enumerate(torch.ones(layout.shape))))):
                error = (model(**inputs).logits[:, -1] - own).norm()
        except (RuntimeError, TypeError, ValueError, LookupError) as failure:
            if is_out_of_memory(failure):
                raise
            error = torch.inf
    if error > max(1e-3, 16 * torch.finfo(model.dtype).eps) * own.norm():
        raise refuse(model, "its layers cannot make JuICE's two runs side by side")
