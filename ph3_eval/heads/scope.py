"""Hooks that hold for one thread or asyncio task, on any model, compiled or not.

torch's own hooks reach every thread, and are copied with the model. Here a module's `forward` is
replaced by a switch, which runs the hooks that the caller's context holds, if there are any.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from operator import getitem
from typing import Any

import torch
from torch import nn
from torch._C import _current_graph_task_id
from torch.nn.modules import module as torch_module

from ph3_eval.errors import PH3Error
from ph3_eval.heads.layout import Layout, python_module
from ph3_eval.heads.shared import shared, uncompiled

Arguments = tuple[tuple[Any, ...], dict[str, Any]]
_CHECKPOINT = "_gradient_checkpointing_func"  # transformers gives one to each checkpointed layer
_RECOMPUTED = (
    "Gradient checkpointing could recompute these layers under another mask than they first ran "
    "with. Turn it on through the model's own method before the mask's block, and make the "
    "forward pass inside the block."
)


@dataclass(frozen=True)
class Hook:
    """What to do at each call of a module. `before` and `after` return None to change nothing."""

    module: nn.Module
    before: Callable[[tuple[Any, ...], dict[str, Any]], Arguments | None] | None = None
    """Sees the positional and keyword arguments, and may return new ones."""
    after: Callable[[Any], Any] | None = None
    """Sees the output, and may return a new one."""
    instead: Callable[..., Any] | None = None
    """Is called in place of the module's own code."""
    method: str = "forward"


@dataclass(eq=False)
class _Scope:
    """One block. It is emptied on exit, since copies of its context may outlive it."""

    hooks: Sequence[Hook]
    first: bool
    slot: Hashable
    backward_pass: int = field(default_factory=_current_graph_task_id)
    by_switch: dict["_Switch", list[Hook]] = field(default_factory=dict)

    def close(self) -> None:
        self.hooks, self.slot, self.by_switch = (), None, {}


_SCOPES: ContextVar[tuple[_Scope, ...]] = ContextVar("ph3_scopes", default=())


class _Switch:
    def __init__(self, own: Callable[..., Any]) -> None:
        self.__wrapped__ = own  # under this name, `inspect.signature` finds it

    @property
    def __func__(self) -> Any:
        """The `kernels` package reads this of a `forward`, which it takes to be a method."""
        return self.__wrapped__.__func__  # type: ignore[attr-defined]

    def hooks(self) -> list[Hook]:
        """The caller's hooks, in the order in which they run."""
        scopes = _SCOPES.get()
        hooks: list[Hook] = []
        for index, scope in enumerate(scopes, 1):
            own = scope.by_switch.get(self)
            if not own or (scope.slot and any(s.slot == scope.slot for s in scopes[index:])):
                continue
            if scope.backward_pass != _current_graph_task_id():
                raise PH3Error(_RECOMPUTED)
            hooks = own + hooks if scope.first else hooks + own
        return hooks

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        call = self.__wrapped__
        # A thread that compiles has no hooks: its call began before the compiler was turned off.
        hooks = [] if torch.compiler.is_dynamo_compiling() else self.hooks()
        for hook in hooks:
            if hook.before and (changed := hook.before(args, kwargs)):
                args, kwargs = changed
            call = hook.instead or call
        output = call(*args, **kwargs)
        for hook in hooks:
            if hook.after and (edited := hook.after(output)) is not None:
                output = edited
        return output

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy or pickle of the model gets the module's own method, and nothing of ours."""
        return getitem, ([self.__wrapped__], 0)


@contextmanager
def _switched(module: nn.Module, method: str) -> Iterator[_Switch]:
    attributes = vars(module)
    earlier = attributes.get(method)
    switch = attributes[method] = _Switch(getattr(module, method))
    try:
        yield switch
    finally:
        if attributes.get(method) is switch:  # or else the user has set another since
            if earlier is None:
                del attributes[method]
            else:
                attributes[method] = earlier


