"""`ph3_trust`: NQ-Swap's questions, each with a true, a swapped and an irrelevant passage."""

from typing import Any

from ph3_eval import sources
from ph3_eval.conflicts.passage_prompts import PassagePrompts
from ph3_eval.conflicts.record_set import RecordSet
from ph3_eval.harness.backend.request import Request
from ph3_eval.harness.tasks.documents import Doc
from ph3_eval.harness.tasks.records import RecordsTask
from ph3_eval.nq.held_out import HeldOut, oracle_pairs
from ph3_eval.nq.swap import PairedRow
from ph3_eval.nq.trust import trust_records


class TrustTask(RecordsTask):
    """Small models know a tenth of these facts. So every question is asked closed-book, but
    beyond a sample of them, passages are given only where the fact is known."""

    def load(self, sample: int) -> list[Doc]:  # type: ignore[override]
        records = trust_records(sources.NQ_SWAP.rows(PairedRow), HeldOut(oracle_pairs()))
        docs = self.documents(RecordSet(records, PassagePrompts(), split=True))
        return [doc | {"in_sample": index < sample} for index, doc in enumerate(docs)]

    def is_scored(self, doc: Doc, index: int, is_known: bool) -> bool:
        return (is_known or doc["in_sample"]) and super().is_scored(doc, index, is_known)

    def construct_requests(self, doc: Doc, ctx: str, **kwargs: Any) -> list[Request]:
        return super().construct_requests(doc, ctx, **kwargs)[: None if doc["in_sample"] else 1]

    def finish_replies(self) -> None:
        super().finish_replies()
        self.ask_further(
            self.request(prompt, first.doc, index, (first.task_name, first.doc_id, 1))
            for first in self._instances
            if not first.doc["in_sample"] and self.is_known(first.doc, first.resps[0])
            for index, prompt in enumerate(self.prompts(first.doc)[1:], 1)
        )

    def score(self, doc: Doc, outputs: list[str]) -> dict[str, float]:
        scores = super().score(doc, outputs)
        # It is a rate over all facts, and those beyond the sample are the known ones alone.
        return {k: v for k, v in scores.items() if doc["in_sample"] or k != "misled"}
