"""In the last layer, only the tokens whose logits are wanted need the MLP."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

from torch import Tensor, nn

from ph3_eval.heads.layout import Model
from ph3_eval.heads.scope import forward_of, runs_own_code

Forwards = dict[nn.Module, Callable[[Tensor], Tensor]]

_WANTED: ContextVar[Sequence[int] | None] = ContextVar("ph3_wanted", default=None)


@contextmanager
def wanting(nodes: Sequence[int] | None) -> Iterator[None]:
    """Nothing is read of the pass inside the block but its logits at these places."""
    token = _WANTED.set(nodes)
    try:
        yield
    finally:
        _WANTED.reset(token)


def shortcut(model: Model, faster: Forwards) -> Forwards:
    """A `forward` for the last MLP, if it is a plain one, which treats each token alone."""
    layers = getattr(model.get_decoder(), "layers", None)
    mlp = getattr(layers[-1], "mlp", None) if layers else None
    if not isinstance(getattr(mlp, "down_proj", None), nn.Linear) or not isinstance(mlp, nn.Module):
        return {}
    if not runs_own_code(mlp):
        return {}
    own = faster.get(mlp, forward_of(mlp))

    def forward(hidden: Tensor) -> Tensor:
        if (nodes := _WANTED.get()) is None or 2 * len(nodes) > hidden.shape[1]:
            return own(hidden)
        update = hidden.new_zeros(hidden.shape)
        update[:, nodes] = own(hidden[:, nodes])
        return update

    return {mlp: forward}
