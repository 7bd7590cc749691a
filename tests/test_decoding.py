import pytest
import torch

from ph3_eval import PH3Error
from ph3_eval.decoding.batch import Batch
from ph3_eval.decoding.budget import Budget
from ph3_eval.decoding.check import packable
from ph3_eval.decoding.greedy import Job, generate
from ph3_eval.decoding.kernels import fast_inference
from ph3_eval.decoding.packing import pack
from tests import tiny
from tests.helpers import ends, random_prompts, stock


@pytest.mark.parametrize("attention", ["default", "eager"])
@pytest.mark.parametrize("family", tiny.FAMILIES)
def test_equals_generate(family, attention):
    model, prompts = tiny.model(family), random_prompts(family)
    if attention == "eager":
        model.set_attn_implementation("eager")
    assert packable(model)
    expected = [stock(model, prompt) for prompt in prompts]
    assert len({len(tokens) for tokens in expected}) > 1
    for budget in (None, Budget(200, 16, 4), Budget(1, 1, 1)):
        assert generate(model, Job([prompts], 9, ends), budget) == expected


@pytest.mark.parametrize("seed", range(20))
def test_a_pack_holds_every_prompt_and_each_prefix_once(seed):
    prompts = sorted(random_prompts(seed, 30))
    (whole,) = pack(prompts, 2000)
    assert len(whole.tokens) == len({tuple(p[: i + 1]) for p in prompts for i in range(len(p))})
    packs = list(pack(prompts, 25))
    assert [[p.tokens[n] for n in path] for p in packs for path in p.paths] == prompts
    assert all(len(p.tokens) <= len(p.paths[0]) + 25 for p in packs)


@pytest.mark.parametrize(("device", "passes"), [("cpu", 6), ("cuda", 2)])
def test_long_prompts_share_a_pass_on_a_gpu_alone(device, passes):
    budget = Budget.for_device(torch.device(device))
    assert len(list(pack([[4 + i] * 600 for i in range(6)], budget.pass_tokens))) == passes


def test_no_room_is_reserved_for_rows_that_do_not_exist(monkeypatch):
    reserved = []
    monkeypatch.setattr(Batch, "foresee", lambda _, rows, *widths: reserved.append(rows))
    generate(tiny.model("llama"), Job([[[4] * 3, [5] * 40]], 2, ends))
    assert reserved == [2, 1]


def test_finished_rows_leave_the_batch():
    model, prompts, fed = tiny.model("llama"), [[4 + i] for i in range(40)], []
    model.model.embed_tokens.register_forward_hook(lambda _, x, y: fed.append(x[0].numel()))
    answers = generate(model, Job([prompts], 9, ends), Budget(8192, 512, 8))
    assert sum(fed) == sum(map(len, answers))
    assert max(fed) == 8


def test_a_batch_that_runs_out_of_memory_is_split():
    model, job = tiny.model("gpt2"), Job([random_prompts(0)], 9, ends)
    expected, reported = generate(model, job), []

    def small_device(_, args):
        if len(args[0]) > 2:
            raise torch.OutOfMemoryError

    model.lm_head.register_forward_pre_hook(small_device)
    assert generate(model, job, on_answer=lambda i, _: reported.append(i)) == expected
    assert sorted(reported) == list(range(len(expected)))


def test_running_out_of_memory_on_one_row_is_raised():
    def full_device(*_):
        raise torch.OutOfMemoryError

    model = tiny.model("gpt2")
    model.lm_head.register_forward_pre_hook(full_device)
    with pytest.raises(torch.OutOfMemoryError):
        generate(model, Job([[[5]]], 3, ends))
    assert not any("forward" in vars(module) for module in model.modules())


def test_logits_that_are_not_finite_are_no_answer():
    model = tiny.model("gpt2")
    model.transformer.ln_f.bias.data[0] = float("nan")
    with pytest.raises(PH3Error, match="not finite"):
        generate(model, Job([[[5]]], 3, ends))


@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-5), (torch.float16, 2e-2)])
@pytest.mark.parametrize("family", ["gpt2", "pythia", "llama"])
def test_fast_kernels_equal_the_default_ones(family, dtype, tolerance):
    model, ids = tiny.model(family).to(dtype), torch.arange(4, 44).view(2, 20)
    with fast_inference(model):
        logits = model(ids).logits
    torch.testing.assert_close(logits, model(ids).logits, atol=tolerance, rtol=tolerance)


def test_models_that_place_tokens_in_other_ways_are_not_packed():
    rope = {"rope_type": "dynamic", "factor": 2.0, "rope_theta": 10000.0}
    assert not packable(tiny.model("llama", rope_parameters=rope))
    assert not packable(tiny.model("llama", sliding_window=6))
    assert not packable(tiny.build("bloom"))


def test_the_last_rows_of_a_group_go_on_among_the_next():
    model, rows = tiny.model("llama"), []
    prompts = [[5], *([6 + i, *range(10, 50)] for i in range(5))]
    alone = [generate(model, Job([[prompt]], 30, lambda _: False))[0] for prompt in prompts]
    model.lm_head.register_forward_pre_hook(lambda _, args: rows.append(len(args[0])))
    assert generate(model, Job([prompts], 30, lambda _: False)) == alone
    assert rows.count(6) == 29


@pytest.mark.parametrize("family", tiny.FAMILIES | tiny.NEWER)
def test_a_gpus_budget_is_a_quarter_of_what_the_weights_leave(family):
    model, memory = tiny.model(family), 2**30
    layers = model(torch.tensor([[5]]), use_cache=True).past_key_values.layers
    per_token = sum(2 * each.keys.nbytes for each in layers if each.keys is not None)
    assert 0.249 < Budget.filling(model, memory).cache_tokens * per_token / memory <= 0.25
