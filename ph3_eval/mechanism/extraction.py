"""Experiments 2 and 6: which updates to the last token already spell out the answer."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import product
from typing import get_args

import torch
from torch import Tensor

from ph3_eval.conflicts.facts import Source
from ph3_eval.decoding.kernels import fast_inference
from ph3_eval.decoding.packing import Pack
from ph3_eval.heads.hooks import edit_heads, edit_updates
from ph3_eval.heads.layout import Component, Layout, Model, find_layout
from ph3_eval.mechanism.examples import Example


def _top_tokens(model: Model, updates: Tensor) -> Tensor:
    """The paper's early exit: the output matrix alone, without the final norm."""
    if (narrow := getattr(model.get_decoder(), "project_out", None)) is not None:  # OPT-350M
        updates = narrow(updates.to(narrow.weight.device))
    matrix = model.get_output_embeddings()
    top: Tensor = matrix(updates.to(matrix.weight.device)).argmax(-1)
    return top.cpu()


def _forward(model: Model, example: Example) -> None:
    packed = Pack()
    packed.add(example.tokens, 0)
    model(**packed.inputs(model), use_cache=False)


def extraction_rates(model: Model, examples: Sequence[Example]) -> dict[Component, list[float]]:
    """Experiment 2: by layer, the share of updates whose top token is the predicted one."""
    layout = find_layout(model)
    layers, components = range(len(layout.blocks)), get_args(Component)
    seen: dict[tuple[int, Component], list[Tensor]] = {p: [] for p in product(layers, components)}

    def keep(updates: list[Tensor], update: Tensor) -> None:
        updates.append(update[-1].clone())

    predicted = torch.tensor([example.predicted for example in examples])
    with fast_inference(model):
        with edit_updates(layout, {place: partial(keep, kept) for place, kept in seen.items()}):
            for example in examples:
                _forward(model, example)
        hits = {place: _top_tokens(model, torch.stack(u)) == predicted for place, u in seen.items()}
    return {c: [float(hits[layer, c].double().mean()) for layer in layers] for c in components}


def head_extraction_rates(
    model: Model, examples: Sequence[Example], groups: Mapping[str, Sequence[tuple[int, int]]]
) -> dict[str, dict[Source, float]]:
    """Experiment 6: the share of examples in which a group has a head that spells each answer."""
    layout = find_layout(model)
    seen: list[list[Tensor]] = [[] for _ in layout.blocks]

    def keep(layer: int, heads: Tensor) -> None:
        seen[layer].append(heads.flatten(0, -3)[-1].clone())

    with fast_inference(model):
        with edit_heads(layout, {layer: partial(keep, layer) for layer in range(len(seen))}):
            for example in examples:
                _forward(model, example)
        top = {
            (layer, head): _top_tokens(model, _alone(layout, layer, head, torch.stack(seen[layer])))
            for layer, head in {head for heads in groups.values() for head in heads}
        }

    def share(heads: Sequence[tuple[int, int]], side: Source) -> float:
        wanted = torch.tensor([example.first_tokens[side] for example in examples])
        return float((torch.stack([top[head] for head in heads]) == wanted).any(0).double().mean())

    return {name: {s: share(heads, s) for s in get_args(Source)} for name, heads in groups.items()}


def _alone(layout: Layout, layer: int, head: int, heads: Tensor) -> Tensor:
    """One head's part of its layer's update, without the projection's bias."""
    block, only = layout.blocks[layer], torch.zeros_like(heads)
    projection = layout.projections[layer]
    bias = projection(only.flatten(-2))
    only[:, head] = heads[:, head]
    update: Tensor = projection(only.flatten(-2)) - bias
    norm = block.update("attention")
    return update if norm is None or norm is block.attention else norm(update)
