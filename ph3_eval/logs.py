"""Filtering another package's log for a while."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager


@contextmanager
def filtered(names: Iterable[str], keeps: Callable[[logging.LogRecord], bool]) -> Iterator[None]:
    with ExitStack() as stack:
        for logger in map(logging.getLogger, names):
            logger.addFilter(keeps)
            stack.callback(logger.removeFilter, keeps)
        yield
