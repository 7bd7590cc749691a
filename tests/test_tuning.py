"""One routine chooses every method's settings."""

import json
import math
import random
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from ph3_eval import files, load_mask
from ph3_eval.harness.loading import load_study
from ph3_eval.harness.masks import SearchTasks
from ph3_eval.methods import Axis
from ph3_eval.methods.choice import parse_method
from ph3_eval.methods.making import tune_options
from ph3_eval.methods.selection import Selector
from ph3_eval.search.dev import Dev
from ph3_eval.search.practice import varied_facts
from ph3_eval.search.tuning import ascend, best, tune
from tests.helpers import recording, stored_results


def climbed(rate, *axes):
    rates = ascend(rate, list(axes))
    return max(rates, key=rates.get), rates


@pytest.mark.parametrize("seed", range(20))
def test_the_search_reaches_a_peak_inside_or_outside_the_grid(seed):
    rng = random.Random(seed)
    peak = rng.randint(0, 11), 2.0 ** rng.randint(-4, 6)
    axes = Axis(range(3, 6), (0, 30)), Axis((0.5, 1.0, 2.0), (1 / 16, 64))
    found, rates = climbed(lambda s: -abs(s[0] - peak[0]) - abs(math.log(s[1] / peak[1])), *axes)
    assert found == peak and len(rates) < 45


def test_a_grid_is_not_widened_for_a_tie_or_past_its_bounds():
    values = (0.5, 1.0, 2.0)
    assert len(climbed(lambda _: 1.0, Axis(values, (0, 99)))[1]) == 3
    assert climbed(lambda s: s[0], Axis(values))[0] == (2,)
    assert climbed(lambda s: s[0], Axis(values, (0, 6)))[0] == (6,)


@pytest.mark.parametrize("seed", range(30))
def test_dropping_what_is_clearly_behind_finds_what_a_full_search_finds(seed):
    rng = random.Random(seed)
    chances = [rng.random() for _ in range(7)]
    answers = [["memory" if rng.random() < p else "other" for _ in range(200)] for p in chances]

    class Scripted(Dev):
        counts = {"dev_prompts_used": 200}

        def __init__(self):
            self.asked, self._target, self._wanted = {}, "memory", ["memory"] * 200

        def verdicts(self, steering, count=None):
            self.asked[steering] = max(self.asked.get(steering, 0), count or 200)
            return answers[steering][:count]

    dev = Scripted()
    trials = tune(dev, "memory", {"i": Axis(range(7))}, lambda i: i)
    assert best(trials, "memory").setting["i"] == max(
        range(7), key=lambda i: answers[i].count("memory")
    )
    assert sum(dev.asked.values()) < 7 * 200


def test_dev_facts_counts_the_facts_that_were_used(steerable_model, toy_task):
    study = load_study(steerable_model, toy_task)
    assert len(study.known("dev")) > 2
    assert Dev([study], "memory", 2, seed=0).counts == {"dev_prompts_used": 2, "dev_facts": 2}
    # Two tasks may ask about one fact.
    twice = Dev([study, replace(study, task="again")], "memory", 4, seed=0)
    assert twice.counts == {"dev_prompts_used": 4, "dev_facts": 2}


def test_cad_meets_the_dev_prompts_that_masks_do(
    command, toy_model, toy_task, tmp_path, monkeypatch
):
    met, rates = [], Dev.rates
    monkeypatch.setattr(Dev, "rates", lambda dev, *a: met.append(dev._conflicts) or rates(dev, *a))
    line = f"compare {toy_model} --tasks {toy_task} --mask-task {toy_task} --out {tmp_path}/out"
    table = command(f"{line} --methods cad context")
    assert len({tuple(conflict.prompt() for _, conflict in each) for each in met}) == 1
    trials = json.loads(next((tmp_path / "out" / ".dev").iterdir()).read_text())["trials"]
    alpha = max(trials, key=lambda trial: trial["rates"]["rc"])["setting"]["alpha"]
    assert f"| CAD (alpha={alpha:g}, made on toy) " in table and "Made on" in table
    assert stored_results(tmp_path / "out" / "cad")[0]["config"]["ph3"]["alpha"] == alpha
    met.clear()
    assert command(f"{line} --methods cad context") == table and not met


def test_tuning_asks_about_no_test_fact(toy_model, toy_task):
    study, prompts = recording(load_study(toy_model, toy_task))
    assert len(tune_options(parse_method("cad"), Selector(study.model), [study])[0]) >= 3
    assert prompts and not [
        f for f in study.relation.facts["test"] if f" {f.subject}?" in str(prompts)
    ]


def test_pruning_can_be_made_on_a_group(command, toy_model, toy_task, tmp_path):
    text = Path(toy_task).read_text()
    for name in ("one", "two"):
        (tmp_path / f"{name}.yaml").write_text(text.replace("task: toy", f"task: {name}"))
    (tmp_path / "both.yaml").write_text("group: both\ntask: [one, two]\n")
    command(f"mask {toy_model} --target memory --task {tmp_path}/both.yaml --out {tmp_path}/m.json")
    assert load_mask(tmp_path / "m.json").recipe["task"] == "both"


def test_a_task_added_to_the_group_keeps_its_name_and_the_practice_material(tmp_path, monkeypatch):
    tasks = shutil.copytree(files.TASKS, tmp_path / "tasks")
    group = tasks / "ph3_conflicts.yaml"
    group.write_text(group.read_text().replace("task:\n", "task:\n  - task: ph3_two_contexts\n", 1))
    monkeypatch.setattr("ph3_eval.harness.tasks.index.TASKS", tasks)
    found = SearchTasks.load("ph3_conflicts")
    assert (found.name, len(found.tasks)) == ("ph3_conflicts", 6)
    assert all(
        varied_facts({task.task_name: task.relation for task in found.tasks}).values() or [0]
    )
