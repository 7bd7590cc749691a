import json
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from lm_eval import evaluate
from lm_eval.models.huggingface import HFLM
from peft import PeftModel
from safetensors.torch import load_file
from transformers import AutoModelForCausalLM

from ph3_eval import Mask, PH3Error, apply_mask
from ph3_eval.harness.backend import PH3LM
from ph3_eval.harness.tasks.index import our_tasks
from tests import tiny
from tests.toy import GATES as MASK
from tests.toy import IDS

OUTSIDE = f"""
import sys, torch
from pathlib import Path
from peft import PeftModel
from transformers import AutoModelForCausalLM, AutoTokenizer

for folder in map(Path, sys.argv[1:]):
    load = lambda name: AutoModelForCausalLM.from_pretrained(folder / name, dtype=torch.float32)
    lora, ia3 = (PeftModel.from_pretrained(load("source"), folder / f) for f in ("adapter", "ia3"))
    models = [load("checkpoint"), lora, ia3]
    assert AutoTokenizer.from_pretrained(folder / "checkpoint").chat_template
    torch.save([model(torch.tensor({IDS})).logits for model in models], folder / "logits.pt")
assert "ph3_eval" not in sys.modules
"""


@pytest.fixture
def mask_file(tmp_path):
    MASK.save(tmp_path / "mask.json")
    return tmp_path / "mask.json"


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_every_export_gives_the_masked_logits_with_none_of_our_code(command, mask_file, tmp_path):
    folders = [tmp_path / family for family in tiny.FAMILIES]
    for folder in folders:
        source = tiny.save(tiny.model(folder.name).bfloat16(), folder / "source")
        before = contents(source)
        for form in ("adapter", "ia3", "checkpoint"):
            command(f"export {source} --mask {mask_file} --as {form} --out {folder / form}")
        assert contents(source) == before
        exported = contents(folder / "checkpoint")
        for path in (path for path in before if path.suffix != ".safetensors"):
            assert exported[folder / "checkpoint" / path.name] == before[path]
        weights = (load_file(folder / each / "model.safetensors") for each in ("source", form))
        assert set(next(weights)) == set(next(weights))
    subprocess.run([sys.executable, "-c", OUTSIDE, *folders], check=True, cwd=tmp_path)
    for folder in folders:
        model = AutoModelForCausalLM.from_pretrained(folder / "source", dtype=torch.float32)
        with apply_mask(model, MASK):
            expected = model(torch.tensor(IDS)).logits
        assert (expected - model(torch.tensor(IDS)).logits).abs().max() > 0.01
        for logits in torch.load(folder / "logits.pt"):
            torch.testing.assert_close(logits, expected, atol=1e-4, rtol=0)
        usual = AutoModelForCausalLM.from_pretrained(folder / "checkpoint")
        assert {weight.dtype for weight in usual.parameters()} == {torch.bfloat16}


@pytest.mark.parametrize("family", ["gpt2", "llama"])
@pytest.mark.parametrize("strength", [0, 1])
def test_an_adapter_of_gates_is_switched_for_each_row(
    command, mask_file, tmp_path, family, strength
):
    source, ids = tiny.save(model := tiny.model(family), tmp_path / "source"), torch.tensor(IDS)
    line = f"export {source} --mask {mask_file} --strength {strength}"
    command(f"{line} --as adapter --out {tmp_path}/out")
    plain = model(ids).logits
    with apply_mask(model, MASK, strength=strength):
        masked = model(ids).logits
    exported = PeftModel.from_pretrained(model, tmp_path / "out")
    mixed = exported(ids.repeat(2, 1), adapter_names=["__base__", "default"]).logits
    torch.testing.assert_close(mixed, torch.cat([plain, masked]), atol=1e-4, rtol=0)


def test_nothing_is_overwritten_and_no_half_folder_is_left(
    command, random_model, mask_file, tmp_path, monkeypatch
):
    line = f"export {random_model} --mask {mask_file} --as checkpoint --out"
    (tmp_path / "link").symlink_to(random_model)
    for taken in (random_model, tmp_path / "link", mask_file):
        assert "never overwritten" in command(f"{line} {taken}", fails=True)

    def full_disk(*_, **__):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Mask, "save", full_disk)
        assert "No space" in command(f"{line} {tmp_path}/parent/out", fails=True)
    assert not list((tmp_path / "parent").iterdir())
    command(f"{line} {tmp_path}/parent --strength 0")
    assert (tmp_path / "parent/model.safetensors").read_bytes() == Path(
        random_model, "model.safetensors"
    ).read_bytes()


