"""A steering vector, after ContextFocus (arXiv 2601.04131).

The vector is the mean change in the last token's residual when an instruction and the context go
before the question. A multiple of it is added after one layer, from the end of the user's turn on.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from math import ceil
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, Field, FiniteFloat, NonNegativeInt, PositiveInt

from ph3_eval.conflicts.prompts import INSTRUCTIONS
from ph3_eval.decoding.steering import Steering
from ph3_eval.errors import PH3Error
from ph3_eval.heads.mask import Mask
from ph3_eval.methods.base import MaskMethod, MethodOptions, Search
from ph3_eval.search.grid import Axis, Candidates

if TYPE_CHECKING:
    from torch import Tensor

    from ph3_eval.heads.layout import Model


class _Data(BaseModel):
    layer: NonNegativeInt
    """The vector is added to this layer's input."""
    tail: PositiveInt
    """The tokens at the end of a prompt that follow the user's text, or else its last one."""
    vector: list[FiniteFloat]


class Vector(MaskMethod):
    name, label, version = "vector", "Vector", "1"
    is_exportable = False

    class Training(MethodOptions):
        pairs: PositiveInt = Field(200, description="Prompts to take the mean over.")

    def candidates(self, search: Search) -> Candidates:
        vectors, recipe = _mean_differences(search)
        sign, tail = 1 if search.target == "context" else -1, search.studies[0].prompt_tail

        def make(layer: int, multiple: float) -> Mask:
            values = [float(f"{value:.6g}") for value in vectors[layer].tolist()]
            data = _Data(layer=layer, tail=tail, vector=values).model_dump()
            return Mask(format_version=2, heads=[], data=data, scale=sign * multiple)

        last = len(vectors) - 1
        layers = range(max(1, last // 4), ceil(3 * last / 4) + 1, ceil(last / 16))
        grid = {
            "layer": Axis(layers, bounds=(1, last), start=layers[len(layers) // 2]),
            "multiple": Axis((0.5, 1.0, 1.5, 2.0, 3.0), bounds=(1 / 16, 48), start=1.0),
        }
        return Candidates(grid, make, recipe)

    def apply(self, model: Model, mask: Mask) -> Steering:
        import torch

        from ph3_eval.heads import positions
        from ph3_eval.heads.apply import only_mask
        from ph3_eval.heads.hooks import input_hook
        from ph3_eval.heads.layout import find_layout

        data, layout = mask.data_as(_Data), find_layout(model)
        width = model.config.get_text_config().hidden_size
        if data.layer >= len(layout.blocks) or len(data.vector) != width:
            raise PH3Error("The vector does not fit this model. Make one with `ph3-eval mask`.")
        shift = torch.tensor(data.vector) * (1 if mask.scale is None else mask.scale)

        def add(residual: Tensor) -> Tensor:
            residual = residual.clone()
            residual[:, positions.places()] += shift.to(residual)
            return residual

        @contextmanager
        def hooks() -> Iterator[None]:
            hook = input_hook(layout.blocks[data.layer].layer, add)
            with positions.from_prompt_end(data.tail), only_mask(layout, [hook]):
                yield

        return Steering(hooks=hooks, packable=True, keeps_weights=True)


def _mean_differences(search: Search) -> tuple[Tensor, dict[str, Any]]:
    """The vector at each layer's input, as [layers, width], and what it was made from."""
    from ph3_eval.search.residuals import mean_residuals
    from ph3_eval.search.study import drawn_from_each

    study, count = search.studies[0], search.options.pairs
    drawn = drawn_from_each(search.studies, "locate", search.target, count, search.seed)
    conflicts = [conflict for _, own in drawn for conflict, _ in own]
    prompts = [conflict.asked() for conflict in conflicts]
    told = mean_residuals(study, [f"{INSTRUCTIONS['context']} {p.text}" for p in prompts])
    bare = mean_residuals(study, [str(p.without_context) for p in prompts])
    return told - bare, {
        "pairs_used": len(prompts),
        "locate_facts": len({c.fact for c in conflicts}),
    }
