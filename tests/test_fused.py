"""Fused norms and MLPs, against the modules' own code."""

from contextlib import nullcontext

import pytest
import torch
from torch.nn.modules.module import register_module_forward_hook

from ph3_eval.decoding import prepacking
from ph3_eval.decoding.fused import fused
from ph3_eval.decoding.kernels import fast_inference
from ph3_eval.heads.scope import Hook, hooked
from tests import tiny

IDS = torch.arange(4, 124).view(2, 60)


@pytest.mark.parametrize(("family", "count"), [("llama", 10), ("qwen3", 16), ("gemma2", 0)])
def test_only_the_known_code_is_replaced(family, count):
    model = tiny.model(family)
    assert len(fused(model, dict.fromkeys(model.modules()))) == count


@pytest.mark.parametrize("pays", [0, 1000])
@pytest.mark.parametrize("tokens", [3, 60])
def test_logits_are_the_models_own(monkeypatch, pays, tokens):
    monkeypatch.setitem(prepacking._PAYS, torch.float32, pays)
    model = tiny.model("llama", mlp_bias=True)
    with fast_inference(model):
        logits = model(IDS[:, :tokens]).logits
    torch.testing.assert_close(logits, model(IDS[:, :tokens]).logits)


@pytest.mark.parametrize("name", ["gate_proj", "act_fn", "up_proj", "down_proj"])
@pytest.mark.parametrize("way", ["torch", "global", "ours", "instead", "forward"])
def test_a_hook_inside_an_mlp_sees_and_changes_what_it_would(name, way):
    model, seen = tiny.model("llama"), []
    module = getattr(model.model.layers[1].mlp, name)
    own = module.forward

    def edit(output):
        seen.append(output := output + 1)
        return output

    def on_module(called, _, output):
        return edit(output) if called is module else None

    def replaced():
        module.forward = lambda x: edit(own(x))
        return nullcontext()

    hook = {
        "torch": lambda: module.register_forward_hook(on_module),
        "global": lambda: register_module_forward_hook(on_module),
        "ours": lambda: hooked(None, [Hook(module, after=edit)]),
        "instead": lambda: hooked(None, [Hook(module, instead=lambda x: edit(own(x)))]),
        "forward": replaced,
    }[way]
    with hook():
        expected = model(IDS).logits
        with fast_inference(model):
            logits = model(IDS).logits
    torch.testing.assert_close(logits, expected)
    torch.testing.assert_close(*seen)


def assert_own_logits(model):
    with fast_inference(model):
        logits = model(IDS).logits
    torch.testing.assert_close(logits, model(IDS).logits)


@pytest.mark.parametrize("name", ["mlp", "input_layernorm", "mlp.up_proj"])
def test_a_forward_that_is_borrowed_runs_on_its_owners_weights(name):
    model = tiny.model("llama")
    lender, borrower = (model.model.layers[i].get_submodule(name) for i in (1, 2))
    borrower.forward = lender.forward
    assert_own_logits(model)


@pytest.mark.parametrize("name", ["act_fn", "gate_proj"])
def test_a_part_that_a_hook_swaps_in_is_the_one_that_runs(name):
    model = tiny.model("llama")
    mlp, other = model.model.layers[0].mlp, model.model.layers[1].mlp
    own, new = getattr(mlp, name), torch.nn.ReLU() if name == "act_fn" else other.gate_proj
    mlp.register_forward_pre_hook(lambda *_: setattr(mlp, name, new))
    mlp.register_forward_hook(lambda *_: setattr(mlp, name, own))
    assert_own_logits(model)


def test_the_fused_norm_of_half_precision_is_the_modules_own_to_rounding():
    norm = tiny.model("llama").bfloat16().model.norm
    hidden = (torch.randn(50, 32) * torch.logspace(-2, 3, 32)).bfloat16()
    with torch.no_grad():
        torch.testing.assert_close(fused(norm, {})[norm](hidden), norm(hidden))
