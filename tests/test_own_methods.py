"""Other people's methods, and the Python functions."""

import copy
import re
from contextlib import contextmanager
from pathlib import Path

import pandas
import pytest
import torch
from lm_eval.api.instance import Instance
from lm_eval.models.huggingface import HFLM
from matplotlib.figure import Figure
from peft import LoraConfig, PromptTuningConfig, get_peft_model
from transformers import AutoModelForCausalLM

from ph3_eval import (
    Mask,
    Method,
    PH3Error,
    apply_mask,
    compare,
    make_mask,
    plot_mask,
    plot_results,
    read_results,
)
from ph3_eval.harness.backend import PH3LM
from ph3_eval.methods import Axis, Candidates, MaskMethod, Steering
from tests import tiny
from tests.helpers import evaluated, metrics, stored_results

PAGE = Path(__file__).parents[1] / "docs" / "own-methods.md"
MASK = Mask(format_version=1, heads=[{"layer": 1, "head": 2, "scale": 0}])


@pytest.fixture
def model(steerable_model):
    return AutoModelForCausalLM.from_pretrained(steerable_model)


@pytest.fixture
def run(model, toy_task, tmp_path):
    def run(*methods, **flags):
        settings = {"tasks": [toy_task], "mask_task": toy_task, "out": tmp_path / "out"} | flags
        table = compare(model, tokenizer=tiny.tokenizer(), methods=methods, **settings)
        return table[table.metric == "rm"].set_index("method")

    return run


@contextmanager
def without_head(model):
    def hook(_, args):
        return args[0].index_fill(-1, torch.arange(16, 24), 0)

    with model.model.layers[1].self_attn.o_proj.register_forward_pre_hook(hook):
        yield


def lora_without_head(model, folder):
    config = LoraConfig(r=8, lora_alpha=8, target_modules=r".*\.1\.self_attn\.o_proj")
    adapted = get_peft_model(copy.deepcopy(model), config)
    layer = adapted.get_base_model().model.layers[1].self_attn.o_proj
    layer.lora_A["default"].weight.data = torch.eye(32)[16:24]
    layer.lora_B["default"].weight.data = -layer.weight.data[:, 16:24]
    adapted.save_pretrained(folder)
    return folder


def test_hooks_an_equal_mask_and_equal_adapters_have_one_difference(
    run, command, model, steerable_model, toy_task, tmp_path
):
    MASK.save(tmp_path / "m.json")
    command(f"export {steerable_model} --mask {tmp_path}/m.json --as ia3 --out {tmp_path}/ia3")
    lora, state = lora_without_head(model, tmp_path / "lora"), copy.deepcopy(model.state_dict())
    rows = run("base", Method("mine", hooks=without_head), tmp_path / "m.json", tmp_path / "ia3")
    assert sorted(rows.index) == [f"Adapter ({tmp_path.name}/ia3)", "Base", "Mask (m.json)", "mine"]
    assert rows.difference.nunique() == 1 and rows.difference.mine > 20
    torch.testing.assert_close(model.state_dict(), state, atol=0, rtol=0)

    # The command line's run of the same files joins that table.
    command(f"compare {steerable_model} --methods {lora} --tasks {toy_task} --out {tmp_path}/out")
    every = read_results(tmp_path / "out").query("metric == 'rm'").set_index("method")
    assert (
        every.table.nunique() == 1
        and every.difference[f"Adapter ({tmp_path.name}/lora)"] == rows.difference.mine
    )


@pytest.mark.parametrize("more", [{"modules_to_save": ["lm_head"]}, {"init_lora_weights": "pissa"}])
def test_an_adapter_never_changes_the_model_that_it_is_put_on(run, model, tmp_path, more):
    config = LoraConfig(target_modules=["q_proj"], **more)
    adapted = get_peft_model(copy.deepcopy(model), config)
    for weight in filter(lambda weight: weight.requires_grad, adapted.parameters()):
        weight.data.mul_(0.5)
    adapted.save_pretrained(tmp_path / "a", save_embedding_layers=True)
    state = copy.deepcopy(model.state_dict())
    run(tmp_path / "a", limit=2)
    torch.testing.assert_close(model.state_dict(), state, atol=0, rtol=0)
    assert all(weight.requires_grad for weight in model.parameters())


