"""A progress bar for work that is usually too short to need one."""

from collections.abc import Sequence
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")
DELAY = 1.0  # seconds


def progress(items: Sequence[Item], name: str, unit: str) -> "tqdm[Item]":
    return tqdm(items, name, unit=unit, delay=DELAY, leave=False)
