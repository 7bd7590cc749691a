from pathlib import Path

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from peft import LoraConfig, get_peft_model
from transformers.pytorch_utils import Conv1D

from ph3_eval import Mask, PH3Error, apply_mask, files, load_mask
from ph3_eval.heads import store
from ph3_eval.heads.identity import identify
from ph3_eval.heads.layout import find_layout
from ph3_eval.heads.mask import prune
from tests import tiny

HEADS = [{"layer": 0, "head": 1, "scale": 0}, {"layer": 2, "head": 3, "scale": 0}]
IDS = torch.tensor([[2, 2, 2, 50, 60, 70, 80, 90], [11, 12, 13, 14, 15, 16, 17, 18]])


def logits(model):
    return model(input_ids=IDS, attention_mask=(IDS != 2).long()).logits[IDS != 2]


def mask_for(model):
    return Mask(format_version=1, heads=HEADS, model=identify(model))


@pytest.mark.parametrize("family", tiny.FAMILIES)
def test_a_mask_equals_zeroing_the_heads_weights(family):
    model, zeroed = tiny.model(family), tiny.model(family)
    for head in HEADS:
        projection = find_layout(zeroed).blocks[head["layer"]].projection
        weight = projection.weight.data
        by_input = weight if isinstance(projection, Conv1D) else weight.T
        by_input.chunk(4)[head["head"]].zero_()
    before = logits(model)
    with apply_mask(model, Mask(format_version=1, heads=HEADS)):
        torch.testing.assert_close(logits(model), logits(zeroed), atol=1e-5, rtol=0)
        assert (logits(model) - before).abs().max() > 0.01
    assert torch.equal(logits(model), before)


def test_hooks_are_gone_after_an_exception():
    model = tiny.model("gpt2")
    with pytest.raises(KeyboardInterrupt), apply_mask(model, mask_for(model)):
        raise KeyboardInterrupt
    assert not any("forward" in vars(module) for module in model.modules())


@pytest.mark.parametrize("made", [torch.float32, torch.bfloat16, torch.float16])
@pytest.mark.parametrize("used", [torch.float32, torch.bfloat16, torch.float16])
def test_the_same_weights_are_accepted_in_any_dtype(made, used):
    model = tiny.model("llama").to(used)
    before = logits(model)
    with apply_mask(model, mask_for(tiny.model("llama").to(made))):
        assert not torch.equal(logits(model), before)


def tuned():
    model = tiny.model("llama")
    weight = model.model.layers[1].self_attn.v_proj.weight.data
    weight += torch.randn_like(weight) * weight.std() * 0.03
    return model


def adapted():
    config = LoraConfig(target_modules=["q_proj"], init_lora_weights=False)
    return get_peft_model(tiny.model("llama"), config)


@pytest.mark.parametrize("other", [lambda: tiny.model("llama", seed=1), tuned, adapted])
def test_other_weights_are_refused_unless_transferred(other):
    mask, model = mask_for(tiny.model("llama")), other()
    with pytest.raises(PH3Error, match=r"other weights.*transfer=True"), apply_mask(model, mask):
        pass
    before = logits(model)
    with apply_mask(model, mask, transfer=True):
        assert not torch.equal(logits(model), before)


def test_a_mask_must_fit_the_models_shape():
    model = tiny.model("llama", num_hidden_layers=2)
    typed = Mask(format_version=1, heads=HEADS)
    with pytest.raises(PH3Error, match="layer 2, head 3 is out of range"), apply_mask(model, typed):
        pass
    made = mask_for(tiny.model("llama"))
    with pytest.raises(PH3Error, match="made for 3 layers"), apply_mask(model, made, transfer=True):
        pass


def test_offloaded_weights_are_refused():
    model = tiny.model("llama")
    model.model.layers[1].to("meta")
    with pytest.raises(PH3Error, match="offloaded"):
        find_layout(model)


