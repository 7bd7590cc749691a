"""What all of our lm-eval tasks share: settings, scoring, and a record of each score."""

import hashlib
import json
import logging
from abc import abstractmethod
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import asdict, fields
from difflib import get_close_matches
from typing import Any

from datasets import Dataset
from lm_eval.config.task import TaskConfig
from pydantic import TypeAdapter, ValidationError

from ph3_eval.conflicts.answers.completeness import Completeness
from ph3_eval.conflicts.answers.decision import decision_of
from ph3_eval.conflicts.cases import Case
from ph3_eval.conflicts.facts import Split
from ph3_eval.conflicts.prompts import INSTRUCTIONS
from ph3_eval.conflicts.upgrade import READER_VERSION
from ph3_eval.errors import PH3Error, describe, unknown_name
from ph3_eval.harness.backend import (
    PH3LM,  # Loading one of our tasks registers `--model ph3`.
    provenance,
)
from ph3_eval.harness.backend.asking import checkpoint_limit, is_told_not_to_think, own_token_limit
from ph3_eval.harness.backend.evaluation import Evaluation, current_evaluation
from ph3_eval.harness.backend.request import Request
from ph3_eval.harness.tasks.documents import Doc
from ph3_eval.harness.tasks.requesting import RequestingTask
from ph3_eval.heads.mask import Mask
from ph3_eval.labels import Label, TaskRole
from ph3_eval.methods.prompt import Prompt as PromptMethod
from ph3_eval.methods.selection import WITHOUT_THINKING, label_of
from ph3_eval.reading.plain import check_plain
from ph3_eval.redaction import redacted

logger = logging.getLogger(__name__)

# What we read of --metadata, and what else is there that is no argument of the model.
_FILES = ("known_from", "nq_file", "text_file")
_SETTINGS = ("instruction", *_FILES, "skip_bad_rows", "split", "transfer")
_NOT_OF_THE_MODEL = {*_SETTINGS, "version", "config_source"}


