"""Gated reversal decoding, from the authors of TriState-Bench (arXiv 2606.10298).

It follows CAD's two passes while they agree. At their first disagreement it decides, for the rest
of the answer, which of them to trust.
"""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from pydantic import Field

from ph3_eval.decoding.steering import Steering
from ph3_eval.methods.base import TRUST_TASK, Method, MethodOptions
from ph3_eval.search.grid import Axis

if TYPE_CHECKING:
    from torch import Tensor


def grd(
    with_context: Tensor, without: Tensor, notes: list[dict[str, Any]], gate: float, blend: float
) -> Tensor:
    context, prior = with_context.float().log_softmax(-1), without.float().log_softmax(-1)
    (context_top, context_token), (prior_top, prior_token) = context.max(-1), prior.max(-1)
    context_entropy, prior_entropy = (-p.xlogy(p).sum(-1) for p in (context.exp(), prior.exp()))
    is_sure = (prior_top.exp() > gate) & (prior_entropy < context_entropy)
    rows = zip(notes, (context_token != prior_token).tolist(), is_sure.tolist(), strict=True)
    trusts_prior = [differs and note.setdefault("prior", sure) for note, differs, sure in rows]

    context_lead = context_top[:, None] - context.gather(1, prior_token[:, None])
    prior_lead = prior_top[:, None] - prior.gather(1, context_token[:, None])
    share = blend * prior_lead / (context_lead + prior_lead).clamp_min(1e-9)
    blended = share * context + (1 - share) * prior
    return blended.where(is_sure.new_tensor(trusts_prior)[:, None], context)


class GRD(Method):
    name, label, version = "grd", "GRD", "1"
    chooses_source, task = True, TRUST_TASK
    grid = {
        "gate": Axis((0.0, 0.1, 0.2, 0.35, 0.5, 0.7, 0.9), start=0.5),
        "blend": Axis((0.0, 0.25, 0.5, 0.75), start=0.25),
    }

    class Options(MethodOptions):
        gate: float = Field(
            0.5, ge=0, le=1, description="The closed-book probability above which memory may win."
        )
        blend: float = Field(
            0.25, ge=0, lt=1, description="The context's weight then; at 1 the two would tie."
        )

    def steer(self, model: Any, tokenizer: Any, target: Any, options: Any) -> Steering:
        values = options.model_dump()
        return Steering(combine=partial(grd, **values), record={"decoding": self.name} | values)