def test_an_adapter_that_does_not_fit_is_refused(run, model, tmp_path):
    tuning = PromptTuningConfig(task_type="CAUSAL_LM", num_virtual_tokens=3)
    get_peft_model(copy.deepcopy(model), tuning).save_pretrained(tmp_path / "prompt")
    others = {
        "wide": {"hidden_size": 64},
        "low": {"num_hidden_layers": 2},
        "tall": {"num_hidden_layers": 4},
    }
    for name, shape in others.items():
        other = tiny.model("llama", **shape)
        get_peft_model(other, LoraConfig(target_modules=["o_proj"])).save_pretrained(
            tmp_path / name
        )
    for name in ("prompt", *others):
        with pytest.raises(PH3Error, match="Cannot put the adapter"):
            run("base", tmp_path / name)
    assert not stored_results(tmp_path)


def test_hooks_that_act_on_the_last_token_run_one_prompt_at_a_time(steerable_model, toy_task):
    @contextmanager
    def last_only(model):
        def hook(_, args):
            args[0][:, -1, 16:24] = 0

        with model.model.layers[1].self_attn.o_proj.register_forward_pre_hook(hook):
            yield

    def conflicts(lm):
        samples = evaluated(lm, toy_task, limit=6)["samples"]["toy"]
        return [sample["filtered_resps"][1:] for sample in samples]

    ours, hf = (
        PH3LM(steerable_model, method=Method("last", hooks=last_only)),
        HFLM(steerable_model, device="cpu"),
    )
    with last_only(hf.model):
        expected = conflicts(hf)
    assert conflicts(ours) == expected != conflicts(hf)
    assert not ours.packs(ours.steering)
    even = PH3LM(steerable_model, method=Method("even", hooks=without_head))
    assert even.packs(even.steering)


def test_in_half_precision_hooks_share_no_pass_and_no_padding_unless_declared(steerable_model):
    def last_only(model):
        def hook(_, __, output):
            output[:, -1] *= 0.5

        return model.model.layers[1].self_attn.o_proj.register_forward_hook(hook)

    def scores(**settings):
        lm = PH3LM(steerable_model, dtype="bfloat16", **settings)
        texts = ("The", "Q: What is the capital of Ba? A:")
        return lm.loglikelihood([Instance("loglikelihood", {}, (t, " Paris"), 0) for t in texts])

    last = Method("last", hooks=last_only)
    assert (
        scores(method=last, batch_size=8) == scores(method=last, fast=False) != scores(fast=False)
    )
    even = PH3LM(
        steerable_model, dtype="bfloat16", method=Method("m", hooks=without_head, packable=True)
    )
    assert even.packs(even.steering)


def test_hooks_that_leave_the_model_changed_save_nothing(run, tmp_path):
    @contextmanager
    def careless(model):
        model.lm_head.weight.data.mul_(0.8)
        yield

    with pytest.raises(PH3Error, match="left the model changed"):
        run(Method("careless", hooks=careless, version="1"), "base")
    assert not stored_results(tmp_path)


def test_two_classes_of_one_name_never_share_a_result(run, tmp_path):
    class First(Method):
        name, version = "mine", "1"

        def steer(self, model, *_):
            return Steering(hooks=lambda: without_head(model))

    class Second(First):
        pass

    with pytest.raises(PH3Error, match="Two different"):
        run(First, Second)
    run(First, limit=1), run(Second, limit=1)
    assert len(stored_results(tmp_path)) == 2


def test_a_mask_that_needs_its_own_method_is_never_read_as_scales(model, toy_task):
    class Doubling(MaskMethod):
        name, version = "doubling", "1"

        def candidates(self, search):
            return Candidates({"only": Axis([1])}, lambda only: MASK, is_forced=True)

        def apply(self, model, mask):
            return Steering(hooks=lambda: apply_mask(model, MASK, strength=0.5))

    def logits(*args, **kwargs):
        with apply_mask(model, *args, **kwargs):
            return model(torch.tensor([[5, 6, 7]])).logits

    mask = make_mask(model, target="memory", method=Doubling(), task=toy_task)
    with pytest.raises(PH3Error, match="not built in"):
        logits(mask)
    for given in (mask, "doubling-memory"):
        assert torch.equal(logits(given, method=Doubling()), logits(MASK, strength=0.5))
    with pytest.raises(PH3Error, match=r"made by version 1 .* now at 2"):
        logits("doubling-memory", method=Doubling(version="2"))


