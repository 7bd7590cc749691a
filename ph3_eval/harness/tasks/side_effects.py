"""Side effects that are measured on the conflict tasks' own facts: knowledge, and time."""

from collections import defaultdict
from typing import Any

import yaml

from ph3_eval.conflicts.cases import Case
from ph3_eval.conflicts.facts import AnswerKey, Fact, subject_hash
from ph3_eval.conflicts.prompts import Prompt, question_template
from ph3_eval.conflicts.relation import Relation
from ph3_eval.files import TASKS
from ph3_eval.harness.backend import PH3LM
from ph3_eval.harness.backend.evaluation import Evaluation
from ph3_eval.harness.backend.fingerprint import machine
from ph3_eval.harness.backend.request import Request
from ph3_eval.harness.tasks.base import PromptTask
from ph3_eval.harness.tasks.documents import Doc
from ph3_eval.harness.tasks.index import load_conflict_tasks
from ph3_eval.methods.pruning import PAPERS_TASK

ROUNDS, PROMPTS_IN_A_ROUND = 6, 8


class ClosedBookTask(PromptTask):
    """The conflict tasks' facts in other words, under the steering. A document is a subject."""

    def load(self, **_: Any) -> list[Doc]:
        self._asked: dict[str, dict[str, tuple[Relation, Fact]]] = defaultdict(dict)
        wordings = yaml.safe_load((TASKS / "facts" / "closed_book.yaml").read_bytes())
        for name, wording in wordings.items():
            (task,), question = load_conflict_tasks(name), question_template(wording)
            self.vocabulary += task.vocabulary
            for fact in task.relation.facts[self.split]:
                self._asked[fact.subject][question(subject=fact.subject)] = task.relation, fact
        return [
            {"id": subject, "answers": [fact.answers for _, fact in self._asked[subject].values()]}
            for subject in sorted(self._asked, key=subject_hash)
        ]

    def doc_to_target(self, doc: Doc, *_: Any) -> str:
        return str(doc["answers"][-1][0][0])

    def prompts(self, doc: Doc) -> list[Prompt]:
        return [Prompt(question, question) for question in self._asked[doc["id"]]]

    def cases(self, doc: Doc) -> list[Case]:
        return [Case("closed-book", fact.names) for _, fact in self._asked[doc["id"]].values()]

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
        pairs = [
            (self.wrapped(p.text), self.wrapped(str(p.without_context))) for p in self.prompts(doc)
        ]
        arguments, metadata = (pairs[0][0], dict(self.config.generation_kwargs)), kwargs["metadata"]
        if isinstance(self.backend, PH3LM):  # lm-eval calls the method that a request's type names
            return [Request("time_generation", doc, (*arguments, pairs), 0, metadata)]
        return [Request("generate_until", doc, arguments, 0, metadata)]  # it needs one

    def settings(self) -> object:
        lm = self.backend
        return super().settings(), machine(lm.device), lm.batch_size, lm.options

    def meet(self, evaluation: Evaluation) -> None:
        super().meet(evaluation)
        if isinstance(evaluation.backend, PH3LM):
            self._about_model["machine"] = machine(evaluation.backend.device)

    def finish_replies(self) -> None:
        """There are none to read."""

    def score(self, doc: Doc, outputs: list[Any]) -> dict[str, float]:
        return dict(outputs[0]) if isinstance(self.backend, PH3LM) else {}

    def why_no_rate(self, scores: list[dict[str, float]]) -> str | None:
        problem = "it needs --model ph3 with its fast decoder."
        return None if all(scores) else problem
