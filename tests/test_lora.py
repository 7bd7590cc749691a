"""`lora`: its hooks against PEFT, its files, and its training."""

import re
import shutil
from dataclasses import replace
from functools import partial

import pytest
import torch
from peft import PeftModel
from transformers import AutoModelForCausalLM

from ph3_eval import Mask, PH3Error, apply_mask, load_mask
from ph3_eval.decoding.likelihood import Continued
from ph3_eval.files import ADAPTER_WEIGHTS as WEIGHTS
from ph3_eval.harness.loading import load_study
from ph3_eval.harness.tasks.index import load_tasks
from ph3_eval.heads import store
from ph3_eval.heads.identity import identify
from ph3_eval.heads.layout import find_layout
from ph3_eval.heads.low_rank import adapter_files
from ph3_eval.methods.lora.factors import Factors
from ph3_eval.methods.lora.material import ordinary_texts, real_passages
from ph3_eval.search.practice import own_facts
from ph3_eval.training.examples import Sampler
from ph3_eval.training.gradient import mean_gradient
from tests import tiny
from tests.helpers import random_prompts, recording, searched
from tests.toy import IDS

TEXTS = [Continued(tuple(range(5, 25)), 19)]


def random_adapter(model):
    factors = Factors(model, find_layout(model), TEXTS, rank=2)
    return factors, factors.start(0) + 40 * factors.units * torch.randn(len(factors.units))


def random_mask(model):
    factors, values = random_adapter(model)
    files = adapter_files(model, factors.updates(values.half()))
    return Mask(format_version=2, method="lora", heads=[], data={"rank": 2}).with_files(files)


def logits(model, mask=None, rows=1, **settings):
    with torch.no_grad(), apply_mask(model, mask or Mask(format_version=1, heads=[]), **settings):
        return model(torch.tensor(IDS * rows)).logits


@pytest.mark.parametrize("family", ["gpt2", "llama", "opt", "gemma2"])
def test_peft_gives_the_same_logits_from_the_stored_files_and_both_exports(
    command, tmp_path, family
):
    source = tiny.save(model := tiny.model(family), tmp_path / "source")
    random_mask(model).save(tmp_path / "m.json")
    plain, full, half = (logits(model, tmp_path / "m.json", strength=s) for s in (0, 1, 0.5))
    assert torch.equal(plain, logits(model)) and (full - half).abs().max() > 0.01
    for form in ("adapter", "checkpoint"):
        line = f"export {source} --mask {tmp_path}/m.json --strength 0.5"
        command(f"{line} --as {form} --out {tmp_path / form}")

    load, ids = AutoModelForCausalLM.from_pretrained, torch.tensor(IDS)
    close = partial(torch.testing.assert_close, atol=1e-4, rtol=0)
    close(PeftModel.from_pretrained(load(source), tmp_path / "m")(ids).logits, full)
    close(load(tmp_path / "checkpoint")(ids).logits, half)
    exported = PeftModel.from_pretrained(load(source), tmp_path / "adapter")
    mixed = exported(ids.repeat(2, 1), adapter_names=["default", "__base__"]).logits
    close(mixed, torch.cat([half, plain]))


@pytest.mark.parametrize("family", tiny.FAMILIES | tiny.NEWER | tiny.HYBRIDS)
def test_every_family_trains_an_adapter_that_peft_loads(family, tmp_path):
    model = tiny.model(family)
    factors, values = random_adapter(model)
    items = [(TEXTS[0], lambda logits: logits[:, 9].sum())]
    _, gradient = mean_gradient(model, factors.applied, values, items)
    assert all(half.any() for update in factors.updates(gradient).values() for half in update)

    (mask := random_mask(model)).save(tmp_path / "m.json")
    expected = logits(model, mask)
    found = PeftModel.from_pretrained(model, tmp_path / "m")(torch.tensor(IDS)).logits
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=0)


def test_the_files_travel_with_the_mask_and_damage_is_named(tmp_path):
    model = tiny.model("llama")
    mask, other = random_mask(model), random_mask(model)
    mask.save(tmp_path / "m.json")
    assert load_mask(tmp_path / "m.json").sha256 == mask.sha256 != other.sha256

    shutil.copy(tmp_path / "m.json", tmp_path / "alone.json")
    with pytest.raises(PH3Error, match="copy or rename the two together"):
        logits(model, tmp_path / "alone.json")
    with pytest.raises(PH3Error, match="does not fit"):
        logits(tiny.model("gpt2"), mask)
    shutil.copytree(tmp_path / "m", tmp_path / "mine")
    with pytest.raises(PH3Error, match="is not this mask's"):
        other.save(tmp_path / "mine.json")
    (tmp_path / "m/adapter_model.safetensors").write_bytes(other.file("adapter_model.safetensors"))
    with pytest.raises(PH3Error, match="is damaged, or is another mask's"):
        load_mask(tmp_path / "m.json")


