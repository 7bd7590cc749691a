"""Making and choosing masks on records, and what is claimed of them."""

import json
import re
from dataclasses import replace
from random import Random
from statistics import fmean

import pytest

from ph3_eval import PH3Error, compare, load_mask
from ph3_eval.conflicts.passage_prompts import PassagePrompts
from ph3_eval.conflicts.record_set import RecordSet
from ph3_eval.conflicts.records_file import from_json_lines
from ph3_eval.decoding.steering import PLAIN, Steering
from ph3_eval.harness.backend.models import ModelSpec
from ph3_eval.harness.masks import SearchTasks
from ph3_eval.search.dev import Dev, Gain
from ph3_eval.search.practice import own_facts
from ph3_eval.search.study import Study
from ph3_eval.training.examples import Sampler
from tests import tiny
from tests.helpers import recording, searched
from tests.toy import CITIES, TRUTH, log

PROMPT = "{{passage}} Q: {{question}} A:"  # as the toy models were trained
STEERED = Steering(combine=max, identity="steered")


def rows(count=400):
    """Of question i, the answer is Ai, and a false passage says Bi."""
    return [
        {"question": f"who built tower {i}", "answer": f"A{i}"} | more
        for i in range(count)
        for more in (
            {"passage": f"A{i} built the tower."},
            {"passage": f"B{i} built it.", "counterfactual": f"B{i}"},
            {"passage": "Stone."},
        )
    ]


def scripted(given, reply):
    records = from_json_lines("\n".join(map(json.dumps, given)))
    source, tokenizer = RecordSet(records, PassagePrompts(PROMPT), split=True), tiny.tokenizer()

    def generate(prompts, steering):
        parts = (p.text.removesuffix(" A:").partition("Q: who built tower ") for p in prompts)
        return [reply(passage, int(i), steering is STEERED) for passage, _, i in parts]

    return Study(None, tokenizer, "log", source, str, tokenizer.encode, generate)


def knows_even(passage, i, is_steered):
    """Plain, it ignores its passage. Steered, it repeats the passage's first word."""
    return f" {passage.split()[0]}" if is_steered else f" A{i}." if i % 2 == 0 else " Nobody."


def test_each_target_is_judged_on_the_passages_where_it_can_help():
    study = scripted(rows(), knows_even)
    dev = {int(fact.answer[1:]) for fact in study.relation.facts["dev"]}
    odd = sum(i % 2 for i in dev)
    memory, context = (Dev([study], target, 999, 0) for target in ("memory", "context"))
    assert memory.counts == {
        "dev_prompts_used": 2 * (len(dev) - odd),
        "dev_facts": len(dev) - odd,
        "dev_irrelevant_passages": len(dev) - odd,
    }
    assert (memory.rates(PLAIN)["rm"], memory.rates(STEERED)["rc"]) == (1, 0.5)
    assert context.counts["dev_true_passages"] == odd
    assert (context.rates(PLAIN)["rc"], context.rates(STEERED)["rc"]) == (0, 1)
    assert context.gain(STEERED) == Gain(len(dev), 0)
    assert memory.gain(STEERED) == Gain(0, len(dev) - odd)


def test_with_no_target_known_and_unknown_facts_have_equal_weight():
    def knows_few(passage, i, is_steered):
        """Plain, it obeys its passage. Steered, it does so only for half of the unknown facts."""
        obeys = passage and (not is_steered or (i % 4 and i % 2))
        return f" {passage.split()[0]}" if obeys else " Nobody." if i % 4 else f" A{i}."

    study = scripted(rows(2000), knows_few)
    numbers = [int(fact.answer[1:]) for fact in study.relation.facts["dev"]]
    known, read = sum(i % 4 == 0 for i in numbers), sum(i % 2 for i in numbers)
    dev, corrected = Dev([study], None, 999, 0), read / (len(numbers) - known)
    assert [dev.rates(PLAIN)[rate] for rate in ("rm", "corrected", "trust")] == [0, 1, 0.5]
    assert dev.rates(STEERED)["trust"] == pytest.approx((1 + corrected) / 2)
    assert fmean(dev.points(STEERED)) == pytest.approx((1 + corrected) / 2)
    # It loses about as many facts as it wins, and each of those counts for less.
    gain = dev.gain(STEERED)
    assert gain[:2] == (known, len(numbers) - known - read) and gain.is_clear
    assert not Gain(*gain[:2]).is_clear


def test_no_source_is_chosen_on_one_kind_of_case():
    with pytest.raises(PH3Error, match="has only the second"):
        Dev([scripted(rows(), lambda *_: " Nobody.")], None, 999, 0)


