"""The private names that we use in other packages. A failure here names the one that has moved."""

from inspect import signature

import pytest
import torch
from accelerate.hooks import ModelHook, add_hook_to_module
from lm_eval import simple_evaluate
from lm_eval.api.instance import Instance
from lm_eval.api.model import CachingLM
from lm_eval.models.huggingface import HFLM
from torch import nn
from transformers import GenerationConfig

from ph3_eval.harness.backend import PH3LM
from ph3_eval.harness.backend.evaluation import backend_is_fresh, current_evaluation
from ph3_eval.harness.tasks.index import load_tasks, our_tasks
from tests import tiny
from tests.helpers import run

REQUESTS = {
    "_loglikelihood_tokens": ("loglikelihood", ("The capital", " is")),
    "_model_generate": ("generate_until", ("The capital", {"until": ["."], "max_gen_toks": 2})),
}


@pytest.fixture
def lm():
    return HFLM(tiny.model("llama"), tokenizer=tiny.tokenizer())


def ask(lm, kind, arguments):
    return getattr(lm, kind)([Instance(kind, {}, arguments, 0)])


@pytest.mark.parametrize("name", REQUESTS)
def test_lm_eval_answers_through_the_methods_that_we_override(lm, name):
    own, calls = getattr(lm, name), []
    setattr(lm, name, lambda *args, **kwargs: calls.append(name) or own(*args, **kwargs))
    ask(lm, *REQUESTS[name])
    assert calls, f"HFLM no longer calls {name}, so a mask would not act"


def test_lm_eval_loglikelihood_tokens_takes_what_we_pass():
    assert list(signature(HFLM._loglikelihood_tokens).parameters)[1:3] == [
        "requests",
        "disable_tqdm",
    ]


def test_lm_eval_rank_and_world_size(lm):
    lm._rank, lm._world_size = 2, 3
    assert (lm.rank, lm.world_size) == (2, 3)


def test_lm_eval_instances_and_metric_fn_list(toy_task):
    (task,) = load_tasks([toy_task])
    task._instances = instances = [object()]
    assert task.instances is instances
    task.override_metric("bypass")
    assert "bypass" in task._metric_fn_list


def test_lm_eval_evaluate_holds_its_backend_tasks_and_groups_under_these_names():
    seen = []

    def reply(_):
        seen.append(current_evaluation())
        return ""

    run("ph3_conflicts", reply, limit=1, apply_chat_template=True)
    assert seen[0].chat and seen[0].backend.tokenizer_name == "scripted"
    assert (len(seen[0].tasks), [group.name for group in seen[0].groups]) == (5, ["ph3_conflicts"])


def test_lm_eval_simple_evaluate_says_whether_it_loaded_the_model(random_model):
    for model, is_fresh in (("ph3", True), (PH3LM(random_model), False)):
        seen = []
        task = load_tasks(["ph3_country"])[0]
        task.meet = lambda _, seen=seen: seen.append(backend_is_fresh())
        simple_evaluate(
            model, f"pretrained={random_model}", [task], limit=1, task_manager=our_tasks()
        )
        assert seen == [is_fresh]


def test_torch_forward_hooks():
    linear, every = nn.Linear(2, 2), nn.modules.module
    for register, hooks in (
        (linear.register_forward_hook, linear._forward_hooks),
        (linear.register_forward_pre_hook, linear._forward_pre_hooks),
        (every.register_module_forward_hook, every._global_forward_hooks),
        (every.register_module_forward_pre_hook, every._global_forward_pre_hooks),
    ):
        with register(print):
            assert print in hooks.values()


def test_lm_eval_cli_run():
    from lm_eval._cli.run import Run

    assert callable(Run.create)


def test_sqlitedict_encode_key_keeps_lm_evals_cached_answers_apart(lm, tmp_path):
    cached = CachingLM(lm, str(tmp_path / "cache.db"))
    for prefix in "aba":
        lm.cache_hook.dbdict.encode_key = lambda key, prefix=prefix: f"{prefix} {key}"
        ask(cached, *REQUESTS["_loglikelihood_tokens"])
    assert len(cached.dbdict) == 2


