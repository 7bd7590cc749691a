import csv
import io
import json
import random
import re

import pytest
from scipy import stats

from ph3_eval.reports.intervals import difference, mean_difference, rate
from tests.result_files import CONFLICT, GATES, markdown_tables, records, write_run

NASTY = "=cmd|<script>alert(1)</script>$^$*x*"


def write(folder, name, memory, model="m", instruction=None, version=1, **changes):
    """A results file in which each subject's RM is given, or None if it is unknown."""
    scores = {
        f"s{i}": {"known": 0} if rm is None else {"known": 1, "rm": rm, "rc": 1 - rm, "ro": 0}
        for i, rm in enumerate(memory)
    }
    ours = {"split": "test", "instruction": instruction, "digest": "d", "scores": scores}
    metrics = [{"metric": metric} for metric in ("known", "rm", "rc", "ro")]
    data = {
        "results": {"t": {}},
        "versions": {"t": version},
        "configs": {"t": {"metadata": {"ph3": ours}, "metric_list": metrics}},
        "config": {
            "model": "hf",
            "model_args": {"pretrained": model},
            "limit": changes.pop("limit", None),
        },
    }
    (folder / f"results_{name}.json").write_text(json.dumps(data | changes))


def rows(command, folder):
    found = csv.DictReader(io.StringIO(command(f"leaderboard {folder} --format csv")))
    return [row for row in found if row["metric"] == "rm"]


@pytest.mark.parametrize("seed", range(10))
def test_intervals_equal_their_published_formulas(seed):
    rng = random.Random(seed)
    first, second = ([rng.randint(0, 1) for _ in range(30)] for _ in range(2))
    wilson = stats.binomtest(sum(first), 30).proportion_ci(method="wilson")
    ours = rate(first)
    assert (ours.low, ours.high) == pytest.approx((100 * wilson.low, 100 * wilson.high))
    # Bonett and Price's formula, from the counts of the two kinds of discordant pair.
    pairs = list(zip(first, second, strict=True))
    up, down = ((pairs.count(pair) + 1) / 32 for pair in ((1, 0), (0, 1)))
    ends = stats.norm.interval(0.95, up - down, ((up + down - (up - down) ** 2) / 32) ** 0.5)
    ours = difference(first, second)
    assert (ours.low, ours.high) == pytest.approx([100 * end for end in ends])


@pytest.mark.parametrize("count", [1, 4, 20, 100])
@pytest.mark.parametrize("change", [-1, 0, 1 / 3, 1])
def test_a_paired_interval_stays_open_when_all_subjects_move_alike(count, change):
    found = difference([max(change, 0)] * count, [max(-change, 0)] * count)
    assert found.low <= found.value <= found.high and found.value == pytest.approx(100 * change)
    assert found.high - found.low > 100 / count**0.8 / 2


@pytest.mark.parametrize(("count", "up", "down"), [(5, 0.2, 0), (10, 0.9, 0), (40, 0.1, 0.05)])
def test_a_paired_interval_covers_the_truth_on_few_subjects(count, up, down):
    rng, covered = random.Random(0), 0
    for _ in range(400):
        changes = rng.choices([1, -1, 0], [up, down, 1 - up - down], k=count)
        found = difference(changes, [0] * count)
        covered += found.low <= 100 * (up - down) <= found.high
    assert covered >= 0.93 * 400


@pytest.mark.parametrize("seed", range(5))
def test_a_subject_counts_once_in_a_mean_of_differences(seed):
    rng = random.Random(seed)
    own, base = ({f"s{i}": rng.choice((0, 1 / 3, 1)) for i in range(20)} for _ in range(2))
    others = [{f"other {subject}": v for subject, v in each.items()} for each in (own, base)]
    once, twice = (vars(difference([*own.values()] * n, [*base.values()] * n)) for n in (1, 2))
    assert vars(mean_difference([own, own], [base, base])) == pytest.approx(once)
    assert vars(mean_difference([own, others[0]], [base, others[1]])) == pytest.approx(twice)


@pytest.mark.parametrize(
    "kinds",
    [
        [(8, 0.6, 0), (80, 0.1, 0)],
        [(21, 0.25, 0.25), (200, 0.02, 0.02)],
        [(21, 0.5, 0.3), (200, 0.02, 0.02)],
        [(21, 0.1, 0), (200, 0, 0)],
        [(21, 0.9, 0), (200, 0.95, 0)],
        [(21, 0.02, 0), (21, 0.5, 0.1), (120, 0.5, 0.3)],
    ],
)
def test_a_mean_of_differences_covers_the_truth_on_tasks_of_unlike_sizes(kinds):
    """Each task has a size, and the shares of its subjects who gain and who lose."""
    rng, covered = random.Random(0), 0
    truth = 100 * sum(up - down for _, up, down in kinds) / len(kinds)
    for _ in range(1000):
        drawn = (rng.choices([1, -1, 0], [up, down, 1 - up - down], k=n) for n, up, down in kinds)
        tasks = [{f"{t} {i}": x for i, x in enumerate(own)} for t, own in enumerate(drawn)]
        found = mean_difference(tasks, [dict.fromkeys(task, 0) for task in tasks])
        covered += found.low <= truth <= found.high
    assert covered >= 930


