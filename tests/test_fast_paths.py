"""Attention in bfloat16, copies of weights and the last layer's shortcut, against naive code."""

import threading

import pytest
import torch
from lm_eval.api.instance import Instance
from torch.nn.functional import scaled_dot_product_attention
from transformers.modeling_utils import ALL_ATTENTION_FUNCTIONS

from ph3_eval import Method
from ph3_eval.decoding import attention, lookups, prepacking, tiles
from ph3_eval.decoding.batch import Batch
from ph3_eval.decoding.budget import Budget
from ph3_eval.decoding.greedy import Job, generate
from ph3_eval.decoding.kernels import fast_inference
from ph3_eval.decoding.store import Store
from ph3_eval.devices import cpu_has_bfloat16
from ph3_eval.harness.backend import PH3LM
from ph3_eval.harness.backend.request import Request
from ph3_eval.heads.dual import dual_run
from ph3_eval.heads.layout import find_layout
from ph3_eval.heads.scope import hooked
from ph3_eval.methods import Steering
from ph3_eval.methods.choice import parse_method
from ph3_eval.methods.selection import Selection
from tests import tiny

needs_bfloat16 = pytest.mark.skipif(not cpu_has_bfloat16(), reason="this CPU emulates bfloat16")


@pytest.fixture
def copying_at_once(monkeypatch):
    monkeypatch.setitem(prepacking._PAYS, torch.float32, 0)


def error(found, exact):
    return float((found.double() - exact).norm() / exact.norm())


def attention_case(seed, group, kind):
    """Queries, keys and values; the mask that we are given; and torch's attention."""
    torch.manual_seed(seed)
    keys, rows = int(torch.randint(170, 250, ())), 2 if kind in ("tree", "step", "tables") else 1
    keys += 200 * (kind in ("causal", "blocks"))
    queries, size = 1 if kind in ("step", "tables") else keys, (64, 48, 80)[seed]
    # Large scores, whose last digits bfloat16 would lose.
    shapes = (2 * group, queries), (2, keys), (2, keys)
    states = [(2 * torch.randn(rows, *shape, size) + 1).bfloat16() for shape in shapes]
    if kind == "tables":
        states[1] = lookups.as_keys(states[1].new_zeros(rows, 2, size + 1, keys)).copy_(states[1])
    seen = torch.ones(rows, 1, keys, keys).tril().bool()
    if kind != "causal":
        seen &= (torch.rand(rows, 1, 1, keys) < 0.7) | torch.eye(keys).bool()
    seen = seen[:, :, -queries:]
    mask = torch.zeros(seen.shape).bfloat16().masked_fill(~seen, torch.finfo(torch.bfloat16).min)
    if kind in ("tiles", "blocks"):
        assert (tiles.tile(mask[0, 0], group) is None) == (kind == "blocks")

    def stock(*inputs):
        inputs = (each.contiguous() for each in inputs)
        return scaled_dot_product_attention(*inputs, seen, enable_gqa=True).transpose(1, 2)

    return states, None if kind == "causal" else mask, stock


@needs_bfloat16
@pytest.mark.parametrize("kind", ["causal", "tree", "tiles", "blocks", "step", "tables"])
@pytest.mark.parametrize(("seed", "group"), [(0, 1), (1, 3), (2, 4)])
def test_attention_is_as_precise_as_torchs_own(seed, group, kind):
    states, mask, stock = attention_case(seed, group, kind)
    assert (lookups.table_of(states[1]) is not None) == (kind == "tables")
    with attention.fast_attention(), torch.no_grad():
        ours, _ = ALL_ATTENTION_FUNCTIONS["sdpa"](None, *states, mask)
    exact = stock(*(state.double() for state in states))
    assert error(ours, exact) < 1.6 * error(stock(*states), exact)


@needs_bfloat16
@pytest.mark.parametrize("kind", ["causal", "tree", "tiles", "blocks", "tables"])
@pytest.mark.parametrize(("seed", "group"), [(0, 1), (1, 3)])
def test_gradients_through_attention_are_at_least_as_precise_as_torchs(seed, group, kind):
    states, mask, stock = attention_case(seed, group, kind)
    upstream = torch.randn_like(states[0]).transpose(1, 2)

    def gradients(attend, dtype):
        leaves = [state.detach().to(dtype).requires_grad_() for state in states]
        return torch.autograd.grad(attend(*leaves), leaves, upstream.to(dtype))

    with attention.fast_attention():
        sdpa = ALL_ATTENTION_FUNCTIONS["sdpa"]
        ours = gradients(lambda *leaves: sdpa(None, *leaves, mask)[0], torch.bfloat16)
    own, exact = gradients(stock, torch.bfloat16), gradients(stock, torch.float64)
    assert all(error(a, c) <= error(b, c) for a, b, c in zip(ours, own, exact, strict=True))


