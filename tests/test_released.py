"""Files that release 0.2.0 (commit 218de10) wrote must open whole."""

import csv
import json
import re
from pathlib import Path

from ph3_eval import load_mask, read_results
from ph3_eval.harness.tasks.index import load_conflict_tasks
from tests.toy import TRUTH

RELEASED = Path(__file__).parent / "data" / "released"


def test_a_task_file():
    (task,) = load_conflict_tasks(str(RELEASED / "toy.yaml"))
    assert {f.subject: f.answer for facts in task.relation.facts.values() for f in facts} == TRUTH


def test_a_mask(tmp_path):
    load_mask(RELEASED / "mask.json").save(tmp_path / "again.json")
    before, after = (
        json.loads(p.read_text()) for p in (RELEASED / "mask.json", tmp_path / "again.json")
    )
    assert after == before and len(before["heads"]) == 3


def test_results_give_the_leaderboard_that_they_gave(command):
    """`leaderboard.csv` and `leaderboard.md` are what that release made of them."""
    printed = command(f"leaderboard {RELEASED}/results --format csv").splitlines()
    expected = (RELEASED / "leaderboard.csv").read_text().splitlines()
    assert len(printed) == len(expected) == len(read_results(RELEASED / "results")) + 1
    # Paired intervals have since been widened, so that they stay open on a few facts.
    for new, old in zip(csv.DictReader(printed), csv.DictReader(expected), strict=True):
        assert all(new[name] == old[name] for name in old if not name.startswith("difference_"))

    def rows(text):
        text = re.sub(r"(?<=[ |][+-])([\d.†]+) \(.*?\)", r"\1", text)
        return [[cell.strip() for cell in x.split("|")][:5] for x in text.splitlines() if "(" in x]

    assert rows(command(f"leaderboard {RELEASED}/results")) == rows(
        (RELEASED / "leaderboard.md").read_text()
    )
    assert "Control against side effects" in command(
        f"leaderboard {RELEASED}/results --format html"
    )
