"""What our tasks tell the `ph3` backend about a request. Other backends see a plain one."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field
from typing import Any

from lm_eval.api.instance import Instance

from ph3_eval.decoding.steering import Steering
from ph3_eval.hashing import digest

# A generation argument of the `ph3` backend. As an argument, it is part of lm-eval's cache key.
UNSTEERED = "unsteered"
_WITHOUT_CONTEXT = "without_context"


def with_digest(settings: dict[str, Any], bare: str | None, steering: Steering) -> dict[str, Any]:
    """Put the prompt less its context into that key too, if the answer depends on it."""
    return settings | {_WITHOUT_CONTEXT: digest(bare)[:16]} if steering.needs_context else settings


def without_digest(settings: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if key != _WITHOUT_CONTEXT}


@dataclass
class Request(Instance):
    closed_book: bool = False
    """It tests what the model knows, so it is answered unsteered."""
    without_context: str | None = None
    """The same prompt less its context, for contrastive decoding."""
    ended: Callable[[str], bool] | None = field(default=None, repr=False)
    """Whether an output so far holds all that will be read of it."""
    needed: Callable[[dict[str, str]], bool] | None = field(default=None, repr=False)
    """Given closed-book answers by prompt, whether this request will count towards a score."""

    def with_arguments(self, arguments: tuple[Any, ...]) -> "Request":
        """A request to be answered afresh, whatever its closed-book answer was."""
        other = copy(self)
        other.arguments, other.needed = arguments, None
        return other