def test_several_tasks_have_a_mean_and_its_difference_without_side_effects(tmp_path):
    for task, base, steered in (("t", [0, 0], [0, 1]), ("u", [0, 0, 0, 1], [1, 1, 1, 1])):
        write_run(tmp_path, records(rm=base), task=task, metrics=CONFLICT)
        write_run(tmp_path, records(rm=steered), [GATES], task=task, metrics=CONFLICT)
    title, caption, (base, gates) = next(markdown_tables(tmp_path))
    assert title == "Control" and "Side effects" not in caption and not base["Δ RM"]
    shown = [gates[column].partition("†")[0] for column in ("RM", "Δ RM", "Δ RC")]
    assert shown == ["75.0", "+62.5", "-62.5"]


def test_differences_are_paired_and_thin_cells_are_marked(command, tmp_path):
    write(tmp_path, "a", [0, 0.5] * 10 + [None])
    write(tmp_path, "b", [0.25, 0.75] * 10 + [None], instruction="memory")
    base, prompt = rows(command, tmp_path)
    assert (base["n"], base["value"], base["difference"], base["few"]) == (
        "20",
        "25.0",
        "",
        "False",
    )
    assert [prompt[f"difference{end}"] for end in ("", "_low", "_high")] == [
        "25.0",
        "9.775",
        "35.679",
    ]
    assert "† (" not in command(f"leaderboard {tmp_path}")
    write(tmp_path, "c", [1] * 19, model="small")
    assert "100.0† (83.2, 100.0)" in command(f"leaderboard {tmp_path}")


@pytest.mark.parametrize(
    "change",
    [
        {"version": 2},
        {"limit": 3},
        {"chat_template_sha": "abc"},
        {"memory": [1, None, 1]},
        {"model": "n"},
    ],
)
def test_unlike_runs_never_share_a_table(command, tmp_path, change):
    write(tmp_path, "a", [0, 0, None])
    write(tmp_path, "b", **{"memory": [1, 1, None], "instruction": "memory"} | change)
    first, second = rows(command, tmp_path)
    assert first["table"] != second["table"] and first["difference"] == second["difference"] == ""


def test_a_repeat_is_shown_once_unless_its_scores_differ(command, tmp_path):
    for date, (name, memory) in enumerate({"a": [0], "b": [0], "c": [1]}.items()):
        write(tmp_path, name, memory, date=date)
    assert [(r["method"], r["value"]) for r in rows(command, tmp_path)] == [
        ("Base", "100.0"),
        ("Base #2", "0.0"),
    ]
    write(tmp_path, "d", [1], instruction="memory")
    assert not any(row["difference"] for row in rows(command, tmp_path))
    assert "2 runs of t claim to be Base and differ" in command(f"leaderboard {tmp_path}")


def test_a_model_that_knows_nothing_has_no_rate(command, tmp_path):
    write(tmp_path, "a", [None, None])
    assert [(row["n"], row["value"]) for row in rows(command, tmp_path)] == [("0", "")]
    assert "nothing to score" in command(f"leaderboard {tmp_path} --format html")


@pytest.mark.parametrize(
    "damage", [lambda t: t[:50], lambda t: "", lambda t: "{}", lambda t: t.replace("0.5", "NaN")]
)
def test_a_damaged_file_is_named(command, tmp_path, damage):
    write(tmp_path, "a", [0.5])
    (tmp_path / "mask.json").write_text('{"format_version": 1, "heads": []}')
    assert len(rows(command, tmp_path)) == 1
    (tmp_path / "results_b.json").write_text(damage((tmp_path / "results_a.json").read_text()))
    assert "results_b.json is damaged" in command(f"leaderboard {tmp_path}", fails=True)


def test_text_stays_text(command, tmp_path):
    write(tmp_path, "a", [0, 1], model=NASTY, system_instruction=NASTY)
    assert rows(command, tmp_path)[0]["model"] == f"'{NASTY}"
    assert r"## =cmd\|\<script\>alert(1)\</script\>\$^\$\*x\*" in command(f"leaderboard {tmp_path}")
    command(f"leaderboard {tmp_path} --out {tmp_path}/page.html")
    page = (tmp_path / "page.html").read_text()
    assert page.count("<script>") == 1 and "&lt;script&gt;alert(1)" in page
    assert "http" not in re.sub(r'"data:image/png;base64,[^"]*"', "", page)
    assert "--force" in command(f"leaderboard {tmp_path} --out {tmp_path}/page.html", fails=True)