TYPED = '{"format_version": 1, "heads": [{"layer": 9, "head": 6, "scale": 0}]}'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_least_that_a_person_may_type(tmp_path, encoding):
    (tmp_path / "m.json").write_text(TYPED, encoding=encoding)
    (head,) = load_mask(tmp_path / "m.json").heads
    assert (head.layer, head.head, head.scale) == (9, 6, 0)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TYPED[:40], "cut short"),
        ("", "cut short"),
        ("[]", "valid dictionary"),
        (TYPED.replace("scale", "scael"), "scael: unknown key"),
        (TYPED.replace("heads", "head_list"), "heads: Field required"),
        (TYPED.replace("9", "-1"), "layer: Input should be greater"),
        (TYPED.replace("9", "true"), "layer: Input should be a valid integer"),
        (TYPED.replace("0}", "NaN}"), "scale: Input should be a finite number"),
        (TYPED.replace("0}", "1e999}"), "finite"),
        (TYPED.replace("0}", "1e39}"), "less than or equal"),
        (TYPED.replace("0}", '0, "scale": 1}'), "'scale' is repeated"),
        (TYPED.replace("}]", '}, {"layer": 9, "head": 6, "scale": 1}]'), "head 6 is repeated"),
        (TYPED.replace(": 1,", ': 3, "new": 0,'), "format_version is 3.*upgrade"),
    ],
)
def test_a_bad_file_names_its_cause(tmp_path, text, message):
    (tmp_path / "m.json").write_text(text)
    with pytest.raises(PH3Error, match=f"m.json.*{message}"):
        load_mask(tmp_path / "m.json")


places = st.tuples(st.integers(0, 99), st.integers(0, 99))


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.dictionaries(places, st.floats(-1e4, 1e4)), st.data())
def test_files_round_trip_and_no_part_of_one_loads(tmp_path_factory, scales, data):
    heads = [{"layer": i, "head": j, "scale": scale} for (i, j), scale in scales.items()]
    mask, path = Mask(format_version=1, heads=heads), tmp_path_factory.mktemp("m") / "m.json"
    mask.save(path)
    assert load_mask(path) == mask
    assert Mask(format_version=1, heads=heads[::-1], method="other").sha256 == mask.sha256
    text = path.read_text().rstrip()
    path.write_text(text[: data.draw(st.integers(0, len(text) - 1))])
    with pytest.raises(PH3Error):
        load_mask(path)


@pytest.mark.parametrize(("k", "count"), [(0, 0), (0.1, 1), (1, 1), (5, 7), (9, 13), (100, 144)])
def test_k_percent_of_the_lowest_heads_are_pruned(k, count):
    scores = torch.randperm(144, generator=torch.Generator().manual_seed(0)).view(12, 12)
    assert [scores[h.layer, h.head] for h in prune(scores.tolist(), k)] == list(range(count))


def test_a_users_mask_is_found_by_its_weights():
    mask = mask_for(tiny.model("llama"))
    path = store.destination("memory", mask.model)
    mask.save(path)
    assert path.is_relative_to(store.user_folder())
    half = identify(tiny.model("llama").half())
    assert store.find("memory", half) == store.destination("memory", half) == path
    assert store.find("context", half) is None
    assert store.find("memory", identify(adapted())) is None
    assert store.find("memory", identify(adapted()), transfer=True) == path
    assert store.find("memory", identify(tiny.model("llama", seed=1)), transfer=True) is None


@pytest.mark.parametrize("name", ["memory", "context", "gradient-memory", "gradient-context"])
@pytest.mark.parametrize("model", ["SmolLM2-360M", "gpt2", "pythia-410m"])
def test_shipped_masks_follow_from_their_scores_and_dev_curves(model, name):
    mask = load_mask(files.SHIPPED_MASKS / model / f"{name}.json")
    rate = {"memory": "rm", "context": "rc"}[mask.target]
    assert name.endswith(mask.target) and mask.model.name.endswith(model)
    assert [point.k for point in mask.dev] == [0, 1, 3, 5, 7, 9, 15]
    assert mask.k == max(mask.dev, key=lambda point: getattr(point, rate)).k
    assert mask.heads == prune(mask.scores, mask.k)
    assert mask.recipe["dev_prompts_used"] == 200


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    (tmp_path / "m.json").write_text(TYPED)
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(PH3Error, match="No space left"):
        Mask(format_version=1, heads=HEADS).save(tmp_path / "m.json")
    assert list(map(Path.read_text, tmp_path.iterdir())) == [TYPED]


@pytest.mark.parametrize(
    "path", sorted(files.SHIPPED_MASKS.glob("*/*/")), ids=lambda path: path.name
)
def test_a_shipped_folder_holds_its_masks_files_and_no_others(path):
    mask = load_mask(path.with_suffix(".json"))
    assert {each.name: each.read_bytes() for each in path.iterdir()} == {
        name: mask.file(name) for name in mask.files
    }
