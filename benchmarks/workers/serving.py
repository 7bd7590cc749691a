"""A worker's side of its pipes. It runs in the peers' environments, so it imports nothing else."""

import os
import pickle
import sys
import time
from collections.abc import Callable
from typing import Any


def serve(prepare: Callable[..., Callable[[], Any]]) -> None:
    """For each message, make its work ready off the clock, and send back the seconds and result."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that a library's print cannot get into a reply
    while True:
        try:
            message = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        work = prepare(**message)
        start = time.perf_counter()
        result = work()
        pickle.dump((time.perf_counter() - start, result), replies)
        replies.flush()
