"""What differs between processors."""

import torch

# Only CUDA has an exception for it. MPS and the CPU raise a plain RuntimeError.
_NO_MEMORY = ("out of memory", "invalid buffer size", "can't allocate memory")


def is_out_of_memory(error: BaseException) -> bool:
    said = any(words in str(error).lower() for words in _NO_MEMORY)
    return said or isinstance(error, torch.OutOfMemoryError | MemoryError)


def default_device() -> str:
    """As in lm-eval, any other accelerator is used only when it is named."""
    return "cuda" if torch.cuda.is_available() else "cpu"


def cpu_has_bfloat16() -> bool:
    """Whether products in bfloat16 are native. Where they are emulated, float32 is faster."""
    if not torch.backends.mkldnn.is_available():
        return False
    if not hasattr(torch.cpu, "get_capabilities"):  # older releases of torch
        return bool(torch.cpu._is_avx512_bf16_supported())
    return any(map(torch.cpu.get_capabilities().get, ("avx512_bf16", "amx_bf16", "bf16")))
