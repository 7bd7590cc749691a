"""Putting a mask on a model in a user's own program."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ph3_eval.errors import PH3Error
from ph3_eval.heads.apply import only_mask
from ph3_eval.heads.layout import Model, find_layout
from ph3_eval.heads.mask import Mask
from ph3_eval.heads.scope import Hook, hooked
from ph3_eval.methods.base import MaskMethod
from ph3_eval.methods.choice import parse_mask
from ph3_eval.methods.selection import Selector

logger = logging.getLogger(__name__)


@contextmanager
def apply_mask(
    model: Model,
    mask: Mask | str | Path,
    *,
    strength: float = 1,
    transfer: bool = False,
    chat: bool | None = None,
    method: MaskMethod | None = None,
) -> Iterator[None]:
    """Steer every pass that this thread or task makes inside the block.

    `mask` is a mask, its file or a stored name. `strength` runs from 0, the plain model, to 1. A
    mask made for other weights is refused unless `transfer` is set. `chat` says whether your
    prompts are in the chat template. `method` is the mask's own, if that is not built in. The mask
    replaces that of an enclosing block.
    """
    layout, choice = find_layout(model), parse_mask(mask, method)
    if choice.method.chooses_source:
        raise PH3Error(
            f"{choice.method.name} chooses between whole answers, which no hook on the model can "
            f"do. Use ph3_eval.ask(model, tokenizer, methods={choice.text!r}, ...)."
        )
    choice = choice.with_options({"strength": strength})
    if chat is None and choice.stored_name:
        uses = (Selector(model, chat=each, transfer=transfer) for each in (False, True))
        if len({use.stored(choice) for use in uses}) > 1:
            raise PH3Error(
                f"Two {choice.text} masks are stored for this model, one made with the chat "
                "template and one without. Say which you need with chat=True or chat=False."
            )
    steering = Selector(model, chat=chat, transfer=transfer).select(choice).steering
    is_used = False

    def note_use(*_: object) -> None:
        nonlocal is_used
        is_used = True

    watch = Hook(next(iter(layout.projections.values())), note_use)
    with steering.hooks() if steering.hooks else only_mask(layout), hooked(layout, [watch]):
        yield
    if not is_used:
        logger.warning(
            "No pass ran under the mask. It holds only for this model, inside the block, in the "
            "thread or task that entered it. To generate in another thread, enter it there."
        )
