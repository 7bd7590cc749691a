"""What an export's folder holds beside the weights."""

import json
import os
import resource
import shutil
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForImageTextToText

from ph3_eval import apply_mask
from tests import tiny
from tests.toy import GATES as MASK
from tests.toy import IDS

COMMIT, OLD_COMMIT = "a" * 40, "b" * 40
NEW = {"model.safetensors", "ph3_mask.json"}


def contents(folder):
    paths = filter(Path.is_file, folder.rglob("*"))
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in paths}


def small_files(folder):
    return {name: text for name, text in contents(folder).items() if name not in NEW}


def edit(path, **changes):
    config = json.loads(path.read_text()) | changes
    path.write_text(json.dumps({k: v for k, v in config.items() if v is not None}, indent=1))


@pytest.fixture
def source(tmp_path):
    """A model as transformers 4 wrote it."""
    folder = Path(tiny.save(tiny.model("llama"), tmp_path / "source"))
    old = {"rope_parameters": None, "rope_theta": 1e5, "dtype": None, "torch_dtype": "float32"}
    edit(folder / "config.json", **old)
    edit(folder / "tokenizer_config.json", tokenizer_class="PreTrainedTokenizerFast")
    (folder / "generation_config.json").unlink()
    (folder / "additional_chat_templates").mkdir()
    (folder / "additional_chat_templates/tools.jinja").write_text(tiny.CHAT)
    for name in ("special_tokens_map.json", "preprocessor_config.json", "LICENSE"):
        (folder / name).write_text("{ }")
    return folder


@pytest.fixture
def export(command, tmp_path):
    MASK.save(tmp_path / "mask.json")

    def run(model, more="", form="checkpoint", fails=False):
        out = tmp_path / "exports" / form
        line = f"export {model} --mask {tmp_path}/mask.json --as {form} --out {out} {more}"
        printed = command(line, fails)
        return printed if fails else out

    return run


@pytest.fixture
def hub(source, tmp_path, monkeypatch):
    """The source as `org/model` in an offline cache. The tag `old` has another in a subfolder."""
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    repository = tmp_path / "hub/models--org--model"
    shutil.copytree(source, repository / "snapshots" / COMMIT)
    old = shutil.copytree(source, repository / "snapshots" / OLD_COMMIT / "part")
    edit(old / "config.json", rope_theta=5e4)
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text(COMMIT)
    (repository / "refs/old").write_text(OLD_COMMIT)
    return old


def test_small_files_are_copied_and_no_old_weights(source, export):
    expected = small_files(source)
    (source / "model.safetensors").rename(source / "own.safetensors")
    names = load_file(source / "own.safetensors")
    index = {"metadata": {}, "weight_map": dict.fromkeys(names, "own.safetensors")}
    (source / "model.safetensors.index.json").write_text(json.dumps(index))
    for name in ("pytorch_model.bin", "trainer_state.json", "train.py", "README.md"):
        (source / name).write_text("stale")
    out = export(source)
    assert small_files(out) == expected and contents(out).keys() >= NEW


def test_a_hub_model_is_copied_from_its_revision_and_subfolder(hub, export):
    out = export("org/model", "--model-args revision=old,subfolder=part")
    assert small_files(out) == small_files(hub)


def test_another_tokenizer_replaces_the_sources_whole(source, export, tmp_path):
    tiny.tokenizer().save_pretrained(other := tmp_path / "tokenizer")
    own = {n: (source / n).read_bytes() for n in ("config.json", "preprocessor_config.json")}
    out = export(source, f"--model-args tokenizer={other}")
    assert small_files(out) == own | contents(other) | {"LICENSE": b"{ }"}


def test_a_models_own_code_comes_along(source, export, tmp_path, monkeypatch):
    monkeypatch.setattr("transformers.dynamic_module_utils.HF_MODULES_CACHE", str(tmp_path / "m"))
    monkeypatch.syspath_prepend(tmp_path / "m")
    code = "from transformers import LlamaForCausalLM\nclass Own(LlamaForCausalLM): pass\n"
    (source / "own.py").write_text(code)
    (source / "processing_own.py").write_text("")
    edit(source / "config.json", auto_map={"AutoModelForCausalLM": "own.Own"})
    assert small_files(export(source, "--model-args trust_remote_code=True")) == small_files(source)


