"""Orders in which the first few items are a fair sample of all."""

from collections.abc import Iterable
from itertools import zip_longest
from typing import TypeVar

T = TypeVar("T")


def in_turn(groups: Iterable[Iterable[T]]) -> list[T]:
    """One from each group, then a second from each, and so on."""
    return [item for row in zip_longest(*groups) for item in row if item is not None]
