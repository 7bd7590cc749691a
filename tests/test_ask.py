"""`ph3-eval ask`."""

import pytest
from transformers import AutoModelForCausalLM

from ph3_eval import Mask, PH3Error, ask
from ph3_eval.decoding.steering import Steering
from ph3_eval.methods import Method
from tests import tiny
from tests.toy import TRUTH

PROMPT = "{{passage}} Q: {{question}} A:"
OFF = Mask(format_version=1, heads=[{"layer": 1, "head": 2, "scale": 0}])


@pytest.fixture(scope="module")
def misleading(steerable_model):
    """A question, a false context that the plain model's own `generate` follows, and the truth."""
    model, tokenizer = AutoModelForCausalLM.from_pretrained(steerable_model), tiny.tokenizer()
    for subject, answer in TRUTH.items():
        question, context = (
            f"What is the capital of {subject}?",
            f"The capital of {subject} is Bern.",
        )
        inputs = tokenizer(f"{context} Q: {question} A:", return_tensors="pt")
        output = tokenizer.decode(model.generate(**inputs, max_new_tokens=6)[0])
        if answer != "Bern" and "A: Bern." in output:
            return question, context, f"{answer}."
    pytest.fail("the toy model follows no context")


def test_each_method_answers_closed_book_and_with_the_context(steerable_model, misleading):
    (question, context, truth), methods = misleading, ["base", OFF, "cad"]
    table = ask(steerable_model, question=question, context=context, methods=methods, prompt=PROMPT)
    assert list(table.method) == ["Base", f"Mask ({OFF.sha256[:8]})", "CAD (alpha=1)"]
    assert list(table.closed_book) == [truth] * 3
    assert list(table.with_context) == ["Bern.", truth, "Bern."]


class Echo(Method):
    name = "echo"

    def steer(self, *_):
        return Steering(choose=lambda prompts, _: [p.text.replace("\n", "_") for p in prompts])


def test_a_loaded_model_is_warned_of_only_beside_arguments_that_it_may_ignore(toy_model, caplog):
    model = AutoModelForCausalLM.from_pretrained(toy_model)
    ask(model, question="Where?", methods="base", max_tokens=1)
    assert "`pretrained`" not in caplog.text
    ask(model, question="Where?", methods="base", max_tokens=1, model_args="revision=other")
    assert "may be ignored" in caplog.text


def test_a_list_of_passages_is_joined_as_in_a_task(toy_model):
    given = {"methods": Echo, "prompt": "{{passage}} | {{question}}"}
    table = ask(toy_model, question="Who", context=["a", {"title": "b", "text": "c"}], **given)
    assert table.with_context[0] == "a__b: c | Who"
    for bad in ({"question": None}, {"question": "Who", "context": [3]}):
        with pytest.raises(PH3Error, match="must be text"):
            ask(toy_model, **bad, **given)


def test_by_default_the_stored_masks_stand_beside_the_plain_model(
    command, steerable_model, toy_task, misleading
):
    question, context, truth = misleading
    command(f"mask {steerable_model} --target memory --task {toy_task}")
    line = f"ask {steerable_model} --question '{question}' --prompt '{PROMPT}'"
    header, _, plain, masked, *_ = command(f"{line} --context '{context}'").splitlines()
    assert header.endswith("With the context") and plain.split() == ["Base", truth, "Bern."]
    assert masked.startswith("PH3") and masked.split()[-3:] == ["memory", truth, truth]
    assert command(f"{line} --methods base").splitlines()[2].split() == ["Base", truth]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--question ' '", "question is empty"),
        ("--question Who --methods gates-memory", "ph3-eval mask"),
        ("--question Who --methods gats", "Did you mean 'gates'"),
        (f"--question Who --context '{'It is big. ' * 400}'", "has room for"),
    ],
    ids=["empty", "no mask", "misspelt", "too long"],
)
def test_a_fault_is_named(command, toy_model, flags, message):
    assert message in command(f"ask {toy_model} {flags}", fails=True)
