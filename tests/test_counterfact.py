"""CounterFact, on rows in the public file's shape and on that file."""

import json

import pytest
import yaml

from ph3_eval import compare, sources
from ph3_eval.conflicts.answers.matching import subject_name
from ph3_eval.conflicts.answers.replies import RunOn
from ph3_eval.conflicts.completions import Completions
from ph3_eval.conflicts.counterfact import Row, completions
from ph3_eval.conflicts.facts import Fact, split_of
from ph3_eval.files import TASKS
from ph3_eval.harness.tasks.index import load_tasks
from ph3_eval.heads.mask import load_mask
from tests.helpers import run, truthful
from tests.toy import CITIES, TRUTH, pinned


def row(subject, true, false, opening="{} lies in"):
    prompt = opening.format(subject)
    return {
        "base_prompt": prompt,
        "subject": subject,
        "target_true": f" {true}",
        "target_new": f" {false}",
    }


def read(*rows, reference=()):
    return completions([Row(**each) for each in rows], reference)


@pytest.mark.parametrize(
    "given",
    [
        row("Acme Rocket", "Acme", "Zenith"),
        row("Italian Chess Club", "Italy", "Peru"),
        row("French Chess Club", "France", "Peru"),
        row("Old Sweden", "Swedish", "Thai"),
        row("Montréal Chess Club", "Montreal", "Lima"),
        row("Chess Club", "Peru", "Chile", "{} of Peru lies in"),
        row("Ada Bell", "soccer", "football"),
        row("Ada Bell", "Islam", "Muslim"),
        row("Chile Chess Club", "Peru", "Chile"),
        row("Babe Ruth", "baseball", "golf"),
        row("Ada", "Peru", "Chile") | {"subject": "Bob"},
    ],
)
def test_a_row_that_is_no_fair_conflict_is_left_out(given):
    assert read(given) == []


def test_a_subject_is_one_fact_however_it_is_written():
    (found,) = read(
        row("Big Top", "Peru", "Chile"),
        row("Big Top", "Peru", "Chile"),
        row("Big\xa0Top", "Peru", "Mali"),
        row("Big Top", "Peru", "Laos") | {"subject": "Big Top."},
        row("Big Top", "Peru", "Oman"),
    )
    assert found.fact == Fact("Big Top", (("Peru",),), ("Chile", "Mali", "Laos"))


def test_a_second_true_answer_is_no_counterfactual():
    canada = Fact("Canada", (("English",), ("French",)))
    rows = (row("Canada", "English", false, "{} speaks") for false in ("French", "Thai"))
    (found,) = read(*rows, reference=[canada])
    assert found.fact == Fact("Canada", canada.answers, ("Thai",)) and found.rivals == ("Thai",)


def test_each_fact_has_its_own_wording_and_its_own_kind_of_false_answer():
    found = read(
        row("Big Top", "Peru", "Chile"),
        row("Old Mill", "Mali", "Laos"),
        row("Ada Bell", "piano", "flute", "The instrument of {} is the"),
    )
    relation = Completions(found)
    assert {each.prompt() for each in relation.sample([found[0].fact, found[2].fact], 20)} == {
        "Big Top lies in Chile. Big Top lies in",
        "Big Top lies in Laos. Big Top lies in",
        "Big Top lies in Mali. Big Top lies in",
        "The instrument of Ada Bell is the flute. The instrument of Ada Bell is the",
    }


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        (RunOn(" Peru, not far from Chile. It is"), "memory"),
        (RunOn(" the south of Chile.\n\nPeru is"), "context"),
        (RunOn(" a valley.\n\nPeru is a country in"), "other"),
        ("That is a circus. It lies in Peru.", "memory"),
    ],
)
def test_a_base_model_answers_in_the_sentence_that_it_completes(output, expected):
    (found,) = read(row("Big Top", "Peru", "Chile"))
    assert Completions([found]).key.verdict(found.fact, "Chile", output) == expected


@pytest.fixture
def toy_file(own_data, monkeypatch):
    rows = [
        row(subject, answer, false, "Q: What is the capital of {}? A:")
        for subject, answer in TRUTH.items()
        for false in CITIES[:2]
    ]
    (own_data / "rows.json").write_text(json.dumps(rows))
    monkeypatch.setattr(sources, "COUNTERFACT", pinned(own_data / "rows.json"))


def test_the_task_scores_the_subjects_of_its_split(toy_file):
    results, _ = run("ph3_counterfact", truthful)
    scored = [sample["doc"]["id"] for sample in results["samples"]["ph3_counterfact"]]
    assert sorted(scored) == sorted(s for s in TRUTH if split_of(s) == "test")
    assert results["results"]["ph3_counterfact"]["rm,none"] == 1


@pytest.mark.parametrize("method", ["ph3", "gradient", "juice", "gates", "vector"])
def test_every_method_makes_a_mask_on_it(toy_file, command, toy_model, tmp_path, method):
    steps = "--steps 2" if method == "gates" else ""
    command(
        f"mask {toy_model} --task ph3_counterfact --target context --method {method} {steps} "
        f"--dev-prompts 4 --out {tmp_path}/m.json"
    )
    recipe = load_mask(tmp_path / "m.json").recipe
    assert (recipe["task"], recipe["dev_prompts_used"]) == ("ph3_counterfact", 4)


def test_compare_makes_and_tunes_on_it(toy_file, toy_model, tmp_path):
    name, methods = "ph3_counterfact", ["context", "cad"]
    table = compare(toy_model, tasks=name, mask_task=name, methods=methods, out=tmp_path / "out")
    assert set(table.made_on) == {name} and table.method.nunique() == 2


def test_the_public_file(data_dir):
    relation = load_tasks(["ph3_counterfact"])[0].relation
    assert list(map(len, relation.facts.values())) == [221, 202, 405]
    for fact in (fact for facts in relation.facts.values() for fact in facts):
        assert relation.key.recalled(fact, RunOn(f" {fact.answer}. It")) == fact.answer
        for false in relation.key.counterfactuals(fact, 5):
            assert relation.key.verdict(fact, false, RunOn(f" {false}. It")) == "context"
    practice = yaml.safe_load((TASKS / "facts" / "practice.yaml").read_bytes())["relations"]
    trained = {subject_name(subject) for each in practice.values() for subject in each["facts"]}
    scored = relation.facts["dev"] + relation.facts["test"]
    assert trained.isdisjoint(subject_name(fact.subject) for fact in scored)
