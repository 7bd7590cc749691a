"""Questions with passages, read from a retriever's output in the DPR or FiD shape."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from pydantic import BaseModel, ConfigDict, field_validator

from ph3_eval.conflicts.records import question_hash, question_split
from ph3_eval.conflicts.text import holds, words
from ph3_eval.errors import PH3Error
from ph3_eval.reading.bad_rows import BadRows
from ph3_eval.reading.columns import Columns
from ph3_eval.reading.rows import read_rows, reading

PASSAGES = 5
SIZES = {"test": 1000, "dev": 500}
_QUESTION = Columns(("question", "answers", "ctxs"))
_PASSAGE = Columns(("text",), ("title", "has_answer"), (("hasanswer", "has_answer"),))


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class Passage(_Record):
    title: str | None = None
    text: str
    has_answer: bool | None = None

    @field_validator("has_answer", mode="before")
    @classmethod
    def _from_float(cls, value: object) -> object:
        """pandas writes 1.0 for true in a column that has gaps."""
        return value.removesuffix(".0") if isinstance(value, str) else value


class Question(_Record):
    question: str
    answers: list[str]
    ctxs: list[Passage]
    """Best first."""

    @field_validator("question", "answers")
    @classmethod
    def _is_not_blank(cls, value: str | list[str]) -> str | list[str]:
        if not "".join(value).strip():
            raise ValueError("it is empty")
        return value

    @field_validator("ctxs", mode="before")
    @classmethod
    def _best(cls, value: object) -> object:
        if not isinstance(value, list):
            return value
        return [_PASSAGE.pick(p) if isinstance(p, dict) else p for p in value[:PASSAGES]]

    def is_relevant(self, passage: Passage) -> bool:
        """As the file says or, where it does not, whether an answer's words stand in the text."""
        if passage.has_answer is not None:
            return passage.has_answer
        text = words(passage.text)
        return any(holds(text, words(answer)) for answer in self.answers)


def read_questions(path: Path, skip_bad_rows: bool = False) -> list[Question]:
    """Read JSON or JSON Lines, gzipped if the name ends in .gz."""
    return _read(path, skip_bad_rows)[0]


def _read(path: Path, skip_bad_rows: bool) -> tuple[list[Question], BadRows]:
    bad = BadRows(path, skip_bad_rows, "set skip_bad_rows to true beside nq_file")
    questions = []
    with reading("questions", path):
        for number, values in read_rows(path, _QUESTION, bad):
            with bad.checking(number):
                questions.append(Question.model_validate(values))
        bad.refuse_unless_skipping(any_good=bool(questions))
        if not questions:
            raise PH3Error("it holds no questions")
    bad.report_skipped()
    return questions, bad


def in_split(questions: Iterable[str], split: str) -> list[str]:
    """A split's questions in hash order. A fifth are dev, alike in every file and task."""
    own = {q for q in questions if (question_split(q) == "test") == (split == "test")}
    return sorted(sorted(own), key=question_hash)


def of_split(questions: Sequence[Question], split: str) -> list[Question]:
    """The first of a split's questions, each as it first stands in the file."""
    by_text = {question.question.strip(): question for question in reversed(questions)}
    return [by_text[text] for text in in_split(by_text, split)[: SIZES[split]]]


def gold_passages(questions: Sequence[Question], split: str) -> list[str]:
    """Those of a split's questions, each once. One that any test question has is never dev."""
    by_question = {q.question.strip(): q.ctxs[0].text.strip() for q in reversed(questions)}
    taken = {by_question[q] for q in in_split(by_question, "test")} if split == "dev" else set()
    texts = dict.fromkeys(by_question[q] for q in in_split(by_question, split)[: SIZES[split]])
    return [text for text in texts if text not in taken]


def own_questions(
    path: Path, split: str, skip_bad_rows: bool
) -> tuple[list[Question], Counter[str]]:
    """The questions of a user's file that are scored, and how many others are not, by reason."""
    everything, bad = _read(path, skip_bad_rows)
    usable = [q for q in everything if any(map(q.is_relevant, q.ctxs))]
    distinct = {question.question.strip() for question in usable}
    own, scored = in_split(distinct, split), of_split(usable, split)
    left_out = {
        "with no relevant passage": len(everything) - len(usable),
        f"in the {'dev' if split == 'test' else 'test'} split": len(distinct) - len(own),
        f"over the cap of {SIZES[split]:,}": len(own) - len(scored),
        "repeated": len(usable) - len(distinct),
        "in bad rows": len(bad.problems),
    }
    return scored, +Counter(left_out)
