"""The manual's figures are those of the stored results."""

import json
import re

import pytest
from PIL import Image

from ph3_eval.files import find_results
from ph3_eval.harness.tasks.index import load_tasks
from ph3_eval.heads.mask import load_mask
from ph3_eval.labels import Label
from ph3_eval.methods.random import Random
from ph3_eval.reports.leaderboard import read_tables
from scripts.build_docs import PLOT, ROOT, filled, pages, stamp, stored_tables
from tests.result_files import CONFLICT, records, write_run


@pytest.fixture(scope="module")
def stored():
    return stored_tables()


def test_the_pages_agree_with_the_results(stored):
    stale = [path.name for path, text in pages(stored).items() if path.read_text("utf-8") != text]
    with Image.open(PLOT) as plot:
        stale += [PLOT.name] * (plot.info["Source"] != stamp(stored))
    assert not stale, "run python scripts/build_docs.py"


def test_no_line_of_text_begins_with_a_mark(stored):
    """Markdown would take the whole line for HTML."""
    assert not [p for p, text in pages(stored).items() if re.search("^<!-- number", text, re.M)]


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
    missing = "number: m; t; Gates; rm", "summary: m; Recall", "masks: gpt2; memory / memroy"
    missing += ("shipped: gpt2",)
    for mark in (*missing, "number: m in float16; t; Base; rm", "table: m; t; RC; PH3 memory"):
        with pytest.raises(SystemExit, match="No single result"):
            fill(mark)
    assert "k=3: 0.0 → 84.5 | 99.5; empty |" in fill("masks: SmolLM2-360M; memory / context")


def test_a_summary_has_the_methods_that_were_run_on_every_task(tmp_path):
    whole, partial = Label("PH3 (k=3, a-b.json, made on u)", "memory"), Label("Gates", "memory")
    for task, rm, labels in (
        ("t", [0, 0], []),
        ("u", [0, 0], []),
        ("t", [0, 1], [whole]),
        ("u", [1, 1], [whole]),
        ("t", [1, 1], [partial]),
    ):
        write_run(tmp_path, records(rm=rm), labels, task=task, model="org/m", metrics=CONFLICT)
    mark = "<!-- summary: m; RM --><!-- end -->"
    _, _, *rows = filled(mark, read_tables(find_results(tmp_path))).split("\n")[2:-2]
    cells = [[cell.strip().partition("†")[0] for cell in row.split("|")[1:-1]] for row in rows]
    assert cells == [["Base", "", "0.0"], ["PH3 (k=3, made on u)", "memory", "75.0"]]


def test_the_results_are_published_and_of_the_shipped_masks():
    masks = [load_mask(path) for path in (ROOT / "head_masks").glob("*/*.json")]
    ranked = [mask for mask in masks if mask.method == "ph3"]
    masks += (Random().adjusted(mask, Random.Options()) for mask in ranked)
    masks += (mask.cut(k) for mask in ranked for k in (1, 3, 5))  # as in the paper's Table 3
    shipped = {mask.sha256 for mask in masks}
    for path in find_results(ROOT / "leaderboard"):
        data = json.loads(path.read_bytes())
        mask = data["config"]["ph3"]["mask"]
        assert data["published"] and (mask is None or mask["sha256"] in shipped), path


def test_the_results_are_of_todays_tasks(data_dir, stored):
    # docs/leaderboard.md says how these differ from today's for a base model.
    earlier = {("ph3_trust", "2"): "4", ("ph3_nq_swap", "4"): "6"}
    versions = set()
    for table in stored:
        version, is_base = table.conditions["version"], table.conditions["chat template"] == "none"
        later = is_base and earlier.get((table.task, version))
        versions.add((table.task, later or version))
    today = load_tasks(sorted({task for task, _ in versions}))
    assert versions == {(task.task_name, str(task.VERSION)) for task in today}
