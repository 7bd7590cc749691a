"""Each subject's scores in a results file, which names the subject or, if published, its hash."""

import hashlib
from collections.abc import Mapping
from typing import Any

Scores = dict[str, dict[str, Any]]  # by subject or question, then by metric

# In a published record: the hashes of its sets of subjects, whose names it no longer has.
HASHES = "subject_hashes"


def key_of(subject: str) -> str:
    return hashlib.sha256(subject.encode(errors="surrogatepass")).hexdigest()[:16]


def by_key(record: Mapping[str, Any]) -> Scores:
    """The scores of a task's record, under the keys by which any two runs are paired."""
    scores: Scores = record["scores"]
    return scores if HASHES in record else {key_of(name): own for name, own in scores.items()}
