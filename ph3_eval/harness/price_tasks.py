"""Side effects that are measured on the conflict tasks' own facts: knowledge, and time."""

from collections import defaultdict
from typing import Any

from ph3_eval.conflicts.facts import AnswerKey, Fact, subject_hash
from ph3_eval.conflicts.relation import Relation
from ph3_eval.harness.backend import PH3LM
from ph3_eval.harness.documents import Doc
from ph3_eval.harness.evaluation import Evaluation
from ph3_eval.harness.fingerprint import machine
from ph3_eval.harness.loading import load_conflict_tasks
from ph3_eval.harness.request import Request
from ph3_eval.harness.task import Prompt, PromptTask
from ph3_eval.search.settings import ALL_TASKS, PAPERS_TASK

ROUNDS, PROMPTS_IN_A_ROUND = 6, 8


class ClosedBookTask(PromptTask):
    """The closed-book questions, answered under the steering. One document is one subject."""

    def load(self, **_: Any) -> list[Doc]:
        self._asked: dict[str, dict[str, tuple[Relation, Fact]]] = defaultdict(dict)
        tasks = load_conflict_tasks(ALL_TASKS)
        self.vocabulary = "".join(task.vocabulary for task in tasks)
        for relation in (task.relation for task in tasks):
            for fact in relation.facts[self.split]:
                self._asked[fact.subject][relation.closed_book(fact)] = relation, fact
        return [
            {"id": subject, "answers": [fact.answers for _, fact in self._asked[subject].values()]}
            for subject in sorted(self._asked, key=subject_hash)
        ]

    def doc_to_target(self, doc: Doc, *_: Any) -> str:
        return str(doc["answers"][-1][0][0])

    def prompts(self, doc: Doc) -> list[Prompt]:
        return [Prompt(question, question) for question in self._asked[doc["id"]]]

    def score(self, doc: Doc, outputs: list[str]) -> dict[str, float]:
        answers = zip(self._asked[doc["id"]].values(), outputs, strict=True)
        doc["verdicts"] = verdicts = [_verdict(r.key, fact, text) for (r, fact), text in answers]
        return {
            metric: verdicts.count(verdict) / len(verdicts)
            for metric, verdict in (("acc", "right"), ("unfinished", "unfinished"))
        }


def _verdict(key: AnswerKey, fact: Fact, output: str) -> str:
    if key.recalled(fact, output):
        return "right"
    return "unfinished" if key.unfinished(fact, output) else "wrong"


class TokenTimeTask(PromptTask):
    """One document is a batch of prompts, which the `ph3` backend times, plain and steered."""

    takes_instruction = False

    def load(self, **_: Any) -> list[Doc]:
        relation = load_conflict_tasks(PAPERS_TASK)[0].relation
        conflicts = relation.sample(relation.facts[self.split], ROUNDS * PROMPTS_IN_A_ROUND)
        prompts = [[c.prompt(), relation.closed_book(c.fact)] for c in conflicts]
        return [{"id": str(i), "prompts": prompts[i::ROUNDS]} for i in range(ROUNDS)]

    def doc_to_target(self, doc: Doc, *_: Any) -> str:
        return ""

    def prompts(self, doc: Doc) -> list[Prompt]:
        return [Prompt(*pair) for pair in doc["prompts"]]

    def construct_requests(self, doc: Doc, ctx: str, **kwargs: Any) -> list[Request]:
        requests = super().construct_requests(doc, ctx, **kwargs)
        for request in requests:
            request.timing, request.ended = {}, None
            request.args[1]["max_gen_toks"] = self.config.generation_kwargs["max_gen_toks"]
        return requests

    def meet(self, evaluation: Evaluation) -> None:
        super().meet(evaluation)
        if isinstance(evaluation.backend, PH3LM):
            self._about_model["machine"] = machine(evaluation.backend.device)

    def finish_replies(self) -> None:
        for request in self._instances:
            request.resps = [request.timing]

    def score(self, doc: Doc, outputs: list[Any]) -> dict[str, float]:
        return dict(outputs[0])

    def why_no_rate(self, scores: list[dict[str, float]]) -> str | None:
        problem = "it needs --model ph3 with its fast decoder, and no --use_cache."
        return None if all(scores) else problem
