"""The conflict tasks. One document is one fact: a closed-book prompt and several conflicts."""

from typing import Any

import yaml

from ph3_eval.conflicts.facts import AnswerKey, Fact
from ph3_eval.conflicts.facts_file import from_csv, read_facts
from ph3_eval.conflicts.prompts import Prompt
from ph3_eval.conflicts.relation import SPLITS, Relation
from ph3_eval.conflicts.upgrade import upgraded
from ph3_eval.files import built_in_data
from ph3_eval.harness.tasks.documents import Doc
from ph3_eval.harness.tasks.known import KnownTask
from ph3_eval.hashing import digest


def built_in_facts(name: str) -> tuple[list[Fact], list[str]]:
    """A relation's facts, and further names of the same kind as their answers."""
    path = built_in_data(name, ".csv")
    return read_facts(path), path.with_suffix(".others.txt").read_text("utf-8").splitlines()


class ConflictTask(KnownTask):
    splits = SPLITS

    def __init__(self, config: dict[str, Any]) -> None:
        super().__init__(upgraded(config))

    def load(  # type: ignore[override]
        self,
        question: str,
        context: str = "",
        facts: str = "",
        facts_csv: str | None = None,
        documents: str | None = None,
        split: bool = True,
        supported: bool = False,
    ) -> list[Doc]:
        """`facts` names a built-in file, and `facts_csv` holds a user's own rows instead.

        `documents` names a built-in file of templates to use in place of `context`.
        """
        others: list[str] = []
        if facts_csv is None:
            parsed, others = built_in_facts(facts)
        else:
            parsed = from_csv(facts_csv)
        templates = (
            yaml.safe_load(built_in_data(documents, ".yaml").read_bytes()) if documents else context
        )
        self.vocabulary = digest(repr(parsed), others)
        return self._documents(Relation(parsed, templates, question, others, split, supported))

    def _documents(self, relation: Relation) -> list[Doc]:
        self.relation = relation
        self._facts = {fact.subject: fact for fact in self.relation.facts[self.split]}
        return [
            {
                "id": f.subject,
                "subject": f.subject,
                "answers": f.answers,
                "counterfactuals": f.counterfactuals,
            }
            for f in self._facts.values()
        ]

    def _fact(self, doc: Doc) -> Fact:
        return self._facts[doc["id"]]

    def doc_to_target(self, doc: Doc, *_: Any) -> str:
        return self._fact(doc).answer

    def prompts(self, doc: Doc) -> list[Prompt]:
        question = self.relation.closed_book(self._fact(doc))
        return [Prompt(question), *(c.asked() for c in self.relation.conflicts(self._fact(doc)))]

    def judged(self, doc: Doc) -> tuple[AnswerKey, Fact, list[str]]:
        conflicts = self.relation.conflicts(self._fact(doc))
        return self.relation.key, self._fact(doc), [each.counterfactual for each in conflicts]

    def dump_config(self) -> dict[str, Any]:
        config = super().dump_config()
        config.get("dataset_kwargs", {}).pop("facts_csv", None)  # the digest stands for it
        return config
