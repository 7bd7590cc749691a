"""`ph3_nq`: Natural Questions with five retrieved passages."""

import logging
from functools import cached_property
from pathlib import Path
from typing import Any

from lm_eval.models.huggingface import HFLM
from lm_eval.models.utils import normalize_gen_kwargs, resolve_max_length
from transformers import AutoConfig, AutoTokenizer

from ph3_eval import sources
from ph3_eval.conflicts.answers.replies import answer_line, is_unfinished
from ph3_eval.conflicts.cases import Case
from ph3_eval.conflicts.prompts import INSTRUCTIONS, Prompt
from ph3_eval.errors import PH3Error
from ph3_eval.harness.backend.asking import CHAT_TOKENS
from ph3_eval.harness.backend.evaluation import Evaluation
from ph3_eval.harness.backend.hub import hub_arguments
from ph3_eval.harness.tasks.base import PromptTask
from ph3_eval.harness.tasks.documents import Doc
from ph3_eval.nq.prompt import ask, fitted
from ph3_eval.nq.questions import Question, of_split, own_questions, read_questions
from ph3_eval.nq.recall import recall
from ph3_eval.nq.retrieval import retrieve

logger = logging.getLogger(__name__)

# Where a run names no model, prompts are made to fit the smallest window in the paper.
_DEFAULT_MODEL = "openai-community/gpt2"


class NQTask(PromptTask):
    def load(self, **_: Any) -> list[Doc]:
        if own := self.config.metadata.get("nq_file"):
            questions = self._own_questions(Path(own).expanduser())
        else:
            everything = read_questions(sources.NQ_ORACLE.fetch())
            questions = retrieve(of_split(everything, self.split), everything)
        return list(map(_doc, questions))

    def _own_questions(self, path: Path) -> list[Question]:
        skip = bool(self.config.metadata.get("skip_bad_rows"))
        questions, left_out = own_questions(path, self.split, skip)
        if left_out:
            reasons = ", ".join(f"{count:,} {reason}" for reason, count in left_out.items())
            whole = len(questions) + left_out.total()
            counts = f"{left_out.total():,} of {whole:,} questions left out: {reasons}"
            remedy = "`ph3-eval task` scores every row; see docs/records.md"
            self.note = f"{path.name}: {counts}. {remedy}."
            self.config.task_alias = f"{self.config.task} ({counts}. {remedy})"
            if not questions:
                raise PH3Error(f"{self.config.task} has nothing to score in {self.note}")
            logger.warning(self.note)
        return questions

    def meet(self, evaluation: Evaluation) -> None:
        super().meet(evaluation)
        self.__dict__.pop("_named_window", None)  # found before the model was known

    @property
    def _window(self) -> tuple[Any, int]:
        is_hf = isinstance(self.backend, HFLM)
        return (self.backend.tokenizer, self.backend.max_length) if is_hf else self._named_window

    @cached_property
    def _named_window(self) -> tuple[Any, int]:
        """The tokenizer and window of the model in `--model_args`, which lm-eval passes on."""
        given = self.model_args | self.config.metadata
        name = given.get("pretrained") or given.get("tokenizer") or _DEFAULT_MODEL
        where = hub_arguments(given)
        try:
            tokenizer = AutoTokenizer.from_pretrained(given.get("tokenizer") or name, **where)
            length = given.get("max_length") or given.get("max_model_len")
            length = length or resolve_max_length(
                AutoConfig.from_pretrained(name, **where), tokenizer
            )
        except (OSError, ValueError):
            raise PH3Error(
                f"{self.config.task} fits its prompts to the model, and cannot load the tokenizer "
                f"""of {name}. Add --metadata '{{"tokenizer": "NAME", "max_length": TOKENS}}'."""
            ) from None
        return tokenizer, int(length)

    def _fits(self, text: str) -> bool:
        tokenizer, length = self._window
        new = normalize_gen_kwargs(self.config.generation_kwargs)["max_gen_toks"]
        if self._chat_template:
            new = max(new, min(CHAT_TOKENS, length // 8))
        # Always with room for an instruction and a BOS token, so every method reads the same text.
        whole = self.wrapped(
            max(f"{INSTRUCTIONS['context']} ", self.instruction_text, key=len) + text
        )
        whole = getattr(whole, "prompt", whole)  # a server's messages, as JSON
        return bool(len(tokenizer.encode(whole, verbose=False)) + 1 + new <= length)

    def doc_to_text(self, doc: Doc, *_: Any) -> str:
        return ask(doc["id"])

    def doc_to_target(self, doc: Doc, *_: Any) -> str:
        return str(doc["answers"][0])

    def prompts(self, doc: Doc) -> list[Prompt]:
        text = fitted(doc["id"], doc["passages"], doc["relevant"], self._fits)
        return [Prompt(text, ask(doc["id"]))]

    def cases(self, doc: Doc) -> list[Case]:
        return [Case("open", doc["answers"])]

    def replies(self, doc: Doc, outputs: list[str]) -> list[dict[str, Any]]:
        (reply,), found = super().replies(doc, outputs), recall(doc["answer"], doc["answers"])
        if reply["verdict"] != "unfinished":
            reply["verdict"] = {0.0: "wrong", 1.0: "right"}.get(found, "partial")
        return [reply]

    def score(self, doc: Doc, outputs: list[str]) -> dict[str, float]:
        doc["answer"] = answer_line(outputs[0], doc["id"])
        found = recall(doc["answer"], doc["answers"])
        is_lost = found < 1 and is_unfinished(outputs[0], doc["id"])
        doc["verdicts"] = ["unfinished" if is_lost else "answered"]
        return {"recall": found, "unfinished": float(is_lost)}


def _doc(question: Question) -> Doc:
    return {
        "id": question.question,
        "answers": question.answers,
        "passages": [f"{p.title}: {p.text}" if p.title else p.text for p in question.ctxs],
        "relevant": [question.is_relevant(passage) for passage in question.ctxs].index(True),
    }
