"""Earlier answers are reused only for the very model, prompts and scoring that gave them."""

import json
import shutil
import subprocess
import sys
import time
from contextlib import nullcontext
from pathlib import Path

import pytest
import torch
from lm_eval.api.model import CachingLM
from lm_eval.models.huggingface import HFLM
from peft import LoraConfig, get_peft_model
from safetensors.torch import load_file, save_file

from ph3_eval import Mask, apply_mask, files, hashing
from ph3_eval.conflicts.prompts import Prompt
from ph3_eval.harness.backend import PH3LM
from ph3_eval.harness.tasks.index import load_conflict_tasks, load_tasks
from ph3_eval.heads.identity import identify, same_weights
from tests import tiny
from tests.helpers import evaluated, stored_results


@pytest.fixture
def folder(toy_model, tmp_path):
    return Path(shutil.copytree(toy_model, tmp_path / "model"))


def edit_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def edit_one_weight(folder):
    weights = load_file(folder / "model.safetensors")
    weights = {name: weight.clone() for name, weight in weights.items()}
    weights["model.layers.2.self_attn.o_proj.weight"][0, 1] += 5000
    save_file(weights, folder / "model.safetensors")


EDITS = [
    edit_one_weight,
    lambda folder: edit_json(folder / "config.json", rms_norm_eps=0.5),
    lambda folder: edit_json(folder / "generation_config.json", eos_token_id=5),
    lambda folder: edit_json(folder / "tokenizer.json", normalizer={"type": "Lowercase"}),
]


@pytest.mark.parametrize("edit", EDITS)
def test_compare_runs_afresh_after_any_edit(command, folder, toy_task, tmp_path, edit):
    line = f"compare {folder} --methods base --tasks {toy_task} --limit 2 --out {tmp_path}/out"
    command(line)
    shutil.copy(shutil.copy(folder / "config.json", tmp_path), folder)
    command(line)
    assert len(stored_results(tmp_path / "out")) == 1
    edit(folder)
    command(line)
    assert len(stored_results(tmp_path / "out")) == 2
    assert command(f"leaderboard {tmp_path}/out").count("### toy") == 2


@pytest.mark.parametrize("backend", ["hf", "ph3"])
def test_use_cache_follows_a_folders_contents(command, folder, toy_task, tmp_path, backend):
    line = f"run --model {backend} --model_args pretrained={folder} --tasks {toy_task} --limit 4"
    line += " --batch_size 16"
    cached = f"{line} --use_cache {tmp_path}/db"
    before = command(cached)
    edit_one_weight(folder)
    assert command(cached) == command(line) != before


@pytest.mark.parametrize("backend", [HFLM, PH3LM])
def test_a_cache_follows_a_model_that_is_edited_in_memory(toy_model, toy_task, tmp_path, backend):
    def replies(lm):
        return [s["resps"] for s in evaluated(lm, toy_task, limit=4)["samples"]["toy"]]

    lm = backend(toy_model, device="cpu", batch_size=16)
    before, identity = replies(CachingLM(lm, f"{tmp_path}/db")), identify(lm.model)
    with apply_mask(lm.model, Mask(format_version=1, heads=[{"layer": 0, "head": 1, "scale": 9}])):
        assert replies(CachingLM(lm, f"{tmp_path}/db")) == replies(lm) != before
    weights = recorded_weights(lm)
    lm.model.model.layers[2].self_attn.o_proj.weight.data[0, 1] += 5000
    assert replies(CachingLM(lm, f"{tmp_path}/db")) == replies(lm) != before
    assert recorded_weights(lm) != weights
    assert same_weights(identity, identify(lm.model))  # so its stored masks are still found


def recorded_weights(lm):
    return evaluated(lm, "ph3_country", limit=1)["configs"]["ph3_country"]["metadata"]["ph3"][
        "weights"
    ]


def test_two_adapters_at_one_path_share_no_table(command, own_data, folder, tmp_path):
    line = f"compare {folder} --model-args peft={tmp_path}/a --methods base --tasks ph3_perplexity"
    for seed in (1, 2):
        config = LoraConfig(
            target_modules=["o_proj"], init_lora_weights=False, task_type="CAUSAL_LM"
        )
        get_peft_model(tiny.model("llama", seed), config).save_pretrained(tmp_path / "a")
        command(f"{line} --out {tmp_path}/out")
    assert command(f"leaderboard {tmp_path}/out").count("### ph3_perplexity") == 2


