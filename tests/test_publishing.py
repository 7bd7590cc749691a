"""Results as they are shared, and the leaderboard as LaTeX and as figures."""

import json
import re
import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

from ph3_eval import plot_results
from ph3_eval.harness.comparing.compare import _folder_name
from ph3_eval.labels import Label
from ph3_eval.reports.leaderboard import read_tables
from ph3_eval.reports.overview import overview
from ph3_eval.reports.publishing import _without_paths
from ph3_eval.reports.summary import every_summary
from ph3_eval.reports.tables import numbers
from tests.result_files import CONFLICT, GATES, board, records, write_run
from tests.toy import TRUTH

RELEASED = Path(__file__).parent / "data" / "released" / "results"
NASTY = r"[*] 100% \input{x} $a_b$ & <c> ~^#|"


@pytest.fixture
def compared(command, steerable_model, toy_task, tmp_path, monkeypatch):
    report = "PyTorch version: 2.1\nOS: Secret Linux\nModel name:     Fast CPU\nL2 cache: 1 MiB"
    monkeypatch.setattr(
        "ph3_eval.harness.comparing.compare._environment", lambda: {"pretty_env_info": report}
    )
    line = f"compare {steerable_model} --tasks {toy_task} --mask-task {toy_task}"
    command(f"{line} --methods base cad --out {tmp_path}/results")
    command(f"publish {tmp_path}/results --out {tmp_path}/shared")
    return line


def test_copies_give_the_same_tables_and_hold_no_subject_or_path(
    command, compared, steerable_model, tmp_path
):
    own, shared = (command(f"leaderboard {tmp_path}/{name}") for name in ("results", "shared"))
    assert own.partition("\n")[2] == shared.partition("\n")[2] and "CAD" in shared
    assert re.match(rf"## {Path(steerable_model).name}-\w{{6}}\n", shared)
    paths = [path for path in (tmp_path / "shared").rglob("*") if path.is_file()]
    text = "".join(path.read_text() for path in paths)
    text += "".join(str(path.relative_to(tmp_path)).replace("__", "/") for path in paths)
    assert all(path.suffix == ".json" for path in paths) and '"processor":"Fast CPU"' in text
    assert not [word for word in (*TRUTH, "Secret", str(tmp_path.parent)) if word in text]


@pytest.mark.parametrize("place", ["/home/a/", "./a/", "../a/", "~/a/", "~a/", "C:\\a\\", ".\\a\\"])
def test_a_path_keeps_only_its_last_part_however_it_is_written(place):
    path, name = _without_paths([f"{place}model", "owner/model"])
    assert re.fullmatch(r"model-\w{6}", path) and name == "owner/model"


def test_compare_goes_on_from_copies(command, compared, tmp_path, monkeypatch):
    monkeypatch.setattr("ph3_eval.harness.comparing.compare.evaluate", None)
    monkeypatch.setattr("ph3_eval.harness.comparing.preparing.tune_options", None)
    assert "CAD" in command(f"{compared} --methods base cad --out {tmp_path}/shared")


def test_a_copy_gives_its_known_facts(command, compared, tmp_path):
    tables = (
        command(f"{compared} --methods base --known-from {tmp_path}/{name} --out {tmp_path}/{out}")
        for name, out in (("results", "a"), ("shared", "b"))
    )
    assert len({table.partition("| Method")[2] for table in tables}) == 1


def test_a_new_run_is_paired_with_a_copy(command, tmp_path):
    (own := tmp_path / "own").mkdir()
    write_run(own, records(rm=[0, 1, 0], corrected=[1, 0]))
    command(f"publish {own} --out {tmp_path}/shared")
    for folder in (own, tmp_path / "shared"):
        write_run(folder, records(rm=[1, 1, 0], corrected=[0, 0]), [GATES])
    assert board(own) == board(tmp_path / "shared") and "+33.3" in board(own)


