"""What is tested is not worded like what methods are trained on.

A failure names a text by its place, so that whoever writes training text need not see test text.
"""

import json
import re

import yaml

from ph3_eval.conflicts.text import holds, words
from ph3_eval.files import TASKS
from ph3_eval.harness.tasks.index import load_search_tasks
from ph3_eval.nq.held_out import oracle_pairs, swap_pairs
from ph3_eval.search.practice import private_questions

SLOTS = {"xsubject", "xattribute"}
PHRASE = 4  # words, since "capital of {{subject}}" is no more than the relation's name
ALIKE = 0.7  # the share of two questions' words that both have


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
    logs = TASKS.parent / "examples" / "log.jsonl", TASKS / "facts" / "private.jsonl"
    tested = [
        json.loads(line)["question"] for log in logs for line in log.read_bytes().splitlines()
    ]
    tested += (question for question, _ in [*oracle_pairs(), *swap_pairs()])
    tested = {frozenset(words(question)) for question in tested}
    (task,) = load_search_tasks("ph3_counterfact")
    subjects = [words(fact.subject) for fact in task.relation.facts["test"]]

    def is_tested(question, is_famous):
        own = set(said := words(question))
        is_reworded = any(len(own & other) >= ALIKE * len(own | other) for other in tested)
        return is_reworded or (is_famous and any(holds(said, each) for each in subjects))

    numbered = enumerate(private_questions(), 1)
    assert [n for n, (question, names) in numbered if is_tested(question, bool(names))] == []


def test_no_closed_book_question_shares_a_phrase_with_the_training_text():
    questions = load("closed_book")
    shared = [task for task, text in questions.items() if phrases(text) & training_phrases()]
    assert (len(questions), shared) == (4, [])
