"""Choosing a task's documents, and sharing them among processes."""

import io
import logging
from collections.abc import Iterator
from contextlib import redirect_stderr
from typing import Any

from lm_eval.api.task import ConfigurableTask

from ph3_eval.distributed import gather
from ph3_eval.errors import PH3Error
from ph3_eval.harness.backend.request import Request

Doc = dict[str, Any]

# How lm-eval's warnings begin that a task's metrics have different counts. Ours are meant to.
_UNEVEN: set[str] = set()
logging.getLogger("lm_eval.evaluator_utils").addFilter(
    lambda record: not record.getMessage().startswith(tuple(_UNEVEN))
)


class SharedTask(ConfigurableTask):
    """A task whose documents may lack some metrics, and may be fewer than the processes."""

    _instances: list[Request]
    _world = 0, 1
    _dealt: set[int] | None = None
    """The documents that this process scores, once all have been answered."""
    chosen_samples: list[int] | None = None

    def build_all_requests(self, **kwargs: Any) -> None:
        self._world, self._dealt = (kwargs.get("rank", 0), kwargs.get("world_size", 1)), None
        self.chosen_samples = self.checked(kwargs.get("samples"))
        # lm-eval's request cache ignores a task's settings, and these cost nothing to make.
        with redirect_stderr(io.StringIO()):  # nor do they need its progress bar
            super().build_all_requests(**kwargs | {"cache_requests": False})
        _UNEVEN.add(f"[{self.config.task}] Metrics were not scored on the same number")

    def checked(self, samples: list[int] | None) -> list[int] | None:
        every = range(len(self.eval_docs))
        if samples and (any(i not in every for i in samples) or len(set(samples)) < len(samples)):
            raise PH3Error(
                f"--samples for {self.config.task} must be different numbers from 0 to {every[-1]}."
            )
        return samples or None

    def doc_iterator(
        self, *, limit: int | None = None, samples: list[int] | None = None, **_: Any
    ) -> Iterator[tuple[int, Doc]]:
        # In the order given, which is the one that lm-eval's log takes them to be in.
        places = samples or range(len(self.eval_docs))[: int(limit) if limit else None]
        rank, count = self._world
        # lm-eval needs a request from each process, so a spare one repeats the first document.
        own = (range(rank, len(places), count) or [0]) if self._dealt is None else self._dealt
        numbers = sorted(own)
        docs = self.eval_docs.select([places[i] for i in numbers]) if numbers else []
        return zip(numbers, docs, strict=True)

    def gathered(self) -> dict[int, list[Request]]:
        """Every process's answered requests, by document."""
        requests: dict[int, dict[int, Request]] = {}
        for part in gather(self._instances) if self._world[1] > 1 else [self._instances]:
            for request in part:
                requests.setdefault(request.doc_id, {}).setdefault(request.idx, request)
        return {i: list(requests[i].values()) for i in sorted(requests)}

    def deal(self, requests: dict[int, list[Request]], scores: dict[int, dict[str, Any]]) -> None:
        """lm-eval reports only the metrics that the first process has, so deal the documents
        again: those with the same metrics in turn, starting with that process."""
        rank, count = self._world
        alike: dict[frozenset[str], list[int]] = {}
        for index, score in scores.items():
            alike.setdefault(frozenset(score), []).append(index)
        self._dealt = {index for own in alike.values() for index in own[rank::count]}
        self._instances = [request for i in sorted(self._dealt or [0]) for request in requests[i]]
