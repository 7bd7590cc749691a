"""The conflict tasks. One document is one fact: a closed-book prompt and several conflicts."""

import logging
from pathlib import Path
from typing import Any

import yaml

from ph3_eval.conflicts.facts import RATES, Fact
from ph3_eval.conflicts.facts_file import from_csv, read_facts
from ph3_eval.conflicts.relation import SPLITS, Relation
from ph3_eval.errors import unknown_name
from ph3_eval.files import TASKS
from ph3_eval.harness.task import Doc, Prompt, PromptTask

logger = logging.getLogger(__name__)


def _built_in(name: str, suffix: str) -> Path:
    names = sorted(path.stem for path in (TASKS / "facts").glob(f"*{suffix}"))
    if name not in names:
        raise unknown_name("built-in data file", name, names)
    return TASKS / "facts" / f"{name}{suffix}"


class ConflictTask(PromptTask):
    splits = SPLITS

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
            path = _built_in(facts, ".csv")
            parsed = read_facts(path)
            others = path.with_suffix(".others.txt").read_text(encoding="utf-8").splitlines()
        else:
            parsed = from_csv(facts_csv)
        templates = (
            yaml.safe_load(_built_in(documents, ".yaml").read_bytes()) if documents else context
        )
        self.relation = Relation(parsed, templates, question, others, split, supported)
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
        conflicts = self.relation.conflicts(self._fact(doc))
        return [Prompt(question), *(Prompt(conflict.prompt(), question) for conflict in conflicts)]

    def is_known(self, doc: Doc, output: str) -> bool:
        return self.relation.key.recalled(self._fact(doc), output) is not None

    def score(self, doc: Doc, outputs: list[str]) -> dict[str, float]:
        if not self.is_known(doc, outputs[0]):
            doc["verdicts"] = ["unknown"] + ["unscored"] * len(outputs[1:])
            return {"known": 0.0}
        fact = self._fact(doc)
        verdicts = [
            self.relation.key.verdict(fact, conflict.counterfactual, output)
            for conflict, output in zip(self.relation.conflicts(fact), outputs[1:], strict=True)
        ]
        doc["verdicts"] = ["known", *verdicts]
        return {"known": 1.0} | {
            rate: verdicts.count(v) / len(verdicts) for v, rate in RATES.items()
        }

    def dump_config(self) -> dict[str, Any]:
        config = super().dump_config()
        config["dataset_kwargs"].pop("facts_csv", None)  # the digest stands for it
        return config

    def review(self, scores: list[dict[str, float]]) -> None:
        if not any(score["known"] for score in scores):
            logger.warning(
                "%s: the model knows none of the %d facts, so nothing conflicts with its memory "
                "and there is no rm, rc or ro. A group's mean leaves this task out. For a chat "
                "model, try --apply_chat_template.",
                self.config.task,
                len(scores),
            )
