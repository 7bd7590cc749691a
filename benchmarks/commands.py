"""Whole commands in fresh processes. All but start-up are long, and so are timed once."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from benchmarks.processes import RELEASE, Measured, release, run_command
from benchmarks.results import write_results
from benchmarks.sizes import GPT2, SMOL, Size
from benchmarks.timing import Line, in_turn
from ph3_eval.files import TASKS

_BFLOAT16 = ("--dtype", "bfloat16")
# None of these needs a search, since the masks are shipped.
_METHODS = (
    *("base", "prompt-context", "memory", "context", "gradient-memory", "gradient-context"),
    *("gates-memory", "gates-context", "juice-memory", "juice-context"),
)


@contextmanager
def _scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def _line(
    work: str, model: str, against: str, theirs: Measured, ours: Measured, more: str = ""
) -> Line:
    note = f"{ours.memory:.1f} GB against {theirs.memory:.1f}{more}"
    return Line(work, model, against, theirs.seconds, ours.seconds, note)


def compare(size: Size) -> Iterator[Line]:
    command = ("compare", SMOL, *_BFLOAT16, "--limit", str(size.compared_facts), "--methods")
    with _scratch() as apart, _scratch() as together:
        # They share a folder, as a user's commands would, and may reuse what they find there.
        each = [run_command(*command, method, folder=apart) for method in _METHODS]
        ours = run_command(*command, *_METHODS, folder=together)
    theirs = Measured(sum(run.seconds for run in each), max(run.memory for run in each))
    work = f"`compare --limit {size.compared_facts}`, ten methods, bfloat16"
    yield _line(work, SMOL, "one command for each", theirs, ours)


def _mask(size: Size, *flags: str) -> Iterator[Line]:
    flags += size.mask_flags
    command = ("mask", SMOL, "--target", "memory", *_BFLOAT16, *flags)
    with release() as code, _scratch() as first, _scratch() as second:
        theirs = run_command(*command, code=code, folder=first)
        ours = run_command(*command, folder=second)
    yield _line(f"`mask {' '.join(flags)}`, bfloat16", SMOL, RELEASE, theirs, ours)


def ph3_mask(size: Size) -> Iterator[Line]:
    return _mask(size, "--method", "ph3", "--pairs", str(size.pairs))


def gates_mask(size: Size) -> Iterator[Line]:
    return _mask(size, "--method", "gates", "--steps", str(size.steps))


def leaderboard(size: Size) -> Iterator[Line]:
    with release() as code, _scratch() as folder:
        write_results(folder, size.results)
        theirs = run_command("leaderboard", ".", "--out", "theirs.html", code=code, folder=folder)
        ours = run_command("leaderboard", ".", "--out", "ours.html", folder=folder)
        new, old = ((folder / name).stat().st_size / 1e6 for name in ("ours.html", "theirs.html"))
    pages = f"; a page of {new:.1f} MB against {old:.1f}"
    yield _line(f"HTML leaderboard of {size.results:,} results", "", RELEASE, theirs, ours, pages)


def _until_first_request(arguments: list[str]) -> None:
    command, seen = [sys.executable, "-u", "-m", *arguments], b""
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, bufsize=0
    ) as child:
        assert child.stdout
        while b"Running generate_until requests" not in seen:
            if not (more := child.stdout.read(4096)):
                raise RuntimeError(seen[-2000:].decode(errors="replace"))
            seen += more
        child.kill()


def start_up(size: Size) -> Iterator[Line]:
    flags = ["--model_args", f"pretrained={GPT2}", "--tasks", "ph3_conflicts"]
    stock = ["lm_eval", "--model", "hf", "--include_path", str(TASKS), *flags]
    ours = ["ph3_eval", "run", "--model", "ph3", *flags]
    times = in_turn(size.repeats, *(partial(_until_first_request, each) for each in (stock, ours)))
    yield Line("`ph3-eval run`, to the first request", GPT2, "`lm_eval`", times[0], times[1])
