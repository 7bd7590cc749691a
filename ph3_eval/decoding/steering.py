"""How a method acts on a model's answers."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

from ph3_eval.errors import PH3Error

if TYPE_CHECKING:
    from numpy import float32
    from numpy.typing import NDArray
    from torch import Tensor

    from ph3_eval.conflicts.prompts import Prompt


class Answerer(Protocol):
    """The model, as a method that chooses between whole answers may ask it."""

    def generate(self, prompts: Sequence[Prompt | str], steering: Steering = ...) -> list[str]:
        """Each prompt's output, under the task's own token limit."""

    def log_probabilities(
        self, prompts: Sequence[Prompt | str], outputs: Sequence[str], steering: Steering = ...
    ) -> list[list[float]]:
        """The log-probability of each token of each output, after its prompt."""

    def residuals(self, texts: Sequence[str], layer: int) -> list[NDArray[float32]]:
        """The plain model's input to a layer, at each text's last token."""


@dataclass(frozen=True, eq=False)
class Steering:
    """Any of four ways to act. With none, the model is plain."""

    hooks: Callable[[], AbstractContextManager[object]] | None = None
    """Changes the model's forward passes for as long as its block lasts."""
    combine: Callable[..., Tensor] | None = None
    """From the logits with the context and those without it, the ones that choose the token.

    If it has a parameter `notes`, that is a dict for each row, which lasts for the row's answer.
    """
    instruction: str | None = None
    """Goes before the context."""
    choose: Callable[[Sequence[Prompt], Answerer], list[str]] | None = None
    """Gives each prompt's whole output, having asked the model in whatever ways it likes."""
    record: Mapping[str, Any] = field(default_factory=dict)
    """What the results keep of it, under `config.ph3`."""
    packable: bool = False
    """The hooks are known to be right when prompts share a pass. If not, that is checked first."""
    keeps_weights: bool = False
    """Its code is known to change no weight, so copies of the weights stay good under it."""
    identity: str | None = None
    """Equal for two steerings only if they give the same outputs. `Method` fills it in."""

    def __post_init__(self) -> None:
        if self.choose and self.combine:
            raise PH3Error(
                "A method that chooses whole answers, such as trust, cannot be joined with one "
                "that changes decoding, such as CAD. Run each by itself."
            )

    @property
    def acts_on_model(self) -> bool:
        return bool(self.hooks or self.combine or self.choose)

    @property
    def needs_context(self) -> bool:
        """Whether it applies only to generation from prompts that mark their context."""
        return bool(self.combine or self.choose)

    @property
    def key(self) -> object:
        """What outputs are remembered under. One with no identity shares them with no other."""
        return (self.identity or self) if self.acts_on_model else ""

    @contextmanager
    def hooked(self) -> Iterator[None]:
        from ph3_eval.decoding.prepacking import changing_weights

        with ExitStack() as stack:
            if self.hooks:
                stack.enter_context(self.hooks())
            if (self.choose or self.hooks) and not self.keeps_weights:
                stack.enter_context(changing_weights())
            yield

    def plus(self, other: Steering) -> Steering:
        """Both at once, which needs them to act in different ways."""
        ways = ("hooks", "combine", "instruction", "choose")
        for way in ways:
            if getattr(self, way) and getattr(other, way):
                raise PH3Error(f"Two methods that both act through {way} cannot be used together.")
        acting = [each for each in (self, other) if each.acts_on_model]
        identities = [each.identity or "" for each in acting]
        return Steering(
            **{way: getattr(self, way) or getattr(other, way) for way in ways},
            record={**self.record, **other.record},
            packable=all(each.packable for each in acting if each.hooks),
            keeps_weights=all(each.keeps_weights for each in acting if each.hooks or each.choose),
            identity="+".join(identities) if all(identities) else None,
        )


PLAIN = Steering()
