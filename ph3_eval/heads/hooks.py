"""The ways in which this package reaches into a model. Each is undone on exit."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from ph3_eval.errors import UnsupportedModelError
from ph3_eval.heads.layout import Component, Layout

HeadEdit = Callable[[Tensor], Tensor | None]


def layer_input(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Tensor:
    hidden: Tensor = args[0] if args else kwargs["hidden_states"]
    return hidden


@contextmanager
def edit_heads(
    layout: Layout, edits: Mapping[int, HeadEdit], before_others: bool = False
) -> Iterator[None]:
    """Show each edit its layer's head outputs, [..., heads, size]; it may return new ones."""

    def hook(edit: HeadEdit, _: nn.Module, args: tuple[Any, ...]) -> tuple[Any, ...] | None:
        edited = edit(args[0].unflatten(-1, (layout.heads, -1)))
        return None if edited is None else (edited.flatten(-2), *args[1:])

    with ExitStack() as stack:
        for layer, edit in edits.items():
            register = layout.blocks[layer].projection.register_forward_pre_hook
            stack.enter_context(register(partial(hook, edit), prepend=before_others))
        yield


@contextmanager
def edit_updates(
    layout: Layout, edits: Mapping[tuple[int, Component], Callable[[Tensor], Tensor | None]]
) -> Iterator[None]:
    """Show each edit what its layer's MLP or attention adds to the residual, as [tokens, width]."""

    def hook(edit: Callable[[Tensor], Tensor | None], _: nn.Module, __: object, output: Any) -> Any:
        update = output[0] if isinstance(output, tuple) else output
        if (edited := edit(update.flatten(0, -2))) is None:
            return None
        edited = edited.view_as(update)
        return (edited, *output[1:]) if isinstance(output, tuple) else edited

    with ExitStack() as stack:
        for (layer, component), edit in edits.items():
            if (module := layout.blocks[layer].update(component)) is None:
                raise UnsupportedModelError(f"Layer {layer} has no MLP of a known kind.")
            stack.enter_context(module.register_forward_hook(partial(hook, edit)))
        yield


@contextmanager
def block_attention(layout: Layout, blocked: Mapping[int, Tensor]) -> Iterator[None]:
    """In each layer, hide the [queries, keys] that are true. The pass must give a 4D mask."""

    def hook(hidden: Tensor, _: nn.Module, args: Any, kwargs: dict[str, Any]) -> tuple[Any, Any]:
        mask = kwargs["attention_mask"]
        mask = mask.masked_fill(hidden.to(mask.device), torch.finfo(mask.dtype).min)
        return args, kwargs | {"attention_mask": mask}

    with ExitStack() as stack:
        for layer, hidden in blocked.items():
            register = layout.blocks[layer].attention.register_forward_pre_hook
            stack.enter_context(register(partial(hook, hidden), with_kwargs=True))
        yield


@contextmanager
def replace_forward(forwards: Mapping[nn.Module, Callable[..., Any]]) -> Iterator[None]:
    """Stand a function in for each module's `forward`. The module's hooks still run."""
    own = {module: vars(module).get("forward") for module in forwards}
    try:
        for module, forward in forwards.items():
            vars(module)["forward"] = forward
        yield
    finally:
        for module, earlier in own.items():
            vars(module).pop("forward", None)
            if earlier is not None:
                vars(module)["forward"] = earlier


@contextmanager
def frozen(model: nn.Module) -> Iterator[None]:
    """Switch off dropout and the weights' gradients, and put both back afterwards."""
    training = [module for module in model.modules() if module.training]
    learning = [weight for weight in model.parameters() if weight.requires_grad]

    def switch(on: bool) -> None:
        for module in training:
            module.training = on
        for weight in learning:
            weight.requires_grad_(on)

    try:
        switch(False)
        yield
    finally:
        switch(True)


def scaling(scales: Tensor) -> HeadEdit:
    """The edit that multiplies each of a layer's heads by its scale."""
    column = scales[..., None]

    def edit(heads: Tensor) -> Tensor:
        nonlocal column
        column = column.to(heads)
        return heads * column

    return edit


def gated(layout: Layout, gates: Tensor) -> AbstractContextManager[None]:
    """Multiply every head by its gate. `gates` is [layers, ..., heads]."""
    return edit_heads(layout, {layer: scaling(gates[layer]) for layer in range(len(gates))})
