"""Other processes: workers, whole commands, and the earlier release that they can run."""

import os
import pickle
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

ROOT = Path(__file__).resolve().parent.parent
RELEASE, _COMMIT = "release 0.2.0", "218de10"


class Measured(NamedTuple):
    seconds: float
    memory: float
    """The process's peak so far, in GB."""
    result: Any = None


def peak_memory(process: int | str = "self") -> float:
    """In GB, or 0 once it has ended. `getrusage` would count the parent's memory as well."""
    found = Path(f"/proc/{process}/status").read_text().partition("VmHWM:")[2]
    return int(found.split()[0]) * 1024 / 1e9 if found else 0.0


@contextmanager
def release() -> Iterator[Path]:
    """A folder with the earlier release's code and data, from this repository's history."""
    command = ["git", "archive", _COMMIT, "ph3_eval", "tasks", "head_masks"]
    archive = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        yield Path(folder)


def _environment(code: Path) -> dict[str, str]:
    return os.environ | {"PYTHONPATH": f"{code}{os.pathsep}{ROOT}", "PYTHONSAFEPATH": "1"}


def _failure(command: list[str], log: IO[bytes]) -> RuntimeError:
    log.seek(0)
    return RuntimeError(
        f"{' '.join(command)} failed:\n{log.read()[-2000:].decode(errors='replace')}"
    )


def run_command(*arguments: str, code: Path = ROOT, folder: Path) -> Measured:
    """Run `ph3-eval` in `folder`, where none of the user's own masks are found."""
    command, memory = [sys.executable, "-m", "ph3_eval", *arguments], 0.0
    environment = _environment(code) | {"PH3_MASK_DIR": str(folder / "masks")}
    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        with subprocess.Popen(
            command, cwd=folder, env=environment, stdout=log, stderr=log
        ) as child:
            while child.poll() is None:
                memory = max(memory, peak_memory(child.pid))
                time.sleep(0.05)
        if child.returncode:
            raise _failure(command, log)
        return Measured(time.perf_counter() - start, memory)


@contextmanager
def worker(
    name: str, *arguments: str, code: Path = ROOT, python: str = sys.executable
) -> Iterator[Callable[..., Measured]]:
    """Start a module of `workers`. Each call of the function that is given times one job there."""
    command, pipe = [python, "-m", f"benchmarks.workers.{name}", *arguments], subprocess.PIPE
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(
            command, env=_environment(code), stdin=pipe, stdout=pipe, stderr=log
        ) as child,
    ):

        def ask(**message: Any) -> Measured:
            assert child.stdin and child.stdout
            with suppress(BrokenPipeError, EOFError):
                pickle.dump(message, child.stdin)
                child.stdin.flush()
                seconds, result = pickle.load(child.stdout)
                return Measured(seconds, peak_memory(child.pid), result)
            raise _failure(command, log)

        try:
            yield ask
        finally:
            child.kill()
