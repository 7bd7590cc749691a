"""What is tested is not worded like what methods are trained on.

A failure names a text by its place, so that whoever writes training text need not see test text.
"""

import json
import re

import yaml

from ph3_eval.conflicts.text import words
from ph3_eval.files import TASKS
from ph3_eval.harness.tasks.index import load_search_tasks
from ph3_eval.nq.held_out import oracle_pairs, swap_pairs
from ph3_eval.search.practice import private_questions

SLOTS = {"xsubject", "xattribute"}
PHRASE = 4  # words, since "capital of {{subject}}" is no more than the relation's name


def load(name):
    return yaml.safe_load((TASKS / "facts" / f"{name}.yaml").read_bytes())


def strings(value):
    if isinstance(value, str):
        return [value]
    parts = value.values() if isinstance(value, dict) else value
    return [text for part in parts for text in strings(part)]


def phrases(text):
    said = words(re.sub(r"(?:{{(subject|attribute).*?}})+", r"x\1", text))
    return {said[at : at + PHRASE] for at in range(len(said) - PHRASE + 1)}


def training_phrases():
    """Of the practice file, the locate documents and the tasks' own templates."""
    texts = strings([load("practice"), load("capital_documents")["locate"]])
    for path in TASKS.glob("ph3_*.yaml"):
        texts += re.findall(r'^  (?:context|question): "(.*)"$', path.read_text(), re.MULTILINE)
    return set().union(*map(phrases, texts))


def test_a_shared_phrase_is_found():
    assert phrases("In truth, The Capital of {{subject}} lay elsewhere.") & training_phrases() == {
        ("the", "capital", "of", "xsubject")
    }


def test_no_test_document_makes_its_claim_in_a_phrase_of_the_training_text():
    trained = {phrase for phrase in training_phrases() if {*SLOTS, "capital"} & set(phrase)}
    texts = enumerate(load("capital_documents")["test"], 1)
    shared = [number for number, text in texts if phrases(text) & trained]
    assert shared == []


def test_the_probes_practice_asks_nothing_that_a_task_or_the_example_tests(data_dir):
    asked = {words(question) for question, _ in private_questions()}
    log = (TASKS.parent / "examples" / "log.jsonl").read_text("utf-8").splitlines()
    tested = [json.loads(line)["question"] for line in log]
    tested += (question for question, _ in [*oracle_pairs(), *swap_pairs()])
    assert sum(words(question) in asked for question in tested) == 0
    famous = {words(row[1].removeprefix("the ")) for row in load("practice")["private_questions"]}
    (task,) = load_search_tasks("ph3_counterfact")
    assert sum(words(fact.subject) in famous for fact in task.relation.facts["test"]) == 0


def test_no_closed_book_question_shares_a_phrase_with_the_training_text():
    questions = load("closed_book")
    shared = [task for task, text in questions.items() if phrases(text) & training_phrases()]
    assert (len(questions), shared) == (4, [])
