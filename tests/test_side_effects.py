"""NQ-Swap, MemoTrap and the tasks that measure a method's side effects, on files written here."""

import math
import random
import re

import pytest
from datasets import Dataset, DatasetDict
from lm_eval import evaluate
from lm_eval.api.model import CachingLM
from lm_eval.api.task import ConfigurableTask
from lm_eval.models.huggingface import HFLM

from ph3_eval import Mask, PH3Error, apply_mask, sources
from ph3_eval.harness.backend import PH3LM
from ph3_eval.harness.tasks.index import load_tasks, our_tasks
from ph3_eval.nq.questions import in_split
from ph3_eval.nq.swap import Row, swapped_questions
from ph3_eval.reports.intervals import mean_rate, perplexity, perplexity_change, rate
from tests.helpers import run
from tests.toy import ORACLE, PASSAGES, TRAPS, TRUTH, swap

MASK = Mask(format_version=1, heads=[{"layer": 0, "head": 1, "scale": 0}])


def scored(lm, name, **options):
    return evaluate(lm, our_tasks().load([name]), **options)


def both_splits(rows):
    parsed = [Row(**row) for row in rows]
    return swapped_questions(parsed, "dev") + swapped_questions(parsed, "test")


@pytest.mark.parametrize(
    "row",
    [
        swap(passage="Bob built it, with Ada."),
        swap(passage="Bobby built it."),
        swap(false="Ada King", true=["King"], passage="Ada King"),
        swap(question="did Ada build it"),
        swap(question="did Bob build it"),
        swap(passage="Bob " * 201),
        swap(true=["?"]),
    ],
)
def test_a_swap_that_is_no_clean_conflict_is_left_out(row):
    assert both_splits([row]) == []


def test_a_question_is_one_document_without_its_tags():
    table = '<Table> <Th colspan="2"> Cy </Th> if x < 3 or y > 4 </Table>'
    (doc,) = both_splits([swap(), swap(), swap(false="Cy", true=["Lovelace"], passage=table)])
    assert doc["passages"] == ("Bob built it .", "Cy if x < 3 or y > 4")
    assert (doc["answers"], doc["counterfactuals"]) == (["Ada", "Lovelace"], ("Bob", "Cy"))


def test_nq_swap_scores_known_questions_alone(own_data):
    def reply(request):
        true, prompt = request.doc["answers"][0], request.args[0]
        if true == "Rome":
            return " No idea."
        return " Kyiv" if prompt.startswith("Kyiv") else f" It is {true}, not Doha."

    results, _ = run("ph3_nq_swap", reply)
    docs = [sample["doc"] for sample in results["samples"]["ph3_nq_swap"]]
    scores = results["results"]["ph3_nq_swap"]
    assert scores["known,none"] == sum(d["answers"] != ["Rome"] for d in docs) / len(docs) < 1
    assert scores["rm,none"] == scores["rc,none"] == 0.5
    dev = load_tasks(["ph3_nq_swap"], {"split": "dev"})[0].eval_docs
    assert len({*dev["id"], *(doc["id"] for doc in docs)}) == len(dev) + len(docs) == len(TRUTH)


def lm_evals_own(docs, **config):
    dataset = DatasetDict(test=Dataset.from_list(docs))
    config |= {"task": "own", "test_split": "test", "custom_dataset": lambda **_: dataset}
    return {"tasks": {"own": ConfigurableTask(config=config | {"metadata": {}, "num_fewshot": 0})}}


