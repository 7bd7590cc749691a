"""Masks in a user's program: compiled, threaded, nested, copied and checkpointed."""

import asyncio
import copy
import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import pytest
import torch
from transformers import CompileConfig

from ph3_eval import Mask, PH3Error, apply_mask, path_patch
from ph3_eval.decoding.kernels import fast_inference
from ph3_eval.harness.backend import PH3LM
from ph3_eval.heads.hooks import frozen, replace_forward
from tests import tiny
from tests.toy import PAIRS, SCALES, dual

pytestmark = pytest.mark.filterwarnings("ignore:`gradient_checkpointing_enable`")

IDS = torch.tensor([[11, 12, 13, 14, 15, 16]])
HALF = Mask(format_version=1, heads=[{"layer": 1, "head": 1, "scale": 0.5}])
OTHER = Mask(format_version=1, heads=[{"layer": i, "head": 2, "scale": -2} for i in (1, 2)])
MASKS = {"plain": None, "half": HALF, "other": OTHER, "juice": dual(SCALES)}


@torch.no_grad()
def logits(model, mask=None):
    with apply_mask(model, mask) if mask else nullcontext():
        return model(IDS, use_cache=False).logits


@pytest.fixture
def model():
    torch.compiler.reset()
    return tiny.model("llama")


@pytest.fixture(scope="module")
def state():
    """Names the one mask that a pass of the model is under."""
    expected = {name: logits(tiny.model("llama"), mask) for name, mask in MASKS.items()}

    def name_of(model):
        found = logits(model)
        (name,) = (name for name, own in expected.items() if torch.allclose(found, own, atol=1e-4))
        return name

    return name_of


def elsewhere(function, *args):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(function, *args).result()


class Backend:
    """Counts the runs of compiled graphs."""

    runs = 0

    def __deepcopy__(self, _):  # transformers copies its settings
        return self

    def __call__(self, graph, _):
        def run(*inputs):
            self.runs += 1
            return graph(*inputs)

        return run


def compiled(model, form, backend):
    layers = model.model.layers
    if form == "whole":
        return torch.compile(model, backend=backend, fullgraph=True)
    if form == "in place":
        model.compile(backend=backend)
    if form == "forward":
        model.forward = torch.compile(model.forward, backend=backend)
    for i, layer in enumerate(layers):
        if form == "layers":
            layers[i] = torch.compile(layer, backend=backend)
        if form == "layers in place":
            layer.compile(backend=backend)
    return model


@pytest.mark.parametrize("form", ["whole", "in place", "forward", "layers", "layers in place"])
def test_a_compiled_model_is_masked_and_scored_and_then_compiled_again(model, state, form):
    scores, backend = path_patch(model, tiny.tokenizer(), PAIRS), Backend()
    model = compiled(model, form, backend)
    assert state(model) == "plain"
    runs = backend.runs
    for name in ("half", "juice"):
        with apply_mask(model, MASKS[name]):
            elsewhere(logits, model, OTHER)  # whose exit must not turn the compiler on
            assert state(model) == name
    torch.testing.assert_close(path_patch(model, tiny.tokenizer(), PAIRS), scores)
    assert state(model) == "plain" and backend.runs == 2 * runs > 0


def test_the_backend_is_masked_under_a_static_cache(model):
    plain, masked = (PH3LM(model, tokenizer=tiny.tokenizer(), mask=m) for m in (None, OTHER))

    def answer(lm, **settings):
        with lm.steering.hooked():
            return lm._model_generate(IDS, 18, [], attention_mask=IDS > 0, **settings).tolist()

    expected, backend = [answer(plain), answer(masked)], Backend()
    config = CompileConfig(backend=backend, mode=None)
    config._compile_all_devices = True
    static = {"cache_implementation": "static", "compile_config": config}
    assert [answer(lm, **static) for lm in (plain, masked, plain)] == [*expected, expected[0]]
    assert backend.runs and expected[0] != expected[1]


def test_a_mask_waits_for_a_thread_that_is_compiling(model, state):
    tracing = threading.Event()

    def backend(graph, _):
        tracing.set()
        threading.Event().wait(0.3)
        return graph

    fast = torch.compile(model, backend=backend, fullgraph=True)
    with ThreadPoolExecutor(1) as pool:
        other = pool.submit(state, fast)
        assert tracing.wait(60)
        with apply_mask(model, HALF):
            assert (other.result(), state(fast)) == ("plain", "half")


@pytest.mark.filterwarnings("ignore")
def test_a_mask_inside_a_compiled_function_is_refused(model):
    with pytest.raises(PH3Error, match="inside a compiled function"):
        torch.compile(logits, backend="eager")(model, HALF)


@pytest.mark.filterwarnings("ignore")
def test_torchscript_is_refused(model):
    attention = model.model.layers[1].self_attn
    attention.o_proj = torch.jit.script(attention.o_proj)
    for scripted in (model, attention.o_proj):
        with pytest.raises(PH3Error, match="TorchScript"):
            logits(scripted, HALF)


