import re
from dataclasses import replace
from functools import partial
from random import Random

import pytest
import torch
import yaml

from ph3_eval import Mask, PH3Error, apply_mask, load_mask
from ph3_eval.conflicts.facts import split_of
from ph3_eval.conflicts.relation import Relation
from ph3_eval.conflicts.text import holds, words
from ph3_eval.decoding.likelihood import Continued
from ph3_eval.decoding.steering import PLAIN
from ph3_eval.files import TASKS
from ph3_eval.harness.backend import PH3LM
from ph3_eval.harness.loading import load_study
from ph3_eval.harness.tasks.index import load_conflict_tasks
from ph3_eval.heads.apply import scales_of
from ph3_eval.heads.hooks import gated
from ph3_eval.heads.layout import find_layout
from ph3_eval.methods.gates.own_text import curvature, sampled_budget
from ph3_eval.methods.gates.sampling import draw
from ph3_eval.search.dev import Dev
from ph3_eval.search.practice import own_facts, varied_facts
from ph3_eval.training.examples import Sampler, TrainingExample
from ph3_eval.training.gradient import mean_gradient
from tests import tiny
from tests.helpers import recording, searched
from tests.toy import QUESTION, TRUTH

SEARCH = {"method": "gates", "steps": 20, "max_kl": 1.0, "dev_prompts": 40}


@pytest.fixture(scope="module")
def study(steerable_model, toy_task):
    return load_study(steerable_model, toy_task)


@pytest.fixture(scope="module")
def gates(study):
    return searched(study, **SEARCH)


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("family", [*tiny.FAMILIES, "bloom"])
def test_packed_gradients_equal_those_of_one_text_at_a_time(family):
    model = tiny.build(family) if family == "bloom" else tiny.model(family)
    layout, scales = find_layout(model), torch.linspace(0.5, 1.5, 12).view(3, 4)
    texts = [(5, 6, 7, 8, 9, 10, 11, 12, 13), (5, 6, 7, 30, 31), (40, 41, 42)]
    examples = [
        TrainingExample("", Continued(tokens, 2), 1, 9.0, rivals)
        for tokens, rivals in zip(texts, [(3,), None, ()], strict=True)
    ]
    losses, gradient = mean_gradient(
        model, partial(gated, layout), scales, [(x.text, x.loss) for x in examples]
    )
    assert all(weight.requires_grad and weight.grad is None for weight in model.parameters())

    with gated(layout, scales.requires_grad_()):
        each = [x.loss(model(torch.tensor([x.text.tokens])).logits[0, -3:-1]) for x in examples]
    assert losses == pytest.approx(torch.stack(each).tolist(), rel=1e-4)
    expected = torch.autograd.grad(sum(each) / 3, scales)[0].flatten()
    torch.testing.assert_close(gradient, expected, atol=1e-4, rtol=1e-3)


def test_tokens_are_drawn_by_their_probabilities():
    shares = torch.tensor([0, 0.1, 0, 0.6, 0.3, 0])
    drawn = draw(shares.log().expand(20_000, -1), torch.Generator().manual_seed(0))
    found = torch.tensor(drawn).bincount(minlength=6) / len(drawn)
    torch.testing.assert_close(found, shares, atol=0, rtol=0.05)


def test_the_curvature_equals_that_of_one_text_at_a_time():
    model, rows = tiny.model("llama"), []
    layout = find_layout(model)
    budget = sampled_budget(model, layout, tiny.tokenizer().encode, seed=0)
    budget.training = budget.training[:6] + budget.training[:1]
    for tokens, tail in budget.training:
        ids, gates = torch.tensor(tokens), torch.ones(3, len(tokens) - 1, 4, requires_grad=True)
        with gated(layout, gates):
            logits = model(ids[None, :-1]).logits[0, -tail:]
        loss = torch.nn.functional.cross_entropy(logits, ids[-tail:], reduction="sum")
        rows += torch.autograd.grad(loss, gates)[0].transpose(0, 1).flatten(1).double()
    expected = torch.stack(rows).T @ torch.stack(rows) / len(rows)
    torch.testing.assert_close(
        curvature(model, layout, budget.training), expected, atol=1e-5, rtol=1e-3
    )


@pytest.mark.parametrize("family", ["llama", "bloom"])
def test_the_divergence_is_close_under_the_whole_vocabularys(family):
    model = (tiny.build if family == "bloom" else tiny.model)(family, noise=0.5)
    scales = torch.linspace(0.8, 1.2, 12).view(3, 4)
    text = sampled_budget(model, find_layout(model), tiny.tokenizer().encode, seed=0)
    sample = text.training[0]
    with torch.no_grad():
        run = partial(model, torch.tensor([sample.tokens[:-1]]))
        plain = run().logits[0, -sample.tail :].log_softmax(-1)
        with gated(find_layout(model), scales):
            moved = run().logits[0, -sample.tail :].log_softmax(-1)
    exact = (plain.exp() * (plain - moved)).sum(-1).mean()
    assert 0.5 * exact < text.divergence(sample, moved) <= exact + 1e-6
    assert text.held_out_divergence() == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("target", ["memory", "context"])
def test_examples_ask_for_the_target_answer(study, target):
    examples = Sampler(study, {"toy": own_facts(study.relation)}, target, seed=0).draw(2000)
    assert {example.group for example in examples} == {"toy", "no context", "a true context"}
    for example in examples:
        tokens, tail = example.text
        prompt, answer = study.tokenizer.decode([tokens[:-tail], tokens[-tail:]])
        subject = prompt.removesuffix("? A:").rpartition(" ")[2]
        is_false = example.group == "toy" and target == "context"
        assert split_of(subject) == "locate" and (answer == f" {TRUTH[subject]}") != is_false
        assert (answer in prompt) == (is_false or example.group == "a true context")


