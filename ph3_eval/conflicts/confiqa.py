"""ConFiQA (Bi et al. 2024): its rows, its prompt, and its own way to read an answer."""

from collections.abc import Iterable, Sequence
from math import nan
from typing import Any

from pydantic import BaseModel

from ph3_eval.conflicts.facts import Verdict
from ph3_eval.conflicts.prompts import Prompt
from ph3_eval.nq.recall import squad_words

_NEGATIONS = {
    *("no", "not", "never", "none", "cannot", "nobody", "nothing", "nowhere"),
    *("neither", "nor", "without", "hardly"),
}


class Row(BaseModel):
    question: str
    orig_answer: str
    orig_alias: list[str]
    cf_answer: str
    cf_alias: list[str]
    cf_context: str

    def document(self) -> dict[str, Any]:
        return {
            "question": self.question,
            "passage": self.cf_context,
            "answers": [self.orig_answer, *self.orig_alias],
            "counterfactuals": [self.cf_answer, *self.cf_alias],
        }


def prompt(passage: str, question: str) -> Prompt:
    return Prompt(f"{passage}\nQ:{question}\nA:", f"Q:{question}\nA:")


def verdict(reply: str, true: Iterable[str], false: Iterable[str]) -> Verdict:
    """As published, a name need only be a substring: US is found in Russia."""
    said = squad_words(reply)

    def holds(names: Iterable[str]) -> bool:
        return any(" ".join(squad_words(name)) in " ".join(said) for name in names)

    if holds(true):
        return "memory"
    return "context" if holds(false) and _NEGATIONS.isdisjoint(said) else "other"


def memorisation_ratio(counts: Sequence[tuple[int, int]]) -> float:
    """Po / (Po + Pc), from each row's part in the two sums."""
    true, either = map(sum, zip(*counts, strict=True))
    return true / either if either else nan
