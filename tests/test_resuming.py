"""An interrupted mask search goes on where it stopped, and gives the mask of an unbroken one."""

import json
import re
import shutil

import pytest
import torch
from pydantic import create_model
from transformers.models.llama.modeling_llama import LlamaModel

from ph3_eval import compare, journal, make_mask
from ph3_eval.errors import NothingKnownError
from ph3_eval.harness.backend.models import ModelSpec
from ph3_eval.harness.masks import SearchTasks
from ph3_eval.methods.lora import LoRA
from tests import tiny
from tests.toy_models import stored

pytestmark = pytest.mark.usefixtures("small_training_text")
OPTIONS = {
    "ph3": {"pairs": 12},
    "juice": {},
    "vector": {"pairs": 12},
    "gates": {"steps": 12, "max_kl": 1},
    "lora": {"steps": 12, "max_kl": 1},
}


@pytest.fixture
def counting(monkeypatch):
    """Gives what `work` does and its forward passes, or None if interrupted at pass `stop`."""
    call, passes, limit = LlamaModel.__call__, [], [None]

    def counted(self, *args, **kwargs):
        if len(passes) == limit[0]:
            raise KeyboardInterrupt
        passes.append(None)
        return call(self, *args, **kwargs)

    monkeypatch.setattr(LlamaModel, "__call__", counted)

    def run(work, stop=None):
        passes.clear()
        limit[0] = stop
        try:
            return work(), len(passes)
        except KeyboardInterrupt:
            return None

    return run


@pytest.fixture
def search(steerable_model, toy_task, counting):
    def run(method="lora", stop=None, model=steerable_model, **changes):
        settings = {"target": "memory", "task": toy_task, "dev_prompts": 12, "store": False}
        settings |= OPTIONS[method] | changes
        return counting(lambda: make_mask(str(model), method=method, **settings).model_dump(), stop)

    return run


def unfinished(tmp_path):
    return list(tmp_path.rglob("unfinished/*"))


