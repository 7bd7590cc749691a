"""Learned gates: one scale for each head, trained with the weights frozen."""

from pydantic import Field, PositiveFloat, PositiveInt

from ph3_eval.methods.base import MaskMethod, MethodOptions, Search
from ph3_eval.search.grid import Candidates


class Gates(MaskMethod):
    name, label, version = "gates", "Gates", "1"

    class Training(MethodOptions):
        steps: PositiveInt = Field(100, description="Steps to train for.")
        max_kl: PositiveFloat = Field(
            0.01, description="How far the model may move on ordinary text, in nats a token."
        )

    def candidates(self, search: Search) -> Candidates:
        from ph3_eval.methods.gates.training import learn_gates

        return learn_gates(search)
