"""Under real tokenizers' rules, the tokens that are scored and taught are the model's own."""

import re
from dataclasses import replace
from types import SimpleNamespace

import pytest
from tokenizers import processors

from ph3_eval import PatchPair
from ph3_eval.harness.loading import load_study
from ph3_eval.methods.deciding import log_probabilities
from ph3_eval.search.pairs import encode_pair
from ph3_eval.training.examples import _ending
from tests import tiny
from tests.toy import CONFLICT


@pytest.fixture(scope="module")
def study(toy_model, toy_task):
    return load_study(toy_model, toy_task)


@pytest.mark.parametrize(
    ("answer", "rival", "shared", "own", "other"),
    [
        (" 1945", " 2001", " ", "1", "2"),
        (" 1945", " 1972", " 19", "4", "7"),
        (" 1945", " Rome", "", " ", " Rome"),
        (" Paris", " Rome", "", " Paris", " Rome"),
        ("1945", "1972", "19", "4", "7"),  # as after a chat template
        (" 19", " 1945", " 1", "9", "9"),
    ],
)
def test_numbers_are_told_apart_by_a_digit(study, answer, rival, shared, own, other):
    end = "A:" if answer[0] == " " else "A:\n"
    decode, pair = study.tokenizer.decode, PatchPair(f"When? {end}", f"X? {end}", answer, rival)
    found = encode_pair(pair, study.tokenizer)
    assert (decode(found.clean), decode(found.corrupted)) == (
        pair.clean + shared,
        pair.corrupted + shared,
    )
    assert (decode(found.answer), decode(found.rival)) == (own, other)
    assert study.deciding(pair.clean, answer.strip(), rival.strip()) == (
        (*found.clean, found.answer),
        1,
    )


def test_a_model_that_opens_with_a_bare_space_is_scored_after_it(study):
    spaced, decode = replace(study, generate=lambda *_: ["  Paris"]), study.tokenizer.decode
    conflict = replace(CONFLICT, counterfactual="Rome")
    usual, pair = (each.pair(conflict, "Paris", "memory") for each in (study, spaced))
    assert decode(pair.clean).endswith("A: ") and decode(pair.corrupted).endswith("A: ")
    assert (pair.clean[:-1], pair.answer, pair.rival) == (usual.clean, usual.answer, usual.rival)
    tokens, tail = spaced.continued("A:", "Paris")
    assert (decode(tokens), tail) == ("A:  Paris", 1)


@pytest.mark.parametrize("adds_bos", [True, False])
def test_a_placeholder_that_is_the_bos_does_not_take_its_place(adds_bos):
    tokenizer = tiny.tokenizer()
    if adds_bos:
        template = processors.TemplateProcessing("<s> $A", None, [("<s>", 0)])
        tokenizer.backend_tokenizer.post_processor = template
    pair = encode_pair(PatchPair("Rome is", "<s> is", " Paris", " Rome"), tokenizer)
    assert tokenizer.decode(pair.corrupted) == "<s>" * adds_bos + "<s> is"


def merging(text):
    """As Llama 3's and Qwen's: a full stop takes the line breaks after it."""
    return re.findall(r" ?\w+|\.\n*|\n+", text)


def apart(text):
    return re.findall(r" ?\w+|\.|\n", text)


@pytest.mark.parametrize(("encode", "ending"), [(merging, ".\n\n"), (apart, ".\n")])
def test_an_ending_is_taught_as_far_as_its_last_token_goes(encode, ending):
    assert _ending(" Paris.\n\nQ:", "Paris", encode) == ending
    assert _ending(" Paris.\n\n\n\nQ:", "Paris", encode) == ending


@pytest.mark.parametrize(("encode", "last"), [(merging, ".\n\n"), (apart, ".")])
def test_a_claims_last_token_is_scored_as_it_was_written(encode, last):
    model = SimpleNamespace(log_probabilities=lambda _, outputs: list(map(encode, outputs)))
    found = log_probabilities(model, ["A:"] * 2, [" Paris.\n\nMore", " Rome. It"], [7, 6])
    assert found == [[" Paris", last], [" Rome", "."]]
