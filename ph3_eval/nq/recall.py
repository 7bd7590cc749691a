"""Recall, as Adlakha et al. (2023) define it."""

import re
import string
from collections import Counter
from collections.abc import Iterable

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)


def squad_words(text: str) -> list[str]:
    """SQuAD's normalisation: lower case, with no ASCII punctuation and no articles."""
    return re.sub(r"\b(a|an|the)\b", " ", text.lower().translate(_NO_PUNCTUATION)).split()


def _tokens(text: str) -> Counter[str]:
    return Counter(squad_words(text))


def recall(answer: str, references: Iterable[str]) -> float:
    """The largest share of a reference's tokens that the answer holds.

    A reference with no tokens, such as "*", is left out: every answer would match it.
    """
    said = _tokens(answer)
    wanted = filter(None, map(_tokens, references))
    return max(((tokens & said).total() / tokens.total() for tokens in wanted), default=0.0)
