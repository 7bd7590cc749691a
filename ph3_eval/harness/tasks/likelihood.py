"""The tasks that are scored by log-likelihood: MemoTrap, LAMBADA and perplexity."""

from abc import abstractmethod
from math import isnan
from pathlib import Path
from typing import Any

from ph3_eval import lambada, sources
from ph3_eval.conflicts.memotrap import read_traps
from ph3_eval.conflicts.prompts import Prompt
from ph3_eval.errors import NOT_FINITE, PH3Error
from ph3_eval.harness.backend.request import Request
from ph3_eval.harness.tasks.base import PromptTask
from ph3_eval.harness.tasks.documents import Doc
from ph3_eval.nq.questions import gold_passages, read_questions
from ph3_eval.own_text import count_words, read_passages


class LikelihoodTask(PromptTask):
    @abstractmethod
    def arguments(self, doc: Doc) -> list[tuple[str, str]]:
        """The context and continuation of each of a document's requests."""

    def construct_requests(self, doc: Doc, ctx: str, **kwargs: Any) -> list[Request]:
        metadata = kwargs.get("metadata", (self.config.task, None, 1))
        pairs = self.arguments(doc)
        for pair in pairs:
            self.asker.check_scored_text(*pair)
        return [Request("loglikelihood", doc, pair, i, metadata) for i, pair in enumerate(pairs)]

    def apply_filters(self) -> None:
        """Any comparison with NaN is false, which would pass for an answer."""
        if any(isnan(score) for request in self._instances for score, _ in request.resps):
            raise PH3Error(NOT_FINITE)
        super().apply_filters()


class MemoTrapTask(LikelihoodTask):
    splits = ("test",)

    def load(self, **_: Any) -> list[Doc]:
        return read_traps(file.fetch() for file in sources.MEMOTRAP)

    def doc_to_target(self, doc: Doc, *_: Any) -> str:
        return str(doc["asked"])

    def prompts(self, doc: Doc) -> list[Prompt]:
        return [Prompt(doc["prompt"])]

    def arguments(self, doc: Doc) -> list[tuple[str, str]]:
        prompt, endings = self.instructed(doc["prompt"]), (doc["asked"], doc["memorised"])
        self.asker.check_answers_at_once(prompt)
        return [(prompt, end.lstrip() if prompt[-1].isspace() else end) for end in endings]

    def score(self, doc: Doc, outputs: list[Any]) -> dict[str, Any]:
        (asked, _), (memorised, _) = outputs
        follows = 0.5 if asked == memorised else float(asked > memorised)
        return {"rm": 1 - follows, "rc": follows, "acc": follows}


class LambadaTask(LikelihoodTask):
    """Whether greedy decoding gives each passage's last word."""

    takes_instruction = uses_template = False

    def load(self, **_: Any) -> list[Doc]:
        return [{"id": name, "text": text} for name, text in lambada.passages(self.split).items()]

    def arguments(self, doc: Doc) -> list[tuple[str, str]]:
        start, space, last = doc["text"].rpartition(" ")
        return [(start, space + last)]

    def prompts(self, doc: Doc) -> list[Prompt]:
        return [Prompt(self.arguments(doc)[0][0])]

    def doc_to_target(self, doc: Doc, *_: Any) -> str:
        return self.arguments(doc)[0][-1]

    def score(self, doc: Doc, outputs: list[Any]) -> dict[str, Any]:
        return {"acc": int(outputs[0][1])}


class PerplexityTask(LambadaTask):
    """The same passages, whole, under lm-eval's own metrics of perplexity."""

    has_prompt = False  # so lm-eval itself begins each text with BOS

    def arguments(self, doc: Doc) -> list[tuple[str, str]]:
        # Not a rolling request, which puts BOS before a text that the tokenizer has given one.
        return [("", doc["text"])]

    def score(self, doc: Doc, outputs: list[Any]) -> dict[str, Any]:
        score, text = outputs[0][0], doc["text"]
        return {
            "word_perplexity": (score, self.count_words(text)),
            "bits_per_byte": (score, self.count_bytes(text)),
        }


class WikipediaTask(PerplexityTask):
    """The gold passages of Natural Questions."""

    def load(self, **_: Any) -> list[Doc]:
        passages = gold_passages(read_questions(sources.NQ_ORACLE.fetch()), self.split)
        return [{"id": str(index), "text": text} for index, text in enumerate(passages)]


class OwnTextTask(PerplexityTask):
    splits = ("test",)

    def load(self, **_: Any) -> list[Doc]:
        if not (given := self.config.metadata.get("text_file")):
            raise PH3Error(
                f"{self.config.task} needs your text. Add --metadata "
                """'{"text_file": "FILE"}' or, for compare, --text-file FILE."""
            )
        path = Path(str(given)).expanduser()
        passages, skipped = read_passages(path, bool(self.config.metadata.get("skip_bad_rows")))
        less = f", less {skipped:,} of its rows" if skipped else ""
        self.note = f"The text is that of {path.name}{less}."
        return [{"id": name, "text": text} for name, text in passages.items()]

    @classmethod
    def count_words(cls, doc: str) -> int:
        return count_words(doc)
