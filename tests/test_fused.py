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
