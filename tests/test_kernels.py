from types import SimpleNamespace

import pytest
import torch

from ph3_eval import Mask, apply_mask
from ph3_eval.decoding import kernels
from ph3_eval.heads.safe_attention import safe_attention
from tests import tiny

IDS = torch.arange(4, 44).view(2, 20)
OPERATORS = ("_linear_pointwise", "_is_mkldnn_fp16_supported")
needs_onednn = pytest.mark.skipif(not kernels._HAS_ONEDNN, reason="oneDNN is not used here")


@needs_onednn
@pytest.mark.parametrize("missing", OPERATORS)
@pytest.mark.parametrize("dtype", [torch.float32, torch.float16])
def test_a_missing_kernel_means_the_ordinary_one(monkeypatch, missing, dtype):
    rest = {name: getattr(torch.ops.mkldnn, name) for name in OPERATORS if name != missing}
    monkeypatch.setattr(torch.ops, "mkldnn", SimpleNamespace(**rest))
    model = tiny.model("llama").to(dtype)
    with kernels.fast_inference(model):
        logits = model(IDS).logits
    torch.testing.assert_close(logits, model(IDS).logits)


@needs_onednn
def test_a_masked_projection_gets_the_fast_kernel_too(monkeypatch):
    model, product, weights = tiny.model("llama"), kernels.onednn_linear, set()
    monkeypatch.setattr(
        kernels, "onednn_linear", lambda w, *a, **k: weights.add(w) or product(w, *a, **k)
    )
    mask = Mask(format_version=1, heads=[{"layer": 1, "head": 1, "scale": 0}])
    with apply_mask(model, mask), kernels.fast_inference(model):
        model(IDS)
    assert model.model.layers[1].self_attn.o_proj.weight in weights


@needs_onednn
@pytest.mark.parametrize("family", ["llama", "gpt2"])
@pytest.mark.parametrize(("tokens", "is_widened"), [(2, False), (20, True)])
def test_emulated_bfloat16_is_widened_and_loses_nothing(monkeypatch, family, tokens, is_widened):
    model, ids = tiny.model(family).bfloat16(), IDS[:, :tokens]
    product, dtypes = kernels.onednn_linear, set()
    monkeypatch.setattr(kernels, "cpu_has_bfloat16", lambda: False)
    monkeypatch.setattr(
        kernels, "onednn_linear", lambda w, *a, **k: dtypes.add(w.dtype) or product(w, *a, **k)
    )
    with kernels.fast_inference(model):
        found = model(ids).logits
    assert dtypes == ({torch.float32} if is_widened else set()) and found.dtype == torch.bfloat16
    stock, exact = model(ids).logits, model.float()(ids).logits
    assert (found - exact).norm() < 1.5 * (stock - exact).norm()


@pytest.mark.parametrize("weights", [(0, 1), (1, 1), (0, 0), (0, float("nan"))])
def test_rows_with_no_gradient_are_passed_over_and_no_others(weights):
    model = tiny.model("llama")
    upstream = torch.randn(2, 20, tiny.VOCAB) * torch.tensor(weights)[:, None, None]
    upstream[..., 0] = 0

    def gradient():
        inputs = model.model.embed_tokens(IDS).detach().requires_grad_()
        return torch.autograd.grad(model(inputs_embeds=inputs).logits, inputs, upstream)[0]

    with kernels.fast_inference(model, gradients=True):
        ours = gradient()
    torch.testing.assert_close(ours, gradient(), atol=1e-3, rtol=1e-4, equal_nan=True)


def test_only_rows_with_a_gradient_reach_the_product():
    gradient, seen = torch.ones(2, 20, 8) * torch.tensor([0, 1])[:, None, None], []
    found = kernels._where_not_zero(lambda rows: seen.append(len(rows)) or 2 * rows, gradient)
    assert seen == [20] and torch.equal(found, 2 * gradient)


def test_cudnns_attention_is_off_in_our_passes_alone():
    first, second = (safe_attention() for _ in range(2))
    with kernels.fast_inference(tiny.model("llama")):
        assert not torch.backends.cuda.cudnn_sdp_enabled()
    first.__enter__()
    with second:  # as in two threads, of which the first ends first
        first.__exit__(None, None, None)
        assert not torch.backends.cuda.cudnn_sdp_enabled()
    assert torch.backends.cuda.cudnn_sdp_enabled()
