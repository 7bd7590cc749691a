"""Attention over a pack of short prompts, where a run of queries sees only a few of the keys."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import pad

_WIDEST = 224  # keys that a tile may see


class Tiles(NamedTuple):
    keys: Tensor
    """The keys that each tile's queries see, filled up with others: [tiles, width]."""
    mask: Tensor
    """In float32, as [tiles, 1, queries, width]."""


def tile(mask: Tensor, group: int) -> Tiles | None:
    """The tiles of a [queries, keys] mask, unless one of them would see too many keys."""
    size, lowest = 32 if group > 2 else 64, torch.finfo(mask.dtype).min
    size = min(size, len(mask))
    rows = pad(mask, (0, 0, 0, -len(mask) % size), value=lowest).unflatten(0, (-1, size))
    seen = rows.amax(1) > lowest
    width = int(seen.sum(1).max())
    # A query that sees no key spreads itself over them all.
    if width > _WIDEST or not (mask.amax(1) > lowest).all():
        return None
    keys = seen.byte().argsort(dim=1, descending=True, stable=True)[:, : width + -width % 16]
    return Tiles(keys, rows.gather(2, keys[:, None].expand(-1, size, -1)).float()[:, None])


def at_once(query: Tensor, key: Tensor, value: Tensor, mask: Tensor, scale: float) -> Tensor:
    """Scores in float32, for all heads at once. `query` is [..., group, queries, size]."""
    rows = query.to(torch.float32, memory_format=torch.contiguous_format).flatten(-3, -2)
    scores = (rows @ key.float().mT).view(*query.shape[:-1], -1)
    if torch.is_grad_enabled():  # rounded weights would give less precise gradients than torch's
        weights = torch.add(mask, scores, alpha=scale).softmax(-1).flatten(-3, -2)
        result = (weights @ value.float()).to(value.dtype)
    else:
        torch.add(mask, scores, alpha=scale, out=scores)
        result = torch.softmax(scores, -1, out=scores).to(value.dtype).flatten(-3, -2) @ value
    return result.view(*query.shape[:-1], -1)


def attend(query: Tensor, key: Tensor, value: Tensor, tiles: Tiles, scale: float) -> Tensor:
    """From [heads, tokens, size] of each, the result as [tokens, heads, size]."""
    length, (count, _, size, _) = query.shape[1], tiles.mask.shape
    keys, values = (
        states.contiguous().index_select(1, tiles.keys.flatten()).unflatten(1, tiles.keys.shape)
        for states in (key, value)
    )
    padded = pad(query.transpose(0, 1), (0, 0, 0, 0, 0, count * size - length))
    queries = padded.unflatten(1, (len(key), -1)).unflatten(0, (count, size)).permute(2, 0, 3, 1, 4)
    result = at_once(queries, keys, values, tiles.mask, scale)
    return result.permute(1, 3, 0, 2, 4).reshape(count * size, len(query), -1)[:length]
