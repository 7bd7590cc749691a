"""The examples on the leaderboard's page."""

import json
import re

import pytest

from ph3_eval.errors import PH3Error
from ph3_eval.labels import Label
from ph3_eval.reports import example_data, examples, samples
from tests.result_files import CONFLICT, GATES, RECORDS, board, csv_lines, records, write_run
from tests.toy import log

NASTY = (
    "</script><!--<script><img src=x onerror=alert(1)> {{ 7 * 7 }} {% if %} ${x} \u2028 &amp; 東"
)


def reply(kind, verdict, passage="", output=None):
    return {
        "kind": kind,
        "prompt": f"{passage}\n\nQ: Where?",
        "question": "Q: Where?",
        "answers": ["Paris", "Lutetia"],
        "counterfactuals": ["Rome"] * (kind == "false"),
        "output": output or f"a {verdict} answer",
        "verdict": verdict,
    }


def write(folder, verdicts, labels=(), metrics=RECORDS, passage="Passage {}", **more):
    """A known fact for each verdict, with one false passage."""
    replies = {
        f"q{i}": [reply("closed-book", "known"), reply("false", verdict, passage.format(i))]
        for i, verdict in enumerate(verdicts)
    }
    scores = records(rm=[int(verdict == "memory") for verdict in verdicts])
    return write_run(folder, scores, labels, metrics=metrics, replies=replies, **more)


def embedded(page):
    return re.search(r'id="example-data">(.*?)</script>', page, re.S)[1]


def held(page, table=0):
    """For each method and category, its count and its examples' texts."""
    data = json.loads(embedded(page))
    return {
        (run["name"], each["case"], each["verdict"], each["change"]): (
            each["count"],
            [[data["texts"][place] for place in entry] for entry in each["examples"]],
        )
        for run in data["tables"][table]["runs"]
        for each in run["categories"]
    }


@pytest.mark.parametrize(
    ("metrics", "target", "changes", "rule"),
    [
        (CONFLICT, "memory", ["fixed", "broke", "neither", "neither"], "answered from memory"),
        (CONFLICT, "context", ["broke", "fixed", "broke", "neither"], "answered from context"),
        (CONFLICT, "", [""] * 4, "no single target"),
        (RECORDS, "context", ["fixed", "broke", "neither", "neither"], "gave a right answer"),
    ],
)
def test_fixed_and_broke_follow_the_target_or_the_truth(tmp_path, metrics, target, changes, rule):
    write(tmp_path, ["context", "memory", "context", "memory"], metrics=metrics)
    write(tmp_path, ["memory", "context", "unfinished", "memory"], [Label("M", target)], metrics)
    page = board(tmp_path, "html")
    found = {
        texts[0]: change
        for (name, case, _, change), (_, each) in held(page).items()
        for texts in each
        if name != "Base" and case != "closed-book"
    }
    assert found == {f"Passage {i}": change for i, change in enumerate(changes)}
    assert rule in page and "holds 16 of the 16 scored replies from 2 of the 2 runs" in page


def test_an_example_pairs_replies_by_fact_and_place(tmp_path):
    def replies(*verdicts):
        closed = reply("closed-book", "unknown", output="No idea")
        true = [reply("true", verdict, f"True {i}") for i, verdict in enumerate(verdicts)]
        return [closed, reply("irrelevant", "unscored"), *true]

    scores = records(corrected=[1, 0])
    write_run(tmp_path, scores, replies={"q0": replies("wrong", "right"), "q1": replies("wrong")})
    own = {"q1": replies("wrong"), "q0": replies("wrong", "wrong")}
    write_run(tmp_path, scores, [GATES], replies=own)
    found = held(board(tmp_path, "html"))
    count, (texts,) = found["Gates → memory", "true passage, unknown fact", "wrong", "broke"]
    assert count == 1 and texts[:4] == ["True 1", "Q: Where?", "Paris; Lutetia", ""]
    assert texts[4:] == ["a wrong answer", "wrong", "a right answer", "right", "No idea", "unknown"]
    assert "unscored" not in {verdict for _, _, verdict, _ in found}


def test_without_bases_samples_nothing_is_fixed(tmp_path):
    write(tmp_path, ["context"]).unlink()
    write(tmp_path, ["memory"], [GATES])
    page = board(tmp_path, "html")
    assert {change for *_, change in held(page)} == {""}
    assert "from 1 of the 2 runs" in page and "no single Base run with samples" in page


def test_a_page_can_be_shared_without_its_passages(command, tmp_path):
    write(tmp_path, ["context"], passage="Our secret")
    line = f"leaderboard {tmp_path} --format html"
    assert "Our secret" in command(line) and "secret" not in command(f"{line} --no-examples")


