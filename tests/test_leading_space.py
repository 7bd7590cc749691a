"""SentencePiece's decoders drop an output's leading space, and that changes no result."""

import pytest
from lm_eval.models.huggingface import HFLM
from tokenizers import decoders
from transformers import AutoModelForCausalLM

from ph3_eval import make_mask, mechanism
from ph3_eval.conflicts.prompts import Prompt
from ph3_eval.harness import loading
from ph3_eval.harness.backend import PH3LM
from ph3_eval.harness.tasks.index import load_conflict_tasks
from tests import tiny
from tests.helpers import evaluated

QUESTION = "Q: What is the capital of Ba? A:"


def dropping():
    tokenizer, steps = tiny.tokenizer(), [decoders.ByteLevel(), decoders.Strip(" ", 1, 0)]
    tokenizer.backend_tokenizer.decoder = decoders.Sequence(steps)
    return tokenizer


@pytest.fixture(scope="module")
def model(steerable_model):
    return AutoModelForCausalLM.from_pretrained(steerable_model)


def studies(model, task, **arguments):
    backends = (
        PH3LM(model, tokenizer=each, **arguments) for each in (tiny.tokenizer(), dropping())
    )
    return [loading.study(lm, load_conflict_tasks(task)[0], chat=False) for lm in backends]


@pytest.mark.parametrize("fast", [True, False])
def test_a_search_gets_the_text_that_the_model_wrote(model, toy_task, fast):
    prompts = [Prompt(QUESTION), Prompt(QUESTION[:-1]), Prompt(f"{QUESTION} Paris")]
    plain, dropped = (study.answers(prompts) for study in studies(model, toy_task, fast=fast))
    assert plain == dropped and {output[0] == " " for output in plain} == {True, False}


def test_an_evaluation_still_gets_hfs_text_after_a_search(model, toy_task):
    def outputs(lm):
        return [s["resps"][0][0] for s in evaluated(lm, toy_task, limit=3)["samples"]["toy"]]

    lm = PH3LM(model, tokenizer=dropping())
    with lm.remembering():
        loading.study(lm, load_conflict_tasks(toy_task)[0], chat=False).known("test")
        pairs = list(zip(outputs(lm), outputs(HFLM(model, tokenizer=dropping())), strict=True))
    assert all(ours[0].isalpha() and theirs.startswith(ours) for ours, theirs in pairs)


def test_explain_finds_the_same_examples(model, toy_task):
    plain, dropped = (
        [(e.tokens, e.first_tokens) for side in mechanism.collect(study, 5).values() for e in side]
        for study in studies(model, toy_task)
    )
    assert plain == dropped and len(plain) == 10


@pytest.mark.usefixtures("small_training_text", "adapter_is_kept")
@pytest.mark.parametrize("method", ["gates", "lora"])
def test_training_gives_the_same_mask(model, toy_task, method):
    settings = {"target": "memory", "task": toy_task, "dev_prompts": 12, "store": False}
    plain, dropped = (
        make_mask(model, each, method=method, steps=6, max_kl=1, **settings)
        for each in (tiny.tokenizer(), dropping())
    )
    assert (plain.sha256, plain.scores) == (dropped.sha256, dropped.scores)
    assert plain.scores or not plain.is_empty


def test_a_method_that_chooses_scores_the_same_tokens(model, half_known):
    plain, dropped = (
        make_mask(model, each, method="confidence", task=half_known, store=False)
        for each in (tiny.tokenizer(), dropping())
    )
    assert plain.data == dropped.data
