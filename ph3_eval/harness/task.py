"""What all of our lm-eval tasks share: prompts, instructions, and a record of each score."""

import hashlib
import json
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import Any

from datasets import Dataset
from lm_eval.api.task import ConfigurableTask
from lm_eval.config.task import TaskConfig

import ph3_eval.harness.backend  # noqa: F401  Loading one of our tasks registers `--model ph3`.
from ph3_eval.conflicts.facts import Split
from ph3_eval.conflicts.prompts import INSTRUCTIONS
from ph3_eval.distributed import gather
from ph3_eval.errors import PH3Error, unknown_name
from ph3_eval.files import EXPORTED_MASK
from ph3_eval.harness.request import Request

Doc = dict[str, Any]

_SETTINGS = ("instruction", "known_from", "nq_file", "split")  # what we read of --metadata


@dataclass(frozen=True)
class Prompt:
    text: str
    without_context: str | None = None
    """None marks a closed-book prompt."""


def wrap(text: str, chat_template: Callable[..., str] | None, system: str | None = None) -> str:
    """A prompt as the model sees it."""
    if chat_template is None:
        return f"{system.rstrip()} {text}" if system else text
    messages = [{"role": "system", "content": system}] if system else []
    return chat_template([*messages, {"role": "user", "content": text}])


