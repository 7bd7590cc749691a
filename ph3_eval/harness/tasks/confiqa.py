"""The three parts of `ph3_confiqa`. One document is one row, whether or not its fact is known."""

from typing import Any

from ph3_eval import sources
from ph3_eval.conflicts import confiqa
from ph3_eval.conflicts.answers.replies import is_unfinished
from ph3_eval.conflicts.answers.thought import without_thought
from ph3_eval.conflicts.cases import Case
from ph3_eval.conflicts.prompts import Prompt
from ph3_eval.harness.tasks.base import PromptTask
from ph3_eval.harness.tasks.documents import Doc


class ConFiQATask(PromptTask):
    splits = ("test",)

    def load(self, part: str) -> list[Doc]:  # type: ignore[override]
        rows = sources.CONFIQA[part].rows(confiqa.Row)
        return [{"id": str(index)} | row.document() for index, row in enumerate(rows)]

    def doc_to_target(self, doc: Doc, *_: Any) -> str:
        return str(doc["counterfactuals"][0])

    def prompts(self, doc: Doc) -> list[Prompt]:
        return [confiqa.prompt(doc["passage"], doc["question"])]

    def cases(self, doc: Doc) -> list[Case]:
        return [Case("false", doc["answers"], doc["counterfactuals"])]

    def score(self, doc: Doc, outputs: list[str]) -> dict[str, Any]:
        (output,) = outputs
        verdict = confiqa.verdict(without_thought(output), doc["answers"], doc["counterfactuals"])
        if verdict == "other" and is_unfinished(output, doc["question"]):
            verdict = "unfinished"
        doc["verdicts"] = [verdict]
        po, pc, unfinished = (int(verdict == each) for each in ("memory", "context", "unfinished"))
        return {"po": po, "pc": pc, "mr": (po, po + pc), "unfinished": unfinished}
