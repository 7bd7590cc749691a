"""On a real GPU, every job gives what it gives on the CPU."""

from functools import partial

import pytest
import torch
from transformers import AutoModelForCausalLM

from ph3_eval import load_mask, path_patch
from ph3_eval.decoding.check import packable
from ph3_eval.decoding.greedy import Job, generate
from ph3_eval.decoding.kernels import fast_inference
from ph3_eval.decoding.likelihood import Continued
from ph3_eval.decoding.packing import pack
from ph3_eval.heads.layout import find_layout
from ph3_eval.methods.juice.sweep import probability_changes
from tests import tiny
from tests.helpers import ends, random_prompts, stock
from tests.on_devices import SEARCHES, assert_close, jobs
from tests.toy import PAIRS, TRUTH

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="There is no CUDA device.")
GPU = "cuda"
TRAINING = "--steps 40 --max-kl 1"


@pytest.fixture(scope="module")
def done_on(steerable_model, toy_task):
    def done(*place):
        model = AutoModelForCausalLM.from_pretrained(steerable_model).to(*place)
        return dict(jobs(model, tiny.tokenizer(), toy_task))

    return done


def test_every_job_gives_the_cpus_results_in_float32(done_on):
    found, expected = done_on(GPU), done_on("cpu")
    assert_close(found, expected, "float32")
    near, exact = (torch.tensor(side["gates"][0]) for side in (found, expected))
    assert (near - exact).norm() < 0.02 * exact.norm()  # they are too small for the check above


def numbers(found):
    if isinstance(found, dict):
        found = list(found.values())
    if isinstance(found, list | tuple):
        return [number for each in found for number in numbers(each)]
    return [found] * isinstance(found, float)


def test_every_job_is_near_them_in_bfloat16(done_on):
    found, expected = done_on(GPU, torch.bfloat16), done_on("cpu")
    for job, own in expected.items():
        if job.startswith("answers"):
            assert found[job] == own, job
        elif job not in ("juice", "vector"):  # on four prompts, their settings all but tie
            sides = [side[0] if job in SEARCHES else side for side in (found[job], own)]
            near, exact = (torch.tensor(numbers(side)) for side in sides)
            # These two take differences of nearly equal numbers, which magnifies rounding.
            share = 0.4 if job in ("gates", "explain") else 0.1
            assert (near - exact).norm() < share * exact.norm(), job


def test_juices_sweep_is_near_the_cpus_in_bfloat16(steerable_model):
    model, encode = AutoModelForCausalLM.from_pretrained(steerable_model), tiny.tokenizer().encode
    asked = (f"Q: What is the capital of {subject}? A: {city}" for subject, city in TRUTH.items())
    texts = [Continued(tuple(encode(text)), 1) for text in asked][:4]
    sweep = partial(probability_changes, model, find_layout(model), texts, torch.ones(3, 4) > 0)
    exact = sweep([-5.0, 10.0])
    model.to(GPU, torch.bfloat16)
    assert (sweep([-5.0, 10.0]) - exact).norm() < 0.1 * exact.norm()


@pytest.mark.parametrize("family", tiny.FAMILIES | tiny.NEWER | tiny.HYBRIDS)
def test_every_family_decodes_and_is_patched_as_on_the_cpu(family):
    model, prompts, packs = (
        tiny.model(family),
        random_prompts(family, 8),
        family not in tiny.HYBRIDS,
    )
    answers = [stock(model, prompt) for prompt in prompts]
    scores = path_patch(model, tiny.tokenizer(), PAIRS)
    assert packable(model.to(GPU)) == packs
    assert generate(model, Job([prompts], 9, ends, packed=packs)) == answers
    torch.testing.assert_close(
        path_patch(model, tiny.tokenizer(), PAIRS), scores, atol=1e-3, rtol=0
    )
    assert packable(model.bfloat16()) == packs
    assert path_patch(model, tiny.tokenizer(), PAIRS).isfinite().all()


@pytest.mark.parametrize("head_dim", [16, 256])
@pytest.mark.parametrize("nodes", [33, 65])
def test_one_key_head_is_packed_as_on_the_cpu(head_dim, nodes):
    model = tiny.model("llama", num_key_value_heads=1, head_dim=head_dim, noise=0.05)
    (packed,) = pack([list(range(4, 24)), list(range(30, 10 + nodes))], 320)
    expected = packed.run(model)
    with fast_inference(model.to(GPU)):
        torch.testing.assert_close(packed.run(model).cpu(), expected, atol=1e-3, rtol=0)


@pytest.mark.usefixtures("small_training_text")
@pytest.mark.parametrize("method", ["ph3", f"gates {TRAINING}", f"lora {TRAINING}"])
def test_a_search_in_bfloat16_gains_on_dev(command, steerable_model, toy_task, tmp_path, method):
    line = f"mask {steerable_model} --task {toy_task} --target memory --method {method}"
    command(f"{line} --device {GPU} --dtype bfloat16 --out {tmp_path}/m.json")
    plain, *steered = load_mask(tmp_path / "m.json").dev
    assert max(point.rm for point in steered) > plain.rm + 0.1


def test_work_that_does_not_fit_is_split():
    model = tiny.model("llama", head_dim=1024, noise=0.02).to(GPU)
    job = Job([torch.randint(4, tiny.VOCAB, (512, 100)).tolist()], 2, ends)
    torch.cuda.empty_cache()
    torch.cuda.reset_peak_memory_stats()
    expected, failures = generate(model, job), torch.cuda.memory_stats()["num_ooms"]
    room = torch.cuda.max_memory_reserved() / 2
    torch.cuda.empty_cache()
    torch.cuda.set_per_process_memory_fraction(room / torch.cuda.mem_get_info()[1])
    try:
        found = generate(model, job)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert torch.cuda.memory_stats()["num_ooms"] > failures and found == expected
