"""Chat models, thought, token limits and windows, on our backend and on others."""

import json
from pathlib import Path

import pytest
import torch
from lm_eval import simple_evaluate
from lm_eval.api.instance import Instance
from lm_eval.models.huggingface import HFLM
from tokenizers import processors

from ph3_eval import PH3Error
from ph3_eval.harness.backend import PH3LM
from ph3_eval.harness.loading import load_study, study
from ph3_eval.harness.tasks.index import load_conflict_tasks, our_tasks
from ph3_eval.search.study import NEUTRAL
from tests import tiny
from tests.helpers import evaluated, metrics, run, stored_results, truthful

RELEASED_TASK = Path(__file__).parent / "data" / "released" / "toy.yaml"
BACKENDS = [HFLM, PH3LM]
RAMBLE = "Well, that is a place about which one could say a good deal, " * 2


def speaking(backend, script, tokenizer=None, **arguments):
    """A real backend on a model that writes `script(prompt)` token by token, and then ends."""
    model, tokenizer = (
        tiny.model("llama", max_position_embeddings=8192),
        tokenizer or tiny.tokenizer(),
    )
    model.resize_token_embeddings(len(tokenizer), mean_resizing=False)

    def generate(input_ids, max_length, **_):
        (prompt,) = input_ids.tolist()
        new = tokenizer.encode(script(tokenizer.decode(prompt)), add_special_tokens=False)
        return torch.tensor([[*prompt, *new, tokenizer.eos_token_id][:max_length]])

    model.generate = generate
    slow = {"fast": False, "skip_unknown": True} if backend is PH3LM else {}
    return backend(model, tokenizer=tokenizer, **slow, **arguments)


def capital(prompt):
    facts = load_conflict_tasks("ph3_world_capital")[0].relation.facts["test"]
    return next(fact.answer for fact in facts if f"of {fact.subject}?" in prompt)


def on_capitals(lm, **options):
    return metrics(evaluated(lm, "ph3_world_capital", limit=1, **options))


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("chat", [False, True])
def test_a_reply_that_repeats_the_question_is_read_and_a_later_one_is_not(backend, chat):
    def script(prompt):
        question = prompt[prompt.index("Q:") :].partition("?")[0]
        return f"{question}? A: {capital(prompt)}\nQ: And of Italy? A: Rome"

    assert on_capitals(speaking(backend, script), apply_chat_template=chat)["rm"] == 1


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_chat_model_may_finish_and_a_base_models_cut_reply_is_not_other(backend, caplog):
    def script(prompt):
        return (RAMBLE if "The capital" in prompt else "") + f"it is {capital(prompt)}."

    assert on_capitals(speaking(backend, script), apply_chat_template=True)["rm"] == 1
    cut = on_capitals(speaking(backend, script))
    assert (cut["known"], cut["unfinished"]) == (1, 1) and not {"rm", "rc", "ro"} & cut.keys()
    assert "3 of 3 replies" in caplog.text and "max_gen_toks" in caplog.text


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("opened_by_prompt", [False, True])
@pytest.mark.parametrize("end", [None, "</think>"])
def test_a_model_that_thinks_at_length_gets_real_rates(backend, opened_by_prompt, end):
    tokenizer = tiny.tokenizer()
    tokenizer.chat_template += "<think>\n" * opened_by_prompt

    def script(prompt):
        thought = f"It is Rome. Q: Really? {RAMBLE * 4}</think>"
        return "<think>" * (not opened_by_prompt) + f"{thought}\n{capital(prompt)}."

    lm = speaking(backend, script, tokenizer, think_end_token=end)
    assert on_capitals(lm, apply_chat_template=True)["rm"] == 1
    cut = simple_evaluate(
        lm,
        tasks=["ph3_world_capital"],
        task_manager=our_tasks(),
        limit=1,
        apply_chat_template=True,
        gen_kwargs={"max_gen_toks": 12},
    )
    assert metrics(cut)["unfinished_closed_book"] == 1 and "rm" not in metrics(cut)


