"""Norms and gated MLPs in fewer passes over their activations.

Many families have a copy of the same code for these. A module is known by that code itself.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from transformers.activations import SiLUActivation

from ph3_eval.heads.scope import is_watched, runs_own_code


def _rms_norm(self: Any, hidden_states: Tensor) -> Any:
    input_dtype = hidden_states.dtype
    hidden_states = hidden_states.to(torch.float32)
    variance = hidden_states.pow(2).mean(-1, keepdim=True)
    hidden_states = hidden_states * torch.rsqrt(variance + self.variance_epsilon)
    return self.weight * hidden_states.to(input_dtype)


def _gated_mlp(self: Any, x: Tensor) -> Any:
    down_proj = self.down_proj(self.act_fn(self.gate_proj(x)) * self.up_proj(x))
    return down_proj


def _runs(module: nn.Module, known: Callable[..., Any]) -> bool:
    code = getattr(type(module).forward, "__code__", None) if runs_own_code(module) else None
    parts = ("co_code", "co_names", "co_consts", "co_varnames")
    return all(getattr(code, part, None) == getattr(known.__code__, part) for part in parts)


def _fused_norm(norm: Any, hidden_states: Tensor) -> Any:
    # `vector_norm` loses the last digits of float32, which only half precision does not keep.
    is_half = hidden_states.dtype == norm.weight.dtype and hidden_states.itemsize == 2
    if torch.is_grad_enabled() or not is_half:
        return _rms_norm(norm, hidden_states)
    wide = hidden_states.to(torch.float32, copy=True)
    squares = torch.linalg.vector_norm(wide, dim=-1, keepdim=True).square_()
    factor = squares.div_(wide.shape[-1]).add_(norm.variance_epsilon).rsqrt_()
    return wide.mul_(factor).to(hidden_states.dtype).mul_(norm.weight)


def _fused_mlp(mlp: Any, parts: tuple[Any, Any], gate: Callable[..., Tensor], x: Tensor) -> Any:
    has_changed = torch.is_grad_enabled() or (mlp.gate_proj, mlp.act_fn) != parts
    if has_changed or is_watched(mlp.gate_proj, gate) or is_watched(mlp.act_fn):
        return _gated_mlp(mlp, x)
    return mlp.down_proj(gate(x, silu=True).mul_(mlp.up_proj(x)))


def fused(
    model: nn.Module, products: dict[nn.Module, Callable[..., Any]]
) -> dict[nn.Module, Callable[..., Any]]:
    """A `forward` for each known module. Each of `products` can apply SiLU to its result."""
    forwards: dict[nn.Module, Callable[..., Any]] = {}
    module: Any
    for module in model.modules():
        if (
            _runs(module, _rms_norm)
            and type(module.weight) is nn.Parameter
            and module.weight.is_cpu
        ):
            forwards[module] = partial(_fused_norm, module)
        elif (
            _runs(module, _gated_mlp)
            and module.gate_proj in products
            and type(module.act_fn) in (nn.SiLU, SiLUActivation)
        ):
            parts = module.gate_proj, module.act_fn
            forwards[module] = partial(_fused_mlp, module, parts, products[module.gate_proj])
    return forwards
