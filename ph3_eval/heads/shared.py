"""Changes that every thread sees. Each is made by its first user, and undone by its last."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import torch
from torch._C._dynamo.eval_frame import get_eval_frame_callback
from torch._dynamo.convert_frame import compile_lock

from ph3_eval.errors import PH3Error

T = TypeVar("T")


@dataclass
class _Change:
    undo: ExitStack
    value: Any
    users: int = 0


_CHANGES: dict[Hashable, _Change] = {}


@contextmanager
def shared(key: Hashable, make: Callable[[], AbstractContextManager[T]]) -> Iterator[T]:
    """Keep one `make()` entered for as long as any thread is inside a block with this key."""
    # torch.compile's own lock, since a model must not change while another thread traces it.
    with compile_lock:
        if key not in _CHANGES:
            undo = ExitStack()
            _CHANGES[key] = _Change(undo, undo.enter_context(make()))
        change = _CHANGES[key]
        change.users += 1
    try:
        yield change.value
    finally:
        with compile_lock:
            change.users -= 1
            if not change.users:
                _CHANGES.pop(key).undo.close()


@contextmanager
def uncompiled() -> Iterator[None]:
    """Run compiled functions as plain Python, since a compiled graph ignores later hooks."""
    if get_eval_frame_callback():  # the function that is running would stay compiled
        raise PH3Error(
            "A mask or hook cannot be put on inside a compiled function. Enter the block first, "
            "and call the function inside it."
        )
    with shared("stance", partial(torch.compiler.set_stance, "force_eager")):
        yield