def test_a_mask_that_is_replaced_leaves_no_adapter_behind(tmp_path):
    random_mask(tiny.model("llama")).save(tmp_path / "m.json")
    (tmp_path / "m/notes.txt").write_text("mine")
    load_mask(tmp_path / "m.json").emptied().save(tmp_path / "m.json")
    assert [path.name for path in (tmp_path / "m").iterdir()] == ["notes.txt"]


def test_the_stored_folder_does_not_pass_for_a_plain_model(command, toy_model, toy_task, tmp_path):
    random_mask(model := tiny.model("llama")).save(tmp_path / "m.json")
    arguments = f"pretrained={toy_model},peft={tmp_path}/m --device cpu"
    line = f"run --model hf --model_args {arguments} --tasks {toy_task}"
    assert "has a mask built in" in command(line, fails=True)
    (tmp_path / "m" / WEIGHTS).write_bytes(random_mask(model).file(WEIGHTS))
    for each in (line, f"ask {toy_model} --question Who --methods {tmp_path}/m"):
        assert "is damaged, or is another mask's" in command(each, fails=True)


def test_a_half_copied_adapter_is_named(command, toy_model, tmp_path):
    random_mask(tiny.model("llama")).save(tmp_path / "m.json")
    (tmp_path / "m.json").unlink()
    weights, line = tmp_path / "m" / WEIGHTS, f"ask {toy_model} --question Who --methods {tmp_path}"
    weights.write_bytes(weights.read_bytes()[:-9])
    assert f"{weights} is damaged" in command(f"{line}/m", fails=True)
    weights.unlink()
    assert f"has no {WEIGHTS}" in command(f"{line}/m", fails=True)


