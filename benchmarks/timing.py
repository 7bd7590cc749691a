"""Timing rivals in turn, and the lines of the table."""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from statistics import median
from typing import Any

import torch

from ph3_eval.decoding.kernels import onednn_linear

GPT2, SMOL, PYTHIA = "openai-community/gpt2", "HuggingFaceTB/SmolLM2-360M", "EleutherAI/pythia-410m"


@dataclass(frozen=True)
class Line:
    work: str
    model: str
    against: str
    theirs: float
    ours: float
    target: str = ""
    note: str = ""

    def cells(self) -> list[str]:
        figures = f"{self.theirs:.2f}", f"{self.ours:.2f}", f"{self.theirs / self.ours:.2f}"
        model = self.model.rpartition("/")[2]
        return [self.work, model, self.against, *figures, self.target, self.note]


class Kept:
    """A call that keeps its last result."""

    def __init__(self, function: Callable[..., Any], *args: Any) -> None:
        self._call = partial(function, *args)
        self.value: Any = None

    def __call__(self) -> None:
        self.value = self._call()


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def in_turn(repeats: int, *rivals: Callable[[], object]) -> list[float]:
    """Each rival's median time."""
    times = [[seconds(rival) for rival in rivals] for _ in range(repeats)]
    print("seconds:", [[round(t, 2) for t in row] for row in times[:3]], file=sys.stderr)
    return [median(column) for column in zip(*times, strict=True)]


@cache
def peak_rate(dtype: torch.dtype) -> float:
    """The best rate of a large matrix product on this machine, in operations a second."""
    weight, inputs = torch.randn(2048, 1024, dtype=dtype), torch.randn(512, 1024, dtype=dtype)
    kernels = (lambda: inputs @ weight.T, lambda: onednn_linear(weight, None, inputs))
    best = min(seconds(kernel) for kernel in kernels for _ in range(30))
    return 2 * 512 * 1024 * 2048 / best


class Products:
    """Counts the operations of a model's weight matrices while it is in use."""

    def __init__(self, model: torch.nn.Module) -> None:
        self._model, self._operations = model, 0

    def __enter__(self) -> "Products":
        matrices = (m for m in self._model.modules() if type(m).__name__ in ("Linear", "Conv1D"))
        self._handles = [matrix.register_forward_hook(self._count) for matrix in matrices]
        return self

    def _count(self, _: object, args: tuple[torch.Tensor], output: torch.Tensor) -> None:
        self._operations += 2 * args[0].shape[-1] * output.numel()

    def __exit__(self, *_: object) -> None:
        for handle in self._handles:
            handle.remove()

    def share_of_peak(self, time_taken: float) -> str:
        peak = peak_rate(next(self._model.parameters()).dtype)
        return f"{self._operations / time_taken / peak:.0%} of peak"
