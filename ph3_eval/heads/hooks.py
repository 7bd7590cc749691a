"""The ways in which this package reaches into a model. Each is undone on exit."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cache, partial
from typing import Any

import torch
from torch import Tensor, nn

from ph3_eval.errors import UnsupportedModelError
from ph3_eval.heads.layout import Component, Layout
from ph3_eval.heads.scope import Arguments, Hook, hooked
from ph3_eval.heads.shared import shared

HeadEdit = Callable[[Tensor], Tensor | None]


def layer_input(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Tensor:
    hidden: Tensor = args[0] if args else kwargs["hidden_states"]
    return hidden


def input_hook(layer: nn.Module, edit: Callable[[Tensor], Tensor]) -> Hook:
    """Change the residual that enters a layer, [batch, tokens, width]."""

    def before(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Arguments:
        edited = edit(layer_input(args, kwargs))
        return ((edited, *args[1:]), kwargs) if args else (args, kwargs | {"hidden_states": edited})

    return Hook(layer, before)


def head_hooks(layout: Layout, edits: Mapping[int, HeadEdit]) -> list[Hook]:
    """Show each edit its layer's head outputs, [..., heads, size]; it may return new ones."""

    def before(edit: HeadEdit, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Arguments | None:
        edited = edit(args[0].unflatten(-1, (layout.heads, -1)))
        return None if edited is None else ((edited.flatten(-2), *args[1:]), kwargs)

    projections = layout.projections
    return [Hook(projections[i], partial(before, edit)) for i, edit in edits.items()]


def edit_heads(
    layout: Layout, edits: Mapping[int, HeadEdit], before_others: bool = False
) -> AbstractContextManager[None]:
    return hooked(layout, head_hooks(layout, edits), first=before_others)


def edit_updates(
    layout: Layout, edits: Mapping[tuple[int, Component], Callable[[Tensor], Tensor | None]]
) -> AbstractContextManager[None]:
    """Show each edit what its layer's MLP or attention adds to the residual, as [tokens, width]."""

    def after(edit: Callable[[Tensor], Tensor | None], output: Any) -> Any:
        update = output[0] if isinstance(output, tuple) else output
        if (edited := edit(update.flatten(0, -2))) is None:
            return None
        edited = edited.view_as(update)
        return (edited, *output[1:]) if isinstance(output, tuple) else edited

    hooks = []
    for (layer, component), edit in edits.items():
        if (module := layout.blocks[layer].update(component)) is None:
            raise UnsupportedModelError(f"Layer {layer} has no MLP of a known kind.")
        hooks.append(Hook(module, after=partial(after, edit)))
    return hooked(layout, hooks)


def block_attention(layout: Layout, blocked: Mapping[int, Tensor]) -> AbstractContextManager[None]:
    """In each layer, hide the [queries, keys] that are true. The pass must give a 4D mask."""

    def before(hidden: Tensor, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Arguments:
        mask = kwargs["attention_mask"]
        mask = mask.masked_fill(hidden.to(mask.device), torch.finfo(mask.dtype).min)
        return args, kwargs | {"attention_mask": mask}

    hooks = [Hook(layout.blocks[i].attention, partial(before, h)) for i, h in blocked.items()]
    return hooked(layout, hooks)


def replace_forward(
    forwards: Mapping[nn.Module, Callable[..., Any]],
) -> AbstractContextManager[None]:
    """Stand a function in for each module's `forward`. The module's hooks still run."""
    return hooked(None, [Hook(module, instead=forward) for module, forward in forwards.items()])


@contextmanager
def _switched_off(owners: Iterable[object], flag: str) -> Iterator[None]:
    with ExitStack() as stack:
        for owner in owners:
            if getattr(owner, flag):
                stack.callback(setattr, owner, flag, True)
                setattr(owner, flag, False)
        yield


@contextmanager
def frozen(model: nn.Module) -> Iterator[None]:
    """Switch off dropout and, if gradients are being recorded, the weights' own.

    These flags belong to the model, so other threads see them off until the last block ends.
    """
    flags: dict[str, Iterable[object]] = {"training": model.modules()}
    if torch.is_grad_enabled():
        flags["requires_grad"] = model.parameters()
    with ExitStack() as stack:
        for flag, owners in flags.items():
            stack.enter_context(shared((model, flag), partial(_switched_off, owners, flag)))
        yield


def scaling(scales: Tensor) -> HeadEdit:
    """The edit that multiplies each of a layer's heads by its scale."""
    column = cache(scales[..., None].to)
    return lambda heads: heads * column(heads.device, heads.dtype)


def gated(layout: Layout, gates: Tensor) -> AbstractContextManager[None]:
    """Multiply every head by its gate. `gates` is [layers, ..., heads]."""
    return edit_heads(layout, {layer: scaling(gates[layer]) for layer in layout.projections})