@needs_bfloat16
@pytest.mark.parametrize("kind", ["step", "tables"])
@pytest.mark.parametrize("offset", [20, 120, 400])
def test_attention_stays_as_precise_when_all_scores_are_large(kind, offset):
    states, mask, stock = attention_case(0, 3, kind)
    for state in states[:2]:
        state[..., :4] += offset
    with attention.fast_attention(), torch.no_grad():
        ours, _ = ALL_ATTENTION_FUNCTIONS["sdpa"](None, *states, mask)
    exact = stock(*(state.double() for state in states))
    # At the largest, even float32 rounds, and the order of its sums shows.
    assert error(ours, exact) < 3 * error(stock(*states), exact)


@needs_bfloat16
def test_every_layer_takes_its_steps_by_look_ups(monkeypatch):
    model, calls, attend = tiny.model("llama").bfloat16(), [], lookups.attend
    monkeypatch.setattr(lookups, "attend", lambda *args: calls.append(1) or attend(*args))
    generate(model, Job([[[5, 6, 7], [8, 9]]], 2, lambda _: False))
    assert len(calls) == 3


@needs_bfloat16
def test_a_hook_may_edit_the_attention_mask_in_place():
    model = tiny.model("llama", noise=0.1).bfloat16()

    def logits(copy):
        def block(module, args, kwargs):
            kwargs["attention_mask"] = copy(kwargs["attention_mask"])
            kwargs["attention_mask"][..., 5:, 1:5] = torch.finfo(torch.bfloat16).min

        layer = model.model.layers[2].self_attn
        with layer.register_forward_pre_hook(block, with_kwargs=True), fast_inference(model):
            return Batch(model, 2, 320).admit([list(range(4, 24)), list(range(30, 45))])

    assert torch.equal(logits(lambda mask: mask), logits(torch.clone))


@pytest.mark.parametrize("new", [3, 26, 60])
def test_the_cache_keeps_to_its_budget(monkeypatch, new):
    held, reshape = [], Store.reshape

    def watched(store, rows, width, most, kept):
        held.append(max(rows * width, most))
        reshape(store, rows, width, most, kept)

    monkeypatch.setattr(Store, "reshape", watched)
    prompts = [[5 + i] * (5 + i % 3 * 9) for i in range(60)]
    generate(tiny.model("llama"), Job([prompts], new, lambda _: False), Budget(256, 320, 128))
    assert 128 < max(held) <= 256


def test_keys_that_only_look_like_tables_are_not_read_as_such():
    assert lookups.table_of(torch.zeros(2, 2, 9, 5)[:, :, :8].mT) is None


@needs_bfloat16
@pytest.mark.parametrize("family", [*tiny.FAMILIES, "gemma4", "smollm3", "llama under JuICE"])
def test_decoding_in_bfloat16_is_as_near_to_float32_as_the_models_own_code(family):
    model = tiny.model(family.split()[0], noise=0.05).bfloat16()
    layout = find_layout(model)
    scales = dict(enumerate(torch.linspace(0, 2, 12).view(3, 4)))
    with hooked(layout, dual_run(layout, scales) if "JuICE" in family else ()):
        check_decoding(model)


def check_decoding(model):
    prompts = [[5 + 7 * i % 90 for i in range(200)], [5, 12, 19, 8], list(range(40, 70))]
    steps = [[9 + step] * 3 for step in range(27)]  # enough for the cache to grow

    @torch.no_grad()
    def naive():
        whole = (torch.tensor([prompt + [step[0] for step in steps]]) for prompt in prompts)
        return torch.stack([model(ids).logits[0, -len(steps) - 1 :] for ids in whole], dim=1)

    with fast_inference(model):
        batch = Batch(model, 3, 1024)
        ours = torch.stack([batch.admit(prompts), *map(batch.step, steps)])
    own = naive()
    model.float()
    exact = naive().double()
    assert error(ours, exact) < 1.5 * error(own, exact)


