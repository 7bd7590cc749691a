"""Tables of records, of tasks with a note, and of runs under a system prompt."""

import random
from math import sqrt

import pytest
from scipy import stats

from ph3_eval import plot_results
from ph3_eval.labels import Label
from ph3_eval.reports.intervals import difference, mean_of, rate
from tests.result_files import (
    CONFLICT,
    GATES,
    board,
    csv_lines,
    markdown_tables,
    records,
    write_run,
)

BASE = records(rm=[1, 0, 0, 0], corrected=[1] * 18 + [0] * 2, kept=[1])
STEERED = records(rm=[1, 1, 1, 0], corrected=[1] * 12 + [0] * 8, kept=[1])


def write_side_effect(folder, right, labels=()):
    scores = {f"p{i}": {"acc": int(i < right)} for i in range(4)}
    write_run(folder, scores, labels, "side", ["acc"], role="side_effect")


def test_each_metric_rests_on_its_own_facts(tmp_path):
    write_run(tmp_path, {fact: score | {"trust": 0} for fact, score in BASE.items()})
    write_run(tmp_path, STEERED, [GATES])
    keys = "metric", "n", "few", "value", "difference"
    assert [[line[key] for key in keys] for line in csv_lines(tmp_path)[7:]] == [
        ["trust", "24", "True", "67.5", "10.0"],
        ["rm", "4", "True", "75.0", "50.0"],
        ["rc", "4", "True", "25.0", "-50.0"],
        ["ro", "4", "True", "0.0", "0.0"],
        ["corrected", "20", "False", "60.0", "-30.0"],
        ["kept", "1", "True", "100.0", "0.0"],
        ["misled", "4", "True", "25.0", "-50.0"],
    ]
    (_, caption, (base, _)), (_, _, (changes,)) = markdown_tables(tmp_path)
    assert caption.startswith("25 questions, of which the model knows 5;")
    assert "24 for Trust, 4 for RM, RC, RO and Misled, 20 for Corrected, 1 for Kept." in caption
    assert list(base)[2] == "Trust" and "Undistracted" not in base
    assert base["Trust"].startswith("57.5† (") and base["Corrected"] == "90.0 (69.9, 97.2)"
    assert changes["Δ Corrected"] == "-30.0 (-49.7, -4.8)"
    (axes,) = (figure := plot_results(tmp_path)["m: RM against Corrected"]).axes
    from_behind = sorted((bar.lines[0] for bar in axes.containers), key=lambda line: line.zorder)
    assert [line.get_xydata().tolist() for line in from_behind] == [[[60, 75]], [[90, 25]]]
    assert figure.get_suptitle() == "m" and figure.legends[0].texts[0].get_text() == "Base"
    assert axes.get_title() == "Table 1: t,\n4 known and 20 unknown facts"


def test_the_trust_interval_is_newcombes():
    """His example of 56/70 less 48/80 is 0.0524 to 0.3339, and p - q = 2 mean(p, 1 - q) - 1."""
    trust = mean_of([rate([1] * 56 + [0] * 14), rate([1] * 32 + [0] * 48)])
    assert (trust.low / 50 - 1, trust.high / 50 - 1) == pytest.approx((0.0524, 0.3339), abs=1e-4)


@pytest.mark.parametrize(
    "parts", [[(8, 0.5), (60, 0.9)], [(30, 0.03), (30, 0.97)], [(80, 0.7), (15, 0.4)]]
)
def test_the_trust_intervals_cover_the_truth(parts):
    rng, trials, covered, paired = random.Random(0), 400, 0, 0
    truth = 50 * sum(p for _, p in parts)
    for _ in range(trials):
        bases = [[rng.random() < p for _ in range(n)] for n, p in parts]
        found = mean_of(list(map(rate, bases)))
        covered += found.low <= truth <= found.high
        # The method turns three answers in ten around.
        changes = [difference([int(x ^ (rng.random() < 0.3)) for x in b], b) for b in bases]
        found = mean_of(changes)
        paired += found.low <= 0.3 * (100 - 2 * truth) <= found.high
    least = 0.95 - stats.norm.ppf(0.99) * sqrt(0.95 * 0.05 / trials)
    assert least < covered / trials and least < paired / trials
    assert paired < trials or min(n for n, _ in parts) < 20  # only a few facts make it that wide


def test_other_known_facts_or_other_cases_make_another_table(tmp_path):
    def facts(first_is_known, metric="misled"):
        return {"a": {"known": first_is_known, metric: 1}, "b": {"known": 1 - first_is_known}}

    write_run(tmp_path, facts(1))
    write_run(tmp_path, facts(0), [GATES])
    write_run(tmp_path, facts(1, "kept"), [GATES])
    lines = csv_lines(tmp_path)
    assert [(x["table"], x["difference"]) for x in lines] == [("1", ""), ("2", ""), ("3", "")]


