"""Attention for one new token in each row, as weighted sums of a table's rows.

A product with so few queries spends its time on reordering the keys and values. `embedding_bag`
reads them where they lie, and also sums in float32.
"""

from functools import lru_cache

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

# Beyond this, a row's maximum is itself rounded by so much that the scores are no longer near 0.
MOST_SCORE = 256


def as_keys(table: Tensor) -> Tensor:
    """Lay keys out as the columns of [rows, heads, size + 1, width], whose last row gets ones."""
    table[:, :, -1] = 1
    return table[:, :, :-1].mT


def table_of(key: Tensor) -> Tensor | None:
    """The tables behind keys that `as_keys` laid out, as [rows * heads, size + 1, width]."""
    rows, heads, width, size = key.shape
    step = (size + 1) * width
    end = (key.storage_offset() + rows * heads * step) * key.itemsize
    if key.stride() != (heads * step, step, 1, width) or end > key.untyped_storage().nbytes():
        return None
    table = key.as_strided((rows * heads, size + 1, width), (step, width, 1))
    return table if torch.equal(table[:, size], key.new_ones(len(table), width)) else None


@lru_cache(maxsize=2)
def _bags(tables: int, group: int, length: int) -> tuple[Tensor, Tensor]:
    """Each table's rows, once for each query of its group, and where each such bag begins."""
    rows = torch.arange(tables * length, dtype=torch.int32, device="cpu").view(tables, 1, length)
    starts = torch.arange(0, rows.numel() * group, length, dtype=torch.int32, device="cpu")
    return rows.expand(-1, group, -1).flatten(), starts


def _product(weights: Tensor, tables: Tensor) -> Tensor:
    """`weights @ tables`, as [tables * group, columns]."""
    rows, starts = _bags(*weights.shape)
    flat, each = tables.flatten(0, 1), weights.flatten()
    return embedding_bag(rows, flat, starts, mode="sum", per_sample_weights=each)


def attend(query: Tensor, keys: Tensor, value: Tensor, mask: Tensor, scale: float) -> Tensor | None:
    """`query` is [rows, heads, 1, size], `keys` their tables and `mask` [rows, 1, 1, width].

    Scores are summed twice. The second time the row of ones takes their maximum off before they
    are rounded, so those that carry the weight are near 0, where bfloat16 is fine. Gives None for
    scores that are too large for that.
    """
    shape, mask = (*query.shape[:2], -1), mask[:, 0].float()
    weights = query.new_zeros(*query.shape[:2], keys.shape[1])
    weights[..., :-1] = query[:, :, 0]
    by_table = weights.view(len(keys), -1, keys.shape[1])
    top = _product(by_table, keys).view(shape).float().add_(mask).amax(-1)
    if top.abs().max() * scale > MOST_SCORE:
        return None
    weights[..., -1] = top.neg_()
    scores = _product(by_table, keys).view(shape).float().mul_(scale).add_(mask)
    shares = scores.softmax(-1).to(value.dtype).view(*by_table.shape[:2], -1)
    return _product(shares, value.flatten(0, 1)).view(shape)[:, None]