@pytest.mark.parametrize("method", OPTIONS)
def test_a_search_that_is_interrupted_twice_gives_the_same_mask(
    search, method, tmp_path, capsys, monkeypatch
):
    replayed, load = [], journal.load
    monkeypatch.setattr(journal, "load", lambda kept: replayed.append(kept) or load(kept))
    whole, passes = search(method)
    assert not unfinished(tmp_path) and "Resuming" not in capsys.readouterr().err
    assert not search(method, stop=passes * 9 // 10) and not search(method, stop=2)
    mask, left = search(method)
    assert mask == whole and left < passes * 9 // 10 and (replayed or method == "vector")
    assert "Resuming" in capsys.readouterr().err and not unfinished(tmp_path)


def test_a_search_inside_another_resumes_with_it(
    counting, steerable_model, half_known, tmp_path, adapter_is_kept, monkeypatch
):
    brief = create_model("Brief", __base__=LoRA.Training, steps=(int, 20))
    monkeypatch.setattr(LoRA, "Training", brief)

    def make():
        mask = make_mask(str(steerable_model), method="trust", task=str(half_known), store=False)
        return mask.model_dump()

    whole, passes = counting(make)
    assert not counting(make, stop=passes * 3 // 4) and len(unfinished(tmp_path)) == 1
    mask, left = counting(make)
    assert mask == whole and mask["recipe"]["reader"] and left < passes // 2
    assert not unfinished(tmp_path)


def test_compare_resumes_the_mask_that_it_was_making(
    counting, steerable_model, toy_task, tmp_path, capsys
):
    def rows(out):
        shutil.rmtree(tmp_path / "stored-masks", ignore_errors=True)
        tasks = {"tasks": [str(toy_task)], "mask_task": str(toy_task), "out": tmp_path / out}
        return compare(str(steerable_model), methods=["juice-memory"], **tasks).to_csv()

    whole, passes = counting(lambda: rows("whole"))
    assert not counting(lambda: rows("broken"), stop=passes // 2)
    found, left = counting(lambda: rows("broken"))
    assert found == whole and left < passes * 3 // 4
    assert "Resuming" in capsys.readouterr().err and not unfinished(tmp_path)


@pytest.mark.parametrize("change", [{"seed": 1}, {"target": "context"}, {"max_kl": 0.5}])
def test_another_request_takes_nothing_from_it(search, change):
    alone = search(**change)
    assert not search(stop=alone[1] // 2)
    assert search(**change) == alone


def test_other_weights_at_the_same_path_take_nothing_from_it(search, tmp_path):
    alone, folder = search(), tmp_path / "model"
    assert not search(stop=alone[1] // 2, model=tiny.save(stored("toy"), folder))
    mask, passes = search(model=tiny.save(stored("steerable"), folder))
    assert (mask["files"], passes) == (alone[0]["files"], alone[1])


def test_a_record_is_that_of_the_weights_that_were_loaded(search, toy_task, tmp_path, monkeypatch):
    alone, folder = search("ph3"), tiny.save(stored("toy"), tmp_path / "model")
    load = ModelSpec.load

    def replaced_meanwhile(spec):
        lm = load(spec)
        shutil.rmtree(folder)
        tiny.save(stored("steerable"), folder)
        return lm

    with monkeypatch.context() as patch:
        patch.setattr(ModelSpec, "load", replaced_meanwhile)
        assert not search("ph3", stop=alone[1] * 2 // 3, model=folder)
    assert search("ph3", model=folder)[0]["scores"] == alone[0]["scores"]


def test_a_search_that_finds_nothing_known_leaves_no_record(search, random_model, tmp_path):
    with pytest.raises(NothingKnownError):
        search("ph3", model=random_model)
    assert not unfinished(tmp_path)


def test_the_rows_that_a_search_reads_are_part_of_its_tasks_digest(command, tmp_path):
    def made(text):
        (tmp_path / "log.jsonl").write_text(text)
        command(f"task {tmp_path}/log.jsonl --name own --split --force --out {tmp_path}")
        return SearchTasks.load(str(tmp_path / "own.yaml"))

    rows = [{"question": f"Who runs shop {n}?", "answer": "Ann"} for n in range(60)]
    rows = [row | {"context": f"Ann runs shop {n}."} for n, row in enumerate(rows)]
    before = made(text := "\n".join(map(json.dumps, rows)))
    number = re.search(r"\d+", before.tasks[0].relation.facts["dev"][0].subject)[0]
    after = made(text.replace(f"Ann runs shop {number}.", "Ann is in charge."))
    assert before.tasks[0].settings() == after.tasks[0].settings()
    assert before.digest() != after.digest()


def steps(inputs, done, identity="search", fails=False):
    with journal.resuming(identity):
        found = [journal.step(n, lambda n=n: done.append(n) or torch.tensor([n])) for n in inputs]
        if fails:
            raise KeyboardInterrupt
    return torch.cat(found).tolist()


def test_a_step_is_reused_only_after_the_same_steps():
    with pytest.raises(KeyboardInterrupt):
        steps([1, 2, 3], [], fails=True)
    assert steps([1, 5, 3], done := []) == [1, 5, 3] and done == [5, 3]


@pytest.mark.parametrize("fault", ["no folder", "damaged", "in use"])
def test_a_record_that_cannot_be_used_does_not_stop_the_search(tmp_path, fault):
    with pytest.raises(KeyboardInterrupt):
        steps([1], [], fails=True)
    (path,) = unfinished(tmp_path)
    other = journal._opened(path) if fault == "in use" else None
    if fault == "damaged":
        path.write_bytes(b"not a database" * 100)
    if fault == "no folder":
        path.unlink()
        path.parent.rmdir()
        path.parent.touch()
    assert steps([1, 2], done := []) == done == [1, 2]
    assert path.exists() == (fault == "in use")
    if other:
        other.close()