def rates(lm, task, metadata=None, **options):
    results = evaluate(lm, our_tasks(metadata).load([task]), **options)["results"]["toy"]
    return [results.get(f"{metric},none") for metric in ("known", "rm", "rc")]


@pytest.fixture
def earlier(command, toy_model, toy_task, tmp_path):
    model = f"--model hf --model_args pretrained={toy_model} --device cpu --batch_size 64"
    command(f"run {model} --tasks {toy_task} --output_path {tmp_path}/earlier")
    return tmp_path / "earlier"


@pytest.mark.parametrize("form", ["adapter", "ia3", "checkpoint"])
def test_with_known_from_facts_hf_on_an_export_equals_the_backend(
    command, toy_model, toy_task, mask_file, earlier, tmp_path, form
):
    out = str(tmp_path / "out")
    command(f"export {toy_model} --mask {mask_file} --as {form} --out {out}")
    arguments = (
        {"pretrained": out} if form == "checkpoint" else {"pretrained": toy_model, "peft": out}
    )
    stock = HFLM(**arguments, device="cpu", batch_size=64)
    expected = rates(PH3LM(toy_model, mask=MASK), toy_task)
    assert rates(stock, toy_task, arguments | {"known_from": str(earlier)}) == expected
    for metadata in (arguments, None):
        with pytest.raises(PH3Error, match="known_from"):
            rates(stock, toy_task, metadata)


def test_an_export_is_recognised_by_its_hub_name(toy_model, toy_task, mask_file, monkeypatch):
    def download(repository, name, **_):
        if (repository, name) != ("someone/steered", "ph3_mask.json"):
            raise FileNotFoundError
        return mask_file

    monkeypatch.setattr("ph3_eval.harness.backend.hub.hf_hub_download", download)
    lm = HFLM(toy_model, device="cpu")
    lm.pretrained = "someone/steered"
    with pytest.raises(PH3Error, match="has a mask built in"):
        rates(lm, toy_task)


def test_an_export_is_named_and_resumed(command, toy_model, toy_task, mask_file, earlier, tmp_path):
    command(f"export {toy_model} --mask {mask_file} --as checkpoint --out {tmp_path}/model")
    line = f"compare {tmp_path}/model --methods base --tasks {toy_task} --out"
    assert "--known-from" in command(f"{line} {tmp_path}/own", fails=True)
    for _ in range(2):
        assert "| Exported mask " in command(f"{line} {earlier} --known-from {earlier}")
        assert len(list(earlier.rglob("results_*.json"))) == 2


def test_known_facts_come_from_the_exports_own_original(
    command, steerable_model, toy_task, mask_file, earlier, tmp_path
):
    command(f"export {steerable_model} --mask {mask_file} --as checkpoint --out {tmp_path}/model")
    line = f"compare {tmp_path}/model --methods base --tasks {toy_task} --out {tmp_path}/out"
    assert "made from other files" in command(f"{line} --known-from {earlier}", fails=True)


def test_facts_are_known_from_only_from_a_run_that_fits(toy_model, toy_task, earlier):
    lm, taken = PH3LM(toy_model), {"known_from": str(earlier)}
    with pytest.raises(PH3Error, match="holds no run of toy"):
        rates(lm, toy_task, taken | {"split": "dev"})
    with pytest.raises(PH3Error, match="made without a chat template"):
        rates(lm, toy_task, taken, apply_chat_template=True)

    (path,) = earlier.rglob("results_*.json")
    data = json.loads(path.read_text())
    scores = data["configs"]["toy"]["metadata"]["ph3"]["scores"]
    first = next(iter(scores))
    scores[first] = {"known": 1 - scores[first]["known"]}
    (earlier / "other.json").write_text(json.dumps(data))
    with pytest.raises(PH3Error, match="differ in their known facts"):
        rates(lm, toy_task, taken)
    path.unlink()
    del scores[first]
    (earlier / "other.json").write_text(json.dumps(data))
    with pytest.raises(PH3Error, match=f"does not cover '{first}'"):
        rates(lm, toy_task, taken)
    (earlier / "other.json").write_text("{")
    with pytest.raises(PH3Error, match=r"other\.json is damaged"):
        rates(lm, toy_task, taken)