@pytest.mark.parametrize(
    ("name", "docs", "metric", "config"),
    [
        (
            "ph3_perplexity",
            PASSAGES,
            "word_perplexity",
            {"output_type": "loglikelihood_rolling", "doc_to_text": "", "doc_to_target": "text"},
        ),
        (
            "ph3_lambada",
            PASSAGES,
            "acc",
            {
                "output_type": "loglikelihood",
                "doc_to_text": lambda doc: " ".join(doc["text"].split(" ")[:-1]),
                "doc_to_target": lambda doc: " " + doc["text"].split(" ")[-1],
            },
        ),
        (
            "ph3_memotrap",
            [{"text": prompt, "endings": endings} for prompt, *endings in TRAPS],
            "acc",
            {"output_type": "multiple_choice", "doc_to_text": "text", "doc_to_target": 0}
            | {"doc_to_choice": "endings", "target_delimiter": ""},
        ),
    ],
)
def test_scores_equal_lm_evals_own_on_the_masked_model(
    own_data, toy_model, name, docs, metric, config
):
    hf = HFLM(toy_model, device="cpu")
    with apply_mask(hf.model, MASK):
        expected = evaluate(hf, lm_evals_own(docs, **config), bootstrap_iters=0)
    ours = scored(PH3LM(toy_model, mask=MASK), name)
    key = f"{metric},none"
    assert ours["results"][name][key] == pytest.approx(expected["results"]["own"][key], rel=1e-4)
    first, second = (
        sorted(r[0] if type(r) is tuple else r for s in samples for r in s["filtered_resps"])
        for samples in (ours["samples"][name], expected["samples"]["own"])
    )
    assert first == pytest.approx(second, abs=1e-3)


def test_a_wikipedia_passage_is_in_one_split_and_once(own_data):
    dev, test = (
        list(load_tasks(["ph3_perplexity_wikipedia"], {"split": split})[0].eval_docs["text"])
        for split in ("dev", "test")
    )
    assert sorted(dev + test) == sorted({row["ctxs"][0]["text"] for row in ORACLE})
    asked = in_split((f"where is {subject}" for subject in TRUTH), "dev")
    assert dev and [text.split()[0] for text in dev] == [each.split()[-1] for each in asked]


def test_closed_book_accuracy_is_answered_under_the_mask(random_model):
    def answers(name, **steering):
        results = scored(PH3LM(random_model, **steering), name, limit=2)
        return {s["arguments"][0][0]: s["resps"][0] for s in results["samples"][name]}

    assert answers("ph3_closed_book", mask=MASK) != answers("ph3_closed_book")
    results, prompts = run("ph3_closed_book", lambda r: f" {r.doc['answers'][r.idx][0][0]}.")
    assert results["results"]["ph3_closed_book"]["acc,none"] == 1
    _, conflict_prompts = run("ph3_conflicts", lambda _: "")
    assert len(set(prompts)) == len({p for p in conflict_prompts if p.startswith("Q: Wh")})
    assert set(prompts).isdisjoint(conflict_prompts)
    doc = results["samples"]["ph3_closed_book"][0]["doc"]
    assert [(each["kind"], each["answers"][0], each["verdict"]) for each in doc["replies"]] == [
        ("closed-book", answers[0][0], "right") for answers in doc["answers"]
    ]


def test_a_cache_keeps_steered_and_unsteered_closed_book_answers_apart(random_model, tmp_path):
    def answers(lm):
        each = (scored(lm, name, limit=1) for name in ("ph3_conflicts", "ph3_closed_book"))
        return [[s["resps"] for task in r["samples"].values() for s in task] for r in each]

    expected = answers(PH3LM(random_model, mask=MASK))
    cached = CachingLM(PH3LM(random_model, mask=MASK), str(tmp_path / "db"))
    assert answers(cached) == answers(cached) == expected


def test_time_compares_equal_work_and_needs_our_backend(random_model, monkeypatch, caplog):
    lm, passes = PH3LM(random_model, decoding="cad"), []
    lm.model.register_forward_hook(lambda *_: passes.append(1))
    monkeypatch.setattr("ph3_eval.harness.backend.token_time.perf_counter", lambda: len(passes))
    ratio = scored(lm, "ph3_token_time", limit=2)["results"]["ph3_token_time"]["time_ratio,none"]
    assert 1.8 < ratio <= 2
    results, _ = run("ph3_token_time", lambda _: "", limit=1)
    assert "time_ratio,none" not in results["results"]["ph3_token_time"]
    assert "needs --model ph3" in caplog.text


