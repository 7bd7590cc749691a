"""Putting a chosen method on a loaded model: finding its mask, checking it, and naming the row."""

import logging
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ph3_eval.decoding.steering import Steering
from ph3_eval.errors import PH3Error
from ph3_eval.heads import store
from ph3_eval.heads.apply import check_mask
from ph3_eval.heads.identity import identify, same_weights
from ph3_eval.heads.layout import Model
from ph3_eval.heads.mask import Mask, load_mask
from ph3_eval.labels import Label
from ph3_eval.methods.base import MaskMethod, Method
from ph3_eval.methods.choice import Choice
from ph3_eval.methods.registry import DEFAULT_MASK_METHOD, METHODS

logger = logging.getLogger(__name__)

WITHOUT_THINKING = "made without thinking"
_OUR_RECORD = {"mask", "version", "truncated_prompts", "arguments"}


@dataclass(frozen=True)
class Selection:
    steering: Steering = field(default_factory=Steering)
    labels: tuple[Label, ...] = ()
    """One for each method in it. With none, the model is plain."""
    mask: Mask | None = None


@dataclass(frozen=True)
class Selector:
    """A model, and the use that is to be made of it."""

    model: Model
    tokenizer: Any = None
    chat: bool | None = None
    """Whether prompts will be in the chat template, if that is known."""
    transfer: bool = False
    model_args: Mapping[str, Any] = field(default_factory=dict)
    """Those that a missing mask must be made with."""
    may_think: bool = False
    """The chat template is in use, and is not told to leave thinking out."""

    def stored(self, choice: Choice) -> Path | None:
        name = choice.stored_name
        return store.find(name, identify(self.model), self.transfer, self.chat) if name else None

    def has_stored(self, choice: Choice) -> bool:
        """Whether its mask is stored, and was made for this use of the chat template."""
        path = self.stored(choice)
        return path is not None and bool(load_mask(path).chat) == self.chat

    def select(self, choice: Choice, tuned_on: str | None = None) -> Selection:
        method = choice.method
        if isinstance(method, MaskMethod):
            own = self._masked(choice, method)
        else:
            own = self._unmasked(choice, tuned_on)
        if choice.plus is None:
            return own
        added = self.select(choice.plus)
        return Selection(own.steering.plus(added.steering), own.labels + added.labels, own.mask)

    def _unmasked(self, choice: Choice, tuned_on: str | None) -> Selection:
        method, options = choice.method, choice.options
        notes = method.notes(options) + self._transfers(method.made_from)
        steering = method.steer(self.model, self.tokenizer, choice.target, options)
        if not isinstance(steering, Steering):
            raise PH3Error(f"{method.name}'s steer gave {steering!r}, which is not a Steering.")
        if reserved := sorted(steering.record.keys() & _OUR_RECORD):
            raise PH3Error(f"{method.name} cannot record {reserved[0]}, which results use already.")
        steering = replace(steering, identity=method.identity(choice.target, options.model_dump()))
        label, version = label_of(method, choice.target, notes, tuned_on), str(method.version or "")
        return Selection(steering, () if label is None else (replace(label, identity=version),))

    def _masked(self, choice: Choice, method: MaskMethod) -> Selection:
        mask, is_own = (choice.mask, False) if choice.mask else self._load_stored(choice)
        transfers = self._transfers(mask)
        mask = method.adjusted(mask, choice.options)
        notes = [f"k={mask.k:g}"] if mask.k is not None else []
        notes += method.notes(choice.options) + method.remarks(mask.recipe or {})
        if choice.file or not mask.method:
            notes.append(Path(choice.file or mask.sha256[:8]).name)
        notes += ["own mask"] * is_own + transfers
        notes += ["made with a system prompt"] * ("system_instruction" in (mask.recipe or {}))
        if self.may_think and mask.is_without_thinking:
            notes.append(WITHOUT_THINKING)
        about = {
            "name": choice.file or (None if choice.mask else method.name_towards(choice.target)),
            "strength": getattr(choice.options, "strength", 1),
            "sha256": mask.sha256,
            "made_for": mask.model.name if mask.model else None,
        } | mask.model_dump(mode="json", exclude={"model", "format_version", "data", "files"})
        steering = method.steering_of(self.model, mask)
        steering = replace(steering, record={**steering.record, "mask": about})
        made_on = (mask.recipe or {}).get("task")
        label = label_of(method, mask.target, notes, str(made_on) if made_on else None)
        assert label
        return Selection(steering, (replace(label, identity=mask.sha256, k=mask.k),), mask)

    def _transfers(self, mask: Mask | None) -> list[str]:
        """Refuse a mask that was made for another use or, with `transfer`, say how they differ."""
        if mask is None:
            return []
        check_mask(self.model, mask, self.transfer)
        ways = [] if self.chat is None else mask.check_chat(self.chat, self.transfer)
        if self.transfer and mask.model and not same_weights(mask.model, identify(self.model)):
            ways.append(f"made for {mask.model.name or 'other weights'}")
        return [f"transferred: {way}" for way in ways]

    def _load_stored(self, choice: Choice) -> tuple[Mask, bool]:
        """The mask, and whether it is the user's own in place of a shipped one."""
        name, identity = str(choice.stored_name), identify(self.model)
        if path := self.stored(choice):
            is_own = store.replaces_shipped(path, name, identity)
            if is_own and self.chat is not None:
                logger.warning("The %s mask is your own %s, not the one that ships.", name, path)
            mask, maker = load_mask(path), choice.maker
            made_by = (mask.recipe or {}).get("method_version")
            if not maker.is_built_in and made_by != maker.version:
                raise PH3Error(
                    f"{path} was made by version {made_by} of {maker.name}, which is now at "
                    f"{maker.version}. Run: {self._command(choice, identity.name)} --force"
                )
            return mask, is_own
        near = store.find(name, identity, transfer=True)
        advice = (
            f"Or pass transfer=True to use {shlex.quote(str(near))}, made for other weights."
            if near
            else "To use another model's mask, give its file as mask= and pass transfer=True."
        )
        raise PH3Error(
            f"No {name!r} mask is stored for these weights. Make one with:\n\n"
            f"    {self._command(choice, identity.name)}\n\n{advice}"
        )

    def _command(self, choice: Choice, model: str) -> str:
        maker, arguments = choice.maker, ",".join(f"{k}={v}" for k, v in self.model_args.items())
        name = maker.name if maker.name in METHODS else f"MODULE:{type(maker).__name__}"
        parts = ["ph3-eval", "mask", model or "MODEL"]
        parts += ["--target", choice.target] if choice.target else []
        parts += ["--method", name] * (name != DEFAULT_MASK_METHOD)
        parts += ["--model-args", arguments] * bool(arguments)
        return shlex.join(parts + ["--apply-chat-template"] * bool(self.chat))


def label_of(
    method: Method, target: str | None, notes: list[str], made_on: str | None = None
) -> Label | None:
    """None for the method that does nothing."""
    order = [*METHODS, method.name].index(method.name)
    if order == 0:
        return None
    notes = notes + [f"made on {made_on}"] * (made_on not in (None, method.task))
    text = f"{method.label} ({', '.join(notes)})" if notes else method.label
    return Label(text, target or "", order, made_on)
