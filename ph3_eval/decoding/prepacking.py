"""Second copies of weight matrices, in the order in which oneDNN reads them.

oneDNN otherwise reorders a matrix for every product. A copy would miss a change to its weight, so
copies last only for a block in which the caller knows that no weight changes.
"""

from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

import psutil
import torch
from torch import Tensor

MOST_BYTES = 4 * 2**30
MOST_SHARE = 0.25  # of the memory that is available
_USES = 2  # a matrix that is used once would gain nothing


class Copies:
    def __init__(self) -> None:
        self._room = min(MOST_BYTES, MOST_SHARE * psutil.virtual_memory().available)
        self._copies: dict[Hashable, tuple[Tensor, Tensor]] = {}
        self._uses = Counter[Hashable]()

    def of(self, weight: Tensor) -> Tensor | None:
        """The copy of a matrix that is in frequent use, while there is room for one."""
        key = weight.data_ptr(), weight.shape, weight.stride()
        if key not in self._copies:
            self._uses[key] += 1
            if self._uses[key] < _USES or weight.nbytes > self._room:
                return None
            self._room -= weight.nbytes
            # The weight is kept too, so that no other can take its address.
            copy = torch.ops.mkldnn._reorder_linear_weight(weight.detach().contiguous(), None)
            self._copies[key] = copy, weight
        return self._copies[key][0]


_COPIES: ContextVar[Copies | None] = ContextVar("ph3_copies", default=None)


def current_copies() -> Copies | None:
    return _COPIES.get()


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
