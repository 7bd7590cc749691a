"""Timing rivals in turn, and the lines of the table."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from itertools import chain
from statistics import median
from typing import Any

_HEADER = ["Work", "Model", "Against", "Theirs (s)", "Ours (s)", "Ratio", "Note"]


@dataclass(frozen=True)
class Line:
    work: str
    model: str
    against: str
    theirs: float
    ours: float
    note: str = ""

    def cells(self) -> list[str]:
        figures = f"{self.theirs:.2f}", f"{self.ours:.2f}", f"{self.theirs / self.ours:.2f}"
        model = self.model.rpartition("/")[2]
        return [self.work, model, self.against, *figures, self.note]


def print_table(lines: Iterable[Line]) -> None:
    """A row at a time, as each is measured."""
    for cells in chain([_HEADER, ["---"] * len(_HEADER)], map(Line.cells, lines)):
        print("|", " | ".join(cells), "|", flush=True)
    print()


def versions() -> str:
    return ", ".join(f"{name} {version(name)}" for name in ("torch", "transformers", "lm-eval"))


class Kept:
    """A call that keeps its last result."""

    def __init__(self, function: Callable[..., Any], *args: Any) -> None:
        self._call = partial(function, *args)
        self.value: Any = None

    def __call__(self) -> None:
        self.value = self._call()


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def in_turn(repeats: int, *rivals: Callable[[], object]) -> list[float]:
    """Each rival's median time."""
    times = [[seconds(rival) for rival in rivals] for _ in range(repeats)]
    return [median(column) for column in zip(*times, strict=True)]