class PromptTask(ConfigurableTask):
    """A zero-shot task whose documents each have an `id` and one or more prompts."""

    splits: tuple[str, ...] = ("dev", "test")
    takes_instruction = True
    _instances: list[Request]

    def __init__(self, config: dict[str, Any]) -> None:
        metadata = config.get("metadata") or {}
        for key in metadata.keys() - _SETTINGS:
            if get_close_matches(key.lower(), _SETTINGS, cutoff=0.8):
                raise unknown_name("setting", key, _SETTINGS)
        self.split: Split = metadata.get("split") or "test"
        if self.split not in self.splits:
            raise unknown_name(f"{config.get('task')} split", str(self.split), self.splits)
        if (instruction := metadata.get("instruction")) not in (None, *INSTRUCTIONS):
            raise unknown_name("instruction", str(instruction), INSTRUCTIONS)
        self.instruction = instruction if self.takes_instruction else None
        folders = (Path(str(metadata.get(key) or "-")) for key in ("pretrained", "peft"))
        self.is_exported = any((folder / EXPORTED_MASK).is_file() for folder in folders)
        self._scores: dict[str, dict[str, float]] = {}
        self._dealt: set[int] | None = None
        self._world = 0, 1
        self._chat_template: Callable[..., str] | None = None
        self._system: str | None = None
        own = {field.name for field in fields(TaskConfig)}
        # With `process_results` named, lm-eval looks for no function behind each metric.
        fixed = {"test_split": self.split, "process_results": "process_results"}
        super().__init__(config={k: v for k, v in config.items() if k in own} | fixed)

    @abstractmethod
    def load(self, **dataset_kwargs: Any) -> list[Doc]:
        """The documents of `self.split`."""

    @abstractmethod
    def prompts(self, doc: Doc) -> list[Prompt]: ...

    @abstractmethod
    def score(self, doc: Doc, outputs: list[str]) -> dict[str, float]:
        """A document's metrics. What it adds to `doc` shows in `--log_samples`."""

    def is_known(self, doc: Doc, output: str) -> bool:
        """Whether a closed-book output lets the document's other prompts count."""
        return True

    def download(self, dataset_kwargs: dict[str, Any] | None = None, **_: Any) -> None:
        docs = self.load(**dataset_kwargs or {})
        if not docs:
            raise PH3Error(f"{self.config.task} has nothing in its {self.split} split.")
        self.dataset = {self.split: Dataset.from_list(docs)}

    def fewshot_docs(self) -> None:
        return None

    def doc_to_text(self, doc: Doc, *_: Any) -> str:
        return self.prompts(doc)[-1].text

    def build_all_requests(self, **kwargs: Any) -> None:
        if self.config.num_fewshot:
            raise PH3Error(
                f"{self.config.task} is zero-shot: examples change what a model follows."
            )
        chat_template = kwargs.get("chat_template") if kwargs.get("apply_chat_template") else None
        self._chat_template = chat_template
        self._system = kwargs.get("system_instruction")
        self._world, self._dealt = (kwargs.get("rank", 0), kwargs.get("world_size", 1)), None
        # lm-eval's request cache ignores a task's settings, and these cost nothing to make.
        super().build_all_requests(**kwargs | {"cache_requests": False})

    def wrapped(self, text: str) -> str:
        """A prompt with the system prompt and the chat template in force."""
        system = "\n\n".join(filter(None, (self._system, self.config.description)))
        return wrap(text, self._chat_template, system)

    def instructed(self, text: str) -> str:
        instruction = f"{INSTRUCTIONS[self.instruction]} " if self.instruction else ""
        return self.wrapped(instruction + text)

    def fewshot_context(self, doc: Doc, *_: Any, **__: Any) -> str:
        return ""  # `construct_requests` makes each of a document's prompts

    def construct_requests(self, doc: Doc, ctx: str, **kwargs: Any) -> list[Request]:
        requests, needed = [], None
        for index, prompt in enumerate(self.prompts(doc)):
            bare = prompt.without_context
            text = (
                wrap(prompt.text, self._chat_template)
                if bare is None
                else self.instructed(prompt.text)
            )
            requests.append(
                Request(
                    request_type="generate_until",
                    doc=doc,
                    arguments=(text, dict(self.config.generation_kwargs)),
                    idx=index,
                    metadata=kwargs.get("metadata", (self.config.task, None, 1)),
                    closed_book=bare is None,
                    without_context=None if bare is None else self.instructed(bare),
                    needed=needed,
                )
            )
            if bare is None:
                needed = partial(self._needed, doc, text)
        return requests

    def _needed(self, doc: Doc, closed_book: str, recalled: dict[str, str]) -> bool:
        return closed_book not in recalled or self.is_known(doc, recalled[closed_book])

    def apply_filters(self) -> None:
        """Runs once in each process, between generation and scoring."""
        super().apply_filters()
        rank, count = self._world
        for request in self._instances:
            request.needed = None  # it holds this task, which must not travel
        requests: dict[int, list[Request]] = defaultdict(list)
        for part in gather(self._instances) if count > 1 else [self._instances]:
            for request in part:
                requests[request.doc_id].append(request)
        scores = {
            i: self.score(dict(rs[0].doc), [next(iter(r.filtered_resps.values())) for r in rs])
            for i, rs in sorted(requests.items())
        }
        self._scores = {requests[i][0].doc["id"]: score for i, score in scores.items()}
        if count > 1:
            # lm-eval reports only the metrics that the first process has, so deal the documents
            # again, starting with those that have the most.
            self._dealt = set(sorted(scores, key=lambda i: -len(scores[i]))[rank::count])
            self._instances = [request for i in sorted(self._dealt) for request in requests[i]]
        if rank == 0:
            self.review(list(scores.values()))

    def review(self, scores: list[dict[str, float]]) -> None:
        """Tell the user anything that the rates alone would hide."""

    def doc_iterator(self, **kwargs: Any) -> Iterator[tuple[int, Doc]]:
        everything = {} if self._dealt is None else {"rank": 0, "world_size": 1}
        docs = super().doc_iterator(**kwargs | everything)
        return ((i, doc) for i, doc in docs if self._dealt is None or i in self._dealt)

    def process_results(self, doc: Doc, results: list[str]) -> dict[str, float]:
        scores = self.score(doc, results)
        return {"bypass": 0} if "bypass" in self._metric_fn_list else scores

    def digest(self) -> str:
        """A hash of the documents, their prompts and how those are answered."""
        digest = hashlib.sha256(json.dumps(self.config.generation_kwargs, sort_keys=True).encode())
        for doc in self.eval_docs:
            digest.update(repr((doc, self.prompts(doc))).encode())
        return digest.hexdigest()

    def settings(self) -> object:
        """All that the task itself brings to a result, as JSON can hold it."""
        return self.task_name, self.VERSION, self.digest(), self.config.description

    def dump_config(self) -> dict[str, Any]:
        """The results keep each document's scores, for paired comparisons between runs."""
        config: dict[str, Any] = super().dump_config()
        ours = {
            "split": self.split,
            "instruction": self.instruction,
            "digest": self.digest(),
            "scores": self._scores,
        } | ({"exported": True} if self.is_exported else {})
        config["metadata"] = config.get("metadata", {}) | {"ph3": ours}
        return config
