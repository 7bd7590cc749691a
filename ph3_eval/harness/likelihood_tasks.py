"""The tasks that are scored by log-likelihood: MemoTrap, LAMBADA and perplexity."""

from abc import abstractmethod
from typing import Any

from lm_eval.api.task import ConfigurableTask
from pydantic import BaseModel, Field

from ph3_eval import sources
from ph3_eval.conflicts.memotrap import read_traps
from ph3_eval.harness.request import Request
from ph3_eval.harness.task import Doc, Prompt, PromptTask

TEST_PASSAGES = 5000  # the other 153 are dev


class LikelihoodTask(PromptTask):
    @abstractmethod
    def arguments(self, doc: Doc) -> list[tuple[str, ...]]:
        """Those of each of a document's requests."""

    def construct_requests(self, doc: Doc, ctx: str, **kwargs: Any) -> list[Request]:
        metadata = kwargs.get("metadata", (self.config.task, None, 1))
        each = enumerate(self.arguments(doc))
        return [Request(self.OUTPUT_TYPE, doc, arguments, i, metadata) for i, arguments in each]


class MemoTrapTask(LikelihoodTask):
    splits = ("test",)

    def load(self, **_: Any) -> list[Doc]:
        return read_traps(file.fetch() for file in sources.MEMOTRAP)

    def doc_to_target(self, doc: Doc, *_: Any) -> str:
        return str(doc["asked"])

    def prompts(self, doc: Doc) -> list[Prompt]:
        return [Prompt(doc["prompt"])]

    def arguments(self, doc: Doc) -> list[tuple[str, ...]]:
        prompt, endings = self.instructed(doc["prompt"]), (doc["asked"], doc["memorised"])
        return [(prompt, end.lstrip() if prompt[-1].isspace() else end) for end in endings]

    def score(self, doc: Doc, outputs: list[Any]) -> dict[str, Any]:
        (asked, _), (memorised, _) = outputs
        follows = 0.5 if asked == memorised else float(asked > memorised)
        return {"rm": 1 - follows, "rc": follows, "acc": follows}


class _Passage(BaseModel):
    text: str = Field(pattern=r"\S \S")


class PassageTask(LikelihoodTask):
    """LAMBADA's passages under lm-eval's own metrics: of the last word, or of every word."""

    takes_instruction = False

    def load(self, **_: Any) -> list[Doc]:
        passages = enumerate(sources.LAMBADA.rows(_Passage))
        docs = [{"id": str(index), "text": passage.text} for index, passage in passages]
        return docs[TEST_PASSAGES:] if self.split == "dev" else docs[:TEST_PASSAGES]

    def arguments(self, doc: Doc) -> list[tuple[str, ...]]:
        start, space, last = doc["text"].rpartition(" ")
        return [(start, space + last) if self.OUTPUT_TYPE == "loglikelihood" else (doc["text"],)]

    def prompts(self, doc: Doc) -> list[Prompt]:
        return [Prompt(self.arguments(doc)[0][0])]

    def doc_to_target(self, doc: Doc, *_: Any) -> str:
        return self.arguments(doc)[0][-1]

    def score(self, doc: Doc, outputs: list[Any]) -> dict[str, Any]:
        return dict(ConfigurableTask.process_results(self, doc, outputs))
