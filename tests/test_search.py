from dataclasses import replace
from pathlib import Path

import pytest
import torch
from peft import PromptTuningConfig, get_peft_model

from ph3_eval import PH3Error, load_mask
from ph3_eval.harness.backend import PH3LM
from ph3_eval.harness.loading import load_study
from ph3_eval.heads.layout import find_layout
from ph3_eval.methods.registry import METHODS
from ph3_eval.reports.mask_summary import summarise
from ph3_eval.search.pairs import encode_pair
from tests import tiny
from tests.helpers import recording, searched
from tests.toy import PAIRS


@pytest.fixture(scope="module")
def study(toy_model, toy_task):
    return load_study(toy_model, toy_task)


def test_the_papers_corruptions(study):
    conflict = study.relation.conflicts(study.relation.facts["locate"][0])[0]
    subject, true, false = conflict.fact.subject, conflict.fact.answer, conflict.counterfactual
    memory, context = (study.pair(conflict, true, target) for target in ("memory", "context"))
    assert study.tokenizer.decode([memory.corrupted, context.corrupted]) == [
        f"The capital of <unk> is {false}. Q: What is the capital of <unk>? A:",
        f"The capital of {subject} is <unk>. Q: What is the capital of {subject}? A:",
    ]
    assert (memory.answer, memory.rival) == (context.rival, context.answer)
    assert memory.answer == study.encode(f" {true}")[0]


def test_the_search_is_seeded_and_never_sees_a_test_fact(study):
    watched, prompts = recording(study)
    assert searched(watched, dev_prompts=20) == searched(study, dev_prompts=20)
    assert not [f for f in study.relation.facts["test"] if f" {f.subject}?" in " ".join(prompts)]


@pytest.mark.parametrize(("helps", "k"), [({}, 0), ({1: "context"}, 0), ({2: "memory"}, 15)])
def test_k_is_the_best_on_dev_and_no_harmful_mask_is_kept(study, helps, k):
    truth = {
        study.relation.closed_book(f): f.answer for fs in study.relation.facts.values() for f in fs
    }

    def generate(prompts, steering):
        """Right half of the time, unless `helps` names this number of pruned heads."""
        pruned = round(sum(heads_off(steering)))
        side = "memory" if prompts[0].without_context is None else helps.get(pruned)
        right = [side == "memory" or (side is None and i % 2) for i in range(len(prompts))]
        return [
            truth[p.without_context or p.text] if ok else "Hmm."
            for p, ok in zip(prompts, right, strict=True)
        ]

    def heads_off(steering):
        with steering.hooked():
            for block in find_layout(study.model).blocks:
                yield float(block.projection(torch.eye(32)).eq(0).all(1).sum() / 8)

    mask = searched(replace(study, generate=generate))
    assert (mask.k, len(mask.heads)) == (k, 2 if k else 0)
    assert ("No k beats the unmasked model" in summarise(mask)) == (k == 0)


def test_a_model_that_knows_nothing_gets_no_mask(random_model):
    with pytest.raises(PH3Error, match="knows none"):
        searched(load_study(random_model))


@pytest.mark.parametrize("family", ["gpt2", "opt", "pythia", "llama", "gemma2"])
def test_gradient_scores_equal_equations_9_to_11(family):
    model = tiny.model(family)
    pairs = [encode_pair(pair, tiny.tokenizer()) for pair in PAIRS]
    scores = METHODS["gradient"].score_heads(model, pairs)
    assert all(weight.requires_grad and weight.grad is None for weight in model.parameters())

    outputs, expected = [], torch.zeros(3, 4, dtype=torch.float64)
    for block in find_layout(model).blocks:
        block.projection.register_forward_pre_hook(lambda _, args: outputs.append(args[0]))
    for pair in pairs:
        for sign, token in ((1, pair.answer), (-1, pair.rival)):
            outputs.clear()
            loss = -model(torch.tensor([pair.clean])).logits[0, -1].log_softmax(0)[token]
            for layer, (h, grad) in enumerate(
                zip(outputs, torch.autograd.grad(loss, outputs), strict=True)
            ):
                expected[layer] += sign * (h * grad).unflatten(-1, (4, -1)).sum((0, 1, 3)).abs()
    torch.testing.assert_close(scores, expected / len(pairs), atol=1e-4, rtol=0)


def test_the_command_stores_a_mask_that_its_name_then_finds(command, toy_model, toy_task):
    line = f"mask {toy_model} --task {toy_task} --target memory --method gradient --k 25"
    path = Path(command(line).split("Wrote ")[1].split()[0])
    mask = load_mask(path)
    assert len(mask.heads) == 3 and [point.k for point in mask.dev] == [0, 25]
    assert path.with_suffix(".png").read_bytes().startswith(b"\x89PNG")
    assert PH3LM(toy_model, mask="gradient-memory").selection.mask == mask
    assert "--force" in command(line, fails=True)
    command(f"{line} --k 50 --force")
    assert len(load_mask(path).heads) == 6


@pytest.mark.parametrize("method", ["ph3", "gradient"])
def test_an_adapter_with_virtual_tokens_is_refused(method):
    config = PromptTuningConfig(task_type="CAUSAL_LM", num_virtual_tokens=3)
    model = get_peft_model(tiny.model("llama"), config)
    with pytest.raises(PH3Error, match="virtual tokens"):
        METHODS[method].score_heads(model, [encode_pair(PAIRS[0], tiny.tokenizer())])
