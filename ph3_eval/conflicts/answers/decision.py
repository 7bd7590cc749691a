"""The source that a method chose for one answer, which travels with that answer's text."""

from typing import Literal, NamedTuple


class Decision(NamedTuple):
    source: Literal["memory", "context"]
    confidence: float
    """From 0 to 1, that this is the source to trust."""


class _Text(str):
    """Unlike a plain string, it can have attributes."""


def with_decision(text: str, decision: Decision | None) -> str:
    if decision is None:
        return text
    marked = _Text(text) if type(text) is str else type(text)(text)
    vars(marked)["decision"] = decision
    return marked


def decision_of(text: str | None) -> Decision | None:
    return getattr(text, "decision", None)
