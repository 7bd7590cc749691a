"""Putting a mask on a model."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial

import torch
from torch import Tensor

from ph3_eval.errors import PH3Error
from ph3_eval.heads.dual import check_dual_run, dual_run
from ph3_eval.heads.hooks import head_hooks, scaling
from ph3_eval.heads.identity import identify, same_weights
from ph3_eval.heads.layout import Layout, Model, find_layout
from ph3_eval.heads.mask import Mask
from ph3_eval.heads.scope import Hook, hooked

logger = logging.getLogger(__name__)


def scales_of(mask: Mask, layout: Layout) -> Tensor:
    """[layers, heads], with 1 for a head that the mask leaves alone."""
    scales = torch.ones(layout.shape)
    for head in mask.heads:
        scales[head.layer, head.head] = head.scale
    return scales


def check_mask(model: Model, mask: Mask, transfer: bool) -> Layout:
    """The model's layout, once the mask is known to be meant for it."""
    layout = find_layout(model)
    mask.check_fits(*layout.shape)
    if mask.model and not transfer and not same_weights(mask.model, identify(model)):
        raise PH3Error(
            f"The mask was made for {mask.model.name or 'another model'}, and this model has "
            "other weights or an adapter. Make a mask for it with `ph3-eval mask`, or pass "
            "transfer=True to use this one all the same."
        )
    return layout


def only_mask(layout: Layout, hooks: Iterable[Hook] = ()) -> AbstractContextManager[None]:
    """Run `hooks` in place of any mask that the model is under. With none, it is plain."""
    return hooked(layout, hooks, slot=("mask", layout.blocks[0].layer))


def masking(model: Model, layout: Layout, mask: Mask) -> Callable[[], AbstractContextManager[None]]:
    """What puts a checked mask on, as often as it is needed."""
    rows = {i: row for i, row in enumerate(scales_of(mask, layout)) if (row != 1).any()}
    if mask.dual_run and rows:
        with only_mask(layout):
            check_dual_run(model, layout)
        hooks = dual_run(layout, rows)
    else:
        hooks = head_hooks(layout, {layer: scaling(row) for layer, row in rows.items()})
    return partial(only_mask, layout, hooks)


@contextmanager
def apply_mask(
    model: Model, mask: Mask, *, strength: float = 1, transfer: bool = False
) -> Iterator[None]:
    """Scale the mask's heads in every pass that this thread or task makes inside the block.

    `strength` runs from 0, the plain model, to 1. A mask made for other weights is refused unless
    `transfer` is set. The mask replaces that of an enclosing block.
    """
    layout = check_mask(model, mask, transfer)
    is_used = False

    def note_use(*_: object) -> None:
        nonlocal is_used
        is_used = True

    watch = Hook(layout.blocks[0].projection, note_use)
    with masking(model, layout, mask.at_strength(strength))(), hooked(layout, [watch]):
        yield
    if not is_used:
        logger.warning(
            "No pass ran under the mask. It holds only for this model, inside the block, in the "
            "thread or task that entered it. To generate in another thread, enter it there."
        )
