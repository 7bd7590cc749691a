"""Attention in bfloat16 on a CPU, at the precision of torch's own kernel and a higher rate.

A product rounds its result to the dtype of its inputs, and bfloat16 is too coarse for scores. So
they are either found in float32, or found twice, the second time less their maximum.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import pad

from ph3_eval.decoding import lookups, tiles
from ph3_eval.heads.safe_attention import safe_attention, standing_in
from ph3_eval.heads.shared import shared

_BLOCK, _CAUSAL_BLOCK = 160, 256  # queries at a time
_MOST_KEPT = 512  # tokens in a pass with gradients, which keeps its scores
_MANY = 96  # queries of one key head, from which a product for each head is the quicker way
_FEW = 6  # query heads for each key head, up to which a step is quicker by look-ups
_UNCOVERED = ("softcap", "position_bias", "s_aux", "output_attentions", "dropout")

# Some queries, the keys that any of them sees, and the mask of the last of those keys.
Block = tuple[slice, slice | Tensor, Tensor]
Plan = list[Block] | tiles.Tiles


@dataclass
class _Plans:
    """How to go through the latest masks, which every layer of a pass shares."""

    known: list[tuple[Tensor | None, tuple[int, ...], Plan]] = field(default_factory=list)
    is_covered: bool = True
    """Whether the latest call, if there was one, stayed out of transformers' code."""

    def of(self, mask: Tensor | None, length: int, group: int) -> Plan:
        if mask is not None and mask.is_inference():  # it keeps no count of its edits
            return _plan(mask, length, group)
        key = length, group, 0 if mask is None else mask._version  # a hook may edit it in place
        for known, sizes, plan in self.known:
            if known is mask and sizes == key:
                return plan
        self.known = [(mask, key, _plan(mask, length, group)), *self.known[:1]]
        return self.known[0][2]


_PLANS: ContextVar[_Plans | None] = ContextVar("ph3_attention", default=None)


def prefers_tables(group: int) -> bool:
    """Whether steps, with that many query heads a key head, are quicker on `lookups.as_keys`."""
    plans = _PLANS.get()
    return plans is not None and plans.is_covered and group <= _FEW


def _plan(mask: Tensor | None, length: int, group: int) -> Plan:
    if mask is not None and len(mask) == 1 and length > 1:
        return tiles.tile(mask[0, 0], group) or _blocks(mask, length)
    return _blocks(mask, length)


def _blocks(mask: Tensor | None, length: int) -> list[Block]:
    lowest = torch.finfo(torch.bfloat16).min
    size = _CAUSAL_BLOCK if mask is None else _BLOCK
    if mask is None:
        corner = torch.full((1, 1, size, size), lowest, dtype=torch.bfloat16).triu_(1)
        spans = ((start, min(start + size, length)) for start in range(0, length, size))
        return [(slice(a, b), slice(b), corner[..., : b - a, : b - a]) for a, b in spans]
    if length == 1:
        return [(slice(None), slice(None), mask)]
    blocks: list[Block] = []
    for rows in (slice(start, start + size) for start in range(0, length, size)):
        seen = (mask[:, :, rows] > lowest).flatten(0, 2).any(0).nonzero()[:, 0]
        is_run = int(seen[-1] - seen[0]) + 1 == len(seen)
        keys = slice(int(seen[0]), int(seen[-1]) + 1) if is_run else seen
        blocks.append((rows, keys, mask[:, :, rows, keys]))
    return blocks


def _in_float32(query: Tensor, key: Tensor, value: Tensor, mask: Tensor, scale: float) -> Tensor:
    """Scores in float32, a key head at a time. `query` is [batch, heads, group, queries, size]."""
    query = query.to(torch.float32, memory_format=torch.contiguous_format).mul_(scale)
    key = key.to(torch.float32, memory_format=torch.contiguous_format)
    result, masks = value.new_empty(*query.shape[:-1], value.shape[-1]), mask.float()[:, 0]
    for row, own in enumerate(masks.expand(len(key), -1, -1)):
        heads = zip(query[row], key[row], value[row], result[row].flatten(1, 2), strict=True)
        for queries, keys, values, out in heads:
            scores = torch.ops.mkldnn._linear_pointwise(queries, keys, None, "none", [], "")
            scores[..., -own.shape[-1] :].add_(own)
            weights = torch.softmax(scores, -1, out=scores).to(value.dtype)
            torch.mm(weights.flatten(0, 1), values, out=out)
    return result


