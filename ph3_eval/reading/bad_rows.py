"""The faults of a file's rows, gathered so that a user can mend them all at once."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import ValidationError

from ph3_eval.errors import PH3Error, describe

logger = logging.getLogger(__name__)

SHOWN = 20


class BadRows:
    def __init__(self, source: object, skip: bool = False, how_to_skip: str = "") -> None:
        self._source, self._skip, self._how_to_skip = source, skip, how_to_skip
        self.unit = "row"
        """A row is numbered by its first line, and a record by its place in a JSON array."""
        self.problems: dict[int, str] = {}

    def add(self, number: int, problem: str) -> None:
        self.problems.setdefault(number, problem)

    @contextmanager
    def checking(self, number: int) -> Iterator[None]:
        """An error in the block becomes this row's fault, and reading goes on."""
        try:
            yield
        except ValidationError as error:
            self.add(number, describe(error))
        except PH3Error as error:
            self.add(number, str(error))

    def refuse_unless_skipping(self, any_good: bool) -> None:
        if self.problems and not (self._skip and any_good):
            hint = f"\nTo go on without bad rows, {self._how_to_skip}"
            raise PH3Error(self.listing() + (hint if any_good and self._how_to_skip else ""))

    def report_skipped(self) -> None:
        if self.problems:
            logger.warning("%s: left out %s.", self._source, self.listing())

    def listing(self) -> str:
        count = len(self.problems)
        lines = [f"{self.unit} {n}: {self.problems[n]}" for n in sorted(self.problems)[:SHOWN]]
        lines += [f"and {count - SHOWN:,} more"] if count > SHOWN else []
        return "\n  ".join([f"{count:,} bad {self.unit}{'s' if count > 1 else ''}:", *lines])
