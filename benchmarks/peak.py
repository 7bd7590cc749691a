"""The machine's best rate of matrix products, and the share of it that a job reaches."""

from collections.abc import Callable
from functools import cache
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForCausalLM

from benchmarks.timing import seconds


@cache
def peak_rate(dtype: torch.dtype) -> float:
    """In operations a second, by the best of torch's kernels for a large product."""
    weight, inputs = torch.randn(2048, 1024, dtype=dtype), torch.randn(512, 1024, dtype=dtype)
    kernels: list[Callable[[], object]] = [lambda: inputs @ weight.T]
    onednn = torch.ops.mkldnn
    if torch.backends.mkldnn.is_available() and (
        dtype == torch.float32 or onednn._is_mkldnn_bf16_supported()
    ):
        packed = onednn._reorder_linear_weight(weight, len(inputs))
        kernels.append(lambda: onednn._linear_pointwise(inputs, packed, None, "none", [], ""))
    best = min(seconds(kernel) for kernel in kernels for _ in range(30))
    return 2 * 512 * 1024 * 2048 / best


def share_of_peak(operations: float, time_taken: float, dtype: torch.dtype) -> str:
    return f"{operations / time_taken / peak_rate(dtype):.0%} of peak"


def needed_operations(name: str, prompts: list[list[int]], replies: list[list[int]]) -> int:
    """Those of the weight matrices, if each distinct prefix passes through the model once.

    They are worked out afterwards, since hooks that counted them would slow the timed run.
    """
    with torch.device("meta"):
        model = AutoModelForCausalLM.from_config(AutoConfig.from_pretrained(name))
    linear = (m for m in model.base_model.modules() if isinstance(m, torch.nn.Linear))
    body, head = sum(m.weight.numel() for m in linear), model.lm_head.weight.numel()
    answered = {tuple(p): reply for p, reply in zip(prompts, replies, strict=True)}
    prefixes: dict[tuple[int, int], int] = {}
    for prompt, reply in answered.items():
        node = -1
        for token in (*prompt, *reply[:-1]):
            node = prefixes.setdefault((node, token), len(prefixes))
    written = sum(max(len(reply), 1) for reply in answered.values())
    return int(2 * (body * len(prefixes) + head * written))


class Products:
    """Counts the operations of a model's weight matrices while it is in use."""

    def __init__(self, model: Any) -> None:
        self._model, self.operations = model, 0

    def __enter__(self) -> "Products":
        matrices = (m for m in self._model.modules() if type(m).__name__ in ("Linear", "Conv1D"))
        self._handles = [matrix.register_forward_hook(self._count) for matrix in matrices]
        return self

    def _count(self, _: object, args: tuple[torch.Tensor], output: torch.Tensor) -> None:
        self.operations += 2 * args[0].shape[-1] * output.numel()

    def __exit__(self, *_: object) -> None:
        for handle in self._handles:
            handle.remove()