def test_code_is_reused_only_under_a_version(run, tmp_path):
    counts = []
    for version in (None, None, "1", "1", "2"):
        run(Method("mine", hooks=without_head, version=version), limit=2)
        counts.append(len(stored_results(tmp_path / "out")))
    same = Method("mine", hooks=without_head)  # as in a notebook, whose hook may read a variable
    for _ in range(2):
        run(same, limit=2)
        counts.append(len(stored_results(tmp_path / "out")))
    assert counts == [1, 2, 3, 3, 4, 5, 6]


def test_a_choice_between_answers_and_an_instruction(run, tmp_path):
    class Surer(Method):
        name, targets = "surer", ("memory",)

        def steer(self, *_):
            def choose(prompts, model):
                bare = [prompt.without_context for prompt in prompts]
                outputs = model.generate(bare)
                scores = model.log_probabilities(bare, outputs)
                assert model.log_probabilities(prompts, outputs) != scores
                with pytest.raises(PH3Error, match="instruction"):
                    model.generate(prompts, Steering(instruction="Think."))
                assert all(each and -3 < each[0] <= 0 for each in scores)
                return outputs

            return Steering(choose=choose)

    class Told(Method):
        name = "told"

        def steer(self, *_):
            return Steering(instruction="Think twice.", record={"tone": "stern"})

    assert run("base", Surer, Told()).value.surer == 100
    prompts = next((tmp_path / "out" / "told").rglob("samples_*")).read_text()
    assert "Think twice. The capital" in prompts and "Think twice. Q:" not in prompts
    assert stored_results(tmp_path / "out" / "told")[0]["config"]["ph3"]["tone"] == "stern"


def test_the_manuals_code_runs(command, model, steerable_model, toy_task, tmp_path, monkeypatch):
    hooks, module = re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL)
    monkeypatch.chdir(tmp_path)
    names = {"model": model, "tokenizer": tiny.tokenizer(), "tasks": [toy_task]}
    exec(hooks, names)
    assert names["table"].query("method == 'halved'").difference.notna().all()

    Path("my_method.py").write_text(module)
    lines = [x for x in PAGE.read_text().splitlines() if x.startswith("ph3-eval") and "Plaus" in x]
    compared, ran = (re.sub(r"\bM\b", steerable_model, x.removeprefix("ph3-eval ")) for x in lines)
    table = command(f"{compared} --tasks {toy_task} --mask-task {toy_task}")
    assert "| Plausible CAD (alpha=4) " in table and table.count(", made on toy)") == 1
    assert "rc" in command(ran.replace("ph3_conflicts", toy_task))


LEARNED = """
from ph3_eval import Mask
from ph3_eval.methods import Axis, Candidates, MaskMethod, MethodOptions

class Learned(MaskMethod):
    name, version = "learned", "1"

    class Training(MethodOptions):
        layer: int = 1

    def candidates(self, search):
        def make(head):
            pruned = {"layer": search.options.layer, "head": head, "scale": 0}
            return Mask(format_version=1, heads=[pruned])

        return Candidates({"head": Axis(range(4))}, make)
"""


def test_a_method_that_learns_is_made_stored_and_found(
    command, steerable_model, toy_task, tmp_path
):
    (tmp_path / "own.py").write_text(LEARNED)
    name = f"{tmp_path}/own.py:Learned"
    made = command(
        f"mask {steerable_model} --task {toy_task} --target memory --method {name}:layer=1"
    )
    assert "The mask (head=2)" in made and f"method={name}-memory" in made
    line = f"compare {steerable_model} --tasks {toy_task} --mask-task {toy_task} --out {tmp_path}/o"
    assert command(f"{line} --methods base {name}").count("| learned (made on toy) ") == 2
    assert len(list((tmp_path / "stored-masks").rglob("learned-*.json"))) == 2


