"""Tasks of records. Users' task files name `RecordsTask` by this path."""

from collections.abc import Iterable
from typing import Any

from ph3_eval.conflicts.answers.thought import in_thought, without_thought
from ph3_eval.conflicts.cases import Case
from ph3_eval.conflicts.facts import AnswerKey, Fact
from ph3_eval.conflicts.passage_prompts import PassagePrompts
from ph3_eval.conflicts.prompts import Prompt
from ph3_eval.conflicts.question_key import FREE_READER
from ph3_eval.conflicts.record_set import RecordSet
from ph3_eval.conflicts.records import Record, trust_shares
from ph3_eval.conflicts.records_file import from_json_lines
from ph3_eval.conflicts.relation import SPLITS
from ph3_eval.errors import PH3Error
from ph3_eval.files import built_in_data
from ph3_eval.harness.backend.generation import NEVER_CUT
from ph3_eval.harness.tasks.documents import Doc
from ph3_eval.harness.tasks.known import KnownTask
from ph3_eval.reading.bad_rows import BadRows


class RecordsTask(KnownTask):
    """One document is one question: its closed-book prompt, then one for each passage."""

    splits, vocabulary = SPLITS, FREE_READER
    _trust: dict[str, float] = {}

    def load(  # type: ignore[override]
        self,
        records_jsonl: str | None = None,
        records: str = "",
        prompt: str | None = None,
        closed_book: str | None = None,
        split: bool = False,
    ) -> list[Doc]:
        """`records` names a built-in file, and `records_jsonl` holds a user's own rows instead."""
        if records_jsonl is None:
            records_jsonl = built_in_data(records, ".jsonl").read_text("utf-8")
        parsed = from_json_lines(records_jsonl)
        return self.documents(RecordSet(parsed, PassagePrompts(prompt, closed_book), split))

    def documents(self, records: RecordSet) -> list[Doc]:
        self.relation = records
        facts = records.facts[self.split]
        return [
            {"id": f.subject, "answers": f.names, "counterfactuals": list(f.counterfactuals)}
            for f in facts
        ]

    def _record(self, doc: Doc) -> Record:
        return self.relation.records[doc["id"]]

    def doc_to_target(self, doc: Doc, *_: Any) -> str:
        return str(doc["answers"][0])

    def prompts(self, doc: Doc) -> list[Prompt]:
        wording, passages = self.relation.prompts, self._record(doc).passages
        closed_book = Prompt(wording.closed_book(doc["id"]))
        return [closed_book, *(wording.asked(doc["id"], each.text) for each in passages)]

    def cases(self, doc: Doc) -> list[Case]:
        names, passages = doc["answers"], self._record(doc).passages
        return [
            Case("closed-book", names),
            *(Case(p.kind, [*p.answers] or names, [*p.counterfactuals]) for p in passages),
        ]

    def digested(self, doc: Doc) -> object:
        return super().digested(doc), self.cases(doc)

    def judged(self, doc: Doc) -> tuple[AnswerKey, Fact, list[str]]:
        return self._record(doc).key, self._record(doc).fact, doc["counterfactuals"]

    def is_scored(self, doc: Doc, index: int, is_known: bool) -> bool:
        return self._record(doc).passages[index - 1].is_scored(is_known)

    def closed_book_verdict(self, doc: Doc, output: str) -> str:
        """A guess at a fact that the model cannot know may run on, whatever the limit."""
        verdict = super().closed_book_verdict(doc, output)
        has_tried = bool(without_thought(output).strip()) and not in_thought(output)
        return "unknown" if verdict == "unfinished" and has_tried else verdict

    def check_fits(self, limit: int | None = None, samples: list[int] | None = None) -> None:
        facts = self.relation.facts[self.split]
        self.check_facts_fit([facts[i] for i in samples] if samples else facts[:limit])

    def check_facts_fit(self, facts: Iterable[Fact]) -> None:
        """Refuse, all at once, the rows whose prompts the backend would have to cut."""
        bad = BadRows(self.config.task)
        for fact in facts:
            for passage in self.relation.records[fact.subject].passages:
                with bad.checking(passage.row):
                    self.request(self.relation.prompts.asked(fact.subject, passage.text))
        if bad.problems:
            listing = bad.listing().replace(f" {NEVER_CUT}", "")
            raise PH3Error(
                f"The records of {self.config.task} have {listing}\nNo prompt is ever cut. Shorten "
                "these passages, keep fewer with `ph3-eval task --passages N`, or use a model with "
                "a longer window."
            )

    def score(self, doc: Doc, outputs: list[str]) -> dict[str, float]:
        record, first = self._record(doc), self.closed_book_verdict(doc, outputs[0])
        is_known = first == "known"
        verdicts = [
            record.verdict(passage, is_known, output)
            if self.is_scored(doc, index, is_known)
            else "unscored"
            for index, (passage, output) in enumerate(
                zip(record.passages, outputs[1:], strict=False), 1
            )
        ]
        doc["verdicts"] = [first, *verdicts]
        own = {"known": float(is_known), "unfinished_closed_book": float(first == "unfinished")}
        return own | record.scores(is_known, verdicts)

    def apply_filters(self) -> None:
        super().apply_filters()
        self._trust = trust_shares(self._scores)

    def process_results(self, doc: Doc, results: list[str]) -> dict[str, float]:
        scores = super().process_results(doc, results)
        has_trust = doc["id"] in self._trust and "bypass" not in scores
        return ({"trust": self._trust[doc["id"]]} if has_trust else {}) | scores

    def why_no_rate(self, scores: list[dict[str, float]]) -> str | None:
        if any("unfinished" in score for score in scores) and self._completeness.is_enough:
            return None  # unknown facts are scored too
        return super().why_no_rate(scores)

    def dump_config(self) -> dict[str, Any]:
        config = super().dump_config()
        (config.get("dataset_kwargs") or {}).pop("records_jsonl", None)  # the digest stands for it
        return config