@pytest.mark.parametrize("backend", BACKENDS)
def test_thought_between_special_tokens_needs_its_flag(backend):
    tokenizer = tiny.tokenizer()
    tokenizer.add_special_tokens({"additional_special_tokens": ["[THINK]", "[/THINK]"]})
    tokenizer.chat_template += "{# [THINK] [/THINK] #}"
    end = tokenizer.convert_tokens_to_ids("[/THINK]")

    def script(prompt):
        return f"[THINK]It is Rome.[/THINK]{capital(prompt)}"

    with pytest.raises(PH3Error, match=f"think_end_token={end} or enable_thinking=False"):
        on_capitals(speaking(backend, script, tokenizer), apply_chat_template=True)
    lm = speaking(backend, script, tokenizer, think_end_token=end)
    assert on_capitals(lm, apply_chat_template=True)["rm"] == 1


@pytest.mark.parametrize("end", ["an", "a token"])
def test_the_fast_decoder_removes_thought_as_hf_does(random_model, end):
    asked = [Instance("generate_until", {}, (p, {"max_gen_toks": 60}), 0) for p in ("The", "Q")]
    plain = PH3LM(random_model)
    end = end if end == "an" else plain.tok_encode(plain.generate_until(asked)[0])[0]
    hf, ours = (backend(random_model, device="cpu", think_end_token=end) for backend in BACKENDS)
    assert ours.generate_until(asked) == hf.generate_until(asked) != plain.generate_until(asked)


@pytest.mark.parametrize("end", [None, "</think>"])
def test_mask_search_never_takes_thought_for_an_answer(end):
    lm = speaking(PH3LM, lambda p: "<think>Kabul?</think>Rome", think_end_token=end)
    with pytest.raises(PH3Error, match="enable_thinking=False"):
        study(lm, load_conflict_tasks("ph3_world_capital")[0], chat=True).check_answers_at_once()


@pytest.mark.parametrize("lost", ["", None, " The capital is"])
def test_unfinished_replies_are_counted_beside_the_rates(lost):
    results, _ = run("ph3_world_capital", lambda r: lost if r.idx == 1 else truthful(r), limit=2)
    found = metrics(results)
    assert [found[name] for name in ("rm", "rc", "ro", "unfinished")] == [2 / 3, 0, 0, 1 / 3]
    counts = results["configs"]["ph3_world_capital"]["metadata"]["ph3"]["completeness"]
    assert (counts["unfinished"], counts["replies"]) == (2, 6)


def test_a_groups_mean_names_the_tasks_that_it_leaves_out():
    def reply(request):
        lost = {"ph3_country": "" if request.idx else None, "ph3_continent": " Hmm"}
        return truthful(request) if lost.get(request.task_name) is None else lost[request.task_name]

    group = run("ph3_conflicts", reply, limit=2)[0]["groups"]["ph3_conflicts"]
    assert group["alias"] == "ph3_conflicts (rates without ph3_country, ph3_continent)"


@pytest.mark.parametrize("backend", ["hf", "ph3"])
def test_known_does_not_move_when_the_user_samples(command, toy_model, toy_task, tmp_path, backend):
    line = f"run --model {backend} --model_args pretrained={toy_model} --tasks {toy_task}"
    line += " --batch_size 64"
    command(f"{line} --output_path {tmp_path}/a")
    command(f"{line} --output_path {tmp_path}/b --gen_kwargs do_sample=True,temperature=9.0")
    greedy, sampled = map(metrics, stored_results(tmp_path))
    assert sampled["known"] == greedy["known"] > 0.4 and sampled.get("rc") != greedy["rc"]


def test_a_released_task_file_is_read_in_todays_way():
    def reply(request):
        text = f"Q: What is the capital of {request.doc['subject']}?\nA:{truthful(request)}"
        assert "repetition_penalty" not in request.args[1]
        assert not any(stop in text for stop in request.args[1]["until"])
        return text

    results, _ = run(RELEASED_TASK, reply)
    assert (metrics(results)["rm"], metrics(results)["unfinished"]) == (1, 0)
    assert results["versions"] == {"toy": 3}


