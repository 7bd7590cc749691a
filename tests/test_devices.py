import subprocess
import sys
from pathlib import Path
from types import MethodType, SimpleNamespace

import pytest
import torch
from accelerate.hooks import AlignDevicesHook, add_hook_to_module

from ph3_eval import apply_mask, path_patch
from ph3_eval.decoding.check import packable
from ph3_eval.decoding.greedy import Job, generate
from ph3_eval.errors import UnsupportedModelError
from ph3_eval.harness.backend.models import ModelSpec
from ph3_eval.heads.foreign import is_modified
from ph3_eval.methods.gradient.scores import sum_gradient_scores
from ph3_eval.search.pairs import encode_pair
from tests import tiny
from tests.helpers import ends, random_prompts
from tests.toy import PAIRS, SCALES, dual

MPS_IS_FULL = "MPS backend out of memory (MPS allocated: 17.9 GB, max allowed: 18.1 GB)."


def test_every_job_gives_the_cpus_results_on_one_device_and_on_two(steerable_model, toy_task):
    line = [sys.executable, "-m", "tests.on_devices", steerable_model, toy_task]
    done = subprocess.run(line, cwd=Path(__file__).parents[1], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]


@pytest.mark.parametrize(
    ("own", "is_native", "expected"),
    [("bfloat16", True, "bfloat16"), ("bfloat16", False, "float32"), ("float16", True, "float32")],
)
def test_the_default_dtype_on_a_cpu(own, is_native, expected, tmp_path, monkeypatch):
    monkeypatch.setattr("ph3_eval.harness.backend.models.cpu_has_bfloat16", lambda: is_native)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    folder = tiny.save(tiny.model("llama").to(getattr(torch, own)), tmp_path)
    assert ModelSpec(folder).load().model.dtype == getattr(torch, expected)
    assert ModelSpec(folder, dtype="float16").arguments()["dtype"] == "float16"
    monkeypatch.setattr(torch.accelerator, "is_available", lambda: True)  # as on an Apple laptop
    assert ModelSpec(folder).arguments()["dtype"] == expected
    assert ModelSpec(folder, device="mps").arguments()["dtype"] == "auto"


def with_room_for(rows):
    def check(_, args):
        if len(args[0]) > rows:
            raise RuntimeError(MPS_IS_FULL)

    model = tiny.model("llama")
    model.model.layers[2].mlp.register_forward_pre_hook(check)
    return model


def test_work_is_split_when_mps_runs_out_of_memory():
    model, job = tiny.model("llama"), Job([random_prompts(0, 60)], 9, ends)
    assert generate(with_room_for(17), job) == generate(model, job)
    found, expected = (path_patch(m, tiny.tokenizer(), PAIRS) for m in (with_room_for(17), model))
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=0)


def test_a_lack_of_memory_is_no_verdict_on_the_model():
    with pytest.raises(RuntimeError, match="out of memory"):
        packable(with_room_for(1))
    with (
        pytest.raises(RuntimeError, match="out of memory"),
        apply_mask(with_room_for(2), dual(SCALES)),
    ):
        pass


def gradient_scores(model):
    return sum_gradient_scores(model, [encode_pair(p, tiny.tokenizer()) for p in PAIRS], False)


@pytest.mark.parametrize("is_spread", [False, True])
def test_hub_kernels_are_kept_out_of_gradients(is_spread):
    pytest.importorskip("kernels")
    model, calls = tiny.model("llama"), []
    expected = gradient_scores(model)

    @torch.no_grad()
    def kernel(self, *args, **kwargs):
        calls.append(self)
        return type(self).forward(self, *args, **kwargs)

    layer = model.model.layers[1]
    swapped = [layer.post_attention_layernorm, *layer.self_attn._kernel_funcs.values()]
    for module in swapped:
        module.forward = MethodType(kernel, module)  # as `kernelize` does
    if is_spread:
        add_hook_to_module(swapped[0], AlignDevicesHook("cpu"))
    torch.testing.assert_close(gradient_scores(model), expected)
    assert not calls
    generate(model, Job([[[5]]], 1, ends))
    assert set(calls) == set(swapped)


def test_a_hub_kernel_is_not_taken_for_a_users_hook(monkeypatch):
    kernels, model = pytest.importorskip("kernels"), tiny.model("llama")
    model.model.norm.forward = MethodType(lambda self, hidden: hidden, model.model.norm)
    assert is_modified(model)
    loaded = [SimpleNamespace(module=sys.modules[__package__])]
    monkeypatch.setattr(kernels, "get_loaded_kernels", lambda: loaded)
    assert not is_modified(model)


def test_a_quantisation_with_no_gradients_is_refused():
    model = tiny.model("llama")
    model.hf_quantizer = SimpleNamespace(is_trainable=False)
    with pytest.raises(UnsupportedModelError, match="no gradients"):
        gradient_scores(model)


@pytest.mark.skipif(torch.accelerator.is_available(), reason="There is an accelerator.")
@pytest.mark.parametrize(
    ("more", "cause"),
    [
        *((f" --device {name}", "no available device") for name in ("cuda", "cuda:0", "mps")),
        (",parallelize=True", "over GPUs"),
        (",device=cpu", "with --device"),
    ],
)
def test_run_names_what_is_wrong_with_a_device(command, random_model, more, cause):
    line = f"run --model ph3 --tasks ph3_country --model_args pretrained={random_model}{more}"
    assert cause in command(line, fails=True)
