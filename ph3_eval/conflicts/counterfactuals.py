"""Seeded draws that are the same on every machine and Python version."""

import random
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import TypeVar

T = TypeVar("T")


def shuffled(items: Sequence[T], seed: str) -> Iterator[T]:
    """`items` in a seeded order, at a cost that grows only with how many are taken."""
    rng = random.Random(seed)
    moved: dict[int, int] = {}
    for taken in range(len(items)):
        # Python promises a stable sequence for random() alone, not for shuffle() or sample().
        pick = taken + int(rng.random() * (len(items) - taken))
        yield items[moved.get(pick, pick)]
        moved[pick] = moved.get(taken, taken)


def draw(
    subject: str, pool: Sequence[str], count: int, allowed: Callable[[str], bool]
) -> list[str]:
    """Up to `count` false answers for `subject`, from the names in `pool` that are `allowed`."""
    return list(islice(filter(allowed, shuffled(pool, subject)), count))