def test_released_results_are_copied_whole_and_copying_again_changes_nothing(command, tmp_path):
    assert "Wrote 8 results" in command(f"publish {RELEASED} --out {tmp_path}/a")
    command(f"publish {tmp_path}/a --out {tmp_path}/b")
    assert board(RELEASED, "csv") == board(tmp_path / "a", "csv")
    for path in (tmp_path / "a").iterdir():
        assert json.loads(path.read_text()) == json.loads((tmp_path / "b" / path.name).read_text())


def test_no_original_is_replaced(command, tmp_path):
    own = shutil.copytree(RELEASED, tmp_path / "own")
    for out, message in ((own, "is in"), (own / "sub", "is in")):
        assert message in command(f"publish {own} --out {out}", fails=True)
    assert "is an original" in command(f"publish {RELEASED} --out {own}", fails=True)
    assert all(p.read_bytes() == (RELEASED / p.name).read_bytes() for p in own.iterdir())
    (tmp_path / "empty").mkdir()
    assert "No results" in command(f"publish {tmp_path}/empty --out {tmp_path}/x", fails=True)


@pytest.fixture
def steered(tmp_path):
    (folder := tmp_path / "results").mkdir()
    runs = {
        (): [0, 0, 0, 1],
        (GATES,): [1, 1, 1, 1],
        (Label("Gates (strength=0.5)", "context"),): [0, 0, 0, 0],
        (Label(NASTY, "memory"),): [0, 0, 1, 1],
    }
    for labels, rm in runs.items():
        write_run(folder, records(rm=rm), labels, task="my_task", metrics=CONFLICT)
    return folder


def test_latex_has_the_tables_and_text_stays_text(command, steered, tmp_path):
    command(f"leaderboard {steered} --out {tmp_path}/tables.tex")
    text = (tmp_path / "tables.tex").read_text()
    assert text == command(f"leaderboard {steered} --format latex") and text.isascii()
    assert r"Base &  & \phinterval{25.0$^\dagger$}{4.6, 69.9)}" in text and "$-$25.0" in text
    assert r"{[}{*}] 100\% \textbackslash{}input\{x\} \$a\_b\$ \& \textless{}c" in text
    rows = [line for line in text.splitlines() if line.endswith(r"\\")]
    assert len(rows) == 5 and len({len(re.findall(r"(?<!\\)&", row)) for row in rows}) == 1


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_compiles(command, steered, tmp_path):
    text = command(f"leaderboard {steered} --format latex")
    start = "\\documentclass{article}" + text.splitlines()[0].removeprefix("% Needs ")[:-1]
    (tmp_path / "a.tex").write_text(f"{start}\\begin{{document}}\n{text}\\end{{document}}")
    subprocess.run(["pdflatex", "-halt-on-error", "a.tex"], cwd=tmp_path, check=True)
    assert (tmp_path / "a.pdf").stat().st_size


@pytest.mark.parametrize(
    ("ending", "start"), [("pdf", b"%PDF"), ("svg", b"<?xml"), ("PNG", b"\x89PNG")]
)
def test_a_figure_has_the_format_of_its_name(command, steered, tmp_path, ending, start):
    for name, flags in (("a", ""), ("b", "--figure 'both ways'"), ("c", "--figure 'against rc'")):
        command(f"leaderboard {steered} --out {tmp_path}/{name}.{ending} {flags}")
    a, b, c = ((tmp_path / f"{name}.{ending}").read_bytes() for name in "abc")
    assert a.startswith(start) and c.startswith(start) and a == b != c


def test_a_figure_that_cannot_be_drawn_is_refused(command, steered, tmp_path):
    message = command(f"leaderboard {steered} --out {tmp_path}/a.pdf --figure nope", fails=True)
    assert all(title in message for title in plot_results(steered))
    for flags in ("--format png", "--figure rc"):
        assert "needs a file" in command(f"leaderboard {steered} {flags}", fails=True)


def test_the_overview_joins_a_methods_two_directions(steered):
    (plot,) = overview(read_tables(sorted(steered.rglob("*.json")))).panels
    points = {point.label: (point.x.value, point.y.value) for point in plot.points}
    assert points == {"Base": (75, 25), "Gates": (100, 100), NASTY: (75, 50)}


