from contextlib import ExitStack

import pytest
import torch

from ph3_eval import PH3Error, apply_mask, load_mask, path_patch
from ph3_eval.decoding.greedy import Job, generate
from ph3_eval.decoding.likelihood import Continued, log_likelihoods
from ph3_eval.heads.layout import find_layout
from ph3_eval.methods.juice import heads as juice
from ph3_eval.methods.juice.sweep import probability_changes
from tests import tiny
from tests.toy import PAIRS, SCALES, dual

PROMPTS = [[5, 6, 7, 8, 9, 10, 11, 12], [5, 6, 7, 30], [40, 41, 42, 43, 44]]


@torch.no_grad()
def logits_with(model, tokens, edit):
    """An uncached pass in which `edit` changes each layer's [tokens, heads, size] in place."""

    def hook(layer, args):
        heads = args[0].clone()
        edit(layer, heads.view(len(tokens), 4, -1))
        return heads

    with ExitStack() as stack:
        for i, block in enumerate(find_layout(model).blocks):
            register = block.projection.register_forward_pre_hook
            stack.enter_context(register(lambda _, args, i=i: hook(i, args)))
        return model(torch.tensor([tokens]), use_cache=False).logits[0]


def two_runs(model, tokens, scales):
    saved = {}

    def add(layer, heads):
        for (i, j), scale in scales.items():
            if i == layer:
                heads[:, j] += (scale - 1) * saved[layer][:, j]

    logits_with(model, tokens, lambda layer, heads: saved.update({layer: heads.clone()}))
    return logits_with(model, tokens, add)


def naive_answer(model, prompt, scales, count=6):
    tokens = list(prompt)
    for _ in range(count):
        tokens.append(int(two_runs(model, tokens, scales)[-1].argmax()))
    return tokens[len(prompt) :]


@pytest.mark.parametrize("scales", [SCALES, {(0, 2): 3.0, (1, 1): -1.0}])
@pytest.mark.parametrize("family", tiny.FAMILIES)
def test_the_cached_dual_run_equals_two_whole_runs(family, scales):
    model = tiny.model(family)
    expected = [naive_answer(model, prompt, scales) for prompt in PROMPTS]
    ids = torch.tensor([[2] * (8 - len(prompt)) + prompt for prompt in PROMPTS])
    with apply_mask(model, dual(scales)):
        assert generate(model, Job([PROMPTS], 6, lambda _: False)) == expected
        whole = model.generate(ids, attention_mask=ids != 2, max_new_tokens=6, eos_token_id=None)
        logits = model(ids[:1]).logits[0]
    assert whole[:, 8:].tolist() == expected
    torch.testing.assert_close(logits, two_runs(model, PROMPTS[0], scales), atol=1e-4, rtol=1e-4)


def test_it_is_not_plain_scaling_and_beams_keep_both_caches_in_step():
    model, ids = tiny.model("llama"), torch.tensor(PROMPTS[:1])
    plain = dual(SCALES).model_copy(update={"dual_run": None})
    text, scores = Continued(tuple(PROMPTS[0]), 4), []
    for mask in (plain, dual(SCALES)):
        with apply_mask(model, mask):
            scores += log_likelihoods(model, [text])
            cached, uncached = (
                model.generate(ids, num_beams=3, max_new_tokens=8, use_cache=cache)
                for cache in (True, False)
            )
        assert torch.equal(cached, uncached)
    assert abs(scores[0][0] - scores[1][0]) > 0.01 and plain.sha256 != dual(SCALES).sha256


def test_a_model_that_cannot_run_twice_is_refused():
    with pytest.raises(PH3Error, match="JuICE"), apply_mask(tiny.build("bloom"), dual(SCALES)):
        pass


@pytest.mark.parametrize("family", tiny.FAMILIES)
def test_the_sweep_equals_scaling_one_head_in_each_pass(family):
    model, factors = tiny.model(family), (3, -2)
    texts = [Continued(tuple(prompt), 1) for prompt in PROMPTS]
    expected = torch.zeros(3, 4, dtype=torch.float64)
    tried = torch.arange(12).view(3, 4) % 3 != 1

    def chance(text, i, j, factor):
        def scale(layer, heads):
            heads[:, j] *= 1 + factor * (layer == i)

        return logits_with(model, text.tokens[:-1], scale)[-1].softmax(0)[text.tokens[-1]]

    for i, j in tried.nonzero().tolist():
        for text in texts:
            expected[i, j] += (
                sum(chance(text, i, j, a) - chance(text, i, j, 0) for a in factors) / 6
            )
    found = probability_changes(model, find_layout(model), texts, tried, factors)
    torch.testing.assert_close(found, expected, atol=1e-4 * float(expected.abs().max()), rtol=1e-3)


def test_only_heads_that_help_on_every_kind_of_prompt_are_kept():
    model, everything = tiny.model("llama"), torch.ones(3, 4, dtype=torch.bool)
    kinds, layout = [[Continued(tuple(prompt), 1)] for prompt in PROMPTS[:2]], find_layout(model)
    each = torch.stack([probability_changes(model, layout, k, everything, (-1, -2)) for k in kinds])
    gains = juice.consistent_gains(model, layout, kinds, (-1, -2))
    assert 0 < (gains > 0).sum() < 12
    torch.testing.assert_close(gains, each.sum(0) * (each > 0).all(0), atol=1e-8, rtol=1e-3)


def test_the_command_tunes_strengths_on_dev(
    command, steerable_model, toy_task, tmp_path, monkeypatch
):
    def gains(model, layout, kinds, factors):
        """The toy's closed-book answers are too sure for its copying head to help them."""
        lengths = [max(len(text.tokens) for text in kind) for kind in kinds]
        assert len(kinds) == 3 and lengths == sorted(set(lengths))
        return (torch.arange(12).view(3, 4) == (6 if factors[0] < 0 else 0)).double()

    monkeypatch.setattr(juice, "consistent_gains", gains)
    line = f"mask {steerable_model} --task {toy_task} --target memory --method juice"
    assert "The mask (taken=1, " in command(f"{line} --out {tmp_path}/m.json")
    mask = load_mask(tmp_path / "m.json")
    assert mask.dual_run and {"layer": 1, "head": 2, "scale": 0} in mask.model_dump()["heads"]
    assert max(point.rm for point in mask.dev) > mask.dev[0].rm + 0.3
    assert "--k is for" in command(f"{line} --k 3", fails=True)
    export = f"export {steerable_model} --mask {tmp_path}/m.json --as adapter --out {tmp_path}/out"
    assert "juice does more than change weights" in command(export, fails=True)


@pytest.mark.parametrize("scales", [SCALES, {(0, 1): 3.0}, {(2, 1): 3.0}])
def test_path_patching_under_a_dual_run_is_refused(scales):
    model = tiny.model("llama")
    with apply_mask(model, dual(scales)), pytest.raises(PH3Error, match="JuICE"):
        path_patch(model, tiny.tokenizer(), PAIRS)