def test_threads_enter_and_leave_their_own_masks_at_once(model, state):
    def work(name):
        seen = set()
        for _ in range(25):
            with apply_mask(model, MASKS[name]) if MASKS[name] else nullcontext():
                seen.add(state(model))
        return seen

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(len(MASKS)) as pool:
            assert list(pool.map(work, MASKS)) == [{name} for name in MASKS]
    finally:
        sys.setswitchinterval(interval)
    assert not any("forward" in vars(module) for module in model.modules())


def test_each_task_has_its_own_mask_and_none_outlives_its_block(model, state):
    async def work(name):
        with apply_mask(model, MASKS[name]):
            await asyncio.sleep(0)
            return state(model), await asyncio.to_thread(state, model)

    async def look():
        return state(model)

    async def main():
        found = await asyncio.gather(work("half"), work("juice"), look())
        with apply_mask(model, HALF):
            late = asyncio.create_task(look())
        with apply_mask(model, OTHER):
            return [*found, await late]

    assert asyncio.run(main()) == [("half", "half"), ("juice", "juice"), "plain", "plain"]


def test_a_thread_started_in_the_block_is_plain_and_the_user_is_told(model, state, caplog):
    assert elsewhere(apply_mask(model, HALF)(state), model) == "half" and not caplog.text
    with apply_mask(model, HALF):
        assert elsewhere(state, model) == "plain"
    assert "No pass ran under the mask" in caplog.text


def test_a_block_that_moves_to_another_thread_is_an_error(model, state):
    def stream():
        with apply_mask(model, HALF):
            yield

    next(steps := stream())
    with pytest.raises(PH3Error, match="left in another"):
        elsewhere(list, steps)
    assert state(model) == "plain"


def test_stand_ins_and_fast_kernels_stay_in_their_thread(model, state):
    with replace_forward({model.lm_head: torch.zeros_like}):
        assert not logits(model).any() and elsewhere(state, model) == "plain"
    with fast_inference(model):
        elsewhere(lambda: model(IDS).logits.sum().backward())
    assert all(weight.grad is not None for weight in model.parameters())


def test_path_patching_stays_in_its_thread(model, state):
    expected, own, seen = path_patch(model, tiny.tokenizer(), PAIRS), threading.get_ident(), set()

    def interrupt(*_):
        if threading.get_ident() == own:
            seen.add(elsewhere(state, model))

    model.model.norm.register_forward_hook(interrupt)
    assert torch.equal(path_patch(model, tiny.tokenizer(), PAIRS), expected) and seen == {"plain"}


def test_a_model_stays_frozen_until_its_last_user_leaves(model):
    first, second = frozen(model.train()), frozen(model)
    first.__enter__()
    with second:
        first.__exit__(None, None, None)
        assert not model.training and not model.lm_head.weight.requires_grad
    assert model.training and model.lm_head.weight.requires_grad


@pytest.mark.parametrize("outer", ["half", "juice"])
@pytest.mark.parametrize("inner", MASKS)
def test_an_inner_mask_replaces_the_outer_one(model, state, outer, inner):
    with apply_mask(model, MASKS[outer]):
        with apply_mask(model, MASKS[inner] or OTHER, strength=int(inner != "plain")):
            assert state(model) == inner
        with apply_mask(tiny.model("llama"), OTHER):
            assert state(model) == outer


@pytest.mark.parametrize("name", ["half", "juice"])
def test_a_copy_made_in_the_block_is_a_plain_model(model, state, name):
    with apply_mask(model, MASKS[name]):
        pickled = pickle.dumps(model)
        copies = [copy.deepcopy(model), pickle.loads(pickled)]
        assert [state(each) for each in (*copies, model)] == ["plain", "plain", name]
    assert b"ph3_eval" not in pickled
    model.model.layers[1].self_attn.o_proj.weight.data.zero_()
    for each in copies:
        assert state(each) == "plain"
        with apply_mask(each, HALF):
            assert state(each) == "half"


@pytest.mark.parametrize("name", ["other", "juice"])
@pytest.mark.parametrize("reentrant", [True, False])
@pytest.mark.parametrize("when", ["inside", "in another thread", "afterwards"])
def test_checkpointed_layers_are_recomputed_under_their_mask(model, name, reentrant, when):
    whole = tiny.model("llama")
    with apply_mask(whole, MASKS[name]):
        whole(IDS, labels=IDS).loss.backward()
    model.train().gradient_checkpointing_enable({"use_reentrant": reentrant})
    with apply_mask(model, MASKS[name]):
        loss = model(IDS, labels=IDS, use_cache=False).loss
        if when == "inside":
            loss.backward()
        if when == "in another thread":  # as on a GPU
            elsewhere(loss.backward)
    if when == "afterwards":
        loss.backward()
    torch.testing.assert_close(*([w.grad for w in each.parameters()] for each in (model, whole)))


def test_checkpointing_that_starts_inside_the_block_is_refused(model):
    with pytest.raises(PH3Error, match="before the mask's block"), apply_mask(model, HALF):
        model.train().gradient_checkpointing_enable()
        model(IDS)


def test_a_plain_pass_is_not_recomputed_under_a_mask(model):
    model.train().gradient_checkpointing_enable({"use_reentrant": True})
    loss = model(IDS, labels=IDS, use_cache=False).loss
    with pytest.raises(PH3Error, match="recompute"), apply_mask(model, HALF):
        loss.backward()
