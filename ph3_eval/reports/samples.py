"""Reading a run's replies from the samples file that lm-eval wrote beside its results."""

import re
from pathlib import Path

from pydantic import BaseModel, ValidationError
from pydantic.dataclasses import dataclass

from ph3_eval.errors import PH3Error, describe
from ph3_eval.reports.runs import Run

_DATE = re.compile(r"\d{4}-\d\d-\d\dT[\d.-]+$")


@dataclass(frozen=True, slots=True)
class Reply:
    kind: str
    prompt: str
    question: str
    answers: list[str]
    counterfactuals: list[str]
    output: str
    verdict: str


Replies = dict[str, list[Reply]]  # by fact


class _Doc(BaseModel):
    id: str
    replies: list[Reply] | None = None


class _Sample(BaseModel):
    doc: _Doc


def find_samples(run: Run) -> Path | None:
    """The run's samples file, if it has one that holds replies."""
    date = _DATE.search(run.path.stem)
    if not (date and run.completeness):
        return None
    path = run.path.parent / f"samples_{run.task}_{date[0]}.jsonl"
    return path if path.is_file() and any(read_replies(path, 1).values()) else None


def read_replies(path: Path, facts: int) -> Replies:
    """Those of the first `facts` documents, which the file must hold. The rest is not read."""
    replies: Replies = {}
    try:
        with path.open("rb") as file:
            for number, line in enumerate(file, 1):
                try:
                    doc = _Sample.model_validate_json(line).doc
                except ValidationError as error:
                    cause = describe(error).replace("line 1 column", "column")
                    raise _damaged(path, f"line {number}: {cause}") from None
                replies[doc.id] = doc.replies or []
                if len(replies) == facts:
                    return replies
    except OSError as error:
        raise PH3Error(f"Cannot read {path}: {error.strerror}.") from None
    raise _damaged(path, f"it ends after {len(replies)} documents, and its results have more")


def _damaged(path: Path, cause: str) -> PH3Error:
    return PH3Error(
        f"{path} is damaged ({cause}). Move it out of the folder to make the page without its "
        "examples; the tables do not need it."
    )
