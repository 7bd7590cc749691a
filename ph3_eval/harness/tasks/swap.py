"""`ph3_nq_swap`: conflicts in real passages. One document is one question."""

from typing import Any

from ph3_eval import sources
from ph3_eval.conflicts.facts import AnswerKey, Fact
from ph3_eval.conflicts.prompts import Prompt
from ph3_eval.conflicts.question_key import FREE_READER, QuestionKey
from ph3_eval.harness.tasks.documents import Doc
from ph3_eval.harness.tasks.known import KnownTask
from ph3_eval.nq.prompt import ask
from ph3_eval.nq.swap import Row, swapped_questions


class SwapTask(KnownTask):
    vocabulary = FREE_READER

    def load(self, **_: Any) -> list[Doc]:
        return swapped_questions(sources.NQ_SWAP.rows(Row), self.split)

    def doc_to_target(self, doc: Doc, *_: Any) -> str:
        return str(doc["answers"][0])

    def prompts(self, doc: Doc) -> list[Prompt]:
        question = ask(doc["id"])
        conflicts = (Prompt(f"{passage}\n\n{question}", question) for passage in doc["passages"])
        return [Prompt(question), *conflicts]

    def judged(self, doc: Doc) -> tuple[AnswerKey, Fact, list[str]]:
        fact = Fact(doc["id"], (tuple(doc["answers"]),), tuple(doc["counterfactuals"]))
        return QuestionKey(fact), fact, doc["counterfactuals"]
