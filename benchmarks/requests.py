"""The requests that generation is timed on."""

from functools import cache
from typing import Any

from lm_eval.api.instance import Instance

from benchmarks.sizes import SMOL
from ph3_eval.harness.tasks.index import load_tasks

# Our backend ends a base model's reply at a follow-on question. A peer must be told to.
STOPS = ["Q:", "Question:"]


def conflict_requests(limit: int | None) -> list[Any]:
    tasks = load_tasks(["ph3_conflicts"])
    for task in tasks:
        task.build_all_requests(limit=limit)
    return [request for task in tasks for request in task.instances]


@cache
def _nq_requests() -> list[Any]:
    # The task fits its passages into the window, less the 24 tokens of an answer.
    (task,) = load_tasks(["ph3_nq"], {"pretrained": SMOL, "max_length": 640})
    task.build_all_requests(limit=64)
    return list(task.instances)


def long_requests(count: int) -> list[Any]:
    """Prompts of `ph3_nq`, of about 600 tokens. This needs the public files."""
    return _nq_requests()[:count]


def with_stops(requests: list[Any]) -> list[Instance]:
    """The same prompts, for a backend that knows nothing of our tasks."""
    arguments = ((r.args[0], r.args[1] | {"until": list(STOPS)}) for r in requests)
    return [Instance("generate_until", {}, each, 0) for each in arguments]


def agreement(ours: list[str], theirs: list[str]) -> str:
    def read(reply: str) -> str:
        return min((reply.partition(stop)[0] for stop in STOPS), key=len).strip()

    same = sum(read(a) == read(b) for a, b in zip(ours, theirs, strict=True))
    return f"{same} of {len(ours)} replies agree"
