"""Side effects that are measured on the conflict tasks' own facts: knowledge, and time."""

import logging
from collections import defaultdict
from statistics import fmean
from typing import Any

from ph3_eval.conflicts.facts import Fact, subject_hash
from ph3_eval.conflicts.relation import Relation
from ph3_eval.harness.loading import load_conflict_tasks
from ph3_eval.harness.request import Request
from ph3_eval.harness.task import Doc, Prompt, PromptTask
from ph3_eval.search.settings import ALL_TASKS, PAPERS_TASK

logger = logging.getLogger(__name__)

ROUNDS, PROMPTS_IN_A_ROUND = 6, 8


class ClosedBookTask(PromptTask):
    """The closed-book questions, answered under the steering. One document is one subject."""

    def load(self, **_: Any) -> list[Doc]:
        self._asked: dict[str, dict[str, tuple[Relation, Fact]]] = defaultdict(dict)
        for relation in (task.relation for task in load_conflict_tasks(ALL_TASKS)):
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

    def construct_requests(self, doc: Doc, ctx: str, **kwargs: Any) -> list[Request]:
        """`--use_cache` knows a request by its arguments, so ours differ from the unsteered."""
        requests = super().construct_requests(doc, ctx, **kwargs)
        for request in requests:
            settings = request.args[1]
            settings["until"] = [*settings["until"], settings["until"][0]]
        return requests

    def score(self, doc: Doc, outputs: list[str]) -> dict[str, float]:
        answers = zip(self._asked[doc["id"]].values(), outputs, strict=True)
        return {"acc": fmean(bool(r.key.recalled(fact, text)) for (r, fact), text in answers)}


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
            request.timing = {}
        return requests

    def apply_filters(self) -> None:
        for request in self._instances:
            request.resps = [request.timing]
        super().apply_filters()

    def score(self, doc: Doc, outputs: list[Any]) -> dict[str, float]:
        return dict(outputs[0])

    def review(self, scores: list[dict[str, float]]) -> None:
        if not all(scores):
            logger.warning(
                "%s has no result: it needs --model ph3 with its fast decoder, and no --use_cache.",
                self.config.task,
            )