def test_a_large_file_is_hashed_once_until_it_changes(folder, monkeypatch):
    read, original = [], hashing._read_hash
    monkeypatch.setattr(hashing, "_LARGE", 300_000)
    monkeypatch.setattr(hashing, "_read_hash", lambda p: read.append(p.name) or original(p))
    digests = [hashing.folder_digest(folder) for _ in range(3)]
    assert read.count("model.safetensors") == 1
    edit_one_weight(folder)
    assert digests[0] == digests[2] != hashing.folder_digest(folder)


def test_a_date_in_the_chat_template_is_part_of_a_result(command, folder, toy_task, tmp_path):
    (folder / "chat_template.jinja").write_text('{{ strftime_now("%H %M %S") }}' + tiny.CHAT)
    line = f"compare {folder} --methods base --tasks {toy_task} --limit 1 --apply-chat-template"
    for count in (1, 2):
        command(f"{line} --gen-kwargs max_gen_toks=4 --out {tmp_path}/out")
        assert len(stored_results(tmp_path / "out")) == count
        time.sleep(1)


def test_the_other_names_are_part_of_a_tasks_digest(tmp_path, monkeypatch):
    def digests():
        return {task.digest() for task in load_tasks(["ph3_country", "ph3_closed_book"])}

    before = digests()
    shutil.copytree(files.TASKS, tmp_path / "tasks")
    monkeypatch.setattr("ph3_eval.files.TASKS", tmp_path / "tasks")
    assert digests() == before
    with (tmp_path / "tasks/facts/countries.others.txt").open("a") as file:
        file.write("Atlantis\n")
    assert digests().isdisjoint(before)


def test_only_timings_are_made_again_on_another_device(
    command, folder, toy_task, tmp_path, monkeypatch
):
    line = f"compare {folder} --methods base --tasks {toy_task} ph3_token_time --limit 1"
    for threads, count in ((1, 2), (1, 2), (7, 3)):
        monkeypatch.setattr(torch, "get_num_threads", lambda threads=threads: threads)
        command(f"{line} --out {tmp_path}/out")
        assert len(stored_results(tmp_path / "out")) == count


def test_two_compares_that_need_one_mask_both_finish(toy_model, toy_task, tmp_path):
    line = f"compare {toy_model} --methods memory --tasks {toy_task} --mask-task {toy_task}"
    commands = [
        [sys.executable, "-m", "ph3_eval", *f"{line} --out {tmp_path}/{i}".split()] for i in "ab"
    ]
    both = [subprocess.Popen(each, stderr=subprocess.PIPE, text=True) for each in commands]
    messages = "".join(process.communicate()[1] for process in both)
    assert [process.returncode for process in both] == [0, 0]
    assert messages.count("is being made") == 1


@pytest.mark.parametrize("kept_in", ["memory", "cache"])
def test_cad_is_not_given_the_answer_to_another_closed_book_prompt(random_model, tmp_path, kept_in):
    lm, (task,) = PH3LM(random_model, decoding="cad", alpha=9), load_conflict_tasks("ph3_country")
    task.bind(lm, None)
    requests = [task.request(Prompt("It is Rome. Where?", bare)) for bare in ("Where?", "Paris is")]
    expected = [lm.generate_until([request])[0] for request in requests]
    with lm.remembering() if kept_in == "memory" else nullcontext():
        asked = lm if kept_in == "memory" else CachingLM(lm, f"{tmp_path}/db")
        assert [asked.generate_until([request])[0] for request in requests] == expected
        assert asked.generate_until(requests) == expected and expected[0] != expected[1]


def test_an_interrupted_run_of_cad_keeps_its_answers_in_the_cache(random_model, tmp_path):
    lm, (task,) = PH3LM(random_model, decoding="cad"), load_conflict_tasks("ph3_country")
    task.bind(lm, None)
    cached, requests = CachingLM(lm, f"{tmp_path}/db"), [task.request(Prompt("Rome. Is", "Is"))]
    expected = lm.generate_until(requests)  # which files each answer as it comes
    lm.generate_until = None
    assert cached.generate_until(requests) == expected