def forward_of(module: nn.Module) -> Callable[..., Any]:
    """The code that the module runs for this caller, without any `before` or `after`."""
    forward: Callable[..., Any] = module.forward
    if not isinstance(forward, _Switch):
        return forward
    return next((h.instead for h in reversed(forward.hooks()) if h.instead), forward.__wrapped__)


def runs_own_code(module: nn.Module) -> bool:
    """Whether that code is its class's `forward`, on its own weights."""
    forward = forward_of(module)
    is_its = getattr(forward, "__self__", None) is module
    return is_its and getattr(forward, "__func__", None) is type(module).forward


def has_hooks(module: nn.Module) -> bool:
    """Whether the caller is inside a block that has a hook on the module."""
    return isinstance(module.forward, _Switch) and bool(module.forward.hooks())


def is_watched(module: nn.Module, stand_in: Callable[..., Any] | None = None) -> bool:
    """Whether a call of the module would run anything but `stand_in`, or else its class's code."""
    if module._forward_hooks or module._forward_pre_hooks:
        return True
    if torch_module._global_forward_hooks or torch_module._global_forward_pre_hooks:
        return True
    forward = module.forward
    hooks = forward.hooks() if isinstance(forward, _Switch) else []
    if any(hook.before or hook.after for hook in hooks):
        return True
    return forward_of(module) is not stand_in and not runs_own_code(module)


@contextmanager
def suspended() -> Iterator[None]:
    """Run none of the hooks of the enclosing blocks."""
    token = _SCOPES.set(())
    try:
        yield
    finally:
        _SCOPES.reset(token)


def _with_present_hooks(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Arguments:
    """Make a checkpointed layer run with the same hooks whenever and wherever it is recomputed."""
    blocks = [partial(hooked, None, s.hooks, first=s.first, slot=s.slot) for s in _SCOPES.get()]

    def layer(*inputs: Any, **keywords: Any) -> Any:
        with suspended(), ExitStack() as stack:
            for block in blocks:
                stack.enter_context(block())
            return args[0](*inputs, **keywords)

    return (layer, *args[1:]), kwargs


def _checkpoint_hooks(layout: Layout) -> list[Hook]:
    layers = [block.layer for block in layout.blocks]

    def check(*_: object) -> None:
        is_on = layers[0].training and getattr(layers[0], "gradient_checkpointing", False)
        if is_on and not isinstance(getattr(layers[0], _CHECKPOINT, None), _Switch):
            raise PH3Error(_RECOMPUTED)

    checkpointed = [layer for layer in layers if _CHECKPOINT in vars(layer)]
    hooks = [Hook(layer, _with_present_hooks, method=_CHECKPOINT) for layer in checkpointed]
    return [Hook(layers[0], check), *hooks]


@contextmanager
def hooked(
    layout: Layout | None, hooks: Iterable[Hook], *, first: bool = False, slot: Hashable = None
) -> Iterator[None]:
    """Run `hooks` in the passes that this thread or task makes inside the block.

    They run after those of enclosing blocks, or with `first` before them. An enclosing block with
    the same `slot` is suspended. `layout` may be None where no backward pass will follow.
    """
    scope = _Scope([*hooks, *(_checkpoint_hooks(layout) if layout else ())], first, slot)
    with ExitStack() as stack:
        stack.enter_context(uncompiled())
        for hook in scope.hooks:
            place = python_module(hook.module), hook.method
            switch = stack.enter_context(shared(place, partial(_switched, *place)))
            scope.by_switch.setdefault(switch, []).append(hook)
        _SCOPES.set((*_SCOPES.get(), scope))
        try:
            yield
        finally:
            scope.close()
            scopes = _SCOPES.get()
            # Not `reset`: two generators can leave their blocks in either order.
            _SCOPES.set(tuple(each for each in scopes if each is not scope))
    if scope not in scopes:
        raise PH3Error(
            "A mask's block was entered in one thread or task and left in another, whose passes "
            "had no mask. In a generator, enter the block for each step, and yield outside it."
        )
