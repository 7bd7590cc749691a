import shutil

import pytest
import torch
from lm_eval import evaluate
from lm_eval.api.instance import Instance
from lm_eval.api.model import CachingLM
from lm_eval.models.huggingface import HFLM
from peft import LoraConfig, get_peft_model
from scipy.spatial.distance import jensenshannon

from ph3_eval import Mask, PH3Error, apply_mask
from ph3_eval.decoding.check import packable
from ph3_eval.decoding.likelihood import Continued, log_likelihoods
from ph3_eval.harness.backend import PH3LM
from ph3_eval.harness.tasks.index import our_tasks
from ph3_eval.heads import store
from ph3_eval.heads.identity import identify
from ph3_eval.methods.choice import parse_mask
from tests import tiny

FIRST_LAYERS = [{"layer": i, "head": j, "scale": 0} for i in range(2) for j in range(4)]
MASK = Mask(format_version=1, heads=FIRST_LAYERS[1:])
PROMPTS = ["Q: What is the capital of Peru? A:", "The capital", "<s>Oslo is", "The capital"]


@pytest.fixture(autouse=True)
def short_chat_replies(monkeypatch):
    """A random model never ends its turn, and over hundreds of tokens rounding tips some tie."""
    monkeypatch.setattr("ph3_eval.harness.backend.asking.CHAT_TOKENS", 24)


def generation(**settings):
    settings = {"until": ["an", "\n"], "max_gen_toks": 12} | settings
    return [Instance("generate_until", {}, (prompt, settings), 0) for prompt in PROMPTS]


def everything(lm):
    pairs = [Instance("loglikelihood", {}, (prompt, " Lima"), 0) for prompt in PROMPTS]
    whole = [Instance("loglikelihood_rolling", {}, (PROMPTS[0],), 0)]
    return lm.generate_until(generation()), lm.loglikelihood(pairs), lm.loglikelihood_rolling(whole)


def assert_alike(ours, expected):
    assert ours[0] == expected[0]
    torch.testing.assert_close(ours[1:], expected[1:], atol=1e-4, rtol=1e-6)


def samples(lm, task, metadata=None, **options):
    results = evaluate(lm, our_tasks(metadata).load([task]), **options)
    return next(iter(results["samples"].values()))


def texts(logged):
    return [sample["filtered_resps"] for sample in logged]


def test_with_no_mask_it_is_hf_and_with_one_it_is_hf_on_the_masked_model(random_model):
    hf = HFLM(random_model, device="cpu")
    plain = everything(hf)
    assert_alike(everything(PH3LM(random_model)), plain)
    with apply_mask(hf.model, MASK):
        masked = everything(hf)
    assert all(a != b for a, b in zip(masked, plain, strict=True))
    assert_alike(everything(PH3LM(random_model, mask=MASK)), masked)
    assert everything(PH3LM(random_model, mask=MASK, fast=False)) == masked


@pytest.mark.parametrize("chat", [False, True])
@pytest.mark.parametrize("family", tiny.FAMILIES)
def test_a_tasks_text_equals_hfs(family, chat):
    model, options = tiny.model(family), {"limit": 1, "apply_chat_template": chat}
    ours, hf = (backend(model, tokenizer=tiny.tokenizer()) for backend in (PH3LM, HFLM))
    assert texts(samples(ours, "ph3_country", **options)) == texts(
        samples(hf, "ph3_country", **options)
    )


@pytest.mark.parametrize(
    "settings",
    [
        {"num_beams": 2},
        {"repetition_penalty": 5.0},
        {"do_sample": True, "temperature": 1.0},
        {"until": "e"},
        {"until": []},
        {"eos_token_id": list(range(0, tiny.VOCAB, 4))},
    ],
)
def test_other_settings_give_hfs_text_under_the_mask(random_model, settings):
    hf, ours = HFLM(random_model, device="cpu"), PH3LM(random_model, mask=MASK)
    torch.manual_seed(0)
    with apply_mask(hf.model, MASK):
        expected = hf.generate_until(generation(**settings))
    torch.manual_seed(0)
    assert ours.generate_until(generation(**settings)) == expected


def test_a_checkpoints_own_settings_and_bos_token_are_heeded(tmp_path):
    model = tiny.model("llama")
    model.generation_config.repetition_penalty = 5.0
    folder = tiny.save(model, tmp_path)
    hf, ours = (backend(folder, device="cpu", add_bos_token=True) for backend in (HFLM, PH3LM))
    for settings in ({}, {"repetition_penalty": 1.0}):
        assert ours.generate_until(generation(**settings)) == hf.generate_until(
            generation(**settings)
        )


def test_a_model_outside_the_fast_decoder_is_still_masked():
    model = tiny.build("bloom")
    with apply_mask(model, MASK):
        expected = everything(HFLM(model, tokenizer=tiny.tokenizer()))
    assert everything(PH3LM(model, tokenizer=tiny.tokenizer(), mask=MASK)) == expected


