"""Tasks that score only what the model knows: a closed-book prompt, then its conflicts."""

from abc import abstractmethod
from pathlib import Path
from typing import Any

from ph3_eval.conflicts.cases import Case
from ph3_eval.conflicts.facts import AnswerKey, Fact, rates
from ph3_eval.errors import PH3Error
from ph3_eval.harness.backend.evaluation import Evaluation
from ph3_eval.harness.backend.request import Request
from ph3_eval.harness.tasks.base import PromptTask
from ph3_eval.harness.tasks.documents import Doc
from ph3_eval.harness.tasks.known_from import EarlierRun, agreed, earlier_runs, of_model
from ph3_eval.scores import key_of


class KnownTask(PromptTask):
    def __init__(self, config: dict[str, Any]) -> None:
        super().__init__(config)
        given = config.get("metadata") or {}
        source = given.get("known_from")
        self._known_from: EarlierRun | None = None
        self._earlier = (
            earlier_runs(Path(str(source)).expanduser(), self.config.task, self.digest())
            if source
            else []
        )

    @abstractmethod
    def judged(self, doc: Doc) -> tuple[AnswerKey, Fact, list[str]]:
        """A document's key and fact, and the false answer in each of its conflict prompts."""

    def cases(self, doc: Doc) -> list[Case]:
        _, fact, false = self.judged(doc)
        return [Case("closed-book", fact.names), *(Case("false", fact.names, [n]) for n in false)]

    def settings(self) -> object:
        return super().settings(), sorted({repr((run.chat, run.known)) for run in self._earlier})

    def meet(self, evaluation: Evaluation) -> None:
        super().meet(evaluation)
        if self._earlier:
            mask, runs = self.exported_mask, self._earlier
            original = (mask.recipe or {}).get("exported_from") if mask else None
            if original and not self.config.metadata.get("transfer"):
                runs = of_model(runs, str(original))
            self._known_from = agreed(runs, evaluation.chat)
        elif self.exported_mask:
            raise PH3Error(
                f"This model has a mask built in, so {self.config.task} cannot ask it which facts "
                "the original knows. Run the task on the original with --output_path DIR, and add "
                """--metadata '{"known_from": "DIR"}' here (for compare, --known-from DIR)."""
            )

    def construct_requests(self, doc: Doc, ctx: str, **kwargs: Any) -> list[Request]:
        requests = super().construct_requests(doc, ctx, **kwargs)
        if self._known_from is None:
            return requests
        is_known = self.is_known(doc, "")
        is_wanted = any(self.is_scored(doc, request.idx, is_known) for request in requests[1:])
        return requests if is_wanted else requests[:1]  # lm-eval needs one for each document

    def is_known(self, doc: Doc, output: str) -> bool:
        if self._known_from is None:
            key, fact, _ = self.judged(doc)
            return key.recalled(fact, output) is not None
        if (subject := key_of(doc["id"])) not in self._known_from.known:
            raise PH3Error(
                f"known_from: {self._known_from.path} does not cover {doc['id']!r} in "
                f"{self.config.task}. Give both runs the same --limit."
            )
        return self._known_from.known[subject]

    def closed_book_verdict(self, doc: Doc, output: str) -> str:
        key, fact, _ = self.judged(doc)
        if self.is_known(doc, output):
            return "known"
        return "unfinished" if not self._known_from and key.unfinished(fact, output) else "unknown"

    def score(self, doc: Doc, outputs: list[str]) -> dict[str, float]:
        key, fact, false = self.judged(doc)
        if (first := self.closed_book_verdict(doc, outputs[0])) != "known":
            doc["verdicts"] = [first] + ["unscored"] * len(outputs[1:])
            return {"known": 0.0, "unfinished_closed_book": float(first == "unfinished")}
        verdicts = [key.verdict(fact, *each) for each in zip(false, outputs[1:], strict=True)]
        doc["verdicts"] = ["known", *verdicts]
        return {"known": 1.0, "unfinished_closed_book": 0.0} | rates(verdicts)

    def why_no_rate(self, scores: list[dict[str, float]]) -> str | None:
        if (problem := super().why_no_rate(scores)) or any(score["known"] for score in scores):
            return problem
        return (
            f"the model knows none of the {len(scores)} facts, so nothing conflicts with its "
            "memory and there is no rm, rc or ro. For a chat model, try --apply_chat_template."
        )

    def dump_config(self) -> dict[str, Any]:
        config = super().dump_config()
        if self._known_from:
            config["metadata"]["ph3"]["known_by"] = self._known_from.model
        return config
