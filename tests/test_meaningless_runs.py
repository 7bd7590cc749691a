"""Runs whose scores would mean nothing are refused, and those that differ share no table."""

from types import SimpleNamespace

import pytest
import torch
from lm_eval import simple_evaluate
from lm_eval.models.huggingface import HFLM
from tokenizers import processors

from ph3_eval import PH3Error
from ph3_eval.harness.backend import PH3LM
from ph3_eval.harness.backend.asking import Asker
from ph3_eval.harness.loading import study
from ph3_eval.harness.tasks.index import load_conflict_tasks, our_tasks
from ph3_eval.methods import Search
from ph3_eval.methods.registry import METHODS
from tests import tiny

pytestmark = pytest.mark.usefixtures("data_dir")


def recorded(lm, task, chat=False, **more):
    more |= {"task_manager": our_tasks(), "limit": 1, "apply_chat_template": chat}
    return simple_evaluate(lm, tasks=[task], **more)["configs"][task]["metadata"]["ph3"]


@pytest.mark.parametrize(
    ("backend", "task"), [(HFLM, "ph3_memotrap"), (PH3LM, "ph3_lambada"), (PH3LM, "ph3_country")]
)
def test_an_overflow_is_an_error(backend, task):
    model = tiny.model("llama")
    model.model.layers[0].mlp.down_proj.weight.data.fill_(torch.inf)
    with pytest.raises(PH3Error, match="not finite"):
        recorded(backend(model, tokenizer=tiny.tokenizer()), task)


@pytest.mark.parametrize(("task", "chat"), [("ph3_lambada", True), ("ph3_memotrap", False)])
def test_gemma_gets_no_plain_text_without_its_bos(task, chat):
    model, tokenizer, _ = gemma()
    with pytest.raises(PH3Error, match="add_bos_token=True"):
        recorded(HFLM(model, tokenizer=tokenizer), task, chat)
    assert recorded(HFLM(model, tokenizer=tokenizer), "ph3_memotrap", chat=True)["scores"]
    assert recorded(HFLM(model, tokenizer=tokenizer, add_bos_token=False), task, chat)["scores"]
    bos = [("<bos>", tokenizer.bos_token_id)]
    tokenizer.backend_tokenizer.post_processor = processors.TemplateProcessing(
        "<bos> $A", None, bos
    )
    assert recorded(HFLM(model, tokenizer=tokenizer), task, chat)["scores"]


@pytest.mark.parametrize("ending", ["<think>", "{# </think> #}"])
def test_memotrap_is_not_scored_where_thought_is_due(ending):
    model, tokenizer = tiny.model("llama"), tiny.tokenizer()
    tokenizer.chat_template += "{% if enable_thinking is not false %}" + ending + "{% endif %}"
    with pytest.raises(PH3Error, match="would first think"):
        recorded(HFLM(model, tokenizer=tokenizer), "ph3_memotrap", chat=True)
    quiet = HFLM(model, tokenizer=tokenizer, enable_thinking=False)
    assert recorded(quiet, "ph3_memotrap", chat=True)["scores"]


def test_a_template_that_holds_the_time_is_recorded_as_it_was_filled_in():
    def twice(addition, task="ph3_memotrap"):
        tokenizer = tiny.tokenizer()
        tokenizer.chat_template = addition + tokenizer.chat_template
        lm = HFLM(tiny.model("llama"), tokenizer=tokenizer)
        return {recorded(lm, task, chat=True).get("dated_template") for _ in range(2)}

    assert len(twice("{{ strftime_now('%S%f') }}")) == 2 and twice("") == {None}
    assert len(twice("{# strftime_now #}") - {None}) == 1
    assert twice("{{ strftime_now('%S%f') }}", "ph3_lambada") == {None}


def test_generation_settings_are_recorded_if_they_change_anything():
    lm = PH3LM(tiny.model("llama"), tokenizer=tiny.tokenizer())
    given = {"do_sample": False, "max_new_tokens": 24}  # the task's own, but now a fixed limit
    assert recorded(lm, "ph3_country", gen_kwargs=given)["gen_kwargs"] == {"max_gen_toks": 24}
    assert "gen_kwargs" not in recorded(lm, "ph3_country", gen_kwargs={"do_sample": False})


@pytest.mark.parametrize(("device", "attention"), [("mps", "eager"), ("cpu", None)])
def test_apples_gpu_gets_no_fused_attention(monkeypatch, device, attention):
    def load(self, pretrained, **arguments):
        raise OSError(arguments.get("attn_implementation"))

    monkeypatch.setattr(HFLM, "__init__", load)
    with pytest.raises(PH3Error, match=f"arguments. {attention}"):
        PH3LM("model", device=device)


def gemma(**arguments):
    model, tokenizer = tiny.model("llama", vocab_size=tiny.VOCAB + 1), tiny.tokenizer()
    tokenizer.add_special_tokens({"bos_token": "<bos>"})
    return model, tokenizer, HFLM(model, tokenizer=tokenizer, **arguments)


def test_only_a_bos_that_is_really_there_will_do_and_perplexity_has_its_own():
    with pytest.raises(PH3Error, match="itself loaded or saved"):
        recorded(gemma(add_bos_token=True)[2], "ph3_lambada")
    assert recorded(gemma()[2], "ph3_perplexity")["scores"]


@pytest.mark.parametrize("method", ["gates", "lora"])
def test_gemma_is_not_held_to_ordinary_text_that_lacks_its_bos(method):
    (model, tokenizer, _), (task,) = gemma(), load_conflict_tasks("ph3_country")
    studies, maker = [study(PH3LM(model, tokenizer=tokenizer), task, chat=True)], METHODS[method]
    with pytest.raises(PH3Error, match="add_bos_token=True"):
        maker.candidates(Search(studies, "ph3_country", "memory", maker.Training()))


def test_any_backend_with_a_tokenizer_is_checked():
    tokenizer = gemma()[1]
    tokenizer.chat_template += "{# </think> #}"
    backend = SimpleNamespace(tokenizer=tokenizer, tok_encode=tokenizer.encode, max_length=99)
    with pytest.raises(PH3Error, match="add_bos_token"):
        Asker("t", {}, backend).check_bos()
    with pytest.raises(PH3Error, match="would first think"):
        Asker("t", {}, backend, chat=True).check_answers_at_once("Q")
    backend.chat_template_args = {"enable_thinking": False}
    Asker("t", {}, backend, chat=True).check_answers_at_once("Q")
    tokenizer.chat_template += "{# <|channel|> #}"  # gpt-oss heeds no such flag
    with pytest.raises(PH3Error, match="would first think"):
        Asker("t", {}, backend, chat=True).check_answers_at_once("Q")
