"""A record on disk of a mask search's slow steps, so that an interrupted search can resume.

The search simply runs again, and each step that it finds here returns at once. So no method has to
save or restore any state of its own.
"""

import sqlite3
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path
from safetensors.torch import load, save
from torch import Tensor

from ph3_eval.distributed import is_main, place
from ph3_eval.errors import NothingKnownError
from ph3_eval.hashing import digest, source_code_digest

_CODE = source_code_digest()  # as it was imported, whatever becomes of its files
# An exclusive lock keeps a second command out, and lets the log work on network file systems.
_SETUP = """
PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS steps (key TEXT PRIMARY KEY, value);
"""


class _Journal:
    """A disk that is full or read-only costs the power to resume, and nothing else."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self.history = ""  # a hash of the inputs of every step so far

    def get(self, key: str) -> Any:
        with suppress(sqlite3.Error):
            rows = self._connection.execute("SELECT value FROM steps WHERE key = ?", [key])
            return next((value for (value,) in rows), None)
        return None

    def put(self, key: str, value: str | bytes) -> None:
        with suppress(sqlite3.Error), self._connection:
            self._connection.execute("REPLACE INTO steps VALUES (?, ?)", [key, value])


_CURRENT: ContextVar[_Journal | None] = ContextVar("journal", default=None)


def _opened(path: Path) -> sqlite3.Connection | None:
    with suppress(OSError, sqlite3.Error):
        path.parent.mkdir(parents=True, exist_ok=True)
        connection = sqlite3.connect(path, timeout=0)
        try:
            connection.executescript(_SETUP)
            return connection
        except sqlite3.Error as error:
            connection.close()
            if not isinstance(error, sqlite3.OperationalError):  # damaged, and not just in use
                path.unlink()
    return None


def is_recording() -> bool:
    return _CURRENT.get() is not None


@contextmanager
def resuming(*identity: object) -> Iterator[None]:
    """Record a search until it ends. `identity` is all that its result depends on."""
    name = digest(identity, _CODE, place())[:32]
    path = user_cache_path("ph3-eval") / "unfinished" / f"{name}.sqlite"
    if not (connection := _opened(path)):
        yield
        return
    journal = _Journal(connection)
    if journal.get("started") and is_main():
        print(f"Resuming an unfinished search from its record in {path.parent}.", file=sys.stderr)
    journal.put("started", "yes")
    token, is_over = _CURRENT.set(journal), False
    try:
        yield
        is_over = True
    except NothingKnownError:  # an outcome, which the next run would only repeat
        is_over = True
        raise
    finally:
        _CURRENT.reset(token)
        connection.close()
        if is_over:
            path.unlink(missing_ok=True)


def recall_text(*inputs: object) -> str | None:
    journal = _CURRENT.get()
    return journal.get(digest(inputs)) if journal else None


def record_text(text: str, *inputs: object) -> None:
    """For a text that depends on `inputs` alone, whenever it is asked for."""
    if journal := _CURRENT.get():
        journal.put(digest(inputs), text)


def step(inputs: object, work: Callable[[], Tensor]) -> Tensor:
    """The CPU tensor that `work` gives, or gave before with these inputs after the same steps."""
    if not (journal := _CURRENT.get()):
        return work()
    key = digest(journal.history, inputs)
    if (kept := journal.get(key)) is None:
        found = work()
        journal.put(key, save({"result": found.contiguous()}))
    else:
        found = load(kept)["result"].clone()
    journal.history = key
    return found
