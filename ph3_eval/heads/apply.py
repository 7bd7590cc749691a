"""Putting a mask on a model."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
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


def scales_of(mask: Mask, layout: Layout) -> Tensor:
    """[layers, heads], with 1 for a head that the mask leaves alone."""
    scales, attending = torch.ones(layout.shape), layout.projections
    for head in mask.heads:
        if head.layer not in attending:
            raise PH3Error(
                f"The mask names a head in layer {head.layer}, which has no attention. This "
                f"model's heads are in layers {', '.join(map(str, attending))}."
            )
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
