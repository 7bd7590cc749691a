"""Greedy decoding: the one loop behind the backend, mask search and every steering method."""

from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from inspect import signature
from itertools import chain, product
from typing import Any

import torch
from torch import Tensor

from ph3_eval.decoding.alone import Alone
from ph3_eval.decoding.batch import Batch
from ph3_eval.decoding.budget import Budget, retry_smaller
from ph3_eval.decoding.kernels import fast_inference
from ph3_eval.decoding.packing import Tokens
from ph3_eval.decoding.prepacking import expect
from ph3_eval.errors import NOT_FINITE, PH3Error
from ph3_eval.heads.layout import Model

_SPREAD = 1.6  # the longest row of a batch over the shortest
_CARRIED = 16  # with fewer rows, a CPU's step mostly waits for the weights; a GPU's always waits
_USUAL_STEPS = 24  # an answer may end long before its limit


@dataclass(frozen=True)
class Job:
    runs: Sequence[Sequence[Tokens]]
    """The prompts; for contrastive decoding, also a second version of each."""
    max_tokens: int
    finished: Callable[[list[int]], bool]
    """Whether a row's new tokens are a whole answer."""
    combine: Callable[..., Tensor] = lambda logits: logits
    """From each run's logits, the ones that choose the token."""
    packed: bool = True
    """Whether the model and its hooks are `packable`. If not, prompts run one by one."""

    def width(self, index: int) -> int:
        return max(len(run[index]) for run in self.runs) + self.max_tokens


def generate(
    model: Model,
    job: Job,
    budget: Budget | None = None,
    on_answer: Callable[[int, list[int]], object] = lambda index, tokens: None,
) -> list[list[int]]:
    """The new tokens for each prompt."""
    answers: dict[int, list[int]] = {}
    prompts = job.runs[0]

    def record(index: int, tokens: list[int]) -> None:
        answers[index] = tokens
        on_answer(index, tokens)

    def work(budget: Budget) -> None:
        waiting = [index for index in range(len(prompts)) if index not in answers]
        _decode(model, job, _groups(job, waiting), budget, record)

    with fast_inference(model):
        expect(min(job.max_tokens, _USUAL_STEPS) * len(job.runs), sum(map(len, chain(*job.runs))))
        retry_smaller(work, budget or Budget.for_device(model.device))
    return [answers[i] for i in range(len(prompts))]


def _groups(job: Job, indices: list[int]) -> list[deque[int]]:
    """Prompts of like lengths, which keep the cache tight. The longest come first."""
    groups, left = [], sorted(indices, key=job.width)
    while left:
        first = bisect_left(left, job.width(left[-1]) / _SPREAD, key=job.width)
        # Sorting brings shared prefixes together.
        groups.append(deque(sorted(left[first:], key=lambda i: list(job.runs[0][i]))))
        del left[first:]
    return groups


def _room(job: Job, group: deque[int], budget: Budget) -> int:
    """The most rows of that group's width."""
    rows = min(budget.rows, budget.cache_tokens // max(map(job.width, group)))
    return max(1, rows) if job.packed else 1


def _decode(
    model: Model,
    job: Job,
    groups: list[deque[int]],
    budget: Budget,
    record: Callable[[int, list[int]], None],
) -> None:
    runs: list[tuple[Sequence[Tokens], Batch | Alone]] = [
        (run, Batch(model, 0, budget.pass_tokens) if job.packed else Alone(model))
        for run in job.runs
    ]
    live: list[tuple[int, list[int]]] = []  # for each row, its prompt's index and its new tokens
    waiting: deque[int] = deque()
    rows, takes_notes = 0, _takes_notes(job.combine)
    notes: dict[int, dict[str, Any]] = defaultdict(dict)
    carried = _CARRIED if model.device.type == "cpu" else budget.rows

    for (place, group), (run, batch) in product(enumerate(groups), runs):
        shorter = sum(map(len, groups[place + 1 :]))
        most = min(_room(job, group, budget), len(group) + min(carried, shorter))
        batch.foresee(most, max(len(run[i]) for i in group), max(map(job.width, group)))

    while groups or waiting or live:
        if groups and not waiting:
            room = _room(job, groups[-1], budget)
            # The last rows of one group go on among the next, and so need no steps of their own.
            if len(live) <= min(carried, room // 2):
                waiting = groups.pop()
                rows = min(room, len(live) + len(waiting))
                for run, batch in runs:
                    batch.resize(
                        rows, max(len(run[i]) for i in waiting), max(map(job.width, waiting))
                    )
        free = rows - len(live)
        # Wait for a quarter of the rows to come free, so that new prompts fill a pass.
        count = min(free, len(waiting)) if 4 * free >= rows or free >= len(waiting) else 0
        joining = [waiting.popleft() for _ in range(count)]
        if joining:
            logits = [batch.admit([run[i] for i in joining]) for run, batch in runs]
        else:
            logits = [batch.step([tokens[-1] for _, tokens in live]) for _, batch in runs]
        first = len(live) if joining else 0
        live += [(index, []) for index in joining]

        done = set()
        more = {"notes": [notes[index] for index, _ in live[first:]]} if takes_notes else {}
        for row, token in enumerate(_best(job.combine(*logits, **more)), first):
            index, tokens = live[row]
            tokens.append(token)
            if len(tokens) >= job.max_tokens or job.finished(tokens):
                record(index, tokens)
                done.add(row)
        kept = _close_gaps(len(live), done)
        live = [live[row] for row in kept]
        for _, batch in runs:
            batch.keep(kept)


def _takes_notes(combine: Callable[..., Tensor]) -> bool:
    try:
        return "notes" in signature(combine).parameters
    except ValueError:  # one of torch's own functions
        return False


def _best(logits: Tensor) -> list[int]:
    values, tokens = logits.max(dim=-1)
    if not torch.isfinite(values).all():
        raise PH3Error(NOT_FINITE)
    return tokens.tolist()


def _close_gaps(count: int, done: set[int]) -> list[int]:
    """The rows that are not done, with the last ones moved into the gaps."""
    left = count - len(done)
    spare = (row for row in range(left, count) if row not in done)
    return [next(spare) if row in done else row for row in range(left)]