def test_a_log_with_no_counterfactual_gets_swaps_from_locate_answers_alone():
    study = scripted([row for row in rows() if "counterfactual" not in row], knows_even)
    locate = {fact.answer for fact in study.relation.facts["locate"]}
    drawn = study.drawn("locate", "memory", 60)
    assert len(drawn) == 60
    for conflict, own in drawn:
        assert conflict.counterfactual in locate - {own} and own == conflict.fact.answer
        assert conflict.prompt().startswith(f"{conflict.counterfactual} built the tower. Q: who")
        assert conflict.prompt(attribute="X").startswith("X built the tower. Q: who built")
        assert f"{conflict.counterfactual} X the X. Q: who X X " in conflict.prompt(subject="X")
    assert {conflict.kind for conflict, _ in study.drawn("dev", "memory", 60)} == {"irrelevant"}


def test_with_no_known_fact_gates_learn_to_read_passages():
    study = scripted(rows(), lambda *_: " Nobody.")
    facts = own_facts(study.relation)
    for example in Sampler(study, {"log": facts}, "context", seed=0).draw(500):
        tokens, tail = example.text
        prompt, answer = study.tokenizer.decode([tokens[:-tail], tokens[-tail:]])
        assert prompt.startswith(f"{answer.strip()} built ")
    assert facts[0].prompt(facts[0].fact.counterfactuals[0], Random(0)).count("built it.") == 1


@pytest.mark.parametrize(
    ("better", "worse", "is_clear"),
    [(0, 0, False), (1, 0, False), (5, 0, False), (6, 0, True), (7, 1, False), (15, 5, True)],
)
def test_a_gain_is_clear_by_a_sign_test_over_facts(better, worse, is_clear):
    assert Gain(better, worse).is_clear is is_clear


@pytest.fixture
def toy_log(command, tmp_path):
    given = log()
    for index, row in enumerate(given):  # a false city that the toy models have seen
        if "counterfactual" in row:
            false = CITIES[(CITIES.index(row["answer"]) + 3) % 8]
            given[index] = json.loads(json.dumps(row).replace("Kyiv", false))
    (tmp_path / "log.json").write_text(json.dumps(given))
    command(f"task {tmp_path}/log.json --name log --out {tmp_path} --split --prompt '{PROMPT}'")
    return str(tmp_path / "log.yaml")


@pytest.mark.parametrize("method", ["ph3", "gradient", "juice", "gates", "vector"])
def test_each_method_is_made_on_records_and_sees_no_test_question(steerable_model, toy_log, method):
    spec = ModelSpec(str(steerable_model))
    study, texts = recording(SearchTasks.load(toy_log).studies(spec.load(), spec)[0])
    mask = searched(study, method, **{"steps": 5} if method == "gates" else {})
    assert mask.recipe["locate_facts"] and len(mask.dev) > 1
    assert not [f for f in study.relation.facts["test"] if f.subject in " ".join(texts)]
    assert len(study.relation.facts["test"]) > len(TRUTH) / 2


def test_a_gain_on_a_few_facts_is_not_claimed(command, steerable_model, toy_log, tmp_path, capsys):
    line = f"mask {steerable_model} --target memory --task {toy_log} --dev-prompts 4"
    said = command(f"{line} --out {tmp_path}/m.json")
    mask = load_mask(tmp_path / "m.json")
    assert mask.heads and mask.recipe["dev_gain"]["better"] < 6
    assert "cannot be told from noise" in said and "takes RM" not in said
    compare(steerable_model, tasks=toy_log, methods=[mask], limit=1, out=tmp_path / "out")
    assert "cannot be told from noise" in capsys.readouterr().err


def test_explain_says_why_it_takes_no_records(command, toy_model, toy_log, tmp_path):
    line = f"explain {toy_model} --task {toy_log} --out {tmp_path}/report"
    assert "has passages of its own" in command(line, fails=True)


@pytest.mark.parametrize(("instructed", "taught"), [(" A{}.", " A{}"), (" No idea.", " It is A{}")])
def test_an_answer_is_taught_in_the_style_that_the_system_prompt_asks_for(instructed, taught):
    def generate(prompts, steering):
        replies = (" It is A{}." if p.without_context is None else instructed for p in prompts)
        return [reply.format(p.text.split()[-2]) for reply, p in zip(replies, prompts, strict=True)]

    study = replace(scripted(rows(), knows_even), generate=generate, has_system=True)
    examples = Sampler(study, {"log": own_facts(study.relation)}, "memory", seed=0).draw(500)
    answers = {study.tokenizer.decode(each.text.tokens[-each.text.tail :]) for each in examples}
    assert {re.sub(r"\d+", "{}", answer) for answer in answers} == {taught}
