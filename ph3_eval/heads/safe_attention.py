"""Keeping our passes clear of two faults in torch's attention kernels on CUDA."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import Any

import torch
from torch import Tensor
from transformers.modeling_utils import ALL_ATTENTION_FUNCTIONS

from ph3_eval.heads.shared import shared

_BLOCK = 32  # the memory-efficient kernel takes this many queries at a time, or twice as many


@contextmanager
def standing_in(function: Callable[..., Any]) -> Iterator[None]:
    """Call `function` for transformers' `sdpa`, which it gets as its first argument."""
    own = ALL_ATTENTION_FUNCTIONS["sdpa"]
    ALL_ATTENTION_FUNCTIONS["sdpa"] = partial(function, own)
    try:
        yield
    finally:
        del ALL_ATTENTION_FUNCTIONS["sdpa"]
        if ALL_ATTENTION_FUNCTIONS["sdpa"] is not own:
            ALL_ATTENTION_FUNCTIONS["sdpa"] = own


def _with_no_lone_query(
    own: Callable[..., Any],
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    **settings: Any,
) -> Any:
    """With one key head, a query that is alone in the kernel's last block is silently given the
    first query's mask (PyTorch issue 191937). A copy of it keeps it company."""
    length, mask = query.shape[2], attention_mask
    if mask is None or key.shape[1] > 1 or length % _BLOCK != 1 or mask.shape[-2] == 1:
        return own(module, query, key, value, mask, **settings)
    query, mask = (torch.cat([each, each[..., -1:, :]], dim=-2) for each in (query, mask))
    output, weights = own(module, query, key, value, mask, **settings)
    return output[:, :length].contiguous(), weights


@contextmanager
def _safe() -> Iterator[None]:
    """cuDNN builds a plan for each new shape, which most of our passes have, and fails on some."""
    was_on = torch.backends.cuda.cudnn_sdp_enabled()
    torch.backends.cuda.enable_cudnn_sdp(False)
    try:
        with standing_in(_with_no_lone_query):
            yield
    finally:
        torch.backends.cuda.enable_cudnn_sdp(was_on)


def safe_attention() -> AbstractContextManager[None]:
    return shared("safe attention", _safe)
