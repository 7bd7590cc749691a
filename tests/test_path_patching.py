import pytest
import torch
from peft import LoraConfig, get_peft_model

from ph3_eval import Mask, PatchPair, PH3Error, apply_mask, path_patch
from ph3_eval.decoding.budget import Budget
from ph3_eval.errors import UnsupportedModelError
from ph3_eval.search import path_patching
from tests import tiny
from tests.helpers import assert_equals_naive
from tests.toy import PAIRS


@pytest.mark.parametrize("family", tiny.FAMILIES)
def test_equals_a_full_forward_pass_per_head(family):
    assert_equals_naive(tiny.model(family))


@pytest.mark.parametrize(
    ("model_type", "settings"),
    [
        ("falcon", {}),
        ("gpt_bigcode", {}),
        ("gpt_neo", {"attention_types": [[["local"], 3]], "window_size": 4}),
        ("cohere", {"intermediate_size": 64, "logit_scale": 0.5}),
        ("granite", {"intermediate_size": 64, "logits_scaling": 2.0, "residual_multiplier": 0.5}),
        ("mixtral", {"intermediate_size": 16, "num_key_value_heads": 2}),
        ("stablelm", {"intermediate_size": 64, "num_key_value_heads": 2}),
        ("starcoder2", {"intermediate_size": 64}),
    ],
)
def test_other_families_get_right_scores(model_type, settings):
    assert_equals_naive(tiny.build(model_type, **settings))


@pytest.mark.parametrize(
    ("model_type", "settings"),
    [
        ("bloom", {}),
        ("mamba", {}),
        ("bitnet", {"intermediate_size": 64, "num_key_value_heads": 2}),
    ],
)
def test_models_that_do_not_fit_are_refused(model_type, settings):
    with pytest.raises(UnsupportedModelError, match=f"{model_type} model is not supported"):
        path_patch(tiny.build(model_type, **settings), tiny.tokenizer(), PAIRS)


def test_an_adapter_is_part_of_the_model():
    config = LoraConfig(target_modules=["o_proj", "up_proj", "lm_head"], init_lora_weights=False)
    assert_equals_naive(get_peft_model(tiny.model("llama"), config).eval())


def test_under_a_mask_the_masked_model_is_scored():
    mask = Mask(format_version=1, heads=[{"layer": 1, "head": 2, "scale": 0.5}])
    model, folded = tiny.model("llama"), tiny.model("llama")
    folded.model.layers[1].self_attn.o_proj.weight.data[:, 16:24] *= 0.5
    with apply_mask(model, mask):
        scores = path_patch(model, tiny.tokenizer(), PAIRS)
    torch.testing.assert_close(scores, path_patch(folded, tiny.tokenizer(), PAIRS))


def test_a_model_in_training_mode_is_scored_without_dropout_and_left_as_it_was():
    model = tiny.model("gpt2")
    expected = path_patch(model, tiny.tokenizer(), PAIRS)
    assert torch.equal(path_patch(model.train(), tiny.tokenizer(), PAIRS), expected)
    for module in model.modules():
        assert module.training
        assert "forward" not in vars(module)
        assert not module._forward_hooks and not module._forward_pre_hooks


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
@pytest.mark.parametrize("family", ["gpt2", "llama", "gemma2"])
def test_half_precision_is_close(family, dtype):
    expected = path_patch(tiny.model(family), tiny.tokenizer(), PAIRS)
    scores = path_patch(tiny.model(family).to(dtype), tiny.tokenizer(), PAIRS)
    torch.testing.assert_close(scores, expected, atol=0.05, rtol=0)


def test_a_batch_that_runs_out_of_memory_is_split(monkeypatch):
    model, effects, sizes = tiny.model("llama"), path_patching._effects, []
    expected = path_patch(model, tiny.tokenizer(), PAIRS)

    def small_device(replayer, layout, pairs, pass_tokens):
        if len(pairs) > 2:
            raise torch.OutOfMemoryError
        sizes.append(len(pairs))
        return effects(replayer, layout, pairs, pass_tokens)

    monkeypatch.setattr(path_patching, "_effects", small_device)
    torch.testing.assert_close(path_patch(model, tiny.tokenizer(), PAIRS), expected)
    assert sizes == [2, 2, 1]


def test_the_budget_bounds_a_forward_pass():
    model, sizes = tiny.model("llama"), []
    model.model.norm.register_forward_hook(lambda _, x, y: sizes.append(y.shape[:2].numel()))
    path_patch(model, tiny.tokenizer(), PAIRS * 100)
    assert max(sizes) <= Budget.for_device(model.device).pass_tokens + 60


def test_scores_that_are_not_finite_stop_the_search():
    model = tiny.model("llama").half()
    model.model.layers[1].mlp.down_proj.weight.data.fill_(60000)
    with pytest.raises(PH3Error, match=r"not finite.*float32"):
        path_patch(model, tiny.tokenizer(), PAIRS)


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        ([], "no pairs"),
        ([PatchPair("", "b", " Paris", " Rome")], "empty"),
        ([PatchPair("a", "b", " Paris", "")], "empty"),
        ([PatchPair("a", "b", " Paris", " Paris Hilton")], "same token"),
        ([PatchPair("a " * 600, "b", " Paris", " Rome")], "at most 512"),
    ],
)
def test_bad_pairs_are_named(pairs, message):
    with pytest.raises(PH3Error, match=message):
        path_patch(tiny.model("gpt2"), tiny.tokenizer(), pairs)
