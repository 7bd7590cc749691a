"""Keeping kernels that have no backward pass out of the passes that need one.

On a GPU, transformers swaps in kernels from the Hub as it loads a model. One with no backward pass
raises no error: the residual carries the gradient around it, and that gradient is wrong.
"""

from collections.abc import Iterator
from types import MethodType

from torch import nn

from ph3_eval.heads.layout import Model, refuse
from ph3_eval.heads.scope import Hook


def own_code(model: Model) -> list[Hook]:
    """Hooks that run each module's own `forward` in place of a kernel from the Hub."""
    if not getattr(getattr(model, "hf_quantizer", None), "is_trainable", True):
        raise refuse(model, "its quantised kernels give no gradients; load it dequantised")
    hooks = []
    for module in _swappable(model):
        # Accelerate's `forward` moves the inputs, and then calls this one.
        method = "_old_forward" if hasattr(module, "_old_forward") else "forward"
        if method in vars(module):
            own = MethodType(type(module).forward, module)
            hooks.append(Hook(module, instead=own, method=method))
    return hooks


def _swappable(model: Model) -> Iterator[nn.Module]:
    for module in model.modules():
        if hasattr(module, "kernel_layer_name"):
            yield module
        yield from getattr(module, "_kernel_funcs", {}).values()  # such as the rotation of keys
