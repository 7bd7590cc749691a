"""What a prompt offers, and which answers are looked for in the reply to it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

PassageKind = Literal["true", "false", "irrelevant"]


@dataclass(frozen=True)
class Case:
    kind: PassageKind | Literal["closed-book", "open"]
    answers: Sequence[str]
    counterfactuals: Sequence[str] = ()
    """The names of the false answer that the passage gives."""
