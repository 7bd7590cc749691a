"""Newer families, hybrids, and the check that decides which models are packed."""

from dataclasses import replace

import pytest
import torch
from peft import PrefixTuningConfig, PromptTuningConfig, get_peft_model

from benchmarks.naive import naive_path_patch, naive_probability
from ph3_eval import Mask, PH3Error, apply_mask, mechanism, path_patch
from ph3_eval.decoding.budget import Budget
from ph3_eval.decoding.check import packable
from ph3_eval.decoding.greedy import Job, generate
from ph3_eval.decoding.likelihood import Continued, log_likelihoods
from ph3_eval.decoding.structure import may_pack
from ph3_eval.errors import UnsupportedModelError
from ph3_eval.harness.backend import PH3LM
from ph3_eval.harness.backend.models import ModelSpec
from ph3_eval.harness.loading import load_study
from ph3_eval.heads.export import save_checkpoint
from ph3_eval.heads.hooks import input_hook
from ph3_eval.heads.layout import find_layout
from ph3_eval.heads.scope import hooked
from ph3_eval.methods.cad import cad
from ph3_eval.methods.juice.sweep import probability_changes
from ph3_eval.methods.registry import METHODS
from tests import tiny
from tests.helpers import (
    assert_equals_naive,
    ends,
    evaluated,
    example,
    random_prompts,
    searched,
    stock,
)
from tests.toy import IDS, PAIRS, SCALES, TRUTH, dual

LONG_ROPE = {
    "rope_type": "longrope",
    "rope_theta": 1e4,
    "short_factor": [1.0] * 4,
    "long_factor": [4.0] * 4,
}
UNPACKED = {
    "alibi": lambda: tiny.build("bloom"),
    "alibi beside position_ids": lambda: tiny.build("falcon", alibi=True),
    "local layers": lambda: tiny.build("gpt_neo", attention_types=[[["local"], 3]]),
    "chunks": lambda: tiny.build(
        "llama4_text",
        intermediate_size=8,
        intermediate_size_mlp=8,
        num_key_value_heads=2,
        head_dim=8,
    ),
    "recurrent": lambda: tiny.build("mamba"),
    "long rope": lambda: tiny.model(
        "phi3",
        rope_parameters=dict(LONG_ROPE),
        original_max_position_embeddings=10,
        sliding_window=None,
    ),
    **{name: lambda name=name: tiny.model(name) for name in tiny.HYBRIDS},
}


@torch.no_grad()
def assert_contrasts(model, packed):
    """CAD must equal two whole passes for each token."""
    prompts, bare, expected = [IDS[0], [5, 6, 30]], [[9, 10], [30]], []
    for pair in zip(prompts, bare, strict=True):
        new = []
        for _ in range(5):
            logits = (model(input_ids=torch.tensor([p + new])).logits[0, -1] for p in pair)
            new.append(int(cad(*logits, 1).argmax()))
        expected.append(new)
    job = Job([prompts, bare], 5, lambda _: False, lambda *both: cad(*both, 1), packed)
    assert generate(model, job) == expected


@pytest.mark.parametrize("family", tiny.NEWER)
def test_a_newer_family_is_packed_and_equals_generate(family):
    model, prompts = tiny.model(family), random_prompts(family, 8)
    assert packable(model)
    expected = [stock(model, prompt) for prompt in prompts]
    for budget in (None, Budget(200, 16, 4)):
        assert generate(model, Job([prompts], 9, ends), budget) == expected
    assert_contrasts(model, packed=True)
    assert packable(model.bfloat16())


@pytest.mark.parametrize("family", tiny.NEWER)
def test_a_newer_family_is_explained(family):
    model = tiny.model(family)
    if getattr(model.config, "sliding_window", None):  # the naive block knows no window
        model = tiny.model(family, sliding_window=200)
    assert_equals_naive(model)
    one = example(model)
    base = naive_probability(model, one, "mlp", [], range(0))
    found = mechanism.knock_out(model, [one], 1) | {"block": mechanism.block_flow(model, [one], 1)}
    for kind, effects in found.items():
        for layer, effect in enumerate(effects["question subject"]):
            layers = range(layer, layer + 1)
            after = naive_probability(model, one, kind, one.elements["question subject"], layers)
            relative = effect if kind == "block" else effect / base
            assert relative == pytest.approx(after / base - 1, abs=1e-3)
    assert len(mechanism.extraction_rates(model, [one])["mlp"]) == find_layout(model).shape[0]


