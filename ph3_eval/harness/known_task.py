"""Tasks that score only what the model knows: a closed-book prompt, then its conflicts."""

import logging
from abc import abstractmethod
from pathlib import Path
from typing import Any

from ph3_eval.conflicts.facts import RATES, AnswerKey, Fact
from ph3_eval.errors import PH3Error
from ph3_eval.files import STEERED
from ph3_eval.harness.pinning import EarlierRun, agreed, earlier_runs
from ph3_eval.harness.request import Request
from ph3_eval.harness.task import Doc, PromptTask

logger = logging.getLogger(__name__)


class KnownTask(PromptTask):
    def __init__(self, config: dict[str, Any]) -> None:
        super().__init__(config)
        given = config.get("metadata") or {}
        source = given.get("known_from")
        self._pinned: EarlierRun | None = None
        self._earlier = (
            earlier_runs(Path(str(source)).expanduser(), self.config.task, self.digest())
            if source
            else []
        )

    @abstractmethod
    def judged(self, doc: Doc) -> tuple[AnswerKey, Fact, list[str]]:
        """A document's key and fact, and the false answer in each of its conflict prompts."""

    def settings(self) -> object:
        return super().settings(), sorted({repr((run.chat, run.known)) for run in self._earlier})

    def build_all_requests(self, **kwargs: Any) -> None:
        if self._earlier:
            self._pinned = agreed(self._earlier, bool(kwargs.get("apply_chat_template")))
        elif self.is_exported:
            logger.warning(
                "%s: this model has a mask built in, which also changes the facts that count as "
                "known. For rates that compare with the original's, add --metadata "
                """'{"known_from": "THE ORIGINAL MODEL'S RESULTS"}'.""",
                self.config.task,
            )
        super().build_all_requests(**kwargs)

    def construct_requests(self, doc: Doc, ctx: str, **kwargs: Any) -> list[Request]:
        requests = super().construct_requests(doc, ctx, **kwargs)
        # lm-eval needs a request for each document.
        return requests[:1] if self._pinned and not self.is_known(doc, "") else requests

    def is_known(self, doc: Doc, output: str) -> bool:
        if self._pinned is None:
            key, fact, _ = self.judged(doc)
            return key.recalled(fact, output) is not None
        if doc["id"] not in self._pinned.known:
            raise PH3Error(
                f"known_from: {self._pinned.path} does not cover {doc['id']!r} in "
                f"{self.config.task}. Give both runs the same --limit."
            )
        return self._pinned.known[doc["id"]]

    def score(self, doc: Doc, outputs: list[str]) -> dict[str, float]:
        if not self.is_known(doc, outputs[0]):
            doc["verdicts"] = ["unknown"] + ["unscored"] * len(outputs[1:])
            return {"known": 0.0}
        key, fact, false = self.judged(doc)
        verdicts = [key.verdict(fact, *each) for each in zip(false, outputs[1:], strict=True)]
        doc["verdicts"] = ["known", *verdicts]
        return {"known": 1.0} | {
            rate: verdicts.count(v) / len(verdicts) for v, rate in RATES.items()
        }

    def review(self, scores: list[dict[str, float]]) -> None:
        if not any(score["known"] for score in scores):
            logger.warning(
                "%s: the model knows none of the %d facts, so nothing conflicts with its memory "
                "and there is no rm, rc or ro. A group's mean leaves this task out. For a chat "
                "model, try --apply_chat_template.",
                self.config.task,
                len(scores),
            )

    def dump_config(self) -> dict[str, Any]:
        config = super().dump_config()
        if self._pinned or self.is_exported:
            known_by = self._pinned.model if self._pinned else STEERED
            config["metadata"]["ph3"]["known_by"] = known_by
        return config