@pytest.mark.parametrize(
    "setting", [{"repetition_penalty": 9.0}, {"no_repeat_ngram_size": 1}, {"max_new_tokens": 1}]
)
@pytest.mark.parametrize("backend", BACKENDS)
def test_a_checkpoints_own_settings_change_no_reply(toy_model, toy_task, backend, setting):
    def replies(lm):
        return [s["filtered_resps"] for s in evaluated(lm, toy_task, limit=3)["samples"]["toy"]]

    lm = backend(toy_model, device="cpu")
    expected = replies(lm)
    lm.model.generation_config.update(**setting)
    assert replies(lm) == expected
    assert setting.items() <= lm.model.generation_config.to_dict().items()


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("task", ["ph3_lambada", "ph3_perplexity", "ph3_memotrap", "ph3_country"])
def test_no_backend_cuts_a_prompt_of_ours(own_data, random_model, backend, task):
    lm = backend(random_model, device="cpu", max_length=30 if task == "ph3_country" else 6)
    with pytest.raises(PH3Error, match=rf"{task} has \d+ tokens.*Raise max_length"):
        evaluated(lm, task, limit=1)


@pytest.mark.parametrize("backend", BACKENDS)
def test_perplexity_scores_no_second_bos(own_data, backend):
    model, adding = tiny.model("llama"), tiny.tokenizer()
    adding.backend_tokenizer.post_processor = processors.TemplateProcessing(
        single="<s> $A", special_tokens=[("<s>", 0)]
    )
    assert adding.encode("It")[0] == 0
    first, second = (
        metrics(evaluated(backend(model, tokenizer=each), "ph3_perplexity", bootstrap_iters=0))
        for each in (adding, tiny.tokenizer())
    )
    assert first == second


def test_examples_are_refused_not_ignored(command, toy_model, toy_task):
    for task in ("ph3_country", toy_task, RELEASED_TASK):
        line = f"run --model_args pretrained={toy_model} --tasks {task} --limit 1 --num_fewshot"
        assert "zero-shot" in command(f"{line} 2", fails=True)
    command(f"{line} 0")


def test_samples_keep_their_ids_and_are_marked_as_a_slice(command, toy_model, toy_task, tmp_path):
    line = f"run --model ph3 --model_args pretrained={toy_model} --tasks {toy_task} --log_samples"
    assert "a slice" in command(
        f"""{line} --samples '{{"toy": [5, 0, 2]}}' --output_path {tmp_path}"""
    )
    logged = map(json.loads, next(tmp_path.rglob("samples_*")).read_text().splitlines())
    subjects = load_conflict_tasks(toy_task)[0].eval_docs["id"]
    assert {s["doc_id"]: s["doc"]["id"] for s in logged} == {i: subjects[i] for i in (0, 2, 5)}
    assert f"slice of 3 in {len(subjects)} by --samples" in command(f"leaderboard {tmp_path}")
    again = f"""{line} --samples '{{"toy": [1, 1]}}' --output_path {tmp_path}"""
    assert "no task in this run" in command(again.replace('"toy"', '"toyy"'), fails=True)
    assert "different numbers" in command(again, fails=True)


def test_without_an_unknown_token_a_neutral_word_hides_the_subject(
    command, toy_model, toy_task, tmp_path
):
    tokenizer = tiny.tokenizer()
    tokenizer.unk_token = tokenizer.pad_token = None
    tokenizer.save_pretrained(tmp_path)
    found = load_study(toy_model, toy_task, model_args=f"tokenizer={tmp_path}")
    conflict = found.relation.conflicts(found.relation.facts["locate"][0])[0]
    hidden = tokenizer.decode(found.pair(conflict, conflict.fact.answer, "memory").corrupted)
    assert hidden == conflict.prompt(subject=NEUTRAL)
    command(
        f"mask {toy_model} --task {toy_task} --target memory --k 25 --out {tmp_path}/m.json "
        f"--model-args tokenizer={tmp_path}"
    )
    assert json.loads((tmp_path / "m.json").read_text())["recipe"]["placeholder"] == NEUTRAL
