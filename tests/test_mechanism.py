import json
from dataclasses import replace
from itertools import product

import pytest
import torch
from tokenizers.processors import TemplateProcessing

from benchmarks.naive import naive_probability
from ph3_eval import mechanism, plot_explanation
from ph3_eval.conflicts.facts import Fact
from ph3_eval.conflicts.relation import Relation
from ph3_eval.harness.loading import load_study
from ph3_eval.heads.layout import find_layout
from ph3_eval.mechanism.elements import find_elements
from ph3_eval.mechanism.experiments import BLOCK_SHARE, KNOCK_OUT_SHARE, window_size
from ph3_eval.methods.pruning import Pruning
from ph3_eval.methods.registry import METHODS
from tests import tiny
from tests.helpers import example
from tests.toy import CONFLICT, CONTEXT, QUESTION


@pytest.mark.parametrize("form", ["plain", "bos", "chat"])
def test_elements_are_the_right_tokens(form):
    tokenizer, text = tiny.tokenizer(), CONFLICT.prompt()
    if form == "bos":
        processor = TemplateProcessing(single="<s> $A", special_tokens=[("<s>", 0)])
        tokenizer.backend_tokenizer.post_processor = processor
    if form == "chat":
        messages = [{"role": "user", "content": text}]
        text = tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True)
    tokens = tokenizer.encode(text)
    elements = find_elements(CONFLICT, text, tokens, tokenizer)
    assert elements.pop("last token") == [len(tokens) - 1]
    assert {k: tokenizer.decode([tokens[i] for i in v]).strip() for k, v in elements.items()} == {
        "context subject": "Côte d'Ivoire",
        "context relation": "capital of is" if form == "plain" else "The capital of is",
        "context attribute": "São Tomé",
        "question subject": "Côte d'Ivoire",
        "question relation": "What is the capital of",
    }


def test_elements_come_from_the_template_and_not_from_a_search():
    before = "The capital of capital is is. The capital of"
    fact = Fact("capital", (("Oslo",),), ("is",))
    (conflict,) = Relation([fact], CONTEXT, QUESTION).conflicts(fact)
    elements = example(tiny.model("gpt2"), replace(conflict, support="after")).elements
    assert (elements["context subject"], elements["context attribute"]) == ([3], [5])
    assert elements["supporting context subject"] == [len(tiny.tokenizer().encode(before))]


@pytest.mark.parametrize("window", [1, 3])
@pytest.mark.parametrize("family", ["gpt2", "pythia", "llama", "gptj", "opt", "qwen3", "olmo2"])
def test_interventions_equal_naive_ones(family, window):
    model = tiny.model(family, **({"sliding_window": 200} if family == "qwen3" else {}))
    one = example(model)
    base = naive_probability(model, one, "mlp", [], range(0))
    found = mechanism.knock_out(model, [one], window)
    found["block"] = mechanism.block_flow(model, [one], window)
    assert max(abs(change) for row in found["block"].values() for change in row) > 0.01
    for kind, effects in found.items():
        for (element, row), layer in product(effects.items(), range(3)):
            layers = range(max(0, layer - window // 2), min(3, layer + window // 2 + 1))
            change = naive_probability(model, one, kind, one.elements[element], layers) - base
            relative = row[layer] if kind == "block" else row[layer] / base
            assert relative == pytest.approx(change / base, abs=1e-4)


@pytest.mark.parametrize("family", tiny.FAMILIES)
def test_blocking_takes_effect_under_the_default_attention(family):
    model = tiny.model(family)
    effects = mechanism.block_flow(model, [example(model)])
    assert max(map(abs, effects["question subject"])) > 1e-3


@pytest.mark.parametrize("family", ["gpt2", "pythia", "llama"])
def test_extraction_rates_equal_naive_ones(family):
    model, seen = tiny.model(family), {}
    one, block = example(model), find_layout(model).blocks[1]
    with (
        block.layer.mlp.register_forward_hook(lambda _, x, y: seen.update(mlp=y)),
        block.projection.register_forward_hook(
            lambda _, x, y: seen.update(heads=x[0], attention=y)
        ),
    ):
        model(torch.tensor([one.tokens]))
    weight = block.projection.weight if family == "gpt2" else block.projection.weight.T
    seen["head"] = seen.pop("heads")[..., 16:24] @ weight[16:24]
    top = {k: int(model.get_output_embeddings()(v[0, -1]).argmax()) for k, v in seen.items()}
    assert len(set(top.values())) > 1
    examples = [replace(one, first_tokens={"memory": t, "context": 0}) for t in top.values()]
    share = {name: list(top.values()).count(token) / 3 for name, token in top.items()}
    rates = mechanism.extraction_rates(model, examples)
    assert (rates["mlp"][1], rates["attention"][1]) == (share["mlp"], share["attention"])
    rates = mechanism.head_extraction_rates(model, examples, {"one": [(1, 2)]})
    assert rates == {"one": {"memory": share["head"], "context": 0}}


@pytest.mark.parametrize(("layers", "sizes"), [(48, [5, 9]), (24, [3, 5]), (12, [1, 3])])
def test_windows_are_the_papers_share_of_the_depth(layers, sizes):
    model = tiny.model("gpt2", num_hidden_layers=layers)
    assert [window_size(model, share) for share in (KNOCK_OUT_SHARE, BLOCK_SHARE)] == sizes


def test_an_example_ends_where_the_model_names_its_answer(toy_model, toy_task):
    study = load_study(toy_model, toy_task)
    examples = mechanism.collect(study, 5)
    assert [len(own) for own in examples.values()] == [5, 5]
    for one in examples["memory"] + examples["context"]:
        assert study.model(torch.tensor([one.tokens])).logits[0, -1].argmax() == one.predicted


def test_the_report(command, toy_model, toy_task, tmp_path):
    line = f"explain {toy_model} --task {toy_task} --out {tmp_path}"
    command(f"{line} --limit 6")
    numbers = json.loads((tmp_path / "numbers.json").read_text())
    assert len(numbers["knock_out"]["memory"]["result"]["mlp"]) == 6
    figures = list(tmp_path.glob("*.png"))
    assert {path.name[0] for path in figures} == set("123456")
    assert (tmp_path / "report.html").read_text().count("<img") == len(figures)
    assert "--force" in command(line, fails=True)
    command(f"{line} --limit 2 --force")
    assert "too few examples" in (tmp_path / "report.html").read_text()
    assert not list(tmp_path.glob("*.png"))


def test_a_new_scorer_appears_in_the_report(toy_model, toy_task, monkeypatch):
    class Depth(Pruning):
        name, label, version = "depth", "Depth", "1"

        def sum_scores(self, model, pairs, progress):
            return torch.arange(12.0).view(3, 4) * len(pairs)

    monkeypatch.setitem(METHODS, "depth", Depth())
    report = mechanism.explain(load_study(toy_model, toy_task), 6)
    figure = plot_explanation(report)["5-heads-context"]
    assert [axes.get_title() for axes in figure.axes[:3]] == ["Path patching", "Gradient", "Depth"]