def test_an_adapter_and_a_mask_work_together(random_model, tmp_path):
    config = LoraConfig(target_modules=["o_proj"], init_lora_weights=False, task_type="CAUSAL_LM")
    get_peft_model(tiny.model("llama"), config).save_pretrained(tmp_path)
    hf = HFLM(random_model, device="cpu", peft=str(tmp_path))
    with apply_mask(hf.model, MASK):
        expected = everything(hf)
    assert_alike(everything(PH3LM(random_model, peft=str(tmp_path), mask=MASK)), expected)
    with pytest.raises(PH3Error, match=f"--target memory --model-args peft={tmp_path}"):
        PH3LM(random_model, peft=str(tmp_path), mask="memory")


def test_batching_moves_no_verdict_and_a_mask_does_not_move_known(toy_model, toy_task):
    def run(**options):
        return [s["doc"]["verdicts"] for s in samples(PH3LM(toy_model, **options), toy_task)]

    plain, masked = run(batch_size=1), run(mask=MASK)
    assert plain == run(batch_size=64) == run(batch_tokens=1) == run(skip_unknown=True)
    assert masked == run(mask=MASK, batch_tokens=1) != plain
    assert [verdicts[0] for verdicts in masked] == [verdicts[0] for verdicts in plain]


def test_unknown_facts_can_be_skipped(random_model):
    (logged,) = texts(samples(PH3LM(random_model, skip_unknown=True), "ph3_country", limit=1))
    assert logged[0] and logged[1:] == ["", "", ""]


def test_a_stored_mask_is_found_for_a_copy_cut_at_k_and_recorded(random_model, tmp_path):
    identity = identify(tiny.model("llama"))
    scores = torch.arange(12.0).view(3, 4).tolist()
    stored = Mask(format_version=1, heads=[], scores=scores, model=identity).cut(25)
    stored.save(store.destination("memory", identity))
    copy = str(shutil.copytree(random_model, tmp_path / "copy"))
    record = PH3LM(copy, dtype="bfloat16", mask="memory").record()["mask"]
    assert (record["name"], record["k"], record["sha256"]) == ("memory", 25, stored.sha256)
    record = PH3LM(copy, mask="memory", k=50).record()["mask"]
    assert record["heads"] == FIRST_LAYERS[:6] and record["sha256"] != stored.sha256
    with pytest.raises(PH3Error, match=f"ph3-eval mask {copy} --target context"):
        PH3LM(copy, mask="context")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mask": "memroy"}, "Did you mean 'memory'"),
        ({"mask": "gone.json"}, "No such file"),
        ({"mask": "memory", "k": 101}, "from 0 to 100"),
        ({"mask": "memory", "k": "five"}, "from 0 to 100"),
        ({"k": 5}, "needs mask="),
        ({"decoding": "cda"}, "Choose from: cad, adacad"),
        ({"alpha": 1}, "needs decoding=cad"),
        ({"transfer": "perhaps"}, "valid boolean"),
    ],
)
def test_bad_arguments_are_refused_before_a_model_is_loaded(options, message):
    with pytest.raises(PH3Error, match=message):
        PH3LM("/no/such/model", **options)


def test_the_cache_never_crosses_masks_or_models(random_model, toy_model, tmp_path):
    backends = [
        lambda: HFLM(random_model, device="cpu"),
        lambda: PH3LM(random_model, mask=MASK),
        lambda: PH3LM(random_model, mask=Mask(format_version=1, heads=FIRST_LAYERS[:2])),
        lambda: PH3LM(random_model),
        lambda: PH3LM(toy_model),
    ]
    for backend in backends:
        assert everything(CachingLM(backend(), str(tmp_path / "db"))) == everything(backend())
    for backend in backends:
        lm = backend()
        cached = CachingLM(lm, str(tmp_path / "db"))
        lm.model.register_forward_pre_hook(lambda *_: pytest.fail("the cache was not used"))
        assert everything(cached) == everything(backend())


@pytest.mark.parametrize("fast", [True, False])
def test_a_prompt_of_ours_that_is_too_long_is_refused(random_model, fast):
    lm = PH3LM(random_model, max_length=80, fast=fast)
    with pytest.raises(PH3Error, match=r"ph3_world_capital_d has \d+ tokens.*lose its context"):
        samples(lm, "ph3_world_capital_d", limit=1)


def test_another_tasks_long_prompt_is_cut_as_in_hf_and_counted(random_model, caplog):
    hf, ours = (backend(random_model, device="cpu", max_length=18) for backend in (HFLM, PH3LM))
    assert ours.generate_until(generation()) == hf.generate_until(generation())
    assert ours.record()["truncated_prompts"] == 1
    assert "lose their start" in caplog.text


