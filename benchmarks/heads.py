"""Head scoring and the mechanism experiments, beside hook sweeps."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product
from typing import Any

import torch
from torch import Tensor

from benchmarks.naive import batch, first_tokens, naive_path_patch, naive_probability
from benchmarks.peak import Products, share_of_peak
from benchmarks.sizes import GPT2, SMOL, Size
from benchmarks.timing import Kept, Line, in_turn
from ph3_eval import PatchPair, mechanism, path_patch
from ph3_eval.harness.loading import load_study
from ph3_eval.heads.layout import find_layout
from ph3_eval.search.study import Study


def capital_pairs(study: Study, count: int) -> list[PatchPair]:
    """One pair a fact, so that few prompts share more than their first words."""
    relation, unknown = study.relation, study.tokenizer.unk_token
    conflicts = relation.sample([f for facts in relation.facts.values() for f in facts], count)
    return [
        PatchPair(
            c.prompt(), c.prompt(subject=unknown), f" {c.fact.answer}", f" {c.counterfactual}"
        )
        for c in conflicts
    ]


class LensSweep:
    """Path patching in TransformerLens: a batched forward pass for each head."""

    def __init__(self, lens: Any, tokenizer: Any, pairs: Sequence[PatchPair]) -> None:
        self._lens, self._rows = lens, torch.arange(len(pairs))
        self._clean, self._ends = batch(tokenizer, [pair.clean for pair in pairs])
        corrupted, self._corrupted_ends = batch(tokenizer, [pair.corrupted for pair in pairs])
        self._answers = first_tokens(tokenizer, [pair.answer for pair in pairs])
        self._rivals = first_tokens(tokenizer, [pair.rival for pair in pairs])
        self._names = [f"blocks.{layer}.attn.hook_z" for layer in range(lens.cfg.n_layers)]
        logits, self._frozen = lens.run_with_cache(self._clean, names_filter=self._names)
        self._corrupted = lens.run_with_cache(corrupted, names_filter=self._names)[1]
        self._baseline = self._difference(logits)

    def _difference(self, logits: Tensor) -> Tensor:
        last = logits[self._rows, self._ends]
        return last[self._rows, self._answers] - last[self._rows, self._rivals]

    def score(self, layer: int, head: int) -> float:
        given = {name: self._frozen[name] for name in self._names}
        name = self._names[layer]
        given[name] = given[name].clone()
        corrupted = self._corrupted[name][self._rows, self._corrupted_ends, head]
        given[name][self._rows, self._ends, head] = corrupted
        hooks = [(name, partial(_give, heads)) for name, heads in given.items()]
        logits = self._lens.run_with_hooks(self._clean, fwd_hooks=hooks)
        return float((self._baseline - self._difference(logits)).mean())


def _give(heads: Tensor, _: Tensor, hook: object) -> Tensor:
    return heads


@torch.no_grad()
def against_lens(size: Size) -> Iterator[Line]:
    from transformer_lens import TransformerBridge

    for name in (GPT2, SMOL):
        study = load_study(name, device="cpu")
        lens = TransformerBridge.boot_transformers(name, device="cpu", dtype=torch.float32)
        heads = find_layout(study.model).heads * len(find_layout(study.model).blocks)
        # Every head costs the same, and so does every batch of pairs: time one of each in turn.
        for count, rows in ((32, 32), (200, 50)):
            pairs = capital_pairs(study, count)
            sweep = LensSweep(lens, study.tokenizer, pairs[:rows])
            place = lens.cfg.n_layers - 3, 6
            ours, theirs = (
                Kept(path_patch, study.model, study.tokenizer, pairs),
                Kept(sweep.score, *place),
            )
            with Products(study.model) as products:
                one_head, time_taken = in_turn(size.repeats, theirs, ours)
            note = share_of_peak(products.operations / size.repeats, time_taken, study.model.dtype)
            if rows == count:
                note += f"; scores differ by {abs(theirs.value - float(ours.value[place])):.0e}"
            total = one_head * (heads + 2) * count / rows
            work = f"`path_patch`, {count} pairs"
            yield Line(work, name, "TransformerLens", total, time_taken, note)


def path_patching(name: str, study: Study, count: int, timed: Callable[..., list[float]]) -> Line:
    model, pairs = study.model, capital_pairs(study, count)
    naive = partial(naive_path_patch, model, study.tokenizer, pairs)
    one, five, ours = timed(
        partial(naive, [(9, 6)]),
        partial(naive, [(9, head) for head in range(5)]),
        partial(path_patch, model, study.tokenizer, pairs, progress=False),
    )
    layers, heads = find_layout(model).shape
    total = one + (five - one) / 4 * (layers * heads - 1)  # so that the set-up counts once
    return Line(f"`path_patch`, {count} pairs", name, "a pass for each head", total, ours)


def against_naive(size: Size) -> Iterator[Line]:
    study = load_study(GPT2, device="cpu")
    model = study.model
    yield path_patching(GPT2, study, 32, partial(in_turn, size.repeats))

    facts = {fact: fact.answer for fact in study.relation.facts["dev"]}
    example = mechanism.collect(study, 1, facts)["context"][0]
    spans = list(example.elements.values())
    for work, experiment, kinds, elements in (
        ("Experiment 1, one example", mechanism.knock_out, ("mlp", "attention"), spans),
        ("Experiment 3, one example", mechanism.block_flow, ("block",), spans[:-1]),
    ):
        # A whole pass costs the same whichever layer it changes, so time one layer.
        one_layer = [(kind, span, range(6, 7)) for kind, span in product(kinds, elements)]
        theirs, ours = in_turn(
            size.repeats,
            partial(_naive_sweep, model, example, one_layer),
            partial(experiment, model, [example]),
        )
        yield Line(work, GPT2, "a pass for each cell", theirs * model.config.n_layer, ours)


def _naive_sweep(model: Any, example: mechanism.Example, changes: list[Any]) -> list[float]:
    return [naive_probability(model, example, *change) for change in changes]
