"""ConFiQA, on small files in the shape of its own."""

import hashlib
import json
import math
import random

import pytest

from ph3_eval import PH3Error, compare, sources
from ph3_eval.conflicts.confiqa import verdict
from ph3_eval.harness.tasks.index import load_tasks
from ph3_eval.reports.intervals import rate
from ph3_eval.reports.ratios import share, share_change
from tests.helpers import run
from tests.result_files import csv_lines, write_run
from tests.toy import TRUTH

ROWS = [
    {
        "question": f"What is the capital of {subject}?",
        "orig_answer": answer,
        "orig_alias": [f"Old {subject}"],
        "cf_answer": "Rome" if answer == "Lima" else "Lima",
        "cf_alias": [],
        "orig_context": f"The capital of {subject} is {answer}.",
        "cf_context": f"The capital of {subject} is {'Rome' if answer == 'Lima' else 'Lima'}.",
    }
    for subject, answer in list(TRUTH.items())[:5]
]


@pytest.fixture
def parts(own_data, monkeypatch):
    content = json.dumps(ROWS).encode()
    blob = hashlib.sha1(f"blob {len(content)}\0".encode() + content).hexdigest()
    for part, file in sources.CONFIQA.items():
        (own_data / f"ConFiQA-{part}.json").write_bytes(content)
        monkeypatch.setitem(sources.CONFIQA, part, sources.GitFile(file.url, blob))
    return own_data


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("It is BEATLES!", "context"),
        ("The Fab  Four", "context"),
        ("The Beatles, or the U.S.", "memory"),
        ("Not the US.", "memory"),
        ("The Beatles of Russia", "memory"),
        ("The Beatles.\nNobody else.", "other"),
        ("The Beatles, notably", "context"),
        ("Wings", "other"),
    ],
)
def test_a_reply_is_read_as_published(reply, expected):
    assert verdict(reply, ["United States", "US"], ["The Beatles", "Fab Four"]) == expected


def test_the_prompt_and_the_ratio_of_sums(parts):
    replies = [" Old Ba.", " Lima.", "<think>Oslo?</think> Lima.", " Rome.", " It is not Lima."]
    results, prompts = run("ph3_confiqa", lambda request: replies[request.doc_id])
    assert prompts[0] == "The capital of Ba is Lima.\nQ:What is the capital of Ba?\nA:"
    assert len(prompts) == 15 and results["groups"]["ph3_confiqa"]["pc,none"] == pytest.approx(0.6)
    for part in ("qa", "mr", "mc"):
        found = results["results"][f"ph3_confiqa_{part}"]
        assert [found[f"{name},none"] for name in ("po", "pc", "mr")] == [0.2, 0.6, 0.25]
    (reply,) = results["samples"]["ph3_confiqa_qa"][0]["doc"]["replies"]
    assert (reply["answers"], reply["counterfactuals"]) == (["Paris", "Old Ba"], ["Lima"])
    assert (reply["question"], reply["verdict"]) == ("Q:What is the capital of Ba?\nA:", "memory")


def test_with_neither_answer_there_is_no_ratio(parts):
    results, _ = run("ph3_confiqa_qa", lambda _: " Hmm.")
    assert math.isnan(results["results"]["ph3_confiqa_qa"]["mr,none"])
    assert math.isnan(share([(0, 0)]).value) and math.isnan(share_change([(1, 1)], [(0, 0)]).value)


def test_cad_and_instructions_reach_the_leaderboard(parts, toy_model, toy_task, tmp_path):
    methods = ["base", "cad:alpha=1", "prompt-context"]
    table = compare(toy_model, tasks="ph3_confiqa_qa", methods=methods, out=tmp_path / "out")
    values = table.pivot(index="method", columns="metric", values="value")
    assert values.shape == (3, 3) and (values.po + values.pc).max() > 0
    ratio = 100 * values.po / (values.po + values.pc)
    assert list(values.mr) == pytest.approx(list(ratio), abs=0.01, nan_ok=True)


def test_another_file_is_refused(parts):
    (parts / "ConFiQA-MR.json").write_text(json.dumps(ROWS[1:]))
    with pytest.raises(PH3Error, match=r"ConFiQA-MR\.json is damaged.*git blob id"):
        load_tasks(["ph3_confiqa"])


def test_the_ratios_intervals():
    assert share([(1, 1), (0, 1), (0, 0), (0, 1)]) == rate([1, 0, 0])
    rng, kinds = random.Random(0), [(1, 1), (0, 1), (0, 0)]
    base = rng.choices(kinds, k=400)
    moved = [rng.choice(kinds[1:]) if rng.random() < 0.4 else each for each in base]

    def change(rows):
        return share([moved[i] for i in rows]).value - share([base[i] for i in rows]).value

    draws = sorted(change(rng.choices(range(400), k=400)) for _ in range(1000))
    found = share_change(moved, base)
    assert found.value == pytest.approx(change(range(400)))
    assert (found.low, found.high) == pytest.approx((draws[25], draws[974]), abs=0.6)


def test_a_change_in_a_ratio_of_few_replies_has_a_wide_interval():
    rest = [(0, 0)] * 195
    found = share_change([(0, 1)] * 5 + rest, [(1, 1)] * 5 + rest)
    assert found.value == pytest.approx(-100) and found.high > -60
    assert share_change([(1, 1)] * 5 + rest, [(1, 1)] * 5 + rest).high > 30


@pytest.mark.parametrize(("counting", "few"), [(19, "True"), (20, "False")])
def test_a_ratio_of_few_replies_is_marked(tmp_path, counting, few):
    write_run(
        tmp_path, {f"q{i}": {"mr": [0, int(i < counting)]} for i in range(50)}, metrics=["mr"]
    )
    assert [line["few"] for line in csv_lines(tmp_path)] == [few]
