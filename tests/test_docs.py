"""The manual's figures are those of the stored results."""

import json
import re

import pytest

from ph3_eval.files import find_results
from ph3_eval.harness.tasks.index import load_tasks
from ph3_eval.heads.mask import load_mask
from ph3_eval.labels import Label
from ph3_eval.reports.leaderboard import read_tables
from scripts.build_docs import ROOT, filled, pages
from tests.result_files import CONFLICT, records, write_run

STORED = find_results(ROOT / "leaderboard")


def test_the_pages_agree_with_the_results():
    stale = [path.name for path, text in pages().items() if path.read_text("utf-8") != text]
    assert not stale, "run python scripts/build_docs.py"


def test_no_line_of_text_begins_with_a_mark():
    """Markdown would take the whole line for HTML."""
    assert not [path for path, text in pages().items() if re.search("^<!-- number", text, re.M)]


def test_marks_are_filled_from_the_right_row(tmp_path):
    write_run(tmp_path, records(rm=[0, 1]), model="org/m")
    write_run(tmp_path, records(rm=[1, 1]), [Label("PH3 (k=3)", "memory")], model="org/m")
    tables = read_tables(find_results(tmp_path))

    def fill(mark):
        return re.sub("<!--.*?-->", "", filled(f"<!-- {mark} -->old<!-- end -->", tables))

    assert fill("number: m; t; Base; rm") == "50.0" and fill("number: m; t; Base; rm; n") == "2"
    assert fill("number: m; t; PH3 memory; rm; difference") == "+50.0"
    assert fill("table: m; t; RC; PH3 memory").split("|")[-2].strip() == "0.0† (0.0, 65.8)"
    write_run(tmp_path, records(rm=[0, 0]), [Label("PH3 (k=5, a.json)", "memory")], model="org/m")
    tables = read_tables(find_results(tmp_path))
    missing = "number: m; t; Gates; rm", "models: m; Gates memory", "masks: gpt2; memory / memroy"
    for mark in (*missing, "table: m; t; RC; PH3 memory", "models: m; PH3 memory"):
        with pytest.raises(SystemExit, match="No single result"):
            fill(mark)
    assert "k=3: 0.0 → 84.5 | 99.5; empty |" in fill("masks: SmolLM2-360M; memory / context")


def test_models_are_set_side_by_side_by_the_targets_rate(tmp_path):
    other = Label("PH3 (k=3, a-b.json, made on u)", "memory")
    for model, rm, labels in (("a", [0, 0], []), ("a", [0, 1], [other]), ("b", [1, 1], [])):
        write_run(tmp_path, records(rm=rm), labels, model=f"org/{model}", metrics=CONFLICT)
    mark = "<!-- models: a / b; Base context / PH3 (made on u) memory --><!-- end -->"
    _, _, *rows = filled(mark, read_tables(find_results(tmp_path))).split("\n")[2:-2]
    cells = [[cell.strip().partition("†")[0] for cell in row.split("|")[2:-1]] for row in rows]
    assert cells == [["context", "100.0", "0.0"], ["memory", "50.0", ""]]


def test_the_results_are_published_and_of_the_shipped_masks():
    shipped = {load_mask(path).sha256 for path in (ROOT / "head_masks").glob("*/*.json")}
    for path in STORED:
        data = json.loads(path.read_bytes())
        mask = data["config"]["ph3"]["mask"]
        assert data["published"] and (mask is None or mask["sha256"] in shipped), path


def test_the_results_are_of_todays_tasks(data_dir):
    versions = {(table.task, table.conditions["version"]) for table in read_tables(STORED)}
    today = load_tasks(sorted({task for task, _ in versions}))
    assert versions == {(task.task_name, str(task.VERSION)) for task in today}
