"""A pretend accelerator: CPU tensors under the labels pretend:0 and pretend:1.

It has CUDA's rules on mixing devices and, like Apple's, no float64.
"""

import torch
from torch.utils._python_dispatch import TorchDispatchMode, return_and_correct_aliasing
from torch.utils._pytree import tree_leaves, tree_map
from torch.utils.backend_registration import (
    _DummyBackendModule,
    _setup_privateuseone_for_python_backend,
)

aten, CPU = torch.ops.aten, torch.device("cpu")
_KERNELS = torch.library.Library("aten", "IMPL")
_INDEXING = (aten.index, aten.index_put, aten.index_put_, aten._index_put_impl_)


class _Backend(_DummyBackendModule):
    def device_count(self):
        return 2

    def get_amp_supported_dtype(self):
        return [torch.bfloat16]

    def get_rng_state(self, device):
        return torch.get_rng_state()

    def set_rng_state(self, state, device):
        torch.set_rng_state(state)


class Labelled(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, values, device):
        if values.dtype == torch.float64:
            raise TypeError("This device has no float64.")
        device = torch.device("pretend", device.index or 0)
        self = cls._make_wrapper_subclass(
            cls,
            values.shape,
            values.stride(),
            values.storage_offset(),
            dtype=values.dtype,
            device=device,
        )
        self.held = values
        return self

    def tolist(self):
        return self.held.tolist()

    def __repr__(self):
        return f"{self.held} on {self.device}"

    @classmethod
    def __torch_dispatch__(cls, op, types, args=(), kwargs=None):
        return _run(op, args, kwargs or {})


def _device_of(op, args, kwargs):
    """Copies may cross devices, and indices and single numbers may be on the CPU."""
    tensors = [each for each in tree_leaves((args, kwargs)) if isinstance(each, torch.Tensor)]
    if kwargs.get("device") or op.overloadpacket is aten.copy_:
        return kwargs.get("device") or args[0].device
    if op.overloadpacket in _INDEXING:
        away = [index for index in args[1] if isinstance(index, Labelled)]
        tensors = [args[0], *away, *args[2:3]]
    devices = {each.device for each in tensors if each.ndim or isinstance(each, Labelled)}
    if len(devices) > 1:
        raise RuntimeError(f"{op} expected all tensors to be on the same device, not {devices}.")
    return devices.pop()


def _run(op, args, kwargs):
    device = _device_of(op, args, kwargs)
    inner, named = tree_map(lambda x: x.held if isinstance(x, Labelled) else x, (args, kwargs))
    output = op(*inner, **(named | {"device": CPU} if named.get("device") else named))
    if device == CPU:
        return output
    output = tree_map(lambda x: Labelled(x, device) if isinstance(x, torch.Tensor) else x, output)
    return return_and_correct_aliasing(op, args, kwargs, output)


class _Factories(TorchDispatchMode):
    def __torch_dispatch__(self, op, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        is_ours = getattr(kwargs.get("device"), "type", None) == "pretend"
        return _run(op, args, kwargs) if is_ours else op(*args, **kwargs)


def _copy_from(source, target, non_blocking=False):
    getattr(target, "held", target).copy_(getattr(source, "held", source))
    return target


def install():
    """This changes torch for good, so it needs a process of its own. Load models first."""
    _setup_privateuseone_for_python_backend("pretend", _Backend())
    # torch.tensor and indexing by a list make their tensors where no mode can see it.
    _KERNELS.impl(
        "empty_strided", lambda *a, **k: _run(aten.empty_strided.default, a, k), "PrivateUse1"
    )
    _KERNELS.impl("_copy_from", _copy_from, "PrivateUse1")
    torch.accelerator.empty_cache = lambda: None  # it has no allocator of its own
    # torch gives a Python backend one device's thread for backward passes.
    torch.autograd.set_multithreading_enabled(False)
    _Factories().__enter__()
