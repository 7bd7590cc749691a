"""Keeping the test split of one copy of Natural Questions out of another copy's training data.

NQ-Swap writes "grey 's" where others write "grey's", so one question can fall into two splits.
"""

from collections.abc import Iterable, Sequence

from ph3_eval import sources
from ph3_eval.conflicts.records import question_split
from ph3_eval.nq.questions import Question, read_questions
from ph3_eval.nq.swap import PairedRow, untagged

_OPENING = 60  # letters, by which a passage is known


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


class HeldOut:
    """The test questions among some, and their passages, however they are spaced or punctuated."""

    def __init__(self, questions_and_passages: Iterable[tuple[str, str]]) -> None:
        test = [pair for pair in set(questions_and_passages) if question_split(pair[0]) == "test"]
        self._questions = {_letters(question) for question, _ in test}
        self._openings = {_letters(passage)[:_OPENING] for _, passage in test}

    def holds(self, question: str, passage: str) -> bool:
        text = _letters(passage)
        parts = (text[at : at + _OPENING] for at in range(len(text)))
        return _letters(question) in self._questions or not self._openings.isdisjoint(parts)


def oracle_pairs(read: Sequence[Question] = ()) -> list[tuple[str, str]]:
    """From the file's questions, which are read now unless they have been."""
    questions = read or read_questions(sources.NQ_ORACLE.fetch())
    return [(each.question, each.ctxs[0].text) for each in questions]


def swap_pairs() -> list[tuple[str, str]]:
    return [(row.question, untagged(row.org_context)) for row in sources.NQ_SWAP.rows(PairedRow)]
