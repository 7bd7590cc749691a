"""Greedy decoding: the one loop behind the backend, mask search and every steering method."""

from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from ph3_eval.decoding.alone import Alone
from ph3_eval.decoding.batch import Batch
from ph3_eval.decoding.budget import Budget, retry_smaller
from ph3_eval.decoding.kernels import fast_inference
from ph3_eval.decoding.packing import Tokens
from ph3_eval.errors import PH3Error
from ph3_eval.heads.layout import Model

_SPREAD = 1.6  # the longest row of a batch over the shortest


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
        # Like lengths keep the cache tight; within them, sorting brings shared prefixes together.
        waiting = sorted((i for i in range(len(prompts)) if i not in answers), key=job.width)
        while waiting:
            first = bisect_left(waiting, job.width(waiting[-1]) / _SPREAD, key=job.width)
            alike, waiting = (
                sorted(waiting[first:], key=lambda i: list(prompts[i])),
                waiting[:first],
            )
            _decode(model, job, deque(alike), budget, record)

    with fast_inference(model):
        retry_smaller(work, budget or Budget.for_device(model.device))
    return [answers[i] for i in range(len(prompts))]


def _decode(
    model: Model,
    job: Job,
    waiting: deque[int],
    budget: Budget,
    record: Callable[[int, list[int]], None],
) -> None:
    width = max(map(job.width, waiting))
    rows = max(1, min(len(waiting), budget.rows, budget.cache_tokens // width))
    rows = rows if job.packed else 1
    runs: list[tuple[Sequence[Tokens], Batch | Alone]] = [
        (run, Batch(model, rows, budget.pass_tokens) if job.packed else Alone(model))
        for run in job.runs
    ]
    live: list[tuple[int, list[int]]] = []  # for each row, its prompt's index and its new tokens

    while waiting or live:
        free = rows - len(live)
        # Wait for a quarter of the rows to come free, so that new prompts fill a pass.
        count = min(free, len(waiting)) if 4 * free >= rows else 0
        joining = [waiting.popleft() for _ in range(count)]
        if joining:
            logits = [batch.admit([run[i] for i in joining]) for run, batch in runs]
        else:
            logits = [batch.step([tokens[-1] for _, tokens in live]) for _, batch in runs]
        first = len(live) if joining else 0
        live += [(index, []) for index in joining]

        done = set()
        for row, token in enumerate(_best(job.combine(*logits)), first):
            index, tokens = live[row]
            tokens.append(token)
            if len(tokens) >= job.max_tokens or job.finished(tokens):
                record(index, tokens)
                done.add(row)
        kept = _close_gaps(len(live), done)
        live = [live[row] for row in kept]
        for _, batch in runs:
            batch.keep(kept)


def _best(logits: Tensor) -> list[int]:
    values, tokens = logits.max(dim=-1)
    if not torch.isfinite(values).all():
        raise PH3Error("The model's logits are not finite. Run it in bfloat16 or float32.")
    return tokens.tolist()


def _close_gaps(count: int, done: set[int]) -> list[int]:
    """The rows that are not done, with the last ones moved into the gaps."""
    left = count - len(done)
    spare = (row for row in range(left, count) if row not in done)
    return [next(spare) if row in done else row for row in range(left)]