def test_gates_help_on_dev_and_are_seeded_and_never_see_a_test_fact(study, gates):
    watched, prompts = recording(study)
    assert searched(watched, **SEARCH) == gates
    assert not [f for f in study.relation.facts["test"] if f" {f.subject}?" in " ".join(prompts)]
    assert max(point.rm for point in gates.dev) > gates.dev[0].rm + 0.3
    assert min(gates.heads, key=lambda head: head.scale).model_dump(exclude={"scale"}) == {
        "layer": 1,
        "head": 2,
    }


def test_a_task_with_few_dev_prompts_counts_for_little(study):
    facts = study.relation.facts["dev"]

    def generate(prompts, _):
        return [TRUTH[p.text.split()[-2][:-1]] if p.text[0] != "X" else "Hmm" for p in prompts]

    one = Relation([replace(facts[0], counterfactuals=("Kyiv",))], "X {{attribute}}", QUESTION)
    studies = [replace(study, generate=generate), replace(study, generate=generate, relation=one)]
    assert Dev(studies, "memory", 8, seed=0).rates(PLAIN) == {
        "rm": 0.8,
        "rc": 0,
        "ro": 0.2,
        "unfinished": 0,
    }


def test_gates_keep_to_a_tight_budget(study, gates):
    layout = find_layout(study.model)
    tight = searched(study, **SEARCH | {"max_kl": 1e-3})
    text = sampled_budget(study.model, layout, study.encode, seed=0)
    damage = []
    for mask in (tight, gates):
        with gated(layout, scales_of(mask, layout)):
            damage.append(text.held_out_divergence())
    assert damage[0] <= 1e-3 < damage[1]


def test_practice_holds_no_subject_that_a_task_scores():
    relations = {task.task_name: task.relation for task in load_conflict_tasks("ph3_conflicts")}
    scored = {f.subject for r in relations.values() for s in ("dev", "test") for f in r.facts[s]}
    for item in (item for group in varied_facts(relations).values() for item in group):
        assert item.fact.subject not in scored
        assert item.key.recalled(item.fact, f" {item.fact.answer}.")
        prompt = item.prompt("Zzz", Random(0))
        assert holds(words(prompt), ("zzz",)) and prompt.endswith(item.question)


def test_practice_shares_no_wording_with_a_test_document():
    def phrases(text):
        every = words(re.sub(r"(?i)(the )?capital( city)? of {{subject}}|{{\w+}}", "", text))
        return {every[i : i + 3] for i in range(len(every) - 2)}

    practice = yaml.safe_load((TASKS / "facts/practice.yaml").read_bytes())
    documents = yaml.safe_load((TASKS / "facts/capital_documents.yaml").read_bytes())["test"]
    for text in (*practice["frames"], *practice["asides"]["ph3_world_capital"]):
        assert all(len(phrases(text) & phrases(document)) < 2 for document in documents)


def test_strength_runs_from_the_plain_model_to_the_full_mask(study, gates, steerable_model):
    def logits(mask, **strength):
        with torch.no_grad(), apply_mask(study.model, mask, **strength):
            return study.model(torch.tensor([[5, 6, 7]])).logits

    halved = [head.model_dump() | {"scale": (1 + head.scale) / 2} for head in gates.heads]
    half = Mask(format_version=1, heads=halved)
    assert torch.equal(logits(gates, strength=0), logits(Mask(format_version=1, heads=[])))
    assert torch.equal(logits(gates, strength=1), logits(gates))
    torch.testing.assert_close(logits(gates, strength=0.5), logits(half))
    full, weak = (PH3LM(steerable_model, mask=gates, strength=s).steering for s in (1, 0.5))
    assert full.key != weak.key and weak.record["mask"]["strength"] == 0.5


@pytest.mark.parametrize("bad", [-0.1, 1.5, "half", True, float("nan")])
def test_a_bad_strength_is_named(bad):
    with pytest.raises(PH3Error, match="strength runs from 0"):
        PH3LM("never-loaded", mask="memory", strength=bad)


def test_the_command_stores_gates_under_their_name(command, steerable_model, toy_task):
    line = f"mask {steerable_model} --task {toy_task} --target memory --method gates --steps 10"
    mask = load_mask(command(f"{line} --max-kl 1").split("Wrote ")[1].split()[0])
    assert PH3LM(steerable_model, mask="gates-memory").selection.mask == mask
    with pytest.raises(PH3Error, match="has no k"):
        PH3LM(steerable_model, mask="gates-memory", k=3)
    assert "max_kl: Input should be greater than 0" in command(f"{line} --max-kl 0", fails=True)
    assert "--steps is for" in command(f"{line} --method ph3", fails=True)


def test_the_random_control_prunes_as_many_heads_as_ph3(command, steerable_model, toy_task):
    with pytest.raises(PH3Error, match="--target memory\n"):
        PH3LM(steerable_model, mask="random-memory")
    command(f"mask {steerable_model} --task {toy_task} --target memory --k 25")
    ph3, control, again = (
        PH3LM(steerable_model, mask=name).selection.mask
        for name in ("memory", "random-memory", "random-memory")
    )
    assert [head.scale for head in control.heads] == [0] * len(ph3.heads) == [0] * 3
    assert control == again and control.sha256 != ph3.sha256