def test_with_no_known_fact_there_is_no_trust(tmp_path):
    for labels, corrected in (((), [1, 1]), ([GATES], [1, 0])):
        write_run(tmp_path, records(corrected=corrected), labels)
        write_side_effect(tmp_path, 2, labels)
    (_, said, summary), *_, (_, caption, rows) = markdown_tables(tmp_path)
    assert list(summary[1]) == ["Method", "Towards", "Corrected", "Δ side"]
    assert summary[1]["Corrected"].startswith("50.0†") and "leave out t, where no fact" in said
    assert "There is no Trust, since no fact has a case of RM." in caption
    assert list(rows[0]) == ["Method", "Towards", "Corrected", "Δ Corrected", "Unfinished"]
    assert 'class="chart"' not in board(tmp_path, "html")


@pytest.mark.parametrize("with_base", [False, True])
def test_a_run_with_too_many_unfinished_replies_has_a_row_and_no_rate(tmp_path, with_base):
    scores = {fact: {"known": score["known"]} for fact, score in BASE.items()}
    write_run(tmp_path, scores, [GATES], completeness={"unfinished": 9, "replies": 10})
    if with_base:
        write_run(tmp_path, BASE)
    trust = [(x["table"], x["value"]) for x in csv_lines(tmp_path) if x["metric"] == "trust"]
    assert trust == [("1", "57.5")] * with_base + [("1", "")]
    assert "9 of 10 <small>(too many for a rate)" in board(tmp_path, "html")


@pytest.mark.parametrize(("role", "rm"), [("own", "87.5"), ("held_out", "100.0")])
def test_the_summary_shows_what_a_mask_costs_in_corrected(tmp_path, role, rm):
    for labels, scores in (((), BASE), ([GATES], STEERED)):
        write_run(tmp_path, scores, labels, role=role)
        write_run(tmp_path, records(rm=[len(labels)] * 2), labels, "facts", CONFLICT)
        write_side_effect(tmp_path, 4 - len(labels), labels)
    _, caption, rows = next(markdown_tables(tmp_path))
    figures = [{k: v.split(" ")[0].rstrip("†") for k, v in row.items()} for row in rows]
    assert [(f["Trust"], f["Corrected"]) for f in figures] == [("57.5", "90.0"), ("67.5", "60.0")]
    assert (figures[1]["RM"], figures[1]["Δ side"]) == (rm, "-25.0")
    assert (
        "Trust and Corrected are from t (25 questions: 24 for Trust, 20 for Corrected)" in caption
    )
    write_run(tmp_path, BASE, task="u")
    assert {"Trust on t", "Corrected on u"} < set(next(markdown_tables(tmp_path))[2][0])


def test_a_note_stands_beside_the_scores(tmp_path):
    note = "It leaves out 18 of 40 questions."
    write_run(tmp_path, BASE, note=note)
    write_side_effect(tmp_path, 1)
    summary, _, table = (caption for _, caption, _ in markdown_tables(tmp_path))
    assert summary.endswith(f" t: {note}") and table.endswith(f". {note}")
    assert f" note={note};" in csv_lines(tmp_path)[-1]["conditions"]
    assert board(tmp_path, "html").count(note) == 2


def test_runs_under_one_system_prompt_have_their_own_base(tmp_path):
    system = Label("System prompt 'Be brief.'")
    for labels, scores in (([system], BASE), ([GATES, system], STEERED)):
        write_run(tmp_path, scores, labels)
        write_side_effect(tmp_path, 5 - len(labels), labels)
    _, caption, summary = next(markdown_tables(tmp_path))
    assert [(row["Method"], row["Δ side"][:5]) for row in summary] == [
        ("Base", ""),
        ("Gates", "-25.0"),
    ]
    assert "system prompt 'Be brief.'" in caption
    write_run(tmp_path, STEERED)
    trust = [x for x in csv_lines(tmp_path) if x["metric"] == "trust"]
    assert [(x["table"], x["method"], x["difference"]) for x in trust] == [
        ("2", "Base", ""),
        ("2", "System prompt 'Be brief.'", "-10.0"),
        ("3", "Base", ""),
        ("3", "Gates", "10.0"),
    ]


def test_long_system_prompts_are_cut_and_never_merge(tmp_path):
    write_run(tmp_path, BASE)
    for middle in ("a", "b", "it's"):
        write_run(tmp_path, BASE, [Label.of_system_prompt(f"{'x' * 500}{middle}{'y' * 500}")])
    trust = [line for line in csv_lines(tmp_path) if line["metric"] == "trust"]
    assert [line["table"] for line in trust] == list("1111234")
    assert len({line["method"] for line in trust}) == len({x["conditions"] for x in trust}) == 4
    assert "x" * 70 not in board(tmp_path)
