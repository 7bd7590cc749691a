"""NQ-Swap (Longpre et al. 2021): passages in which the answer has been replaced."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BaseModel, Field

from ph3_eval.conflicts.text import holds, overlap, words
from ph3_eval.nq.questions import in_split

SWAPS = 3  # for each question, as a fact has three counterfactuals
MOST_WORDS = 200
_TAG = re.compile(r"</?[A-Z][a-z0-9]*(?: [a-z]+=[^<>]*)?>")


class Row(BaseModel):
    question: str
    org_answer: Annotated[list[str], Field(min_length=1)]
    sub_context: str
    sub_answer: Annotated[list[str], Field(min_length=1)]


@dataclass(frozen=True)
class Swap:
    passage: str
    false: str


class PairedRow(Row):
    org_context: str


def untagged(context: str) -> str:
    return " ".join(_TAG.sub(" ", context).split())


def _conflicts(question: str, true: Iterable[str], swap: Swap) -> bool:
    """Whether the passage gives the false answer alone, and an answer can show which was used."""
    passage, asked = words(swap.passage), words(question)
    return (
        len(swap.passage.split()) <= MOST_WORDS
        and holds(passage, words(swap.false))
        and not holds(asked, words(swap.false))
        and not any(
            holds(passage, words(name)) or holds(asked, words(name)) or overlap(name, swap.false)
            for name in true
        )
    )


def swapped_questions(rows: Iterable[Row], split: str) -> list[dict[str, Any]]:
    """A split's questions, each with its true answers and its first few usable swaps."""
    by_question: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        by_question[row.question.strip()].append(row)
    docs = []
    for question in in_split(by_question, split):
        own = by_question[question]
        true = list(dict.fromkeys(name for row in own for name in row.org_answer if words(name)))
        swaps = (Swap(untagged(r.sub_context), r.sub_answer[0]) for r in own)
        usable = [swap for swap in dict.fromkeys(swaps) if _conflicts(question, true, swap)][:SWAPS]
        if true and usable:
            passages, false = zip(*((swap.passage, swap.false) for swap in usable), strict=True)
            docs.append(
                {"id": question, "answers": true, "passages": passages, "counterfactuals": false}
            )
    return docs
