"""Sharing work among the processes of `accelerate launch`. One process does it all."""

import atexit
import os
from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import Any, TypeVar

from accelerate import PartialState
from torch import accelerator, distributed

T = TypeVar("T")
R = TypeVar("R")


def join_cpu_processes() -> None:
    """Accelerate joins the processes of a machine without a GPU only when it is told to."""
    if int(os.environ.get("WORLD_SIZE", 1)) > 1 and not accelerator.is_available():
        PartialState(cpu=True, timeout=timedelta(weeks=52))
        atexit.register(_leave)


def _leave() -> None:
    """Gloo's threads can abort the process if they still run while Python shuts down."""
    if distributed.is_initialized():
        distributed.destroy_process_group()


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
