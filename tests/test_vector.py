import pytest
import torch
from lm_eval.api.instance import Instance

from ph3_eval import Mask, PH3Error, apply_mask, load_mask
from ph3_eval.decoding.greedy import Job, generate
from ph3_eval.decoding.likelihood import Continued, log_likelihoods
from ph3_eval.harness.backend import PH3LM
from ph3_eval.harness.loading import load_study
from ph3_eval.heads.layout import find_layout
from ph3_eval.search.residuals import mean_residuals
from tests import tiny

# The second begins the first, so that a token is the end of one prompt and not of another.
PROMPTS = [[5, 6, 7, 8, 9, 10, 11, 12], [5, 6, 7, 8], [5, 6, 7, 30], [40, 41, 42, 43, 44]]
VALUES = torch.linspace(-2, 2, 32)


def vector(tail, scale=1.5):
    data = {"layer": 1, "tail": tail, "vector": VALUES.tolist()}
    return Mask(format_version=2, method="vector", heads=[], data=data, scale=scale)


@torch.no_grad()
def naive(model, tokens, start, scale=1.5):
    """An uncached pass with the vector added from the token at `start` on."""

    def hook(_, args, kwargs):
        (args[0] if args else kwargs["hidden_states"])[:, max(start, 0) :] += scale * VALUES

    with find_layout(model).blocks[1].layer.register_forward_pre_hook(hook, with_kwargs=True):
        return model(torch.tensor([tokens]), use_cache=False).logits[0]


@pytest.mark.parametrize("tail", [1, 3])
@pytest.mark.parametrize("family", tiny.FAMILIES)
def test_every_decoder_adds_it_from_the_end_of_the_prompt_on(family, tail):
    model, expected = tiny.model(family), []
    for prompt in PROMPTS:
        new = []
        for _ in range(3):
            new.append(int(naive(model, prompt + new, len(prompt) - tail)[-1].argmax()))
        expected.append(new)
    texts = [Continued((*prompt, 9, 10), count) for prompt in PROMPTS for count in (1, 2)]
    with apply_mask(model, vector(tail)):
        assert generate(model, Job([PROMPTS], 3, lambda _: False)) == expected
        stock = model.generate(torch.tensor(PROMPTS[:1]), max_new_tokens=3, do_sample=False)
        scores = log_likelihoods(model, texts)
    assert stock[0, -3:].tolist() == expected[0]
    for (tokens, count), (score, _) in zip(texts, scores, strict=True):
        logits = naive(model, tokens[:-1], len(tokens) - count - tail)[-count:]
        assert score == pytest.approx(
            float(logits.log_softmax(-1)[range(count), tokens[-count:]].sum()), abs=1e-3
        )


def test_the_slow_path_and_strength_agree_with_the_fast_one(random_model):
    pairs = [Instance("loglikelihood", {}, (p, " is Lima"), 0) for p in ("The capital", "Peru")]
    fast, slow, plain = (
        [score for score, _ in PH3LM(random_model, **each).loglikelihood(pairs)]
        for each in (
            {"mask": vector(2, 1)},
            {"mask": vector(2, 2), "strength": 0.5, "fast": False},
            {},
        )
    )
    assert fast == pytest.approx(slow, abs=1e-4) and fast != pytest.approx(plain, abs=0.01)


def test_mean_residuals_equal_those_of_one_prompt_at_a_time(toy_model, toy_task):
    study, prompts = load_study(toy_model, toy_task, chat=True), ["The capital", "The", "Q: Oslo"]
    tokens = (torch.tensor([study.encode(study.wrap(prompt))]) for prompt in prompts)
    states = [study.model(ids, output_hidden_states=True).hidden_states[:-1] for ids in tokens]
    expected = torch.stack([torch.stack(each)[:, 0, -1] for each in states]).mean(0)
    torch.testing.assert_close(mean_residuals(study, prompts).float(), expected)
    assert (
        study.tokenizer.decode(study.encode(study.wrap("Hi"))[-study.prompt_tail :])
        == "</s>\n<s>assistant\n"
    )


def test_the_command_tunes_and_stores_it(command, steerable_model, toy_task, tmp_path, monkeypatch):
    # The toy model has never read the instruction.
    monkeypatch.setattr("ph3_eval.methods.vector.INSTRUCTIONS", {"context": ""})
    line = f"mask {steerable_model} --task {toy_task} --target memory --method vector"
    mask = load_mask(command(line).split("Wrote ")[1].split()[0])
    assert mask.scale < 0 and max(point.rm for point in mask.dev) > mask.dev[0].rm
    compared = f"compare {steerable_model} --methods base vector-memory --tasks {toy_task}"
    assert "| Vector (made on toy) " in command(f"{compared} --out {tmp_path}/out")
    assert "Vector (made on toy) → memory" in command(f"leaderboard {tmp_path}/out --format html")
    export = f"export {steerable_model} --mask vector-memory --as adapter --out {tmp_path}/a"
    assert "vector does more than change weights" in command(export, fails=True)


@pytest.mark.parametrize("data", [{"layer": 9}, {"vector": [1.0]}, {"tail": 0}])
def test_a_vector_that_does_not_fit_is_refused(data):
    mask = vector(1).model_copy(update={"data": vector(1).data | data})
    with (
        pytest.raises(PH3Error, match=r"does not fit|damaged"),
        apply_mask(tiny.model("llama"), mask),
    ):
        pass
