"""What our tasks tell the `ph3` backend about a request. Other backends see a plain one."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field
from typing import Any

from lm_eval.api.instance import Instance

# A generation argument of the `ph3` backend. As an argument, it is part of lm-eval's cache key.
UNSTEERED = "unsteered"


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