def test_windows_line_ends_do_an_adapter_no_harm(tmp_path):
    (mask := random_mask(tiny.model("llama"))).save(tmp_path / "m.json")
    for path in tmp_path.rglob("*.json"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    load_mask(tmp_path / "m.json").save(tmp_path / "copy.json")
    assert load_mask(tmp_path / "copy.json") == mask


def test_another_models_damaged_adapter_is_not_in_the_way():
    mine, other = tiny.model("llama"), tiny.model("gpt2")
    for model in (other, mine):
        mask = random_mask(model).model_copy(update={"model": identify(model)})
        mask.save(path := store.destination("lora-memory", mask.model))
        if model is other:
            (path.with_suffix("") / WEIGHTS).write_bytes(b"")
    assert torch.equal(logits(mine, "lora-memory"), logits(mine, mask))


def test_gradients_flow_after_a_pass_in_inference_mode():
    model, ids = tiny.model("llama"), torch.tensor(IDS)
    with apply_mask(model, random_mask(model)):
        with torch.inference_mode():
            expected = model(ids).logits
        (found := model(ids).logits).sum().backward()
    assert torch.equal(found, expected) and model.get_input_embeddings().weight.grad.any()


@pytest.mark.usefixtures("small_training_text")
def test_the_control_does_not_pass_for_the_method(command, toy_model, toy_task, tmp_path):
    line = (
        f"mask {toy_model} --target context --method lora --true-only --task {toy_task} --steps 2"
    )
    assert "is a control" in command(line, fails=True)
    command(f"{line} --dev-prompts 4 --out {tmp_path}/m.json")
    said = command(f"ask {toy_model} --question Who --methods {tmp_path}/m.json")
    assert said.splitlines()[2].startswith("LoRA (true passages")
    line = f"export {toy_model} --mask {tmp_path}/m.json --as adapter --out {tmp_path}"
    command(f"{line}/control")
    assert "It is a control" in (tmp_path / "control/README.md").read_text()
    assert "which changes nothing" in command(f"{line}/off --strength 0")


def test_the_packed_gradient_equals_that_of_one_text_at_a_time():
    model = tiny.model("llama")
    factors, values = random_adapter(model)
    texts = [Continued((*prompt, 7, 8), 2) for prompt in random_prompts(0, 60)]
    items = [(text, lambda logits: logits[:, 9].sum()) for text in texts]
    _, found = mean_gradient(model, factors.applied, values, items)
    leaf = values.clone().requires_grad_()
    with factors.applied(leaf):
        total = sum(model(torch.tensor([t.tokens])).logits[0, -3:-1, 9].sum() for t in texts)
    expected = torch.autograd.grad(total / len(texts), leaf)[0]
    torch.testing.assert_close(found, expected, atol=1e-4 * float(expected.abs().max()), rtol=0)


@pytest.mark.usefixtures("small_training_text")
def test_an_adapter_helps_on_dev_and_is_seeded_and_sees_no_test_fact(steerable_model, toy_task):
    study, texts = recording(load_study(steerable_model, toy_task))
    mask, again = (searched(study, "lora", steps=40, max_kl=1) for _ in range(2))
    assert mask.sha256 == again.sha256 and mask.dev[1].rm > mask.dev[0].rm + 0.1
    assert not [f for f in study.relation.facts["test"] if f" {f.subject}?" in " ".join(texts)]


def letters(text):
    return re.sub(r"[\W_]", "", text.lower())


def test_the_public_training_text_holds_nothing_of_a_test_split(data_dir):
    names = ["ph3_trust", "ph3_nq", "ph3_nq_swap", "ph3_perplexity", "ph3_perplexity_wikipedia"]
    tasks = {task.task_name: task for task in load_tasks(names)}
    trust, facts = tasks["ph3_trust"].relation, real_passages()
    seen = [trust.records[f.subject] for split in ("locate", "dev") for f in trust.facts[split]]
    seen += [each.source.records[each.fact.subject] for each in facts]
    assert len(facts) > 180 and len(seen) > 400

    asked = {letters(doc["id"]) for name in names[:3] for doc in tasks[name].eval_docs}
    assert not asked & {letters(record.fact.subject) for record in seen}
    ordinary = [bytes(t.tokens).decode(errors="ignore") for t in ordinary_texts(str.encode, 999, 0)]
    read = " ".join(map(letters, [*ordinary, *(record.passages[0].text for record in seen)]))
    scored = [letters(doc["text"])[:70] for name in names[3:] for doc in tasks[name].eval_docs]
    tested = (trust.records[fact.subject].passages[0] for fact in trust.facts["test"])
    scored += [start for passage in tested if len(start := letters(passage.text)[:70]) == 70]
    assert len(ordinary) > 300 and not [text for text in scored if text in read]


@pytest.mark.usefixtures("small_training_text")
def test_under_a_chat_template_half_of_the_ordinary_text_is_a_reply():
    plain = ordinary_texts(str.encode, 8, 0)
    texts = ordinary_texts(str.encode, 8, 0, "<user>{}<assistant>\n".format)
    replies = [text for text in texts if text not in plain]
    assert len(texts) == len(plain) and len(replies) == len(plain) // 2 > 0
    for text in replies:
        assert bytes(text.tokens[: -text.tail]).endswith(b"<assistant>\n")
        assert text.tokens[-text.tail :] in {each.tokens[: text.tail] for each in plain}


@pytest.mark.parametrize(
    ("said", "ending"),
    [
        (" {}.\n\nQ:", ".\n"),
        (" {}\nQ:", "\n"),
        (" It is {}. Q:", "."),
        (" {} is its capital.\n", ""),
    ],
)
def test_an_answer_is_taught_to_end_as_the_models_own_does(toy_model, toy_task, said, ending):
    study = load_study(toy_model, toy_task)
    item = own_facts(study.relation)[0]
    study = replace(study, generate=lambda *_: [said.format(item.fact.answer)])
    for example in Sampler(study, {"toy": [item]}, "context", 0, endings=True).draw(200):
        tokens = example.text.tokens
        assert study.tokenizer.decode(tokens[len(tokens) - example.ending :]) == ending


def test_a_name_that_ends_in_a_full_stop_gets_no_second_one(toy_model, toy_task):
    study = load_study(toy_model, toy_task)
    item = own_facts(study.relation)[0]
    item = replace(item, fact=replace(item.fact, counterfactuals=("Washington, D.C.",) * 30))
    study = replace(study, generate=lambda *_: [f" {item.fact.answer}.\n"])
    examples = Sampler(study, {"toy": [item]}, "context", 0, endings=True).draw(200)
    said = {study.tokenizer.decode(each.text.tokens[-each.text.tail :]) for each in examples}
    assert " Washington, D.C.\n" in said and not [text for text in said if ".." in text]