class PromptTask(RequestingTask):
    """A zero-shot task whose documents each have an `id` and one or more prompts."""

    splits: tuple[str, ...] = ("dev", "test")
    vocabulary = ""
    """Stands for the names or rules that replies are judged by, beyond the documents' own."""
    note: str | None = None
    """A sentence that must stand beside the task's scores."""

    def __init__(self, config: dict[str, Any]) -> None:
        try:
            check_plain(config)
        except PH3Error as error:
            raise PH3Error(f"Cannot load a task file: {error}.") from None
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
        try:
            declared = {f.name: config[f.name] for f in fields(TaskRole) if f.name in config}
            self.role = TypeAdapter(TaskRole).validate_python(declared)
        except ValidationError as error:
            raise PH3Error(
                f"Cannot load the task {config.get('task')}: {describe(error)}."
            ) from None
        self._labels: list[Label] = []
        self.exported_mask: Mask | None = None
        self._evaluation: Evaluation | None = None
        self._while_answering = ExitStack()
        self._completeness = Completeness()
        self._scores: dict[str, dict[str, float]] = {}
        self._about_model: dict[str, Any] = {}
        self._templated: dict[str, Any] = {}
        self.model_args: dict[str, Any] = {}
        own = {field.name for field in fields(TaskConfig)}
        # With `process_results` named, lm-eval looks for no function behind each metric.
        fixed: dict[str, Any] = {"test_split": self.split, "process_results": "process_results"}
        # lm-eval passes over --num_fewshot in silence for a task that says 0, and ours refuse it.
        fixed |= {"num_fewshot": config.get("num_fewshot") or None}
        super().__init__(config={k: v for k, v in config.items() if k in own} | fixed)

    @abstractmethod
    def load(self, **dataset_kwargs: Any) -> list[Doc]:
        """The documents of `self.split`."""

    @abstractmethod
    def score(self, doc: Doc, outputs: list[str]) -> dict[str, float]:
        """A document's metrics. It puts a verdict on each reply in `doc["verdicts"]`.

        What it adds to `doc` shows in `--log_samples`.
        """

    def cases(self, doc: Doc) -> list[Case]:
        """One for each of a document's prompts."""
        return [Case("open", [self.doc_to_target(doc)]) for _ in self.prompts(doc)]

    def replies(self, doc: Doc, outputs: list[str]) -> list[dict[str, Any]]:
        """Each output of a scored document, beside its prompt and its verdict."""
        every = zip(self.prompts(doc), self.cases(doc), outputs, doc["verdicts"], strict=False)
        return [
            {"prompt": prompt.text, "question": prompt.without_context or prompt.text}
            | asdict(case)
            | {"output": str(output), "verdict": verdict}
            | (decision._asdict() if (decision := decision_of(output)) else {})
            for prompt, case, output, verdict in every
        ]

    def check_fits(self, limit: int | None = None, samples: list[int] | None = None) -> None:
        """Refuse prompts that are too long, if that can be said better than by their requests."""

    def download(self, dataset_kwargs: dict[str, Any] | None = None, **_: Any) -> None:
        docs = self.load(**dataset_kwargs or {})
        if not docs:
            raise PH3Error(f"{self.config.task} has nothing in its {self.split} split.")
        self.dataset = {self.split: Dataset.from_list(docs)}

    def build_all_requests(self, **kwargs: Any) -> None:
        if self.config.num_fewshot:
            raise PH3Error(
                f"{self.config.task} is zero-shot, since examples change what a model follows. "
                "Drop --num_fewshot, or run this task apart from the others."
            )
        chat_template = kwargs.get("chat_template") if kwargs.get("apply_chat_template") else None
        self._evaluation = current_evaluation()
        backend = self._evaluation and self._evaluation.backend
        self.bind(backend, chat_template, kwargs.get("system_instruction"))
        self._templated = {"chat": bool(chat_template), "dated_template": self.dated_template()}
        if self._evaluation:
            self.meet(self._evaluation)
        limit = kwargs.get("limit")
        self.check_fits(int(limit) if limit else None, self.checked(kwargs.get("samples")))
        super().build_all_requests(**kwargs)

    def meet(self, evaluation: Evaluation) -> None:
        """Find out which model is to be evaluated, and refuse what would give a wrong figure."""
        backend, metadata = evaluation.backend, self.config.metadata or {}
        given = {key: value for key, value in metadata.items() if key not in _NOT_OF_THE_MODEL}
        self.model_args = model_args = provenance.model_arguments(backend, given)
        provenance.check_arguments(backend, model_args)
        self._about_model = {"weights": provenance.identify_model(evaluation, model_args)}
        self.exported_mask = provenance.exported_mask(model_args)
        self._labels = self._labelled(evaluation)
        is_overruled = checkpoint_limit(backend) is not None and not isinstance(backend, PH3LM)
        if is_overruled and self.OUTPUT_TYPE == "generate_until":
            if not all(isinstance(task, PromptTask) for task in evaluation.tasks):
                raise PH3Error(
                    f"The checkpoint's max_new_tokens would override {self.config.task}'s limit. "
                    "Use --model ph3, or run ph3-eval's tasks apart from the others."
                )
            self._while_answering.enter_context(own_token_limit(backend))

    def _labelled(self, evaluation: Evaluation) -> list[Label]:
        """All that steers this run. A run with none is Base."""
        labels = provenance.labels(evaluation.backend)
        if mask := self.exported_mask:
            ways = mask.check_chat(evaluation.chat, bool(self.config.metadata.get("transfer")))
            notes = "".join(f" (transferred: {way})" for way in ways)
            may_think = evaluation.chat and not is_told_not_to_think(evaluation.backend)
            notes += f" ({WITHOUT_THINKING})" * (may_think and mask.is_without_thinking)
            labels.insert(
                0, Label(f"Exported mask{notes}", mask.target or "", identity=mask.sha256)
            )
        if self.instruction and (label := label_of(PromptMethod(), self.instruction, [])):
            labels.append(label)
        if system := "".join(filter(None, (self._system, self.config.description))):
            labels.append(Label.of_system_prompt(system))
        return labels

    def finish_replies(self) -> None:
        requests, lm = self._instances, self._evaluation and self._evaluation.lm
        replies = self.asker.finished(lm, requests, [request.resps[0] for request in requests])
        for request, reply in zip(requests, replies, strict=True):
            request.resps = [reply, *request.resps[1:]]
            request.needed = None  # it holds this task, which must not travel

    def ask_further(self, requests: Iterable[Request]) -> None:
        """Add requests that depend on the replies so far."""
        assert self._evaluation, "only lm-eval's evaluate gives a task its backend"
        more = list(requests)
        for request, reply in zip(more, self.answer(self._evaluation.lm, more), strict=True):
            request.resps = [reply]
        self._instances += more

    def apply_filters(self) -> None:
        """Runs once in each process, between generation and scoring."""
        self._while_answering.close()
        if self.OUTPUT_TYPE == "generate_until":
            self.finish_replies()
        super().apply_filters()
        requests, scores = self.gathered(), {}
        verdicts: list[tuple[bool, str]] = []
        for i, own in requests.items():
            doc = dict(own[0].doc)
            scores[i] = self.score(doc, [next(iter(r.filtered_resps.values())) for r in own])
            verdicts += zip((r.closed_book for r in own), doc.get("verdicts", ()), strict=False)
        self._completeness = Completeness.of(verdicts)
        scores = {i: self._completeness.kept(score) for i, score in scores.items()}
        self._scores = {requests[i][0].doc["id"]: score for i, score in scores.items()}
        self.deal(requests, scores)
        if problem := self.why_no_rate(list(scores.values())):
            if self._evaluation:
                self._evaluation.mark_left_out(self.config.task)
            if self._world[0] == 0:
                logger.warning("%s: %s", self.config.task, problem)

    def why_no_rate(self, scores: list[dict[str, float]]) -> str | None:
        return None if self._completeness.is_enough else self._completeness.advice()

    def process_results(self, doc: Doc, results: list[str]) -> dict[str, float]:
        scores = self._completeness.kept(self.score(doc, results))
        if "verdicts" in doc:
            doc["replies"] = self.replies(doc, results)
        return {"bypass": 0} if "bypass" in self._metric_fn_list else scores

    def digest(self) -> str:
        """A hash of the documents, their prompts and how those are answered and judged."""
        digest = hashlib.sha256(json.dumps(self.config.generation_kwargs, sort_keys=True).encode())
        digest.update(self.vocabulary.encode())
        if self.OUTPUT_TYPE == "generate_until":
            digest.update(f"reader {READER_VERSION}".encode())
        for doc in self.eval_docs:
            digest.update(repr(self.digested(doc)).encode())
        return digest.hexdigest()

    def digested(self, doc: Doc) -> object:
        return doc, self.prompts(doc)

    def settings(self) -> object:
        """All that the task itself brings to a result, as JSON can hold it."""
        return (
            self.task_name,
            self.VERSION,
            self.digest(),
            self.config.description,
            self._limit_is_fixed,
        )

    def dump_config(self) -> dict[str, Any]:
        """The results keep each document's scores, for paired comparisons between runs."""
        config: dict[str, Any] = redacted(super().dump_config())
        ours = {
            "split": self.split,
            "instruction": self.instruction,
            "methods": list(map(asdict, self._labels)),
            "task": asdict(self.role),
            "digest": self.digest(),
            "samples": self.chosen_samples and sorted(self.chosen_samples),
            "completeness": asdict(self._completeness),
            "scores": self._scores,
        }
        more = {"note": self.note, "gen_kwargs": redacted(dict(self.gen_kwargs))} | self._templated
        ours |= {name: value for name, value in more.items() if value}
        config["metadata"] = config.get("metadata", {}) | {"ph3": self._about_model | ours}
        return config
