"""The methods that choose a source for each question: `grd`, `confidence` and `trust`."""

import json
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from ph3_eval import PH3Error, apply_mask, ask, load_mask
from ph3_eval.conflicts.answers.decision import decision_of
from ph3_eval.conflicts.prompts import Prompt
from ph3_eval.decoding.budget import Budget
from ph3_eval.decoding.greedy import Job, generate
from ph3_eval.decoding.steering import PLAIN, Steering
from ph3_eval.harness.tasks.index import load_search_tasks
from ph3_eval.heads.mask import Mask
from ph3_eval.methods.confidence import Confidence
from ph3_eval.methods.deciding import claim_span, decide
from ph3_eval.methods.grd import grd
from ph3_eval.methods.trust.fitting import _questions, fitted
from ph3_eval.methods.trust.probe import SIGNS, name_spans
from tests import tiny
from tests.helpers import ends, random_prompts, stored_results
from tests.toy import RECORD_PROMPT


def naive_grd(model, with_context, without, gate, blend):
    """As it is published, one whole pass at a time. Also gives whether it trusted the prior."""
    new, trusts_prior = [], None
    while len(new) < 9 and not (new and ends(new)):
        c, p = (
            model(torch.tensor([prompt + new])).logits[0, -1].log_softmax(-1)
            for prompt in (with_context, without)
        )
        own, other = int(c.argmax()), int(p.argmax())
        if own != other and trusts_prior is None:
            trusts_prior = bool(p.exp().max() > gate and p.exp() @ -p < c.exp() @ -c)
        if own != other and trusts_prior:
            m_c, m_p = c[own] - c[other], p[other] - p[own]
            t = blend * m_p / (m_c + m_p)
            own = int((t * c + (1 - t) * p).argmax())
        new.append(own)
    return new, trusts_prior


@pytest.mark.parametrize(("blend", "rows"), [(0.25, 128), (0.75, 3)])
def test_grd_in_a_batch_equals_the_published_rule(blend, rows):
    model, runs = tiny.model("llama"), [random_prompts(0, 30), random_prompts(1, 30)]
    with torch.no_grad():
        naive = [naive_grd(model, *pair, 0.01, blend) for pair in zip(*runs, strict=True)]
    assert {True, False} <= {trusts for _, trusts in naive}
    job = Job(runs, 9, ends, partial(grd, gate=0.01, blend=blend))
    assert generate(model, job, Budget(4096, 64, rows)) == [tokens for tokens, _ in naive]


@pytest.mark.parametrize(
    ("output", "claim"),
    [
        (" Paris. It lies on the Seine.\n\nMore", "Paris."),
        ("\n\nWhat is the capital of France? It is Paris", "It is Paris"),
        ("Sure!\nJ. R. Smith wrote it. He", "J. R. Smith wrote it."),
        ("Sure! Bram Stoker wrote it. He", "Bram Stoker wrote it."),
        ("Great question! Of course. It was Bram Stoker.", "It was Bram Stoker."),
        ("Hello.", "Hello."),
        (" Paris B: Rome C: Oslo", "Paris"),
        ("", ""),
        (" ...", ""),
    ],
)
def test_the_claim_is_the_first_sentence_that_answers(output, claim):
    assert output[slice(*claim_span(output))].strip() == claim


class Scripted:
    """It repeats its prompt, and is as sure of an answer as the prompt's last digit says."""

    def __init__(self):
        self.asked = []

    def generate(self, prompts, steering=PLAIN):
        texts = [getattr(each, "text", each) for each in prompts]
        self.asked += [(text, steering) for text in texts]
        return [f" said {text}" for text in texts]

    def log_probabilities(self, prompts, outputs, steering=PLAIN):
        return [[float(torch.tensor(int(prompt[-1]) / 10).log())] for prompt in prompts]


def test_the_context_is_read_only_where_memory_is_not_kept():
    prompts = [
        Prompt("c 1", "q 9"),
        Prompt("c 2", "q 2"),
        Prompt("q 1", "q 1"),
        Prompt("c 1", "q 9"),
    ]
    model, reader = Scripted(), Steering(identity="reader")

    def judge(asked, recalled, _):
        return [int(output[-1]) / 10 for output in recalled]

    outputs = decide(judge, 0.5, reader, prompts, model)
    assert outputs == [" said q 9", " said c 2", " said q 1", " said q 9"]
    kept, read = ("memory", 0.9), ("context", 0.8)
    assert list(map(decision_of, outputs)) == [kept, read, None, kept]
    assert [text for text, steering in model.asked if steering is reader] == ["c 2"]


def test_confidence_compares_ranks_and_not_probabilities():
    data = {"closed_book": [0.1, 0.15, 0.25, 0.35], "with_context": [0.65, 0.75, 0.85, 0.95]}
    mask = Mask(format_version=2, heads=[], data=data | {"threshold": 0.5})
    choose = Confidence().apply(None, mask).choose
    outputs = choose([Prompt("c 7", "q 3"), Prompt("c 9", "q 2")], Scripted())
    assert outputs == [" said q 3", " said c 9"]
    assert list(map(decision_of, outputs)) == [("memory", 0.75), ("context", 0.625)]


@pytest.mark.parametrize(
    ("output", "names"),
    [
        (" The tower was built by a man named Gustave Eiffel. It is tall.", ["Gustave", "Eiffel"]),
        (" the tower was built in 1889 by workers", ["1889"]),
        (" an engineer built it.", ["engineer"]),
        (" The tower was built.", []),
    ],
)
def test_the_probe_reads_the_words_that_an_answer_adds(output, names):
    assert [output[a:b] for a, b in name_spans("Q: who built the tower? A:", output)] == names


