"""Telling whether anything has been put on a model that could change its answers."""

import sys
from collections.abc import Iterator
from typing import Any

import torch
from torch.nn.modules import module as torch_module

from ph3_eval.heads.layout import Model
from ph3_eval.heads.safe_attention import safe_attention
from ph3_eval.heads.scope import forward_of, has_hooks, runs_own_code

# A model's own code is theirs. Their hooks only record outputs, move tensors or compile.
_LIBRARIES = ("torch", "transformers", "transformers_modules", "accelerate", "peft")


def _code(model: Model) -> Iterator[Any]:
    """Each hook, replaced `forward` and class of module that a pass would run."""
    yield from torch_module._global_forward_hooks.values()
    yield from torch_module._global_forward_pre_hooks.values()
    for module in model.modules():
        yield from module._forward_hooks.values()
        yield from module._forward_pre_hooks.values()
        if not runs_own_code(module):
            yield forward_of(module)
        if not getattr(model, "is_quantized", False):  # its layers come from many libraries
            yield type(module)


def _hub_kernels() -> list[str]:
    """The packages of the kernels that transformers puts on a model as it loads it on a GPU."""
    loaded: list[Any] = getattr(sys.modules.get("kernels"), "get_loaded_kernels", list)()
    return [kernel.module.__name__ for kernel in loaded]


def is_modified(model: Model) -> bool:
    """Whether the caller's passes would meet a mask, or code that is not the model's own."""
    origins = (getattr(getattr(f, "func", f), "__module__", None) or "" for f in _code(model))
    known = (*_LIBRARIES, *_hub_kernels())
    foreign = any(origin.partition(".")[0] not in known for origin in origins)
    return foreign or any(map(has_hooks, model.modules()))


def probe(model: Model) -> torch.Tensor:
    """The logits of a fixed text, which show whether the model has changed."""
    with torch.no_grad(), safe_attention():
        logits: torch.Tensor = model(torch.arange(5, 9, device=model.device)[None]).logits
    return logits