@torch.no_grad()
def two_passes(lm, prompt, bare, alpha):
    new = []
    for _ in range(24):
        z, z_bare = (
            lm.model(torch.tensor([lm.tok_encode(p) + new])).logits[0, -1] for p in (prompt, bare)
        )
        a = alpha or jensenshannon(z.double().softmax(0), z_bare.double().softmax(0)) ** 2
        new.append(int(((1 + a) * z - a * z_bare).argmax()))
        if new[-1] == lm.eot_token_id:
            break
    return lm.tok_decode(new).split("Q:")[0]


@pytest.mark.parametrize("chat", [False, True])
@pytest.mark.parametrize(("decoding", "alpha"), [("cad", 0.5), ("cad", 2), ("adacad", None)])
def test_contrastive_decoding_equals_two_naive_passes(random_model, decoding, alpha, chat):
    lm = PH3LM(random_model, decoding=decoding, alpha=alpha)
    options = {"limit": 2, "apply_chat_template": chat}
    logged = samples(lm, "ph3_world_capital", **options)
    plain = texts(samples(PH3LM(random_model), "ph3_world_capital", **options))
    for sample, (closed_book, *conflicts) in zip(logged, plain, strict=True):
        question, *prompts = (arguments[0] for arguments in sample["arguments"])
        expected = [two_passes(lm, prompt, question, alpha) for prompt in prompts]
        assert sample["filtered_resps"] == [closed_book, *expected]
        assert expected != conflicts


def test_contrastive_decoding_says_where_it_cannot_apply(random_model):
    lm = PH3LM(random_model, decoding="cad")
    with pytest.raises(PH3Error, match="mark no context"):
        lm.generate_until(generation())
    with pytest.raises(PH3Error, match="log-likelihood"):
        lm.loglikelihood([Instance("loglikelihood", {}, ("a", " b"), 0)])


@pytest.mark.parametrize("fast", [True, False])
def test_a_checkpoints_token_limit_does_not_override_ours(random_model, fast):
    lm = PH3LM(random_model, fast=fast)
    expected = texts(samples(lm, "ph3_country", limit=1))
    lm.model.generation_config.max_new_tokens = 60
    assert texts(samples(lm, "ph3_country", limit=1)) == expected
    assert lm.model.generation_config.max_new_tokens == 60


def test_a_skipped_request_is_never_cached_as_an_answer(random_model, tmp_path):
    lm = CachingLM(PH3LM(random_model, skip_unknown=True), str(tmp_path / "db"))
    assert all(texts(samples(lm, "ph3_country", limit=1))[0])


@pytest.mark.parametrize("family", tiny.FAMILIES)
def test_packed_log_likelihoods_equal_hfs(family):
    model = tiny.model(family)
    ours, hf = (b(model, tokenizer=tiny.tokenizer(), max_length=24) for b in (PH3LM, HFLM))
    greedy = hf.tok_decode(int(model(torch.tensor([hf.tok_encode("The")])).logits[0, -1].argmax()))
    pairs = [(p, end) for p in ("", "The", *PROMPTS) for end in (" Lima", " Rome is", greedy)]
    pairs += [(" ".join(PROMPTS * 3), " Lima"), pairs[0]]
    requests = [Instance("loglikelihood", {}, pair, 0) for pair in pairs]
    whole = [Instance("loglikelihood_rolling", {}, (" ".join(PROMPTS * 3),), 0)]
    found, expected = (
        (x.loglikelihood(requests), x.loglikelihood_rolling(whole)) for x in (ours, hf)
    )
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-5)
    assert ours.truncated


def test_choices_of_one_token_share_a_pass_however_long_the_prompt():
    model, passes = tiny.model("llama", max_position_embeddings=4096), []
    assert packable(model)  # its trial makes passes too
    model.register_forward_hook(lambda *_: passes.append(1))
    scores = log_likelihoods(model, [Continued((*[5] * 2100, last), 1) for last in (6, 7, 8)])
    assert len(passes) == 1 and len(set(scores)) == 3


@pytest.mark.parametrize(
    ("chat", "thinking", "is_marked"),
    [(True, None, True), (True, False, False), (None, None, False)],
)
@pytest.mark.parametrize(
    "given", [{"enable_thinking": "False"}, {"chat_template_args": "{'enable_thinking': False}"}]
)
def test_a_mask_that_was_made_without_thinking_says_so_where_the_model_may_think(
    toy_model, tmp_path, chat, thinking, is_marked, given
):
    recipe = {"model_args": given}
    Mask(format_version=1, heads=[], recipe=recipe).save(path := tmp_path / "m.json")
    selector = PH3LM(toy_model, enable_thinking=thinking).selector(chat)
    (label,) = selector.select(parse_mask(str(path))).labels
    assert ("made without thinking" in label.text) == is_marked