def test_the_probe_is_calibrated_and_learns_nothing_from_a_tasks_style():
    rng = np.random.default_rng(0)
    is_easy = np.arange(4000) % 2
    known = rng.random(4000) < np.where(is_easy, 0.9, 0.1)
    rows = rng.normal(size=(4000, SIGNS + 8)).astype(np.float32)
    rows[:, 0] += 2 * known  # so the true log-odds are twice this, less 2
    rows[:, 1], rows[:, 2] = is_easy, 7
    weights, bias = fitted(rows, known.tolist(), list(map(str, is_easy)), seed=0)
    assert [*weights, bias] == pytest.approx([2, *[0] * (SIGNS + 7), -2], abs=0.3)


def test_the_probe_learns_that_no_answer_on_a_private_subject_is_known(data_dir):
    def questions(name):
        (task,) = load_search_tasks(name)
        studies = [SimpleNamespace(task=name, relation=task.relation)]
        return {each.prompt: each for each in _questions(SimpleNamespace(studies=studies))}

    asked = questions("ph3_trust")
    famous, private = (asked[f"Q: Who founded {name}? A:"] for name in ("Amazon", "the firm"))
    assert famous.task == private.task
    assert famous.recalled(" Jeff Bezos.") and not famous.recalled(" Steve Jobs.")
    assert not private.recalled(" Jeff Bezos.")
    assert famous.prompt not in questions("ph3_country")


@pytest.mark.usefixtures("small_training_text")
def test_each_is_made_tuned_and_run_from_every_interface(
    command, steerable_model, half_known, tmp_path, adapter_is_kept
):
    line = f"mask {steerable_model} --task {half_known} --method"
    command(f"{line} lora --target context --steps 20 --max-kl 1")
    said = command(f"{line} trust")
    assert "| Candidate " in said and "Corrected" in said
    line = f"compare {steerable_model} --tasks {half_known} --mask-task {half_known}"
    table = command(f"{line} --methods base trust confidence grd --out {tmp_path}/out")
    assert all(f"| {name} (" in table for name in ("Trust", "Confidence", "GRD"))
    command(f"leaderboard {tmp_path}/out --out {tmp_path}/board.html")

    (result,) = stored_results(tmp_path / "out/trust")
    run = f"run --model ph3 --tasks {half_known} --output_path {tmp_path}/run --log_samples"
    command(f"{run} --model_args pretrained={steerable_model},method=trust,skip_unknown=True")
    assert stored_results(tmp_path / "run")[0]["results"] == result["results"]
    samples = map(json.loads, next((tmp_path / "run").rglob("*.jsonl")).read_text().splitlines())
    replies = [(s["doc"]["replies"][0], r) for s in samples for r in s["doc"]["replies"][1:]]
    assert {reply["source"] for _, reply in replies} == {"memory", "context"}
    assert all(r["output"] == own["output"] for own, r in replies if r["source"] == "memory")

    asked = {"question": "What is the capital of Ba?", "context": "The capital of Ba is Bern."}
    methods = ["base", "trust:threshold=0", "trust:threshold=1", "lora-context"]
    plain, kept, read, lora = ask(
        steerable_model, **asked, methods=methods, prompt=RECORD_PROMPT
    ).itertuples()
    assert (kept.source, kept.with_context) == ("memory", plain.closed_book)
    assert (read.source, read.with_context) == ("context", lora.with_context)
    assert kept.confidence + read.confidence == pytest.approx(1)

    stored = next((tmp_path / "stored-masks").rglob("trust.json"))
    assert load_mask(stored).target is None
    assert load_mask(stored).recipe["reader"] == load_mask(stored.with_stem("lora-context")).sha256
    line = f"{run} --model_args pretrained={steerable_model},method=trust,decoding=cad"
    assert "cannot be joined with one that changes decoding" in command(line, fails=True)


def test_with_too_few_facts_to_learn_from_it_is_left_out(
    command, toy_model, toy_task, tmp_path, monkeypatch
):
    monkeypatch.setattr("ph3_eval.methods.trust.fitting._FOLDS", 99)
    line = f"compare {toy_model} --tasks {toy_task} --mask-task {toy_task} --out {tmp_path}/out"
    table = command(f"{line} --methods trust base")
    assert "| Base " in table and "| Trust" not in table
    assert "None of these methods" in command(f"{line} --methods trust", fails=True)


def test_a_misuse_is_named(command, toy_model, tmp_path):
    for unmade in ("trust", "confidence", "juice-memory", "vector-context"):
        line = f"export {toy_model} --mask {unmade} --as adapter --out {tmp_path}/adapter"
        assert "no adapter or checkpoint can hold it" in command(line, fails=True)
    with pytest.raises(PH3Error, match="cannot be joined"):
        Steering(choose=decide, combine=grd)
    with pytest.raises(PH3Error, match="whole answers"), apply_mask(tiny.model("llama"), "trust"):
        pass
    assert "Drop --target" in command(
        f"mask {toy_model} --method trust --target memory", fails=True
    )
    assert "needs --target" in command(f"mask {toy_model}", fails=True)
    message = command(f"ask {toy_model} --question Who --methods confidence", fails=True)
    assert f"ph3-eval mask {toy_model} --method confidence\n" in message
