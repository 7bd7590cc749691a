"""The `ph3` backend's own arguments, and the steering that they select."""

import logging
import shlex
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, ValidationError, model_validator
from torch import Tensor

from ph3_eval.decoding.contrast import adacad, cad
from ph3_eval.errors import PH3Error, describe
from ph3_eval.heads import store
from ph3_eval.heads.apply import check_mask, masking
from ph3_eval.heads.identity import identify, same_weights
from ph3_eval.heads.layout import Model
from ph3_eval.heads.mask import Mask, check_k, check_strength, load_mask
from ph3_eval.heads.names import CONTROLS, name_or_mask

logger = logging.getLogger(__name__)


class Options(BaseModel):
    """Checked before the model is loaded."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    mask: Mask | str | Path | None = None
    """A mask file, or a stored name such as `memory`."""
    k: Any = None
    """Prune this percentage of heads from the mask's ranking, in place of its own choice."""
    strength: Any = None
    """From 0, the plain model, to 1, the full mask."""
    transfer: bool = False
    """Accept a mask that was made for other weights, or with another use of the chat template."""
    decoding: Literal["cad", "adacad"] | None = None
    """Contrast each token's logits with those of the prompt without its context."""
    alpha: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None = None
    """CAD's weight, 1 by default."""
    batch_tokens: PositiveInt | None = None
    """The most tokens whose keys and values are held at once."""
    skip_unknown: bool = False
    """Leave unanswered the conflict prompts of unknown facts, which no score uses."""
    fast: bool = True
    """If false, generate with `HFLM`'s own code."""

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        for name, check in (("k", check_k), ("strength", check_strength)):
            if (value := getattr(self, name)) is not None:
                check(value)
                if self.mask is None:
                    raise ValueError(f"{name}= changes a mask, so it needs mask= too")
        if self.alpha is not None and self.decoding != "cad":
            raise ValueError("alpha= needs decoding=cad")
        return self

    @classmethod
    def parse(cls, arguments: dict[str, Any]) -> Self:
        try:
            options = cls(**arguments)
        except ValidationError as error:
            raise PH3Error(f"Bad model argument: {describe(error).rstrip('.')}.") from None
        if isinstance(options.mask, str | Path):
            name_or_mask(str(options.mask))
        return options


@dataclass(frozen=True)
class Steering:
    mask: Mask | None = None
    decoding: str | None = None
    alpha: float | None = None
    mask_name: str | None = field(default=None, compare=False)
    hooks: Callable[[], AbstractContextManager[None]] = field(default=nullcontext, compare=False)
    """Puts the mask on the model."""
    strength: float = field(default=1, compare=False)
    """Already applied to `mask`."""
    options: Options = field(default=Options(), compare=False)
    chat: bool | None = field(default=None, compare=False)
    """The use of the chat template that the mask has been checked against."""
    transfers: tuple[str, ...] = field(default=(), compare=False)
    """The ways in which this use differs from what the mask was made for."""
    replaces_shipped: bool = field(default=False, compare=False)

    @classmethod
    def select(
        cls, options: Options, model: Model, model_args: dict[str, Any], chat: bool | None
    ) -> Self:
        """Find and check the mask. `model_args` are those that a missing one must be made with."""
        alpha = 1.0 if options.decoding == "cad" and options.alpha is None else options.alpha
        if options.mask is None:
            return cls(None, options.decoding, alpha)
        name = None if isinstance(options.mask, Mask) else str(options.mask)
        mask = options.mask if isinstance(options.mask, Mask) else name_or_mask(str(name))
        replaces = False
        if isinstance(mask, str):
            mask, replaces = _stored(mask, model, options.transfer, model_args, chat)
        layout = check_mask(model, mask, options.transfer)
        transfers = [] if chat is None else mask.check_chat(chat, options.transfer)
        if options.transfer and mask.model and not same_weights(mask.model, identify(model)):
            transfers.append(f"made for {mask.model.name or 'other weights'}")
        mask = mask if options.k is None else mask.cut(options.k)
        strength = 1 if options.strength is None else options.strength
        mask = mask.at_strength(strength)
        return cls(
            *(mask, options.decoding, alpha, name, masking(model, layout, mask), strength),
            *(options, chat, tuple(transfers), replaces),
        )

    @property
    def contrast(self) -> Callable[[Tensor, Tensor], Tensor] | None:
        if self.alpha is not None:
            return partial(cad, alpha=self.alpha)
        return adacad if self.decoding else None

    @cached_property
    def effect(self) -> tuple[object, ...]:
        """Equal for two steerings only if they give the same answers."""
        pruned = self.mask.sha256 if self.mask and self.mask.heads else None
        return pruned, self.decoding, self.alpha

    def record(self) -> dict[str, Any]:
        """For the results file."""
        record: dict[str, Any] = {"mask": None, "decoding": self.decoding, "alpha": self.alpha}
        if self.mask:
            record["mask"] = {
                "name": self.mask_name,
                "strength": self.strength,
                "transfers": list(self.transfers),
                "replaces_shipped": self.replaces_shipped,
                "sha256": self.mask.sha256,
                "made_for": self.mask.model.name if self.mask.model else None,
            } | self.mask.model_dump(mode="json", exclude={"model", "format_version"})
        return record


def _stored(
    name: str, model: Model, transfer: bool, model_args: dict[str, Any], chat: bool | None
) -> tuple[Mask, bool]:
    """The mask of that name, and whether it is the user's own in place of a shipped one."""
    identity = identify(model)
    if path := store.find(name, identity, transfer, chat):
        replaces = store.replaces_shipped(path, name, identity)
        if replaces and chat is not None:
            logger.warning("mask=%s is your own %s, not the one that ships.", name, path)
        return load_mask(path).control() if name in CONTROLS else load_mask(path), replaces
    arguments = ",".join(f"{key}={value}" for key, value in model_args.items())
    near = store.find(name, identity, transfer=True)
    advice = (
        f"Or pass transfer=True to use {shlex.quote(str(near))}, which was made for other weights."
        if near
        else "To use another model's mask, give its file as mask= and pass transfer=True."
    )
    raise PH3Error(
        f"No {name!r} mask is stored for these weights. Make one with:\n\n"
        f"    {store.command(name, identity.name, arguments, bool(chat))}\n\n{advice}"
    )
