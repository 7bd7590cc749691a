"""Questions with passages, read from a retriever's output in the DPR or FiD shape."""

import gzip
import hashlib
import json
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Annotated

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError

from ph3_eval.conflicts.text import holds, words
from ph3_eval.errors import PH3Error, describe

PASSAGES = 5
SIZES = {"test": 1000, "dev": 500}


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)


class Passage(_Record):
    title: str | None = None
    text: str
    has_answer: bool | None = Field(None, validation_alias=AliasChoices("has_answer", "hasanswer"))


class Question(_Record):
    question: Annotated[str, Field(min_length=1)]
    answers: Annotated[list[str], Field(min_length=1)]
    ctxs: list[Passage]
    """Best first."""

    def is_relevant(self, passage: Passage) -> bool:
        """As the file says or, where it does not, whether an answer's words stand in the text."""
        if passage.has_answer is not None:
            return passage.has_answer
        text = words(passage.text)
        return any(holds(text, words(answer)) for answer in self.answers)


def _records(text: str) -> Iterator[tuple[str, object]]:
    if text.lstrip().startswith("["):
        yield from ((f"record {i}", record) for i, record in enumerate(json.loads(text), 1))
        return
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                yield f"line {number}", json.loads(line)
        except json.JSONDecodeError as error:
            raise ValueError(f"line {number} is not JSON ({error.msg})") from None


def read_questions(path: Path) -> list[Question]:
    """Read JSON or JSON Lines, gzipped if the name ends in .gz."""
    questions, place = [], ""
    try:
        data = path.read_bytes()
        text = (gzip.decompress(data) if path.suffix.lower() == ".gz" else data).decode("utf-8-sig")
        for place, record in _records(text):  # noqa: B007  The handler names the place.
            question = Question.model_validate(record)
            questions.append(question.model_copy(update={"ctxs": question.ctxs[:PASSAGES]}))
        return questions
    except ValidationError as error:
        problem = f"{place}: {describe(error)}"
    except UnicodeDecodeError:
        problem = "it is not UTF-8 text (a gzipped file's name must end in .gz)"
    except (OSError, EOFError, ValueError, zlib.error) as error:
        problem = str(error)
    raise PH3Error(f"Cannot read questions from {path}: {problem}.")


def in_split(questions: Iterable[str], split: str) -> list[str]:
    """A split's questions in hash order. A fifth are dev, alike in every file and task."""
    by_hash = {hashlib.sha256(question.encode()).digest(): question for question in questions}
    return [by_hash[key] for key in sorted(by_hash) if (key[-1] % 5 == 0) == (split == "dev")]


def of_split(questions: Sequence[Question], split: str) -> list[Question]:
    """The first of a split's questions, each as it first stands in the file."""
    by_text = {question.question.strip(): question for question in reversed(questions)}
    return [by_text[text] for text in in_split(by_text, split)[: SIZES[split]]]
