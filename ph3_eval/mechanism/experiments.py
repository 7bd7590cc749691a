"""Experiments 1, 3, 4 and 5, and the study that runs all six. Results are plain JSON values."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice, product
from typing import Any, Literal, get_args

import torch
from torch import Tensor
from tqdm.auto import tqdm

from ph3_eval.conflicts.counterfactuals import shuffled
from ph3_eval.conflicts.facts import Fact, Source
from ph3_eval.decoding.kernels import fast_inference
from ph3_eval.heads.layout import Component, Model, find_layout
from ph3_eval.heads.mask import prune
from ph3_eval.mechanism.elements import LAST
from ph3_eval.mechanism.examples import Example, collect, known_facts
from ph3_eval.mechanism.extraction import extraction_rates, head_extraction_rates
from ph3_eval.mechanism.interventions import Intervention, probabilities
from ph3_eval.methods.pruning import Pruning
from ph3_eval.methods.registry import DEFAULT_MASK_METHOD, mask_makers
from ph3_eval.search.study import Study

ENOUGH = 5  # examples that a figure needs
TOP_PERCENT = 5
# The paper's windows, of GPT-2 XL's 48 layers.
KNOCK_OUT_SHARE, BLOCK_SHARE = 5 / 48, 9 / 48

Effects = dict[str, list[float]]  # by element, then by the window's middle layer


def _scorers() -> dict[str, Pruning]:
    """The methods that rank heads, with the paper's own first."""
    found = {name: each for name, each in mask_makers().items() if isinstance(each, Pruning)}
    return dict(sorted(found.items(), key=lambda each: each[0] != DEFAULT_MASK_METHOD))


def window_size(model: Model, share: float) -> int:
    """The odd number of layers that is nearest to `share` of the model's depth."""
    return 2 * int(len(find_layout(model).blocks) * share / 2) + 1


def _sweep(
    model: Model,
    examples: Sequence[Example],
    kinds: Sequence[Component | Literal["block"]],
    elements: Sequence[str],
    window: int,
) -> tuple[Tensor, Tensor]:
    """Probabilities without and with each intervention, as [examples, kinds, elements, layers]."""
    layout = find_layout(model)
    depth, reach = len(layout.blocks), window // 2
    windows = [range(max(0, i - reach), min(depth, i + reach + 1)) for i in range(depth)]
    results = []
    with fast_inference(model):
        for example in tqdm(examples, "Intervening", unit="example", leave=False):
            spans = [example.elements[element] for element in elements]
            changes = [Intervention(*each) for each in product(kinds, spans, windows)]
            found = probabilities(model, layout, example.tokens, example.predicted, changes)
            results.append(torch.stack(found).view(2, len(kinds), len(elements), depth))
    before, after = torch.stack(results, dim=1)
    return before, after


def knock_out(
    model: Model, examples: Sequence[Example], window: int | None = None
) -> dict[Component, Effects]:
    """Experiment 1: the mean change in the answer's probability when updates are zeroed."""
    components, elements = get_args(Component), list(examples[0].elements)
    window = window or window_size(model, KNOCK_OUT_SHARE)
    before, after = _sweep(model, examples, components, elements, window)
    changes = zip(components, (after - before).mean(0).tolist(), strict=True)
    return {component: dict(zip(elements, rows, strict=True)) for component, rows in changes}


def block_flow(model: Model, examples: Sequence[Example], window: int | None = None) -> Effects:
    """Experiment 3: the mean relative change when the last token cannot attend to an element."""
    elements = [element for element in examples[0].elements if element != LAST]
    window = window or window_size(model, BLOCK_SHARE)
    before, after = _sweep(model, examples, ["block"], elements, window)
    return dict(zip(elements, (after / before - 1).mean(0)[0].tolist(), strict=True))


def _by_side(
    examples: dict[Source, list[Example]], experiment: Callable[[list[Example]], object]
) -> dict[str, Any]:
    return {
        side: {"examples": len(own), "result": experiment(own) if len(own) >= ENOUGH else None}
        for side, own in examples.items()
    }


def two_contexts(
    study: Study, limit: int, window: int | None = None, known: dict[Fact, str] | None = None
) -> dict[str, Any]:
    """Experiment 4: `block_flow` with a supporting context before, and after, the false one."""
    known = known or known_facts(study)
    orders: tuple[Literal["before", "after"], ...] = ("before", "after")
    return {
        order: _by_side(
            collect(study, limit, known, order), lambda own: block_flow(study.model, own, window)
        )
        for order in orders
    }


def head_scores(
    study: Study, examples: Sequence[Example], target: Source, known: dict[Fact, str] | None = None
) -> dict[str, list[list[float]]]:
    """Experiment 5: every head's score towards `target`, by each method that ranks heads."""
    conflicts = [replace(example.conflict, support=None) for example in examples]
    known = known or known_facts(study)
    pairs = study.pairs([(each, known[each.fact]) for each in conflicts], target)
    return {
        name: each.score_heads(study.model, pairs).tolist() for name, each in _scorers().items()
    }


def _head_groups(scores: dict[Source, list[list[float]]]) -> dict[str, list[tuple[int, int]]]:
    groups = {
        f"{side} heads": [
            (h.layer, h.head) for h in prune((-torch.tensor(s)).tolist(), TOP_PERCENT)
        ]
        for side, s in scores.items()
    }
    layers, heads = torch.tensor(scores["memory"]).shape
    taken = {head for group in groups.values() for head in group}
    others = [head for head in product(range(layers), range(heads)) if head not in taken]
    count = len(groups["memory heads"])
    return groups | {"random heads": list(islice(shuffled(others or [*taken], "heads"), count))}


def explain(
    study: Study, limit: int, knock_out_window: int | None = None, block_window: int | None = None
) -> dict[str, Any]:
    """All six experiments, on up to `limit` examples from each side."""
    model, known = study.model, known_facts(study)
    examples = collect(study, limit, known)
    both = examples["memory"] + examples["context"]
    knock_out_window = knock_out_window or window_size(model, KNOCK_OUT_SHARE)
    block_window = block_window or window_size(model, BLOCK_SHARE)
    report: dict[str, Any] = {
        "format_version": 1,
        "known_facts": len(known),
        "placeholder": study.placeholder,
        "scorers": {name: each.score_label or each.label for name, each in _scorers().items()},
        "enough": ENOUGH,
        "windows": {"knock_out": knock_out_window, "block": block_window},
        "knock_out": _by_side(examples, lambda own: knock_out(model, own, knock_out_window)),
        "extraction": _by_side(examples, lambda own: extraction_rates(model, own)),
        "block": _by_side(examples, lambda own: block_flow(model, own, block_window)),
        "two_contexts": two_contexts(study, limit, block_window, known),
        "heads": {},
        "head_extraction": {"examples": len(both), "result": None},
    }
    for side, own in examples.items():
        # A side's heads can also be scored on the other side's examples, as mask search does.
        used = own if len(own) >= ENOUGH else both
        scores = head_scores(study, used, side, known) if len(used) >= ENOUGH else None
        report["heads"][side] = {"examples": len(used), "own_side": used is own, "result": scores}
    if len(both) >= ENOUGH:
        groups = {
            method: _head_groups({s: report["heads"][s]["result"][method] for s in examples})
            for method in _scorers()
        }
        rates = {method: head_extraction_rates(model, both, own) for method, own in groups.items()}
        report["head_extraction"] |= {"result": rates, "groups": groups}
    return report
