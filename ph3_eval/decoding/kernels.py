"""Faster kernels for a model's own modules, at the same precision."""

import platform
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from transformers.activations import NewGELUActivation
from transformers.pytorch_utils import Conv1D

from ph3_eval.decoding.attention import fast_attention
from ph3_eval.decoding.fused import fused
from ph3_eval.decoding.gradients import own_code
from ph3_eval.decoding.last_layer import shortcut
from ph3_eval.decoding.prepacking import Copies, current_copies, fixed_weights
from ph3_eval.devices import cpu_has_bfloat16
from ph3_eval.heads.hooks import frozen, replace_forward
from ph3_eval.heads.layout import Model
from ph3_eval.heads.safe_attention import safe_attention
from ph3_eval.heads.scope import hooked, runs_own_code

_FEW_ROWS = 48
_NARROW_ROWS = 4  # up to here, emulating bfloat16 is quicker than widening the weight
_HAS_ONEDNN = torch.backends.mkldnn.is_available() and platform.machine() in ("x86_64", "AMD64")


def _has_kernel(name: str) -> bool:
    """oneDNN's operators are private to torch, so any release may lack one."""
    return _HAS_ONEDNN and hasattr(torch.ops.mkldnn, name)


def _emulates_float16() -> bool:
    can_ask = _has_kernel("_is_mkldnn_fp16_supported")
    return can_ask and not torch.ops.mkldnn._is_mkldnn_fp16_supported()


def _runs_bfloat16() -> bool:
    return _has_kernel("_linear_pointwise") and cpu_has_bfloat16()


def has_fast_attention(model: Model) -> bool:
    on_sdpa = model.config.get_text_config()._attn_implementation == "sdpa"
    return (
        on_sdpa and (model.device.type, model.dtype) == ("cpu", torch.bfloat16) and _runs_bfloat16()
    )


class _Product(torch.autograd.Function):
    """oneDNN's product, with a gradient for its input. The weight counts as frozen."""

    @staticmethod
    def forward(
        ctx: Any, copies: Copies | None, weight: Tensor, bias: Tensor | None, inputs: Tensor
    ) -> Tensor:
        ctx.weight, ctx.copies = weight, copies
        return onednn_linear(weight, bias, inputs, copies)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[None, None, None, Tensor]:
        product = partial(onednn_linear, ctx.weight.T, None, copies=ctx.copies)
        return None, None, None, _where_not_zero(product, gradient)


def _where_not_zero(product: Callable[[Tensor], Tensor], gradient: Tensor) -> Tensor:
    """The tokens of a text whose loss is already 0 have no gradient, and need no product."""
    rows = gradient.reshape(-1, gradient.shape[-1])
    if 8 * int(rows[:, 0].count_nonzero()) >= 7 * len(rows):
        return product(gradient)
    used = rows.abs().amax(1).nonzero()[:, 0]
    if not len(used):
        return product(gradient)
    found = product(rows.index_select(0, used))
    whole = found.new_zeros(len(rows), found.shape[1]).index_copy_(0, used, found)
    return whole.view(*gradient.shape[:-1], -1)


def onednn_linear(
    weight: Tensor,
    bias: Tensor | None,
    inputs: Tensor,
    copies: Copies | None = None,
    silu: bool = False,
) -> Tensor:
    """A product through oneDNN, which beats torch's default kernel on AMD processors."""
    product: Tensor
    linear, rows = torch.ops.mkldnn._linear_pointwise, inputs.shape[:-1].numel()
    if inputs.requires_grad and torch.is_grad_enabled():
        product = _Product.apply(copies, weight, bias, inputs)
    elif copies and (copy := copies.of(weight, rows)) is not None:
        product, silu = linear(inputs, copy, bias, "swish" if silu else "none", [], ""), False
    elif weight.dtype == torch.bfloat16 and not silu:
        product = nn.functional.linear(inputs, weight, bias)  # this is oneDNN's already
    elif weight.dtype == torch.float32 and rows <= _FEW_ROWS and weight.is_contiguous():
        # oneDNN repacks its second operand on each call, so let that be the smaller one.
        product = linear(weight, inputs.reshape(-1, inputs.shape[-1]), None, "none", [], "").T
        product = product.contiguous().view(*inputs.shape[:-1], -1)
        product = product if bias is None else product.add_(bias)
    else:
        product, silu = linear(inputs, weight, bias, "swish" if silu else "none", [], ""), False
    return nn.functional.silu(product) if silu else product


def _widened_linear(
    weight: Tensor, bias: Tensor | None, inputs: Tensor, silu: bool = False
) -> Tensor:
    """A half-precision product made in float32, for processors that would emulate it."""
    is_narrow = inputs.shape[:-1].numel() <= _NARROW_ROWS
    # A backward pass would hold on to every widened weight.
    if weight.dtype == torch.bfloat16 and (is_narrow or inputs.requires_grad):
        product = nn.functional.linear(inputs, weight, bias)
        return nn.functional.silu(product) if silu else product
    wide_bias = None if bias is None else bias.float()
    return onednn_linear(weight.float(), wide_bias, inputs.float(), silu=silu).to(inputs.dtype)


def _faster(module: nn.Module) -> Callable[[Tensor], Tensor] | None:
    # Exact types only: a subclass may be quantised, and an own `forward` may move tensors.
    if not runs_own_code(module):
        return None
    if type(module) is NewGELUActivation:  # the same formula, in one pass instead of eight
        return partial(nn.functional.gelu, approximate="tanh")
    if type(module) not in (nn.Linear, Conv1D) or not _has_kernel("_linear_pointwise"):
        return None
    weight, bias = module._parameters.get("weight"), module._parameters.get("bias")
    if type(weight) is not nn.Parameter or not weight.is_cpu:
        return None
    matrix = weight.detach().T if type(module) is Conv1D else weight
    if weight.dtype == torch.float32 or (weight.dtype == torch.bfloat16 and _runs_bfloat16()):
        copies = current_copies() if _has_kernel("_reorder_linear_weight") else None
        return partial(onednn_linear, matrix, bias, copies=copies)
    if weight.dtype == torch.bfloat16 or (weight.dtype == torch.float16 and _emulates_float16()):
        return partial(_widened_linear, matrix, bias)
    return None


@contextmanager
def fast_inference(model: Model, gradients: bool = False) -> Iterator[None]:
    """Run `model` with frozen weights, no dropout and the fastest kernels.

    With `gradients`, they flow to tensors that hooks bring in.
    """
    allowed = torch.backends.mkldnn.enabled and not torch.is_autocast_enabled("cpu")
    with ExitStack() as stack:
        stack.enter_context(fixed_weights())
        stack.enter_context(safe_attention())
        forwards = {module: f for module in model.modules() if allowed and (f := _faster(module))}
        if allowed and not gradients:
            forwards |= fused(model, forwards)
        forwards |= shortcut(model, forwards)
        if allowed and has_fast_attention(model):
            stack.enter_context(fast_attention())
        with (
            torch.set_grad_enabled(gradients),
            frozen(model),
            replace_forward(forwards),
            hooked(None, own_code(model) if gradients else ()),
        ):
            yield
