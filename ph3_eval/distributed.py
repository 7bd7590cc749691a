"""Sharing work among the processes of `accelerate launch`. One process does it all."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from torch import distributed

T = TypeVar("T")
R = TypeVar("R")


def place() -> tuple[int, int]:
    """This process's rank, and the number of processes."""
    if distributed.is_available() and distributed.is_initialized():
        return distributed.get_rank(), distributed.get_world_size()
    return 0, 1


def is_main() -> bool:
    return place()[0] == 0


def gather(value: T) -> list[T]:
    """Every process's value, by rank, in every process."""
    values: list[Any] = [value] * place()[1]
    if len(values) > 1:
        distributed.all_gather_object(values, value)
    return values


def share(work: Callable[[Sequence[T]], R], items: Sequence[T]) -> list[R]:
    """Give each process a run of consecutive items, and gather the results in order."""
    rank, count = place()
    return gather(work(items[len(items) * rank // count : len(items) * (rank + 1) // count]))
