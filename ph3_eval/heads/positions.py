"""Letting a hook act from the end of the prompt on, however prompts are packed into a pass."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import Any

_TAIL: ContextVar[int] = ContextVar("ph3_prompt_tail", default=0)
_PLACES: ContextVar[Sequence[int] | None] = ContextVar("ph3_places", default=None)


@contextmanager
def _setting(variable: ContextVar[Any], value: object) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


def from_prompt_end(tail: int) -> AbstractContextManager[None]:
    """Inside the block, `places` gives each prompt's last `tail` tokens and all that follow."""
    return _setting(_TAIL, tail)


def prompt_tail() -> int:
    """That number of tokens, or 0 outside such a block. Packing shares none of them."""
    return _TAIL.get()


def placed(nodes: Sequence[int]) -> AbstractContextManager[None]:
    """Say which places of a packed pass are those tokens."""
    return _setting(_PLACES, nodes)


def places() -> Sequence[int] | slice:
    """An index into a pass's tokens. A pass that is not packed is a prompt, or one new token."""
    nodes = _PLACES.get()
    return slice(-_TAIL.get(), None) if nodes is None else nodes
