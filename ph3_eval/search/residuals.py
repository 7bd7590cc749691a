"""Reading the residual stream at the end of prompts."""

from collections.abc import Sequence

import torch
from torch import Tensor

from ph3_eval.decoding.budget import Budget, retry_smaller
from ph3_eval.decoding.check import packable
from ph3_eval.decoding.kernels import fast_inference
from ph3_eval.decoding.packing import pack
from ph3_eval.distributed import share
from ph3_eval.heads.layout import Model, find_layout
from ph3_eval.search.pairs import check_finite
from ph3_eval.search.replay import Replayer
from ph3_eval.search.study import Study


def end_residuals(
    model: Model, prompts: Sequence[list[int]], layers: slice = slice(None)
) -> Tensor:
    """Those layers' inputs at each prompt's last token, as [prompts, layers, width]."""
    replayer = Replayer(model, find_layout(model))
    order = sorted(range(len(prompts)), key=prompts.__getitem__)

    def work(budget: Budget) -> list[Tensor]:
        found = []
        for packed in pack([prompts[i] for i in order], budget.pass_tokens * packable(model)):
            with replayer.watching() as residuals:
                packed.run(model, use_cache=False)
            found.append(torch.stack([r[0, packed.ends].cpu() for r in residuals[layers]], dim=1))
        return found

    with fast_inference(model):
        parts = retry_smaller(work, Budget.for_device(model.device))
    return check_finite(torch.cat(parts)[torch.tensor(order).argsort()])


def mean_residuals(study: Study, prompts: Sequence[str]) -> Tensor:
    """Each layer's mean input at the prompts' last token, as [layers, width]."""

    def sums(own: Sequence[list[int]]) -> list[Tensor]:
        return [end_residuals(study.model, own).sum(0, dtype=torch.float64)] if own else []

    parts = share(sums, sorted(study.encode(study.wrap(prompt)) for prompt in prompts))
    return torch.stack([each for part in parts for each in part]).sum(0) / len(prompts)