@pytest.mark.parametrize(
    ("methods", "message"),
    [
        (lambda: [Method("gates", hooks=without_head)], "built-in"),
        (lambda: [Method("mine", label="base", hooks=without_head)], "built-in"),
        (
            lambda: [Method("a", hooks=without_head), Method("a", hooks=without_head)],
            "Two different",
        ),
        (lambda: [Method("mine")], "does nothing"),
        (lambda: [Method("mine", hooks=lambda model: None)], "context manager"),
        (lambda: [without_head], "is not a method"),
        (lambda: ["no_such_module:Thing"], "Cannot import"),
        (lambda: ["json:loads"], "is not a ph3_eval.Method"),
        (lambda: ["cad:beta=1"], "it takes alpha"),
    ],
)
def test_a_bad_method_is_refused(run, methods, message):
    with pytest.raises(PH3Error, match=message):
        run(*methods())


@contextmanager
def wrapped(model):
    layer = model.model.layers[1]
    layer.mlp = type("Wrapper", (torch.nn.Sequential,), {})(layer.mlp)
    yield
    layer.mlp = layer.mlp[0]


def everywhere(_):
    return torch.nn.modules.module.register_module_forward_hook(lambda *_: None)


@pytest.mark.parametrize("backend", [HFLM, PH3LM])
def test_only_a_run_that_is_known_to_be_unsteered_is_base(model, toy_task, backend, run):
    def label(lm):
        ours = evaluated(lm, toy_task, limit=1)["configs"]["toy"]["metadata"]["ph3"]
        return [each["text"] for each in ours["methods"]]

    lm = backend(model, tokenizer=tiny.tokenizer())
    model(torch.tensor([[5]]), output_hidden_states=True)  # transformers leaves hooks of its own
    assert label(lm) == []
    for hooks in (without_head, lambda model: apply_mask(model, MASK), wrapped, everywhere):
        with hooks(model):
            assert label(lm) == ["Modified model"]
            with pytest.raises(PH3Error, match="cannot answer unsteered"):
                run("base")
    assert label(type("Mine", (backend,), {})(model, tokenizer=tiny.tokenizer())) == [
        "Backend Mine"
    ]


def test_an_enclosing_mask_does_not_reach_the_closed_book_request(steerable_model, toy_task):
    lm = PH3LM(steerable_model)
    with apply_mask(lm.model, MASK):
        found = metrics(evaluated(lm, toy_task))
    assert found == metrics(evaluated(PH3LM(steerable_model, mask=MASK), toy_task))


def test_a_mask_is_made_and_used_by_name(model, steerable_model, toy_task, caplog):
    settings = {"target": "memory", "task": toy_task, "k": 25}
    mask = make_mask(model.train(), tiny.tokenizer(), **settings)
    assert model.training and make_mask(steerable_model, **settings).sha256 == mask.sha256
    assert re.fullmatch(r"Mask\(ph3, towards memory, for \S+, 3 heads, \w{8}\)", str(mask))
    assert isinstance(plot_mask(mask), Figure)

    def logits(given):
        with apply_mask(model.eval(), given):
            return model(torch.tensor([[5, 6, 7]])).logits

    other = make_mask(model, **settings | {"k": 50})
    assert "force=True" in caplog.text and torch.equal(logits("memory"), logits(mask))
    make_mask(model, **settings | {"k": 50}, force=True)
    assert torch.equal(logits("memory"), logits(other))
    with pytest.raises(PH3Error, match="--method gates"):
        logits("gates-memory")


def test_the_data_frame_is_the_csv_leaderboard(run, command, tmp_path):
    run("base", "memory", "prompt-context")
    command(f"leaderboard {tmp_path}/out --out {tmp_path}/board.csv")
    stored = pandas.read_csv(tmp_path / "board.csv").fillna({"towards": "", "made_on": ""})
    pandas.testing.assert_frame_equal(read_results(tmp_path / "out"), stored, check_dtype=False)
    assert set(stored.made_on) == {"", "toy"}
    figures = plot_results(tmp_path / "out")
    assert len(figures) == 3 and all(isinstance(each, Figure) for each in figures.values())
