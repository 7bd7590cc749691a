"""Reading the residual stream at the end of prompts."""

from collections.abc import Sequence
from functools import partial

import torch
from torch import Tensor

from ph3_eval.decoding.budget import Budget, retry_smaller
from ph3_eval.decoding.check import packable
from ph3_eval.decoding.kernels import fast_inference
from ph3_eval.decoding.packing import pack
from ph3_eval.distributed import share
from ph3_eval.heads.layout import find_layout
from ph3_eval.search.pairs import check_finite
from ph3_eval.search.replay import Replayer
from ph3_eval.search.study import Study


def mean_residuals(study: Study, prompts: Sequence[str]) -> Tensor:
    """Each layer's mean input at the prompts' last token, as [layers, width]."""
    model = study.model
    replayer = Replayer(model, find_layout(model))

    def sums(own: Sequence[list[int]], budget: Budget) -> list[Tensor]:
        found = []
        for packed in pack(own, budget.pass_tokens * packable(model)):
            with replayer.watching() as residuals:
                packed.run(model, use_cache=False)
            found.append(torch.stack([r[0, packed.ends].cpu().double().sum(0) for r in residuals]))
        return found

    tokens, budget = (
        sorted(study.encode(study.wrap(p)) for p in prompts),
        Budget.for_device(model.device),
    )
    with fast_inference(model):
        parts = share(lambda own: retry_smaller(partial(sums, own), budget), tokens)
    return check_finite(
        torch.stack([each for part in parts for each in part]).sum(0) / len(prompts)
    )
