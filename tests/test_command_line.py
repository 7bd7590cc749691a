import json
import re
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest
import yaml
from transformers import BertConfig, T5Config

from ph3_eval import Mask
from ph3_eval.harness.backend import PH3LM

ROOT = Path(__file__).parents[1]
GPT2 = "openai-community/gpt2"


def python(line):
    done = subprocess.run([sys.executable, *line.split()], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    return done


def read(folder):
    (path,) = folder.rglob("results_*.json")
    return json.loads(path.read_text())


@pytest.mark.parametrize("arguments", ["--help", "mask --help", "run --help", "path"])
def test_help_needs_no_torch(arguments):
    imported = python(f"-X importtime -m ph3_eval {arguments}").stderr.split()
    assert "typer" in imported and "torch" not in imported


def test_path(command):
    assert (Path(command("path").strip()) / "ph3_conflicts.yaml").is_file()


def test_the_two_lm_eval_lines_and_run_agree_on_gpt2(command, tmp_path):
    flags = f"--limit 5 --batch_size 64 --log_samples --output_path {tmp_path}"
    plain, masked = f"--model_args pretrained={GPT2}", f"--model_args pretrained={GPT2},mask=memory"
    python(f"-m lm_eval --model hf {plain} --include_path tasks --tasks ph3_conflicts {flags}/hf")
    python(f"-m lm_eval --model ph3 {masked} --tasks tasks/ph3_world_capital.yaml {flags}/mask")
    command(f"run --model ph3 {plain} --tasks ph3_conflicts {flags}/run")
    assert read(tmp_path / "run")["results"] == read(tmp_path / "hf")["results"]
    assert len(list((tmp_path / "run").rglob("samples_*.jsonl"))) == 5
    record = read(tmp_path / "mask")["config"]["ph3"]["mask"]
    assert (record["name"], record["made_for"], len(record["sha256"])) == ("memory", GPT2, 64)
    board = command(f"leaderboard {tmp_path}")
    assert board.count("###") == board.count("| Base ") == 6 and board.count("| PH3 (k=") == 1


def test_run_takes_other_tasks_and_lm_evals_flags(command, random_model, tmp_path):
    (tmp_path / "rows.jsonl").write_text('{"text": "The capital of Peru is Lima."}\n')
    (tmp_path / "own.yaml").write_text(
        f"task: own\ndataset_path: json\ndataset_kwargs: {{data_files: {tmp_path}/rows.jsonl}}\n"
        "test_split: train\noutput_type: loglikelihood_rolling\n"
        "doc_to_text: ''\ndoc_to_target: text\n"
    )
    Mask(format_version=1, heads=[{"layer": 0, "head": 0, "scale": 0}]).save(tmp_path / "m.json")
    table = command(
        f"run --model ph3 --model_args pretrained={random_model},mask={tmp_path}/m.json "
        f"--tasks own ph3_country --include_path {tmp_path} --limit 1 --seed 7 "
        f"--use_cache {tmp_path}/db --cache_requests true --output_path {tmp_path}/out"
    )
    assert "bits_per_byte" in table and "known" in table
    assert read(tmp_path / "out")["config"]["torch_seed"] == 7


def test_results_that_cannot_be_written_are_an_error(command, random_model, tmp_path, monkeypatch):
    def full_disk(path, text, **_):
        path.write_bytes(text[:99].encode())
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_text", full_disk)
    line = f"run --model_args pretrained={random_model} --tasks ph3_country --limit 1"
    assert "disk full" in command(f"{line} --output_path {tmp_path}/out", fails=True)
    assert not list((tmp_path / "out").iterdir())


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("mask {model} --target memroy", "memroy"),
        ("mask {model} --target memory --method ph4", "ph4"),
        ("mask {model} --target memory --k 101", "from 0 to 100"),
        ("mask {model} --target memory --k nan", "from 0 to 100"),
        ("mask {model} --target memory --task ph3_contry", "Did you mean 'ph3_country'"),
        ("explain {model} --out {tmp}/out --task ph3_conflicts", "not one conflict task"),
        ("mask {model} --target memory --dtype flaot32", "Did you mean 'float32'"),
        ("mask {model} --target memory --out {tmp}/file/m.json", "Cannot write in"),
        ("mask {model} --target memory --out {tmp}/file", "--force"),
        ("mask {model} --target memory --device gpu", "no available device"),
        (
            "run --model_args pretrained=openai-community/gpt2 --tasks x --apply_chat_template",
            "no chat",
        ),
        ("mask {tmp}/none --target memory", "Cannot load the model"),
        ("mask {tmp}/bert --target memory", "not a causal decoder"),
        ("explain {tmp}/t5 --out {tmp}/out", "not a causal decoder"),
        ("explain {model} --out {tmp}/file/out", "Cannot write in"),
        ("explain {model} --out {tmp}/out --block-window 2", "odd"),
        ("compare", "Name a model"),
        ("compare {model} {tmp}/none --out {tmp}/out", "Cannot load the model"),
        ("compare {model} --methods bsae", "Did you mean 'base'"),
        ("compare {model} --methods memory:k=-1", "from 0 to 100"),
        ("compare {model} --methods base:k=3", "base has no k"),
        ("compare {model} --methods {tmp}/file", "cut short"),
        ("compare {model} --tasks {tmp}/file --out {tmp}/out", "a task file holds keys"),
        ("compare {model} --out {tmp}/file", "Cannot write in"),
        ("compare --config {tmp}/file", "list of comparisons"),
        ("leaderboard {tmp}/none", "does not exist"),
        ("leaderboard {tmp}/bert", "No results"),
        ("run --model_args pretrained={model}", "No task is named"),
        ("run --model_args pretrained={model} --tasks ph3_contry", "ph3_country"),
        ("run --model_args pretrained={model},mask=memory --tasks x", "needs --model ph3"),
        ("run --model ph3 --model_args pretrained={model},mask=mem --tasks x", "no mask file"),
        ("run --model ph3 --model_args pretrained={tmp}/none --tasks x", "Cannot load the model"),
        ("run --model ph4 --tasks x", "ph4"),
        ("run --tasks x --output_path {tmp}/file/out", "Cannot write in"),
    ],
)
def test_bad_input_is_named_before_a_model_is_loaded(
    command, random_model, tmp_path, monkeypatch, line, message
):
    monkeypatch.setattr(PH3LM, "_create_model", lambda *_, **__: pytest.fail("a model was loaded"))
    (tmp_path / "file").write_text("mine")
    BertConfig().save_pretrained(tmp_path / "bert")
    T5Config().save_pretrained(tmp_path / "t5")
    assert message in command(line.format(model=random_model, tmp=tmp_path), fails=True)
    assert (tmp_path / "file").read_text() == "mine"


@pytest.mark.parametrize("argument", ["maks=memory", "peft=/no/such/adapter"])
def test_a_bad_model_argument_gets_a_message(command, random_model, argument):
    line = f"run --model ph3 --model_args pretrained={random_model},{argument} --tasks ph3_country"
    assert "check its arguments" in command(line, fails=True)


def test_the_version_is_one_everywhere(command):
    number = version("ph3-eval")
    assert command("--version") == f"ph3-eval {number}\n"
    assert yaml.safe_load((ROOT / "CITATION.cff").read_bytes())["version"] == number
    assert (ROOT / "CHANGELOG.md").read_text().startswith(f"# Changelog\n\n## {number}\n")


def test_a_run_that_succeeds_prints_nothing_alarming(toy_model, toy_task, tmp_path):
    line = f"-m ph3_eval run --model ph3 --model_args pretrained={toy_model} --tasks {toy_task}"
    done = subprocess.run(
        [sys.executable, *line.split()], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert "|rm " in done.stdout and "Generating" in done.stderr
    assert not re.findall(r"fatal|WARNING|INFO|^ *\d+%\|", done.stderr, re.MULTILINE)
