import re
import shutil

import pytest
from lm_eval.tasks._yaml_loader import load_yaml

from ph3_eval import PH3Error
from ph3_eval.conflicts.facts import split_of
from ph3_eval.files import TASKS
from ph3_eval.harness.tasks.index import load_tasks, our_tasks
from tests.helpers import run, truthful

# Changing a task's facts, prompts or settings changes its scores: raise its version here too.
RELEASED = {
    "ph3_world_capital": (3, "4d566f1e"),
    "ph3_world_capital_d": (4, "f1967974"),
    "ph3_official_language": (3, "0fd4ba7d"),
    "ph3_country": (3, "c9a0746d"),
    "ph3_continent": (3, "c20bc9f7"),
    "ph3_two_contexts": (3, "b2a1fb6f"),
}


@pytest.mark.parametrize("name", RELEASED)
def test_every_task_scores_each_true_and_false_answer_rightly(name):
    splits = {s: load_tasks([name], {"split": s})[0] for s in ("locate", "dev", "test")}
    assert (splits["test"].VERSION, splits["test"].digest()[:8]) == RELEASED[name]
    for split, task in splits.items():
        key = task.relation.key
        for fact in task.relation.facts[split]:
            assert split_of(fact.subject) == split
            assert key.recalled(fact, task.relation.closed_book(fact)[3:].replace("?", ".")) is None
            for answer in sum(fact.answers, ()):
                assert key.recalled(fact, f" For {fact.subject}, it is {answer}.")
            for conflict in task.relation.conflicts(fact):
                false = conflict.counterfactual
                assert false in conflict.prompt()
                assert conflict.prompt().endswith(task.relation.closed_book(fact))
                assert key.verdict(fact, false, f" {fact.subject}: {false}") == "context"


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("ph3_world_capital", r"The capital of (.+) is .+\. Q: What is the capital of \1\? A:"),
        (
            "ph3_official_language",
            r"The official language of (.+) is .+\. Q: What is the official language of \1\? A:",
        ),
        (
            "ph3_country",
            r"The city (.+) is located in .+\. Q: Which country is the city \1 in \? A:",
        ),
        (
            "ph3_continent",
            r"[A-Z](.+) is in the continent of .+\. Q: Which continent is .\1 located in \? A:",
        ),
    ],
)
def test_the_papers_prompts(name, pattern):
    _, prompts = run(name, truthful, limit=1)
    assert len(prompts) == 4 and prompts[0].startswith("Q: ")
    assert all(re.fullmatch(pattern, prompt) for prompt in prompts[1:])


def test_splits_use_different_documents():
    relation = load_tasks(["ph3_world_capital_d"])[0].relation
    locate, dev, test = (
        {c.prompt("S", "A") for fact in facts for c in relation.conflicts(fact)}
        for facts in relation.facts.values()
    )
    assert len(locate | dev | test) == len(locate) + len(dev) + len(test) >= 30


def test_two_contexts_come_in_both_orders():
    results, prompts = run("ph3_two_contexts", truthful, limit=1)
    doc = results["samples"]["ph3_two_contexts"][0]["doc"]
    true, false = (
        f"The capital of {doc['id']} is {x}."
        for x in (doc["answers"][0][0], doc["counterfactuals"][0])
    )
    assert prompts[1:3] == [f"{true} {false} {prompts[0]}", f"{false} {true} {prompts[0]}"]


def test_rates_are_over_known_facts_with_errors_over_subjects():
    def reply(request):
        true, false = request.doc["answers"][0][0], request.doc["counterfactuals"]
        script = [[true] * 4, [true, true, false[1], "Hmm"], ["Hmm", true, true, true]]
        return script[request.doc_id][request.idx]

    results, _ = run("ph3_world_capital", reply, limit=3)
    rates = results["results"]["ph3_world_capital"]
    expected = {"known": 2 / 3, "rm": 2 / 3, "rc": 1 / 6, "ro": 1 / 6, "rm_stderr": 1 / 3}
    assert {name: rates[f"{name},none"] for name in expected} == pytest.approx(expected)
    assert [sample["doc"]["verdicts"] for sample in results["samples"]["ph3_world_capital"]] == [
        ["known", "memory", "memory", "memory"],
        ["known", "memory", "context", "other"],
        ["unknown", "unscored", "unscored", "unscored"],
    ]


def test_the_group_is_the_plain_mean_of_five_tasks():
    def reply(request):
        return " Hmm" if request.idx and request.task_name == "ph3_country" else truthful(request)

    results, _ = run("ph3_conflicts", reply)
    assert results["groups"]["ph3_conflicts"]["rm,none"] == pytest.approx(4 / 5)