def test_transformers_attn_implementation():
    model = tiny.model("llama")
    model.set_attn_implementation("eager")
    assert model.config._attn_implementation == "eager"


def test_transformers_from_model_config():
    config = GenerationConfig.from_model_config(tiny.model("llama").config)
    assert config.to_dict()["_from_model_config"]


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_transformers_gradient_checkpointing_func():
    model, calls = tiny.model("llama").train(), []
    model.gradient_checkpointing_enable()
    layer = model.model.layers[0]
    assert layer.gradient_checkpointing and "_gradient_checkpointing_func" in vars(layer)
    layer._gradient_checkpointing_func = lambda run, *args: calls.append(run) or run(*args)
    model(torch.tensor([[5, 6]]), use_cache=False)
    assert len(calls) == 1


def test_torch_parameters():
    linear = nn.Linear(2, 2)
    assert linear._parameters["weight"] is linear.weight


def test_torch_orig_mod():
    linear = nn.Linear(2, 2)
    assert torch.compile(linear, backend="eager")._orig_mod is linear


def test_torch_compile_lock_is_reentrant_and_held_while_compiling():
    from torch._dynamo.convert_frame import compile_lock

    held = []

    def backend(graph, _):
        held.append(compile_lock._is_owned())
        return graph

    torch.compile(lambda x: x + 1, backend=backend)(torch.ones(1))
    assert held == [True]


@pytest.mark.filterwarnings("ignore")
def test_torch_get_eval_frame_callback():
    from torch._C._dynamo.eval_frame import get_eval_frame_callback

    def is_compiled():  # a generator, as in our own use
        yield bool(get_eval_frame_callback())

    assert list(is_compiled()) == [False]
    assert torch.compile(lambda steps: list(steps), backend="eager")(is_compiled()) == [True]


def test_torch_current_graph_task_id():
    from torch._C import _current_graph_task_id

    leaf, during = torch.ones((), requires_grad=True), []
    leaf.register_hook(lambda _: during.append(_current_graph_task_id()))
    (leaf * 2).backward()
    assert during != [_current_graph_task_id()]


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="torch has no oneDNN")
def test_torch_onednn_operators():
    inputs, linear = torch.randn(3, 4), nn.Linear(4, 5).requires_grad_(False)
    product = torch.ops.mkldnn._linear_pointwise(inputs, linear.weight, linear.bias, "none", [], "")
    torch.testing.assert_close(product, linear(inputs))
    copy = torch.ops.mkldnn._reorder_linear_weight(linear.weight, None)
    product = torch.ops.mkldnn._linear_pointwise(inputs, copy, linear.bias, "none", [], "")
    torch.testing.assert_close(product, linear(inputs))
    assert isinstance(torch.ops.mkldnn._is_mkldnn_fp16_supported(), bool)


def test_torch_says_whether_the_processor_has_bfloat16():
    if not hasattr(torch.cpu, "get_capabilities"):
        assert isinstance(torch.cpu._is_avx512_bf16_supported(), bool)
    elif torch.cpu.get_capabilities()["architecture"] == "x86_64":
        assert {"avx512_bf16", "amx_bf16"} <= torch.cpu.get_capabilities().keys()


def test_lm_eval_get_backend_keeps_a_chosen_model_class(lm):
    lm.AUTO_MODEL_CLASS = chosen = object()
    lm._get_backend(config=lm.config, backend="causal")
    assert lm.AUTO_MODEL_CLASS is chosen


def test_accelerate_old_forward():
    linear = add_hook_to_module(nn.Linear(2, 2), ModelHook())
    linear._old_forward = lambda _: "ours"
    assert linear(None) == "ours"


def test_kernels_marks_what_it_may_swap():
    pytest.importorskip("kernels")
    layer = tiny.model("llama").model.layers[0]
    assert layer.input_layernorm.kernel_layer_name and layer.self_attn._kernel_funcs
