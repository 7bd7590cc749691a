import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from ph3_eval import Mask
from ph3_eval.harness.backend import PH3LM
from ph3_eval.harness.comparing.plan import read_plan
from ph3_eval.methods.choice import parse_methods
from tests import tiny
from tests.toy import TRUTH, records, write_task

CONFIGS = Path(__file__).parents[1] / "configs"


def results(folder):
    return {
        path: path.stat().st_mtime_ns
        for path in folder.rglob("results_*.json")
        if ".draft" not in str(path)
    }


def test_method_names():
    given = ["ph3", "memory", "context:k=3+prompt", "cad:alpha=0.5", "gates:strength=0.5"]
    assert [
        (c.text, c.method.name, c.target, c.options.model_dump(exclude_unset=True), bool(c.plus))
        for c in parse_methods(given)
    ] == [
        ("memory", "ph3", "memory", {}, False),
        ("context", "ph3", "context", {}, False),
        ("context:k=3+prompt", "ph3", "context", {"k": 3}, True),
        ("cad:alpha=0.5", "cad", "context", {"alpha": 0.5}, False),
        ("gates-memory:strength=0.5", "gates", "memory", {"strength": 0.5}, False),
        ("gates-context:strength=0.5", "gates", "context", {"strength": 0.5}, False),
    ]


def test_the_papers_configuration_runs_on_a_stand_in(
    command, toy_model, toy_task, tmp_path, monkeypatch
):
    assert [len(each.models) for each in read_plan(CONFIGS / "paper.yaml", {})] == [8, 3]
    loads, load = [], PH3LM.__init__
    monkeypatch.setattr(PH3LM, "__init__", lambda *a, **k: loads.append(1) or load(*a, **k))
    (tmp_path / "nq.json").write_text(json.dumps(records()))
    table = command(
        f"compare {toy_model} --config {CONFIGS}/paper.yaml --limit 2 --mask-task {toy_task} "
        f"--nq-file {tmp_path}/nq.json --out {tmp_path}/out"
    )
    assert len(loads) == 1
    assert len(list((tmp_path / "stored-masks").rglob("*.json"))) == 4
    assert len(list((tmp_path / "out").glob("[!.]*/*/*/results_*.json"))) == 5 * 10 + 8
    assert table.count("| Base ") == table.count("| CAD (alpha=") == 6
    assert "| PH3 (k=3, made on toy) + Prompt" in table
    assert command(f"leaderboard {tmp_path}/out") == table


@pytest.mark.parametrize("path", sorted(CONFIGS.iterdir()), ids=lambda path: path.name)
def test_every_configuration_is_valid(path):
    assert all(each.models for each in read_plan(path, {}))


@pytest.mark.usefixtures("small_training_text")
def test_all_makes_and_runs_every_method(command, toy_model, tmp_path, monkeypatch):
    unknown = {f"X{a}{b}n": "Kyiv" for a in "xqwv" for b in "xqwvn"}  # `trust` needs both kinds
    toy_task = write_task(tmp_path, TRUTH | unknown)
    monkeypatch.setattr("ph3_eval.methods.gates.training.EXAMPLE_TOKENS", 1)
    monkeypatch.setattr("ph3_eval.methods.lora.training.EXAMPLE_TOKENS", 1)
    table = command(
        f"compare {toy_model} --methods all --tasks {toy_task} --mask-task {toy_task} "
        f"--limit 2 --out {tmp_path}/out"
    )
    assert len(list((tmp_path / "stored-masks").glob("*/*.json"))) == 14
    names = "Gates", "JuICE", "Random", "Vector", "LoRA"
    assert {table.count(f"| {name} (") for name in names} == {2}
    assert {table.count(f"| {name} (") for name in ("GRD", "Confidence", "Trust")} == {1}
    assert "Gates (made on toy) → memory" in command(f"leaderboard {tmp_path}/out --format html")


def test_only_results_with_the_same_settings_are_reused(command, toy_model, toy_task, tmp_path):
    def save_mask(head):
        Mask(format_version=1, heads=[{"layer": 0, "head": head, "scale": 0}]).save(
            tmp_path / "m.json"
        )

    task = tmp_path / "toy.yaml"
    task.write_text(Path(toy_task).read_text())
    save_mask(0)
    line = (
        f"compare {toy_model} --methods base {tmp_path}/m.json --tasks {task} --out {tmp_path}/out"
    )
    table, first = command(line), results(tmp_path / "out")
    assert command(f"leaderboard {tmp_path}/out") == table
    assert command(line) == table and results(tmp_path / "out") == first
    for count, flags in enumerate(["--limit 3", "--dtype bfloat16", "--apply-chat-template"], 2):
        command(f"{line} {flags}")
        assert len(results(tmp_path / "out")) == 2 * count
    save_mask(1)
    command(line)
    assert len(results(tmp_path / "out")) == 9
    task.write_text(task.read_text().replace("The capital", "A capital"))
    command(line)
    assert len(results(tmp_path / "out")) == 11


def test_a_killed_run_goes_on_to_the_same_table(command, toy_model, toy_task, tmp_path):
    line = f"compare {toy_model} --tasks {toy_task} --mask-task {toy_task} --out {tmp_path}"
    process = subprocess.Popen([sys.executable, "-m", "ph3_eval", *f"{line}/broken".split()])
    while len(list(tmp_path.glob("broken/*/*/[!.]*/results_*"))) < 3 and process.poll() is None:
        time.sleep(0.005)
    process.kill()
    assert process.wait() == -signal.SIGKILL
    done = results(tmp_path / "broken")
    assert 3 <= len(done) < 10
    assert command(f"{line}/broken") == command(f"{line}/whole")
    assert done.items() <= results(tmp_path / "broken").items()


def test_a_model_named_by_a_relative_path_is_resumed_and_listed(
    command, toy_model, toy_task, tmp_path, monkeypatch
):
    monkeypatch.chdir(Path(toy_model).parent)
    line = f"compare ./toy-model --methods base --tasks {toy_task} --out {tmp_path}"
    assert command(line) == command(line) == command(f"leaderboard {tmp_path}")
    assert len(results(tmp_path)) == 1


def test_a_stored_mask_of_another_task_does_not_stand_in(command, toy_model, toy_task, tmp_path):
    command(f"mask {toy_model} --task {toy_task} --target memory --k 25")
    line = f"compare {toy_model} --methods memory --tasks {toy_task} --out {tmp_path}/out"
    assert "PH3 (k=25, made on toy)" in command(line)
    assert "not made on ph3_country" in command(f"{line} --mask-task ph3_country", fails=True)


@pytest.mark.parametrize("family", ["bloom", "lfm2"])
def test_cad_is_compared_on_a_model_that_cannot_be_packed(command, tmp_path, family):
    model = tiny.save(
        tiny.build(family) if family == "bloom" else tiny.model(family), tmp_path / "m"
    )
    line = f"compare {model} --methods cad:alpha=1 adacad --tasks ph3_closed_book --limit 1"
    table = command(f"{line} --out {tmp_path}/out")
    assert "| CAD (alpha=1) " in table and "| AdaCAD " in table
