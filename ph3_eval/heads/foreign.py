"""Telling whether anything has been put on a model that could change its answers."""

import sys
from collections.abc import Iterator
from typing import Any

from ph3_eval.heads.layout import Model
from ph3_eval.heads.scope import forward_of, has_hooks

# Their own hooks record outputs, move tensors or compile, and change no answer.
_LIBRARIES = ("torch", "transformers", "accelerate", "peft")


def _functions(model: Model) -> Iterator[Any]:
    for module in model.modules():
        yield from module._forward_hooks.values()
        yield from module._forward_pre_hooks.values()
        if getattr(forward := forward_of(module), "__func__", None) is not type(module).forward:
            yield forward


def _hub_kernels() -> list[str]:
    """The packages of the kernels that transformers puts on a model as it loads it on a GPU."""
    loaded: list[Any] = getattr(sys.modules.get("kernels"), "get_loaded_kernels", list)()
    return [kernel.module.__name__ for kernel in loaded]


def is_modified(model: Model) -> bool:
    """Whether the caller's passes would meet a hook, a mask or a replaced `forward`."""
    origins = (getattr(getattr(f, "func", f), "__module__", None) or "" for f in _functions(model))
    trusted = {*_LIBRARIES, *_hub_kernels()}
    foreign = any(origin.partition(".")[0] not in trusted for origin in origins)
    return foreign or any(map(has_hooks, model.modules()))