@pytest.mark.parametrize("flag", ["--dtype bfloat16", "--model-args dtype=bfloat16"])
def test_a_requested_dtype_is_the_only_change_to_the_config(source, export, flag):
    out = export(source, flag)
    before, after = (json.loads((each / "config.json").read_text()) for each in (source, out))
    assert after == before | {"torch_dtype": "bfloat16"}
    assert AutoModelForCausalLM.from_pretrained(out).dtype == torch.bfloat16


def test_an_argument_that_changes_the_config_is_refused(source, export):
    assert "rms_norm_eps= changes" in export(source, "--model-args rms_norm_eps=0.1", fails=True)


def test_a_model_whose_text_part_loads_alone_is_exported_whole(export, tmp_path):
    text = tiny.model("llama").config.to_diff_dict() | {"layer_types": ["full_attention"] * 3}
    for key in ("model_type", "rope_parameters"):
        del text[key]
    vision = {"depth": 1, "hidden_size": 16, "num_heads": 2, "out_hidden_size": 32}
    config = AutoConfig.for_model("qwen3_5", text_config=text, vision_config=vision)
    source = Path(tiny.save(AutoModelForImageTextToText.from_config(config), tmp_path / "source"))
    out = export(source)
    assert small_files(out) == small_files(source)
    names = [load_file(each / "model.safetensors").keys() for each in (source, out)]
    assert names[0] == names[1]
    model, ids = AutoModelForCausalLM.from_pretrained(source), torch.tensor(IDS)
    with apply_mask(model, MASK):
        expected = model(ids, use_cache=False).logits
    whole = AutoModelForImageTextToText.from_pretrained(out)
    torch.testing.assert_close(whole(ids, use_cache=False).logits, expected)


@pytest.mark.parametrize("form", ["adapter", "checkpoint"])
@pytest.mark.parametrize("umask", [0o022, 0o007])
def test_permissions_follow_the_umask(source, export, form, umask):
    earlier = os.umask(umask)
    try:
        out = export(source, form=form)
    finally:
        os.umask(earlier)
    for path in (out, *out.rglob("*")):
        assert path.stat().st_mode & 0o777 == (0o777 if path.is_dir() else 0o666) & ~umask, path


@pytest.mark.parametrize(
    ("more", "revision", "call"),
    [
        ("", COMMIT, f"('org/model', revision='{COMMIT}')"),
        (",revision=old,subfolder=part", "old", "('org/model', revision='old', subfolder='part')"),
    ],
)
def test_an_adapter_names_its_base_and_its_card_loads_it(hub, export, more, revision, call):
    out = export("org/model", f"--model-args token=hf_secret{more}", "adapter")
    assert json.loads((out / "adapter_config.json").read_text())["revision"] == revision
    assert not any(b"hf_secret" in text for text in contents(out).values())
    card = (out / "README.md").read_text()
    assert call in card and "base_model: org/model" in card and "4 of the attention heads" in card
    code = card.split("```")[1].removeprefix("python").replace("path/to/this/adapter", str(out))
    exec(code, names := {})
    assert names["model"].active_adapter == "default"


@pytest.mark.parametrize("form", ["ia3", "checkpoint"])
def test_a_failure_to_write_the_weights_gives_a_message(
    source, export, form, monkeypatch, tmp_path
):
    def with_no_room(*args, **kwargs):
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
        try:
            save_file(*args, **kwargs)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)

    for module in ("peft.peft_model", "transformers.modeling_utils"):
        monkeypatch.setattr(f"{module}.safe_save_file", with_no_room)
    message = export(source, form=form, fails=True)
    assert "Cannot write" in message and "File too large" in message
    assert not list((tmp_path / "exports").iterdir())