@needs_bfloat16
def test_other_threads_keep_transformers_own_attention(monkeypatch):
    model, calls, own = tiny.model("llama").bfloat16(), [], ALL_ATTENTION_FUNCTIONS["sdpa"]
    twice = attention._twice
    monkeypatch.setattr(attention, "_twice", lambda *args: calls.append(1) or twice(*args))
    ids = torch.tensor([[5, 6, 7]])
    with fast_inference(model):
        thread = threading.Thread(target=torch.no_grad()(model.forward), args=(ids,))
        thread.start(), thread.join()
        assert not calls
        model(ids)
    assert calls and ALL_ATTENTION_FUNCTIONS["sdpa"] is own


@needs_bfloat16
def test_a_copy_is_made_only_for_work_that_pays_for_it():
    weight, copies = torch.randn(64, 64).bfloat16(), prepacking.Copies()
    copies.expect(passes=24, tokens=600)
    made = [copies.of(weight, 1) is not None for _ in range(60)]
    assert made == [False] * 47 + [True] * 13


def test_copies_keep_to_their_budget(monkeypatch):
    weights = [torch.randn(64, 64) for _ in range(5)]
    monkeypatch.setattr(prepacking, "MOST_BYTES", 2.5 * weights[0].nbytes)
    copies = prepacking.Copies()
    assert all(copies.of(weight, 1) is None for weight in weights)
    copies.expect(100, 0)
    assert [copies.of(weight, 1) is not None for weight in weights] == [True] * 2 + [False] * 3


def test_no_copy_outlives_a_change_to_its_weight(random_model, copying_at_once):
    class Halved:
        def __init__(self, model):
            self.weight = model.model.layers[0].mlp.up_proj.weight.data

        def __enter__(self):
            self.weight.mul_(0.5)

        def __exit__(self, *_):
            self.weight.mul_(2)

    def texts(lm, prompt="The capital"):
        return lm.generate_until(
            [Instance("generate_until", {}, (prompt, {"max_gen_toks": 20}), 0)]
        )

    lm, slow = PH3LM(random_model), PH3LM(random_model, fast=False)
    plain = texts(slow)
    with Halved(slow.model):
        halved = texts(slow)
    assert texts(lm) == plain != halved
    with Halved(lm.model):
        assert texts(lm) == halved
    method = parse_method(Method("halved", hooks=Halved, packable=True))
    with lm.remembering():
        texts(lm, "Peru")
        with lm.steered(lm.selector(False).select(method)):
            assert texts(lm) == halved
        assert texts(lm) == plain


def test_the_last_mlp_reads_only_the_tokens_whose_logits_are_wanted():
    model, rows = tiny.model("llama"), []
    model.model.layers[-1].mlp.up_proj.register_forward_hook(
        lambda _, a, __: rows.append(a[0].shape[1])
    )
    prompts = [list(range(5, 25)), [5, 6, 30, 31]]
    with fast_inference(model):
        ours = Batch(model, 2, 320).admit(prompts)
    assert rows == [2]
    torch.testing.assert_close(
        ours, torch.stack([model(torch.tensor([p])).logits[0, -1] for p in prompts])
    )


def test_a_choice_between_answers_sees_its_own_edits_and_whole_prompts(
    random_model, copying_at_once
):
    lm, found = PH3LM(random_model), []
    weight, mlp = lm.model.lm_head.weight.data, lm.model.model.layers[-1].mlp
    centred = Steering(
        hooks=lambda: mlp.register_forward_hook(lambda _, __, y: y - y.mean(1, True))
    )
    ids = torch.tensor([lm.tok_encode("The capital of Peru is Lima")])

    def check(model, steering):
        (scores,) = model.log_probabilities(["The capital of Peru is"], [" Lima"], steering)
        with steering.hooked():
            found.append(
                (scores[-1], float(lm.model(ids[:, :-1]).logits[0, -1].log_softmax(0)[ids[0, -1]]))
            )

    def choose(prompts, model):
        for _ in range(3):
            check(model, Steering())
            weight.mul_(0.5)
        check(model, centred)
        return [""]

    with torch.no_grad(), lm.steered(Selection(Steering(choose=choose))):
        lm.generate_until([Request("generate_until", {}, ("a", {}), 0, without_context="a")])
    ours, expected = zip(*found, strict=True)
    assert ours == pytest.approx(expected, abs=1e-4)


def test_a_long_prompt_needs_no_square_mask():
    assert {mask.shape[-1] for *_, mask in attention._blocks(None, 160_000)} == {256}
