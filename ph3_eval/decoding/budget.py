"""How much work is done at once."""

from collections.abc import Callable
from contextvars import Context
from dataclasses import dataclass
from typing import TypeVar
from weakref import WeakKeyDictionary

import torch

from ph3_eval.decoding.batch import Batch
from ph3_eval.decoding.kernels import fast_inference
from ph3_eval.devices import is_out_of_memory
from ph3_eval.heads.layout import Model

T = TypeVar("T")
_TOKEN_SIZES: WeakKeyDictionary[Model, int] = WeakKeyDictionary()


def _token_size(model: Model) -> int:
    """Found by a pass, since a config does not say which layers differ or share their keys."""
    batch = Batch(model, 1, 1)
    with fast_inference(model):
        batch.admit([[0]])
    return batch.token_size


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

    @classmethod
    def filling(cls, model: Model, memory: int) -> "Budget":
        """For a packable model on a GPU of that many bytes, where a step costs much the same with
        any number of rows. The cache gets a quarter of what the weights leave."""
        if model not in _TOKEN_SIZES:
            _TOKEN_SIZES[model] = Context().run(_token_size, model)  # without our hooks
        per_token = _TOKEN_SIZES[model] * model.dtype.itemsize
        weights = sum(each.nbytes for each in model.parameters() if each.device == model.device)
        return cls(max((memory - weights) // 4 // per_token, 8192), 2048, 2048)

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
