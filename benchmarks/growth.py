"""How time and memory grow with the input. These are sentences, since they have no rival."""

import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from benchmarks.heads import capital_pairs
from benchmarks.processes import peak_memory
from benchmarks.requests import conflict_requests
from benchmarks.sizes import GPT2
from benchmarks.timing import seconds
from ph3_eval import path_patch
from ph3_eval.conflicts.facts_file import from_csv
from ph3_eval.conflicts.task_file import task_yaml
from ph3_eval.harness.backend import PH3LM
from ph3_eval.harness.loading import load_study
from ph3_eval.harness.tasks.index import load_tasks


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
    return taken, peak_memory()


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