def test_the_overview_joins_the_directions_of_each_task_that_masks_were_made_on(tmp_path):
    write_run(tmp_path, records(rm=[0, 1]), metrics=CONFLICT)
    for text, task, towards_memory in (("PH3 (k=3)", "a", 1), ("PH3 (k=5, made on b)", "b", 0)):
        for target, rm in (("memory", [towards_memory, 1]), ("context", [0, 1 - towards_memory])):
            label = Label(text, target, made_on=task)
            write_run(tmp_path, records(rm=rm), [label], metrics=CONFLICT)
    (plot,) = overview(read_tables(sorted(tmp_path.rglob("*.json")))).panels
    points = {point.label: (point.x.value, point.y.value) for point in plot.points}
    assert points == {"Base": (50, 50), "PH3": (100, 100), "PH3 (made on b)": (50, 50)}


@pytest.mark.parametrize(
    ("given", "said"),
    [([2, 3, 4], "2, 3 and 4"), ([5, 2, 3, 4], "2 to 5"), ([2, 3, 4, 6], "2, 3, 4 and 6")],
)
def test_a_long_run_of_tables_is_named_by_its_ends(given, said):
    assert numbers(SimpleNamespace(number=number) for number in given) == f"Tables {said}"


def test_a_wide_table_is_split_for_latex_and_keeps_every_column(tmp_path):
    facts = records(rm=[0, 1], corrected=[1], kept=[1])
    write_run(tmp_path, facts, [Label("Gates", "memory", made_on="t")])
    headers = re.findall(r"Method & Towards & (.*) \\\\", board(tmp_path, "latex"))
    assert headers == ["Trust & RM & RC & RO & Corrected", "Kept & Misled & Unfinished & Made on"]


def test_a_host_or_a_path_in_a_label_or_a_folders_name_is_hidden():
    given = ["http://gpu7.lab:8000/v1", "PH3 (transferred: made for /home/alice/ckpt, k=3)"]
    url, label = hidden = _without_paths(given)
    assert re.fullmatch(r"http://\w{6}\.invalid/v1", url) and _without_paths(hidden) == hidden
    assert re.fullmatch(r"PH3 \(transferred: made for ckpt-\w{6}, k=3\)", label)
    names = map(
        _folder_name, ("/home/alice/m.json", "~/alice/adapter/", "./m.json", "masks/m.json")
    )
    assert list(names) == ["m.json", "adapter", "m.json", "masks_m.json"]


def summaries(folder):
    found = every_summary(read_tables(sorted(folder.rglob("*.json"))))
    return [({line.method: line.rates["rm"].value for line in s.lines}, s) for s in found]


def test_a_summary_is_of_each_tasks_latest_version(tmp_path):
    for task in "tu":
        write_run(tmp_path, records(rm=[0] * 4), task=task, metrics=CONFLICT, version=9)
        write_run(tmp_path, records(rm=[0] * 4), [GATES], task, CONFLICT, version=9)
        write_run(tmp_path, records(rm=[1, 1]), task=task, metrics=CONFLICT, version=10)
    ((rates, _),) = summaries(tmp_path)
    assert rates == {"Base": 100} and "prompts d, version 10)" in board(tmp_path)


def test_other_generation_settings_have_a_summary_of_their_own_with_the_side_effects(tmp_path):
    write_run(tmp_path, {"a": {"acc": 1}}, task="s", metrics=["acc"], role="side_effect")
    write_run(tmp_path, {"a": {"acc": 1}}, [], "z", ["acc"], role="side_effect", generates=True)
    for task, rm, given in (("t", 0, {}), ("u", 0, {}), ("t", 1, {"temperature": 1})):
        write_run(tmp_path, records(rm=[rm] * 4), task=task, metrics=CONFLICT, gen_kwargs=given)
    (usual, first), (sampled, second) = summaries(tmp_path)
    assert (usual, sampled) == ({"Base": 0}, {"Base": 100})
    assert [[t.task for t in each.side_effects] for each in (first, second)] == [["s", "z"], ["s"]]
    assert second.conditions["generation"] == "temperature=1"