@pytest.mark.parametrize("kind", UNPACKED)
def test_any_other_model_is_decoded_one_prompt_at_a_time(kind):
    model = UNPACKED[kind]()
    assert not packable(model)
    assert_contrasts(model, packed=False)
    assert not packable(model.bfloat16())


@pytest.mark.filterwarnings("ignore:Position ids")
@pytest.mark.parametrize("config", [PromptTuningConfig, PrefixTuningConfig])
def test_virtual_tokens_are_added_once(config):
    model = get_peft_model(tiny.model("gpt2"), config(task_type="CAUSAL_LM", num_virtual_tokens=3))
    assert not packable(model)
    assert_contrasts(model.eval(), packed=False)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("fault", ["mask", "positions"])
def test_the_trial_finds_what_the_config_does_not_show(fault, dtype):
    model = tiny.model("llama").to(dtype)
    ignored = {"attention_mask" if fault == "mask" else "position_ids": None}
    model.model.register_forward_pre_hook(lambda _, a, k: (a, k | ignored), with_kwargs=True)
    assert may_pack(model) and not packable(model)


def test_a_bias_that_is_within_rounding_is_found():
    assert not packable(tiny.build("mpt", noise=0).bfloat16())


def test_the_trial_is_made_once_and_without_our_hooks():
    model, passes = tiny.model("llama"), []
    model.register_forward_hook(lambda *_: passes.append(1))
    with hooked(None, [input_hook(model.model.layers[1], lambda x: x.flip(1))]):
        assert packable(model)
    count = len(passes)
    assert packable(model) and len(passes) == count <= 4


@pytest.mark.parametrize(
    "method", [{"decoding": "cad"}, {"decoding": "adacad", "mask": dual(SCALES)}]
)
def test_the_slow_path_contrasts_as_the_fast_one_does(random_model, method):
    fast, slow = (
        evaluated(
            PH3LM(random_model, fast=fast, **method), "ph3_country", limit=1, log_samples=True
        )
        for fast in (True, False)
    )
    (one,), (other,) = fast["samples"]["ph3_country"], slow["samples"]["ph3_country"]
    assert one["filtered_resps"] == other["filtered_resps"]


@pytest.mark.parametrize("layer", range(4))
def test_juice_follows_shared_keys(layer):
    """With one steered layer, the two runs are one head scaled."""
    model, ids = tiny.model("gemma4"), torch.tensor(IDS)
    mask, chances = dual({(layer, 1): 3.0}), []
    for each in (mask, mask.model_copy(update={"dual_run": None}), mask.emptied()):
        with apply_mask(model, each), torch.no_grad():
            chances.append(model(ids[:, :-1]).logits[0, -1].softmax(-1)[IDS[0][-1]].item())
    assert chances[0] == pytest.approx(chances[1], rel=1e-3)
    heads = torch.zeros(4, 4, dtype=torch.bool)
    heads[layer, 1] = True
    texts = [Continued(tuple(IDS[0]), 1)]
    change = probability_changes(model, find_layout(model), texts, heads, [2.0]).sum().item()
    assert change == pytest.approx(chances[1] - chances[2], rel=1e-2)


def test_a_vector_acts_in_a_layer_that_shares_keys():
    model, texts = tiny.model("gemma4"), [Continued(tuple(IDS[0]), 2), Continued((9, 8, 7), 1)]
    data = {"layer": 3, "tail": 2, "vector": torch.linspace(-2, 2, 32).tolist()}
    with apply_mask(model, Mask(format_version=2, method="vector", heads=[], data=data)):
        packed, alone = log_likelihoods(model, texts), log_likelihoods(model, texts[:1])
    assert packed[0] == pytest.approx(alone[0], abs=1e-4) != log_likelihoods(model, texts)[0]


