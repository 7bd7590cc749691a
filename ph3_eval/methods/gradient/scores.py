"""The gradient baseline's head scores (Jin et al. 2024, equations 9 to 11)."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from tqdm.auto import tqdm

from ph3_eval.decoding.budget import Budget, retry_smaller
from ph3_eval.decoding.kernels import fast_inference
from ph3_eval.heads.hooks import gated
from ph3_eval.heads.layout import Layout, Model, find_layout
from ph3_eval.search.pairs import EncodedPair, check_finite


def sum_gradient_scores(
    model: Model, pairs: Sequence[EncodedPair], progress: bool = True
) -> Tensor:
    """The sum over clean prompts of I(answer) - I(rival), as [layers, heads] in float64.

    I is |H . dL/dH|, where H is a head's output at every position and L is the loss of the
    answer's first token. That equals |dL/dg| for a gate g = 1 on the head.
    """
    layout = find_layout(model)
    waiting = sorted(pairs, key=lambda pair: -len(pair.clean))
    total = torch.zeros(layout.shape, dtype=torch.float64)
    bar = tqdm(total=len(pairs), desc="Gradients", unit="pair", disable=not progress)

    def work(budget: Budget) -> None:
        while waiting:
            batch = waiting[: max(1, budget.pass_tokens // len(waiting[0].clean))]
            total.add_(_scores(model, layout, batch))
            del waiting[: len(batch)]
            bar.update(len(batch))

    with bar, fast_inference(model, gradients=True):
        retry_smaller(work, Budget.for_device(model.device))
    return check_finite(total)


def _scores(model: Model, layout: Layout, pairs: Sequence[EncodedPair]) -> Tensor:
    # Padding on the right cannot reach the tokens before it.
    ids = pad_sequence([torch.tensor(pair.clean) for pair in pairs], batch_first=True)
    ends, end_of_row = torch.tensor([len(p.clean) - 1 for p in pairs]).unique(return_inverse=True)
    gates = torch.ones(len(layout.blocks), len(pairs), 1, layout.heads, requires_grad=True)
    with gated(layout, gates):
        kept = ends.tolist()  # a list, for the reason given in `Pack.inputs`
        logits = model(input_ids=ids.to(model.device), logits_to_keep=kept, use_cache=False).logits
    rows = torch.arange(len(pairs))
    log_probabilities = logits[rows, end_of_row].float().log_softmax(-1)

    def importance(tokens: list[int]) -> Tensor:
        loss = -log_probabilities[rows, tokens].sum()
        return torch.autograd.grad(loss, gates, retain_graph=True)[0].abs().double().sum((1, 2))

    return importance([p.answer for p in pairs]) - importance([p.rival for p in pairs])