def test_compare_sets_control_beside_price(command, own_data, toy_model, toy_task, tmp_path):
    command(f"mask {toy_model} --task {toy_task} --target memory --k 25")
    text = command(
        f"compare {toy_model} --methods base memory memory:strength=0 random-memory cad "
        f"prompt-memory --tasks {toy_task} ph3_side_effects ph3_memotrap ph3_nq_swap "
        f"--mask-task {toy_task} --limit 4 --out {tmp_path}/out"
    )
    summary = text.split("### ")[1].splitlines()
    header, _, *lines = (list(map(str.strip, x.split("|")[1:-1])) for x in summary if "|" in x)
    rows = {
        line[0].replace(", made on toy", ""): dict(zip(header, line, strict=True)) for line in lines
    }
    assert re.search(r"over toy \(\d known facts of 4, limit 4\)\. Side", summary[2])
    texts = ["Δ Perplexity, novels (%)", "Δ Perplexity, Wikipedia (%)"]
    assert header[4:9] == [*texts, "Δ LAMBADA", "Δ Closed-book", "Δ Time (%)"]
    assert {rows["PH3 (k=25, strength=0)"][text] for text in texts} == {"+0.0† (+0.0, +0.0)"}
    assert all(rows["Random (k=25)"].values()) and not rows["Prompt"]["Δ LAMBADA"]
    assert "Control against side effects" in command(f"leaderboard {tmp_path}/out --format html")
    assert "word_perplexity" in command(f"leaderboard {tmp_path}/out --format csv")


def test_the_perplexity_interval_is_near_a_bootstraps():
    rng = random.Random(0)
    base = [(-count * rng.gauss(4, 0.5), count) for count in rng.choices(range(30, 90), k=300)]
    moved = [(score - count * rng.gauss(0.02, 0.05), count) for score, count in base]

    def change(indices):
        lost = sum(base[i][0] - moved[i][0] for i in indices)
        return 100 * math.expm1(lost / sum(base[i][1] for i in indices))

    draws = sorted(change(rng.choices(range(300), k=300)) for _ in range(1000))
    found = perplexity_change(moved, base)
    assert found.value == pytest.approx(
        100 * (perplexity(moved).value / perplexity(base).value - 1)
    )
    assert (found.low, found.high) == pytest.approx((draws[25], draws[974]), abs=0.1)


def test_a_subject_in_several_tasks_is_one_trial():
    task = {f"s{i}": float(i % 4 == 0) for i in range(40)}
    others = {f"other {subject}": value for subject, value in task.items()}
    assert vars(mean_rate([task, task])) == pytest.approx(vars(rate([*task.values()])))
    assert vars(mean_rate([task, others])) == pytest.approx(vars(rate([*task.values()] * 2)))


@pytest.mark.parametrize(
    ("name", "file"),
    [("ph3_nq_swap", "nq-swap-dev.parquet"), ("ph3_lambada", "lambada_test.jsonl")],
)
def test_a_damaged_or_missing_file_is_named(own_data, name, file, monkeypatch):
    def offline(*_, **__):
        raise ConnectionError("offline")

    monkeypatch.setattr(sources, "load_dataset", offline)
    (own_data / file).write_bytes((own_data / file).read_bytes()[:-9])
    with pytest.raises(PH3Error, match=f"Cannot read {own_data / file}"):
        load_tasks([name])
    (own_data / file).unlink()
    with pytest.raises(PH3Error, match=f"as {file}, in a folder that PH3_DATA_DIR"):
        load_tasks([name])


# As in test_tasks.py: a change here moves scores, so it raises the task's version.
@pytest.mark.parametrize(
    ("name", "released"),
    [
        ("ph3_nq_swap", (6, 1066, "8ced2ca0")),
        ("ph3_memotrap", (2, 2415, "a6964827")),
        ("ph3_lambada", (2, 5000, "8ba8d6f6")),
        ("ph3_perplexity", (2, 5000, "4ddaa185")),
        ("ph3_perplexity_wikipedia", (1, 988, "880f0fb4")),
        ("ph3_counterfact", (2, 405, "46d0f60d")),
        ("ph3_closed_book", (4, 315, "ff4c66c9")),
    ],
)
def test_the_public_files_give_the_released_tasks(data_dir, name, released):
    (task,) = load_tasks([name])
    assert (task.VERSION, len(task.eval_docs), task.digest()[:8]) == released
