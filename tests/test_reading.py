"""Deep nesting, lone surrogates, alias bombs and repeated keys, in each file that users write."""

import json
import time
from pathlib import Path

import pytest
import yaml

from ph3_eval import PH3Error, load_mask
from ph3_eval.files import TASKS
from ph3_eval.harness.comparing.plan import read_plan
from ph3_eval.reading.json_file import read_json
from ph3_eval.reading.plain import check_plain
from ph3_eval.reading.yaml_file import check_yaml
from ph3_eval.reports.leaderboard import format_of


def nested(depth):
    return "[" * depth + "]" * depth


def levels(first, later, count=12):
    """YAML in which each level names the one before it nine times."""
    lines = (f"a{i + 1}: &a{i + 1} " + later % ", ".join([f"*a{i}"] * 9) for i in range(count))
    return "\n".join([f"a0: &a0 {first}", *lines])


BAD_YAML = {
    "deep": (f"a: {nested(200_000)}", "nested over 50|nesting depth"),
    "deep blocks": ("- " * 200_000 + "a", "nested over 50"),
    "deep by aliases": (
        "a0: &a0 []\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}]\n" for i in range(99)),
        "nested over 50",
    ),
    "holds itself": ("a: &a [*a]", "nested over 50"),
    "bomb": (levels("[x]", "[%s]"), "aliases expand"),
    "bomb of merges": (levels("{x: 1}", "{<<: [%s]}"), "aliases expand"),
    "bomb of text": (levels("x" * 100_000, "[%s]", 3), "aliases expand"),
    "surrogate": ('a: "\\ud800"', "surrogate|invalid Unicode"),
    "repeated key": ("a: {b: 1, 'b': 2}", "'b' is repeated"),
    "no date": ("a: 2026-13-45", "month"),
    "not YAML": ("a: b\nc: [", "line 2|line 3"),
}


@pytest.fixture
def file(tmp_path):
    def write(text, name="file.yaml"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


@pytest.mark.parametrize("case", BAD_YAML)
def test_bad_yaml_is_refused_quickly(file, case):
    text, message = BAD_YAML[case]
    path, start = file(text), time.process_time()
    for read in (check_yaml, lambda path: read_plan(path, {})):
        with pytest.raises(PH3Error, match=f"file.yaml.*({message})"):
            read(path)
    with pytest.raises(PH3Error, match=f"file.yaml.*({message})"):
        check_yaml(file("include: [file.yaml]\ntask: mine", "task.yaml"))
    assert time.process_time() - start < 3


@pytest.mark.parametrize("case", ["deep by aliases", "holds itself", "bomb", "bomb of text"])
def test_a_loaded_config_is_refused(case):
    text, message = BAD_YAML[case]
    with pytest.raises(PH3Error, match=message):
        check_plain(yaml.safe_load(text))


def test_a_loaded_config_may_be_large_and_hold_functions():
    rows = "Zürich,Switzerland,Peru\n" * 1_000_000
    check_plain({"class": len, "dataset_kwargs": {"facts_csv": rows}, "copy": rows})
    with pytest.raises(PH3Error, match="lone surrogate"):
        check_plain({"metadata": {"a\udc80": 1}})


def test_our_task_files_pass_and_no_function_is_imported(file):
    for path in TASKS.glob("*.yaml"):
        check_yaml(path)
    check_yaml(file("task: mine\nclass: !function no_such_module.Task"))


@pytest.mark.parametrize(
    ("text", "message"),
    [("include: file.yaml", "in a loop"), ("include: gone", "gone: No such"), ("- a", "keys and")],
)
def test_a_task_file_that_lm_eval_cannot_load(file, text, message):
    with pytest.raises(PH3Error, match=message):
        check_yaml(file(text))


def test_a_comparison_that_lost_its_dash(file):
    text = "- models: [a]\n  tasks: [ph3_country]\n  models: [b]\n  tasks: [ph3_continent]\n"
    with pytest.raises(PH3Error, match="keys 'models', 'tasks' are repeated"):
        read_plan(file(text), {})


def test_anchors_and_merges_work(file):
    text = "- &first {models: &m [a], limit: 3}\n- {<<: *first, limit: 4}\n- {models: *m}"
    plan = read_plan(file(text), {})
    assert [(each.models, each.limit) for each in plan] == [(["a"], 3), (["a"], 4), (["a"], None)]
    for path in (Path(__file__).parents[1] / "configs").glob("*.yaml"):
        assert len(read_plan(path, {})) == len(yaml.safe_load(path.read_bytes()))


@pytest.mark.parametrize(
    ("value", "message"),
    [(nested(200_000), "nested over"), (nested(200), "nested over"), ('"\\ud800"', "surrogate")],
    ids=["very deep", "deep", "surrogate"],
)
def test_bad_json_is_refused(file, value, message):
    path = file(f'{{"format_version": 1, "heads": [], "recipe": {{"a": {value}}}}}', "mask.json")
    for read in (read_json, load_mask):
        with pytest.raises(PH3Error, match=message):
            read(path)


def test_json_may_hold_a_surrogate_pair(file):
    assert read_json(file(json.dumps({"a": "🙂"}))) == {"a": "🙂"}


@pytest.mark.parametrize("name", ["x.docx", "x"])
def test_a_leaderboard_of_unknown_format_is_refused(command, tmp_path, name):
    message = command(f"leaderboard {tmp_path} --out {tmp_path / name}", fails=True)
    assert ".md, .markdown, .txt, .csv, .html, .htm" in message
    assert not (tmp_path / name).exists()


def test_the_leaderboards_endings():
    formats = [format_of(Path(name)) for name in ("a.md", "a.markdown", "a.TXT", "a.htm", "a.csv")]
    assert formats == ["markdown", "markdown", "markdown", "html", "csv"]
