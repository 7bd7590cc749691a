"""Context-aware decoding: CAD (Shi et al. 2023) and AdaCAD (Wang et al. 2024)."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from pydantic import Field

from ph3_eval.decoding.steering import Steering
from ph3_eval.methods.base import Method, MethodOptions
from ph3_eval.search.grid import Axis

if TYPE_CHECKING:
    from torch import Tensor


def cad(with_context: Tensor, without: Tensor, alpha: float | Tensor) -> Tensor:
    return (1 + alpha) * with_context.float() - alpha * without.float()


def adacad(with_context: Tensor, without: Tensor) -> Tensor:
    """CAD whose alpha is, at each token, the Jensen-Shannon divergence in nats."""
    p, q = with_context.float().softmax(-1), without.float().softmax(-1)
    mean = (p + q) / 2
    divergence = (p.xlogy(p) + q.xlogy(q)).sum(-1) / 2 - mean.xlogy(mean).sum(-1)
    return cad(with_context, without, divergence[:, None])


class CAD(Method):
    name, label, version = "cad", "CAD", "1"
    targets = ("context",)
    grid = {"alpha": Axis((0.5, 1.0, 2.0), bounds=(1 / 16, 64))}

    class Options(MethodOptions):
        alpha: float = Field(1, ge=0, description="The weight of the contrast.")

    def steer(self, model: Any, tokenizer: Any, target: Any, options: Any) -> Steering:
        record = {"decoding": self.name, "alpha": options.alpha}
        return Steering(combine=partial(cad, alpha=options.alpha), record=record)


class AdaCAD(Method):
    name, label, version = "adacad", "AdaCAD", "1"
    targets = ("context",)

    def steer(self, *_: Any) -> Steering:
        return Steering(combine=adacad, record={"decoding": self.name})
