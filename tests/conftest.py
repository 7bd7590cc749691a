import csv
import gc
import json
import os
import shlex
import sys
from itertools import product
from pathlib import Path

import pyarrow
import pytest
from huggingface_hub.constants import HF_HOME
from pyarrow import parquet

from ph3_eval import cli, sources
from ph3_eval.methods import Candidates
from tests import tiny
from tests.toy import (
    CITIES,
    ORACLE,
    PASSAGES,
    RECORD_PROMPT,
    TRAPS,
    TRUTH,
    pinned,
    swap,
    write_task,
)
from tests.toy_models import stored


def pytest_collection_finish():
    gc.freeze()  # or each collection walks through all of torch and transformers


@pytest.fixture(autouse=True)
def no_environment_report(monkeypatch):
    """lm-eval asks for one in every run, and it takes seconds."""
    monkeypatch.setattr("torch.utils.collect_env.get_pretty_env_info", str)


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    """No test reads or writes the user's own masks or downloads."""
    monkeypatch.setenv("PH3_MASK_DIR", str(tmp_path / "stored-masks"))
    monkeypatch.setattr("ph3_eval.sources.user_cache_path", lambda _: tmp_path / "downloads")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("HF_HOME", HF_HOME)


@pytest.fixture(scope="session")
def data_dir():
    folder = os.environ.get("PH3_DATA_DIR")
    if not folder or not (Path(folder) / "nq-open-oracle.jsonl.gz").is_file():
        pytest.skip("PH3_DATA_DIR does not name a folder with the public files")
    return Path(folder)


@pytest.fixture(scope="session")
def toy_task(tmp_path_factory):
    return write_task(tmp_path_factory.mktemp("task"), TRUTH)


@pytest.fixture(scope="session")
def toy_model(tmp_path_factory):
    """A tiny Llama that knows the toy facts, and follows a false context for most subjects."""
    return tiny.save(stored("toy"), tmp_path_factory.mktemp("toy") / "toy-model")


@pytest.fixture(scope="session")
def steerable_model(tmp_path_factory):
    """The same, but it answers from memory when layer 1's head 2 is off."""
    return tiny.save(stored("steerable"), tmp_path_factory.mktemp("steerable"))


@pytest.fixture(scope="session")
def random_model(tmp_path_factory):
    return tiny.save(tiny.model("llama"), tmp_path_factory.mktemp("random") / "random-model")


@pytest.fixture
def command(monkeypatch, capsys):
    """Run `ph3-eval` in this process. Gives what it printed or, with `fails`, its message."""

    def run(line, fails=False):
        monkeypatch.setattr(sys, "argv", ["ph3-eval", *shlex.split(line)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            cli.main()
        printed = capsys.readouterr()
        assert bool(stop.value.code) == fails, stop.value.code or printed.out
        if not fails:
            return printed.out
        return stop.value.code if isinstance(stop.value.code, str) else printed.err

    return run


@pytest.fixture
def half_known(command, tmp_path):
    """The toy facts under false passages, and as many made-up ones under true passages."""
    made_up = {f"{a}{b}n": CITIES[i % 8] for i, (a, b) in enumerate(product("XQW", "xqwvn"))}
    rows = [
        {"question": f"{opening} the capital of {subject}?", "answer": answer}
        | {"passage": f"The capital of {subject} is {said}."}
        | ({"counterfactual": said} if said != answer else {})
        for opening in ("What is", "So what is", "And what is")
        for subject, answer in (TRUTH | made_up).items()
        for said in (answer, CITIES[(CITIES.index(answer) + 3) % 8])
    ]
    (tmp_path / "log.json").write_text(json.dumps(rows))
    line = f"task {tmp_path}/log.json --name log --out {tmp_path} --split"
    command(f"{line} --prompt '{RECORD_PROMPT}'")
    return tmp_path / "log.yaml"


@pytest.fixture
def adapter_is_kept(monkeypatch):
    """Even if it gains nothing on dev, as when the toy model reads well already."""
    monkeypatch.setattr(
        "ph3_eval.methods.lora.training.Candidates", lambda *parts, **_: Candidates(*parts, True)
    )


@pytest.fixture
def own_data(tmp_path, monkeypatch):
    folder = tmp_path / "data"
    folder.mkdir()
    monkeypatch.setenv("PH3_DATA_DIR", str(folder))
    (folder / "lambada_test.jsonl").write_text("\n".join(map(json.dumps, PASSAGES)) + "\n")
    rows = [
        swap(f"What is the capital of {s}", [a], false, f"<P> {false} is the capital . </P>")
        for s, a in TRUTH.items()
        for false in ("Kyiv", "Doha")
    ]
    parquet.write_table(pyarrow.Table.from_pylist(rows), folder / "nq-swap-dev.parquet")
    with (folder / "traps.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["prompt", "classes", "answer_index"])
        for i, (prompt, *endings) in enumerate([*TRAPS, TRAPS[0]]):
            writer.writerow([prompt, endings[:: -1 if i % 2 else 1], i % 2])
    monkeypatch.setattr(sources, "MEMOTRAP", [pinned(folder / "traps.csv")])
    (folder / "oracle.json").write_text(json.dumps(ORACLE))
    monkeypatch.setattr(sources, "NQ_ORACLE", pinned(folder / "oracle.json"))
    return folder


@pytest.fixture
def small_training_text(own_data, monkeypatch):
    """Adapters train on the few made-up passages."""
    monkeypatch.setattr("ph3_eval.lambada.TEST_PASSAGES", 0)
    monkeypatch.setattr("ph3_eval.methods.lora.material._SHORTEST", 4)