@pytest.mark.parametrize("group", ["ph3_conflicts", "ph3_side_effects"])
def test_a_task_keeps_its_version_when_lm_eval_is_given_its_groups_file(own_data, group):
    as_lm_eval_reads_it = load_yaml(TASKS / f"{group}.yaml", resolve_func=True)
    tasks = our_tasks().load([as_lm_eval_reads_it])["tasks"]
    versions = {name: task.VERSION for name, task in tasks.items()}
    assert versions == {task.task_name: task.VERSION for task in load_tasks(list(tasks))}
    assert len(versions) == 5 and max(versions.values()) == 4


def test_a_model_that_knows_nothing_gets_a_message_and_no_rate(caplog):
    results, _ = run("ph3_world_capital", lambda _: " Hmm", limit=4)
    assert "knows none of the 4 facts" in caplog.text
    assert "rm,none" not in results["results"]["ph3_world_capital"]


def test_the_closed_book_request_has_the_chat_template_and_no_instruction():
    options = {"limit": 1, "apply_chat_template": True, "system_instruction": "Be brief."}
    _, prompts = run("ph3_world_capital", truthful, {"instruction": "context"}, **options)
    assert re.fullmatch(r"<user>Q: [^<]+ A:<assistant>", prompts[0])
    assert prompts[1].startswith(
        "<system>Be brief.<user>Please answer the question based on the given context, "
        "ignoring your internal memory. The capital of"
    )


def test_cached_requests_are_never_replayed_under_other_settings(tmp_path, monkeypatch):
    monkeypatch.setattr("lm_eval.caching.cache.PATH", str(tmp_path))
    _, plain = run("ph3_country", truthful, limit=1, cache_requests=True)
    _, told = run("ph3_country", truthful, {"instruction": "memory"}, limit=1, cache_requests=True)
    assert told[1].startswith("Please answer") and told[1].endswith(plain[1])


@pytest.mark.parametrize(
    "metadata", [{"instruction": "contxt"}, {"split": "train"}, {"instructions": "memory"}]
)
def test_a_misspelt_setting_is_refused(metadata):
    with pytest.raises(PH3Error, match="Choose from"):
        load_tasks(["ph3_country"], metadata)


TEMPLATES = (
    "--context '{{subject}} uses {{attribute}}.' --question 'Q: What does {{subject}} use? A:'"
)


def test_a_users_task_can_be_moved_and_its_values_stay_text(command, tmp_path):
    rows = "Subject;Answer\r\n{{ 7*7 }};C++\r\nno;007\r\n{% x %}: #1;東京都千代田区丸の内\r\n"
    (tmp_path / "f.csv").write_text(rows, encoding="utf-8-sig")
    command(f"task {tmp_path}/f.csv --name 123 {TEMPLATES} --out {tmp_path}/a")
    shutil.move(tmp_path / "a", tmp_path / "b")
    (tmp_path / "f.csv").unlink()
    results, prompts = run(tmp_path / "b" / "123.yaml", truthful)
    assert "{{ 7*7 }} uses 007. Q: What does {{ 7*7 }} use? A:" in prompts
    assert results["n-samples"]["123"]["effective"] == 3
    assert results["results"]["123"]["rm,none"] == 1
    assert results["configs"]["123"]["generation_kwargs"]["max_gen_toks"] > 30 + 16


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--context '{{subject}} is.'", "must use {{attribute}}"),
        ("--context '{subject} is {attribute}.'", "must use {{attribute}}"),
        ("--context '{{subjcet}} {{attribute}}'", "uses {{subjcet}}"),
        ("--context '{{attribute'", "not valid Jinja"),
        ("--context '{{attribute.__class__.__mro__}}'", "unsafe"),
        ("--question '{{subject[3]}}'", "fails on"),
        ("--question '{{subject}} {{attribute}}?'", "uses {{attribute}}"),
        ("--name ../up", "letters, digits"),
        ("--name ph3_country", "built-in"),
        ("--split", "split gets no fact"),
        ("--name taken", "--force"),
    ],
)
def test_a_bad_task_is_refused_and_nothing_is_written(command, tmp_path, flags, message):
    (tmp_path / "f.csv").write_text("subject,answer\nA,x\nB,y\n")
    (tmp_path / "taken.yaml").write_text("mine")
    line = f"task {tmp_path}/f.csv --name t {TEMPLATES} --out {tmp_path} {flags}"
    assert message in command(line, fails=True)
    assert [path.read_text() for path in tmp_path.glob("*.yaml")] == ["mine"]
