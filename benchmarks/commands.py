"""Whole commands in fresh processes: start-up, the stages of `mask`, and growth with the input."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from benchmarks.generation import conflict_requests
from benchmarks.heads import capital_pairs
from benchmarks.timing import GPT2, Line, in_turn, seconds
from ph3_eval import path_patch
from ph3_eval.conflicts.facts_file import from_csv
from ph3_eval.conflicts.task_file import task_yaml
from ph3_eval.files import TASKS
from ph3_eval.harness.backend import PH3LM
from ph3_eval.harness.loading import load_study
from ph3_eval.harness.tasks.index import load_tasks


def _times_of(arguments: list[str], marks: list[bytes]) -> list[float]:
    """When each mark first shows in a Python command's output. It is stopped at the last."""
    start, times, seen = time.perf_counter(), [], b""
    command = [sys.executable, "-u", "-m", *arguments]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, bufsize=0
    ) as child:
        assert child.stdout
        for mark in marks:
            while mark not in seen:
                if not (more := child.stdout.read(4096)):
                    raise RuntimeError(seen[-2000:].decode(errors="replace"))
                seen += more
            times.append(time.perf_counter() - start)
        child.kill()
    return times


def start_up(repeats: int, _: int) -> Iterator[Line]:
    flags = ["--model_args", f"pretrained={GPT2}", "--tasks", "ph3_conflicts"]
    stock = ["lm_eval", "--model", "hf", "--include_path", str(TASKS), *flags]
    ours = ["ph3_eval", "run", "--model", "ph3", *flags]
    mark = [b"Running generate_until requests"]
    times = in_turn(repeats, *(partial(_times_of, command, mark) for command in (stock, ours)))
    yield Line("`ph3-eval run`, to the first request", GPT2, "`lm_eval`", times[0], times[1], "2")


def mask_stages() -> Iterator[str]:
    stages = {
        "start and load": b"Generating",
        "known facts": b"Path patching",
        "path patching": b"Choosing on dev",
        "choosing k and writing": b"Wrote",
    }
    with tempfile.TemporaryDirectory() as folder:
        command = ["ph3_eval", "mask", GPT2, "--target", "memory", "--out", f"{folder}/m.json"]
        ends = _times_of(command, list(stages.values()))
    spans = zip(stages, [0, *ends], ends, strict=False)
    listed = ", ".join(f"{stage} {end - start:.1f} s" for stage, start, end in spans)
    yield f"`ph3-eval mask` on gpt2 takes {ends[-1]:.0f} s: {listed}."


def _measure(kind: str, count: int) -> tuple[float, float]:
    """Seconds, and this process's peak memory in GB."""
    if kind == "pairs":
        study = load_study(GPT2, device="cpu")
        taken = seconds(
            partial(path_patch, study.model, study.tokenizer, capital_pairs(study, count))
        )
    else:
        one_line = [r for r in conflict_requests(None) if r.idx and not r.task_name.endswith("_d")]
        requests = sorted(one_line, key=lambda request: request.doc_id)[:count]
        taken = seconds(partial(PH3LM(GPT2, device="cpu").generate_until, requests))
    status = Path("/proc/self/status").read_text()
    return taken, int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e9


def growth() -> Iterator[str]:
    for kind, count in (("pairs", 32), ("prompts", 130)):
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
            small, large = pool.map(_measure, [kind] * 2, [count, 10 * count])
        yield (
            f"From {count} to {10 * count} {kind} on gpt2, time goes from {small[0]:.1f} to "
            f"{large[0]:.1f} s and peak memory from {small[1]:.2f} to {large[1]:.2f} GB "
            f"({large[1] / small[1] - 1:+.0%})."
        )


def own_facts() -> Iterator[str]:
    def make_and_load(count: int) -> None:
        rows = "".join(f"Product {i},Maker {i % (count // 4)}\n" for i in range(count))
        facts = from_csv(f"subject,answer\n{rows}")
        text = task_yaml(facts, "own", "{{subject}}: {{attribute}}.", "{{subject}}:", split=False)
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "own.yaml").write_text(text)
            load_tasks([f"{folder}/own.yaml"])

    small, large = (seconds(partial(make_and_load, count)) for count in (10_000, 100_000))
    yield (
        f"Making and loading a task takes {small:.1f} s for 10,000 facts and {large:.1f} s "
        "for 100,000."
    )
