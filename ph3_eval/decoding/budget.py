"""How much work is done at once."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import torch

from ph3_eval.devices import is_out_of_memory

T = TypeVar("T")


@dataclass(frozen=True)
class Budget:
    cache_tokens: int
    """Tokens whose keys and values are held at once."""
    pass_tokens: int
    """Tokens in one forward pass, beyond a first prompt that may be longer."""
    rows: int
    """Prompts being continued at once."""

    @classmethod
    def for_device(cls, device: torch.device) -> "Budget":
        # A CPU's matrix kernels are near full speed from 128 rows, and attention within a pass
        # grows with the square of its tokens.
        return cls(8192, 320, 128) if device.type == "cpu" else cls(65536, 2048, 512)

    def halved(self) -> "Budget":
        return Budget(*(max(1, size // 2) for size in vars(self).values()))


def retry_smaller(work: Callable[[Budget], T], budget: Budget) -> T:
    """Run `work`, with half the budget each time that it runs out of GPU memory."""
    while True:
        try:
            return work(budget)
        except RuntimeError as error:
            if not is_out_of_memory(error) or budget == budget.halved():
                raise
        # Outside the handler, where the traceback no longer holds the batch's tensors.
        budget = budget.halved()
        torch.cuda.empty_cache()
