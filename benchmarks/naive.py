"""The plain versions that the fast paths are tested and timed against."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import product
from typing import Any

import torch
from torch import Tensor

from ph3_eval import PatchPair
from ph3_eval.heads.layout import find_layout
from ph3_eval.mechanism import Example


def batch(tokenizer: Any, texts: list[str]) -> tuple[Tensor, Tensor]:
    """Token ids padded on the right, where padding changes nothing, and each last position."""
    rows = [torch.tensor(ids) for ids in tokenizer(texts).input_ids]
    ends = torch.tensor([len(row) - 1 for row in rows])
    return torch.nn.utils.rnn.pad_sequence(rows, batch_first=True), ends


def first_tokens(tokenizer: Any, texts: list[str]) -> Tensor:
    return torch.tensor([ids[0] for ids in tokenizer(texts, add_special_tokens=False).input_ids])


@torch.no_grad()
def naive_path_patch(
    model: Any,
    tokenizer: Any,
    pairs: Sequence[PatchPair],
    heads: Iterable[tuple[int, int]] | None = None,
) -> Tensor:
    """Scores as [layers, heads], from one whole forward pass for each head in `heads`, or all."""
    layout = find_layout(model)
    clean, clean_ends = batch(tokenizer, [pair.clean for pair in pairs])
    corrupted, corrupted_ends = batch(tokenizer, [pair.corrupted for pair in pairs])
    answers = first_tokens(tokenizer, [pair.answer for pair in pairs])
    rivals = first_tokens(tokenizer, [pair.rival for pair in pairs])
    rows = torch.arange(len(pairs))

    def run(ids: Tensor, given: dict[int, Tensor]) -> tuple[Tensor, dict[int, Tensor]]:
        seen = {}

        def hook(layer: int, _: object, args: tuple[Tensor]) -> Tensor:
            seen[layer] = args[0].view(*ids.shape, layout.heads, -1)
            return given.get(layer, args[0]).view_as(args[0])

        with ExitStack() as stack:
            for layer, projection in layout.projections.items():
                register = projection.register_forward_pre_hook
                stack.enter_context(register(partial(hook, layer)))
            return model(input_ids=ids.to(model.device), use_cache=False).logits, seen

    def difference(logits: Tensor) -> Tensor:
        return logits[rows, clean_ends, answers] - logits[rows, clean_ends, rivals]

    corrupted_heads = run(corrupted, {})[1]
    logits, clean_heads = run(clean, {})
    baseline = difference(logits)
    scores = torch.zeros(layout.shape)
    for layer, head in heads or product(layout.projections, range(layout.heads)):
        patched = clean_heads[layer].clone()
        patched[rows, clean_ends, head] = corrupted_heads[layer][rows, corrupted_ends, head]
        logits, _ = run(clean, clean_heads | {layer: patched})
        scores[layer, head] = (baseline - difference(logits)).mean()
    return scores


@torch.no_grad()
def naive_probability(
    model: Any, example: Example, kind: str, positions: list[int], layers: range
) -> float:
    """The answer's probability under one intervention, from one whole forward pass."""
    length = len(example.tokens)
    mask = torch.full((1, 1, length, length), -torch.inf).triu(1)
    mask[..., -1, positions] = -torch.inf

    def block(_: object, args: Any, kwargs: dict[str, Any]) -> tuple[Any, Any]:
        return args, kwargs | {"attention_mask": mask}

    def zero(_: object, __: object, output: Any) -> None:
        update = output[0] if isinstance(output, tuple) else output
        update[..., positions, :] = 0

    with ExitStack() as stack:
        layout = find_layout(model)
        for layer, each in enumerate(layout.blocks[layers.start : layers.stop], layers.start):
            if kind == "block":
                handle = each.attention.register_forward_pre_hook(block, with_kwargs=True)
            elif kind == "attention":
                handle = layout.projections[layer].register_forward_hook(zero)
            else:
                mlp = each.layer.get_submodule("fc2" if hasattr(each.layer, "fc2") else "mlp")
                handle = mlp.register_forward_hook(zero)
            stack.enter_context(handle)
        logits = model(torch.tensor([example.tokens]), use_cache=False, logits_to_keep=[-1]).logits
    return float(logits[0, -1].softmax(-1)[example.predicted])
