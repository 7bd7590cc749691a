"""The errors that a user can put right."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError

NOT_FINITE = "The model's logits are not finite. Run it in bfloat16 or float32."


class PH3Error(ValueError):
    """Bad input. The message names the cause and the remedy."""


class UnsupportedModelError(PH3Error):
    """The model's structure does not allow a right result."""


class NothingKnownError(PH3Error):
    """The model knows none of the facts that were needed."""


def unknown_name(kind: str, name: str, known: Iterable[str]) -> PH3Error:
    """The error for a misspelt name."""
    names = list(known)
    close = get_close_matches(name, names, n=1)
    hint = f"Did you mean {close[0]!r}? " if close else ""
    return PH3Error(f"There is no {kind} {name!r}. {hint}Choose from: {', '.join(names)}.")


def describe(error: "ValidationError") -> str:
    """Pydantic's first few complaints, on one line."""
    problems = []
    for problem in error.errors()[:3]:
        place = ".".join(map(str, problem["loc"]))
        message = problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "extra_forbidden":
            message = "unknown key (is it misspelt?)"
        problems.append(f"{place}: {message}" if place else message)
    return "; ".join(problems)