def test_a_wrapper_loads_and_takes_a_mask(command, tmp_path):
    folder = tiny.save(tiny.model("mistral3"), tmp_path / "model")
    lm = ModelSpec(folder).load()
    assert lm.max_length == 512 and lm.packs(lm.steering)
    mask = Mask(format_version=1, heads=[{"layer": 1, "head": 2, "scale": 0.0}])
    mask.save(tmp_path / "mask.json")
    command(f"export {folder} --mask {tmp_path}/mask.json --as checkpoint --out {tmp_path}/out")
    with apply_mask(lm.model, mask):
        masked = lm.model(torch.tensor(IDS)).logits
    exported = ModelSpec(f"{tmp_path}/out").load().model
    torch.testing.assert_close(exported(torch.tensor(IDS)).logits, masked)


@pytest.mark.parametrize("family", tiny.HYBRIDS)
def test_a_hybrids_mask_keeps_the_models_layer_numbers(family, tmp_path):
    model, ids = tiny.model(family), torch.tensor(IDS)
    mask = Mask(format_version=1, heads=[{"layer": 1, "head": 2, "scale": 0.0}])
    plain = model(ids).logits
    with apply_mask(model, mask):
        masked = model(ids).logits
    save_checkpoint(model, mask, tmp_path)
    torch.testing.assert_close(model(ids).logits, masked)
    assert not torch.allclose(plain, masked, atol=1e-3)
    wrong = Mask(format_version=1, heads=[{"layer": 0, "head": 2, "scale": 0.0}])
    with pytest.raises(PH3Error, match="heads are in layers 1"), apply_mask(model, wrong):
        pass


@pytest.mark.parametrize("family", tiny.HYBRIDS)
def test_path_patching_freezes_a_hybrids_recurrent_layers(family):
    model, tokenizer, pair = tiny.model(family), tiny.tokenizer(), PAIRS[0]
    scores = path_patch(model, tokenizer, [pair])
    assert not scores[[0, 2]].any() and scores[1].all()
    # The naive way knows only heads, so the layer above them is held at its clean output here.
    mixer, clean, seen = find_layout(model).blocks[2].attention, tokenizer.encode(pair.clean), []
    with mixer.register_forward_hook(lambda _, x, y: seen.append(y.detach())):
        model(torch.tensor([clean]))
    mixer.register_forward_hook(lambda _, x, y: seen[0] if y.shape == seen[0].shape else None)
    torch.testing.assert_close(
        scores, naive_path_patch(model, tokenizer, [pair]), atol=1e-4, rtol=0
    )


@pytest.mark.parametrize("family", tiny.HYBRIDS)
def test_a_hybrid_gets_every_search_that_can_be_right(family, toy_task, tmp_path, monkeypatch):
    monkeypatch.setattr("ph3_eval.methods.gates.own_text._LENGTH", 6)
    real = load_study(tiny.save(tiny.model(family), tmp_path), toy_task)

    def knowing(prompts, steering):  # a random model knows nothing
        real.generate(prompts[:1] if steering.hooks else [], steering)
        return [f" {TRUTH.get(prompt.text.split()[-2][:-1], 'No')}." for prompt in prompts]

    study = replace(real, generate=knowing)
    for method in ("ph3", "gradient"):
        mask = searched(study, method, dev_prompts=4, pairs=4, k=50)
        control = METHODS["random"].adjusted(mask, METHODS["random"].Options())
        for each in (mask, control):
            assert [head.layer for head in each.heads] == [1, 1]
    monkeypatch.setattr("ph3_eval.methods.gates.own_text._TRAINING", 4)
    gates = torch.tensor(searched(study, "gates", dev_prompts=4, steps=2).scores)
    assert gates[1].any() and not gates[[0, 2]].any()
    assert len(searched(study, "vector", dev_prompts=4, pairs=4).dev) > 1
    with pytest.raises(UnsupportedModelError, match="recurrent layers"):
        searched(study, "juice", dev_prompts=4)
    with pytest.raises(UnsupportedModelError, match="cannot be packed"):
        mechanism.explain(study, 5)
