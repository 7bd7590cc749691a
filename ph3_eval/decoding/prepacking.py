"""Second copies of weight matrices, in the order in which oneDNN reads them.

oneDNN otherwise reorders a matrix for every product. A copy would miss a change to its weight, so
copies last only for a block in which the caller knows that no weight changes.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

import psutil
import torch
from torch import Tensor

MOST_BYTES = 4 * 2**30
MOST_SHARE = 0.25  # of the memory that is available
# A copy is written to fresh pages, which costs about as much as it saves in this many products.
_PAYS = {torch.bfloat16: 48, torch.float32: 16}
_ROWS = 128  # in a product, each this many rows save as much again


class Copies:
    def __init__(self) -> None:
        self._room = min(MOST_BYTES, MOST_SHARE * psutil.virtual_memory().available)
        self._copies: dict[Hashable, tuple[Tensor, Tensor]] = {}
        self._missed: dict[Hashable, float] = defaultdict(float)
        self._expected = 0.0

    def expect(self, passes: int, tokens: int) -> None:
        """Take note of work to come, so that copies which will pay are made at its start."""
        self._expected = max(self._expected, passes + tokens / _ROWS)

    def of(self, weight: Tensor, rows: int) -> Tensor | None:
        """A matrix's copy, if past or expected work pays for one, and there is room."""
        key = weight.data_ptr(), weight.shape, weight.stride()
        if key not in self._copies:
            self._missed[key] += 1 + rows / _ROWS
            pays = max(self._expected, self._missed[key]) >= _PAYS[weight.dtype]
            if not pays or weight.nbytes > self._room:
                return None
            self._room -= weight.nbytes
            # The weight is kept too, so that no other can take its address.
            copy = torch.ops.mkldnn._reorder_linear_weight(weight.detach().contiguous(), None)
            self._copies[key] = copy, weight
        return self._copies[key][0]


_COPIES: ContextVar[Copies | None] = ContextVar("ph3_copies", default=None)


def current_copies() -> Copies | None:
    return _COPIES.get()


def expect(passes: int, tokens: int) -> None:
    """Tell the enclosing block's copies of the passes that will follow, and their tokens in all."""
    if copies := _COPIES.get():
        copies.expect(passes, tokens)


@contextmanager
def _using(copies: Copies | None) -> Iterator[None]:
    token = _COPIES.set(copies)
    try:
        yield
    finally:
        _COPIES.reset(token)


@contextmanager
def fixed_weights() -> Iterator[None]:
    """No weight changes inside the block, but within `changing_weights`."""
    with _using(_COPIES.get() or Copies()):
        yield


def changing_weights() -> AbstractContextManager[None]:
    """For a user's code, which may edit weights: the enclosing block's copies are set aside."""
    return _using(None)