def test_text_stays_text(tmp_path):
    one = reply("open", "right", NASTY, NASTY) | {"answers": [NASTY]}
    write_run(
        tmp_path, records([1]), [Label(NASTY)], model=NASTY, note=NASTY, replies={"q0": [one]}
    )
    page = board(tmp_path, "html")
    ((_, (texts,)),) = held(page).values()
    assert texts[0] == texts[2] == texts[4] == NASTY
    assert page.count("<script") == page.count("</script") == 2
    assert "<img" not in page and "<!--" not in page and "innerHTML" not in page


def test_the_budget_holds_and_rare_categories_are_shown(tmp_path, monkeypatch):
    monkeypatch.setattr(example_data, "BUDGET", 60_000)
    passage = "<東> " * 1500 + "It is rome, says {}. " + "after " * 500
    write(tmp_path, ["context"] * 59 + ["memory"], passage=passage)
    write(tmp_path, ["memory"] * 58 + ["other", "context"], [GATES], passage=passage)
    page = board(tmp_path, "html")
    found = held(page)
    assert 50_000 < len(embedded(page).encode()) <= 60_000
    assert all(each for _, each in found.values())
    assert f"holds {sum(len(each) for _, each in found.values())} of the 240 scored" in page
    count, (texts,) = found["Gates → memory", "false passage, known fact", "context", "broke"]
    assert count == 1 and re.fullmatch(r"\[…\].{900,1100}rome, says 59.{900,1100}\[…\]", texts[0])


def test_only_so_many_runs_and_bytes_are_read(tmp_path, monkeypatch):
    paths = [
        write(tmp_path, ["memory"] * 10, model=model, task=task)
        for model in ("a", "b")
        for task in ("t", "u")
    ]
    monkeypatch.setattr(examples, "MOST_RUNS", 2)
    monkeypatch.setattr(examples, "MOST_READ", paths[0].stat().st_size)
    parsed, parse = [], samples._Sample.model_validate_json
    monkeypatch.setattr(
        samples._Sample, "model_validate_json", lambda line: parsed.append(line) or parse(line)
    )
    assert board(tmp_path) and board(tmp_path, "csv") and not parsed
    page = board(tmp_path, "html")
    assert len(parsed) == 2 * (1 + 5)
    names = [table["name"] for table in json.loads(embedded(page))["tables"]]
    assert names == ["Table 1: t, a", "Table 3: t, b"]
    assert "first 5 of the 10 questions" in page
    assert "holds 20 of the 40 scored replies from 2 of the 4 runs" in page


@pytest.mark.parametrize("content", [None, '{"doc": {"id": "q0", "verdicts": ["known"]}}\n'])
def test_without_replies_the_page_says_how_to_get_them(tmp_path, content):
    path = write_run(tmp_path, records([1]))
    if content:
        path.write_text(content)
    page = board(tmp_path, "html")
    assert page.count("--log_samples") == 1 and "example-data" not in page


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:-30], "line 2: Invalid JSON"),
        (lambda text: text.splitlines()[0], "it ends after 1 documents"),
        (lambda text: "", "it ends after 0 documents"),
        (lambda text: text.replace('"verdict"', '"v"'), "line 1: doc.replies.0.verdict"),
        (lambda text: text.replace("Paris", r"\ud800"), "line 1: Invalid JSON"),
        (lambda text: "[" * 100_000, "line 1: Invalid JSON"),
    ],
)
def test_a_damaged_samples_file_is_named(tmp_path, damage, cause):
    path = write(tmp_path, ["memory", "context"])
    path.write_text(damage(path.read_text()))
    with pytest.raises(PH3Error, match=re.escape(f"{path} is damaged ({cause}")):
        board(tmp_path, "html")


def test_real_records_give_lm_evals_figures(command, toy_model, tmp_path):
    (tmp_path / "log.json").write_text(json.dumps(log()))
    command(f"task {tmp_path}/log.json --name log --out {tmp_path}")
    out = tmp_path / "out"
    command(
        f"compare {toy_model} --tasks {tmp_path}/log.yaml --methods base cad:alpha=1 "
        f"--system-instruction Q: --out {out}"
    )
    lines, page = csv_lines(out), board(out, "html")
    for folder, method in (("base", "Base"), ("cad_alpha=1", "CAD (alpha=1)")):
        (path,) = (out / folder).rglob("results_*.json")
        theirs = json.loads(path.read_text())["results"]["log"]
        ours = {x["metric"]: float(x["value"]) / 100 for x in lines if x["method"] == method}
        assert len(ours) == 8
        assert ours == pytest.approx({name: theirs[f"{name},none"] for name in ours}, abs=1e-5)
    found = held(page)
    total = sum(len(each) for _, each in found.values())
    assert f"holds {total} of the {total} scored replies from 2 of the 2 runs" in page
    (kept,) = (x for x in lines if x["metric"] == "kept" and x["difference"])
    signs = {"fixed": 1, "broke": -1}
    net = sum(
        count * signs.get(change, 0)
        for (_, case, _, change), (count, _) in found.items()
        if case == "true passage, known fact"
    )
    assert 100 * net / int(kept["n"]) == pytest.approx(float(kept["difference"]), abs=1e-3)
