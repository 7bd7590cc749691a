"""A small LoRA adapter on each attention output projection, trained with the weights frozen."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from pydantic import Field, PositiveFloat, PositiveInt

from ph3_eval.decoding.steering import Steering
from ph3_eval.files import ADAPTER_CONFIG, ADAPTER_WEIGHTS
from ph3_eval.hashing import digest
from ph3_eval.heads.mask import Mask
from ph3_eval.methods.base import MaskMethod, MethodOptions, Search
from ph3_eval.search.grid import Candidates

if TYPE_CHECKING:
    from ph3_eval.heads.layout import Model


class LoRA(MaskMethod):
    name, label, version = "lora", "LoRA", "1"
    task = "ph3_mixed"
    files = ADAPTER_CONFIG, ADAPTER_WEIGHTS

    class Training(MethodOptions):
        steps: PositiveInt = Field(100, description="Steps to train for.")
        max_kl: PositiveFloat = Field(
            0.003, description="How far the model may move on ordinary text, in nats a token."
        )
        rank: PositiveInt = Field(4, description="The rank of each update.")
        true_only: bool = Field(
            False, description="Train on true passages alone, as a control for answer style."
        )

    def candidates(self, search: Search) -> Candidates:
        from ph3_eval.methods.lora.training import learn_adapter

        return learn_adapter(search)

    def remarks(self, recipe: Mapping[str, Any]) -> list[str]:
        return ["true passages only"] if recipe.get("true_only") else []

    def is_control(self, training: Any) -> bool:
        return bool(training.true_only)

    def apply(self, model: Model, mask: Mask) -> Steering:
        return adapter_steering(model, mask, ADAPTER_WEIGHTS)


def adapter_steering(model: Model, mask: Mask, file: str) -> Steering:
    """That of the adapter which one of a mask's files holds."""
    from ph3_eval.heads.apply import only_mask
    from ph3_eval.heads.layout import find_layout
    from ph3_eval.heads.low_rank import update_hooks, updates_of

    layout = find_layout(model)
    hooks = partial(only_mask, layout, update_hooks(updates_of(mask, layout, file)))
    identity = digest((mask.files or {}).get(file), mask.scale)
    return Steering(hooks=hooks, packable=True, keeps_weights=True, identity=identity)