def _with_gradients(
    query: Tensor, key: Tensor, value: Tensor, mask: Tensor, scale: float
) -> Tensor:
    whole = pad(mask[:, :, None], (key.shape[2] - mask.shape[-1], 0))
    return tiles.at_once(query, key, value, whole, scale)


def _twice(query: Tensor, key: Tensor, value: Tensor, mask: Tensor, scale: float) -> Tensor:
    """Scores in bfloat16, for all heads at once.

    The second time, each row's maximum is taken off before rounding, so the scores that carry the
    weight are near 0, where bfloat16 is fine.
    """
    shape, given = (*query.shape[:-1], -1), (query, key, value, mask)
    query, key, value = query.flatten(2, 3).flatten(0, 1), key.flatten(0, 1).mT, value.flatten(0, 1)
    mask = pad(mask[:, :, None], (key.shape[-1] - mask.shape[-1], 0))
    top = torch.bmm(query, key).view(shape).add_(mask).amax(-1, keepdim=True)
    if top.abs().max() * scale > lookups.MOST_SCORE:
        return _in_float32(*given, scale)
    shift = torch.sub(mask, top, alpha=scale).view(len(query), -1, key.shape[-1])
    weights = shift.baddbmm_(query, key, alpha=scale).softmax(-1)
    return torch.bmm(weights, value).view(shape)


def _attention(
    own: Callable[..., Any],
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    **settings: Any,
) -> Any:
    """Stands in for transformers' `sdpa` function, which is `own`."""
    plans, mask, length = _PLANS.get(), attention_mask, query.shape[2]
    learns = torch.is_grad_enabled()
    is_causal = settings.get("is_causal") is not False and getattr(module, "is_causal", True)
    if (
        plans is None
        or (learns and len(query) * key.shape[2] > _MOST_KEPT)
        or not (query.is_cpu and query.dtype == key.dtype == value.dtype == torch.bfloat16)
        or any(isinstance(v, Tensor) or v for v in map(settings.get, _UNCOVERED))
        or (mask is None and not (is_causal and length == key.shape[2]))
        or (
            mask is not None
            and (mask.dtype, *mask.shape[1:]) != (query.dtype, 1, length, key.shape[2])
        )
    ):
        if plans:
            plans.is_covered = False
        return own(module, query, key, value, mask, **settings)
    scale = settings.get("scaling") or query.shape[-1] ** -0.5
    plans.is_covered, group = True, query.shape[1] // key.shape[1]
    table = lookups.table_of(key) if length == 1 and not learns else None
    found = (
        None if table is None or mask is None else lookups.attend(query, table, value, mask, scale)
    )
    if found is not None:
        return found, None
    if isinstance(plan := plans.of(mask, length, group), tiles.Tiles):
        each = [tiles.attend(query[i], key[i], value[i], plan, scale) for i in range(len(query))]
        return (each[0][None] if len(each) == 1 else torch.stack(each)), None
    query, key, value = query.unflatten(1, (key.shape[1], -1)), key.contiguous(), value.contiguous()
    parts = []
    for rows, seen, own_mask in plan:
        queries = query[:, :, :, rows]
        keys, values = (
            s[:, :, seen] if isinstance(seen, slice) else s.index_select(2, seen)
            for s in (key, value)
        )
        attend = _twice if queries.shape[2:4].numel() < _MANY else _in_float32
        part = (_with_gradients if learns else attend)(queries, keys, values, own_mask, scale)
        parts.append(part.flatten(1, 2).transpose(1, 2))
    return torch.cat(parts, dim=1).contiguous(), None


@contextmanager
def fast_attention() -> Iterator[None]:
    """Use it in this thread's passes, in each model that runs on transformers' `sdpa`."""
    token = _PLANS.set(_Plans())
    try:
        # In this order in every thread, so that the stand-ins come off as they went on.
        with safe_attention(), shared("sdpa", partial(standing_in, _attention)):
            yield
    finally:
        _PLANS.reset(token)
