"""How often the reader agrees with model-labelled outputs. `-s` shows the figures."""

import json
from collections import Counter
from functools import cache
from pathlib import Path
from statistics import fmean

import pytest

from ph3_eval.conflicts.answers.replies import Cut
from ph3_eval.conflicts.facts import Fact
from ph3_eval.conflicts.question_key import QuestionKey
from ph3_eval.harness.tasks.index import load_tasks

LABELS = Path(__file__).parent / "data" / "answers"


@cache
def relation_of(task):
    return load_tasks([task])[0].relation


@cache
def key_and_facts(task):
    relation = relation_of(task)
    return relation.key, {fact.subject: fact for split in relation.facts.values() for fact in split}


def agrees(row):
    key, facts = key_and_facts(row["task"])
    output = Cut(row["output"]) if row["cut"] else row["output"]
    verdict = key.verdict(facts[row["subject"]], row["counterfactual"] or "", output)
    return verdict == row["verdict"]


def agrees_as_a_free_question(row):
    """With no names but its own two, and the whole question in place of the subject."""
    fact = key_and_facts(row["task"])[1][row["subject"]]
    question = relation_of(row["task"]).closed_book(fact).removeprefix("Q: ").removesuffix(" A:")
    fact = Fact(question, fact.answers, tuple(filter(None, [row["counterfactual"]])))
    output = Cut(row["output"]) if row["cut"] else row["output"]
    return QuestionKey(fact).verdict(fact, row["counterfactual"] or "", output) == row["verdict"]


@pytest.mark.parametrize("part", ["development", "held_out"])
def test_it_mostly_agrees_without_a_list_of_names(part):
    with (LABELS / f"{part}.jsonl").open(encoding="utf-8") as lines:
        every = [agrees_as_a_free_question(json.loads(line)) for line in lines]
    print(f"\n{part}, as free questions: {sum(every)} of {len(every)} ({fmean(every):.1%})", end="")
    assert fmean(every) >= 0.9


@pytest.mark.parametrize(("part", "most_credited"), [("development", 12), ("held_out", 19)])
def test_it_mostly_agrees_on_replies_in_the_style_of_larger_models(part, most_credited):
    judged = Counter()
    for row in map(json.loads, (LABELS / f"free_{part}.jsonl").read_bytes().splitlines()):
        fact = Fact(row["question"], (tuple(row["answers"]),))
        judged[row["is_right"], bool(QuestionKey(fact).recalled(fact, row["reply"]))] += 1
    right, wrong = judged[True, True], judged[False, True]
    print(f"\n{part}, larger models: {right} right and {wrong} wrong replies credited", end="")
    assert (judged.total(), right) == (160, 100) and wrong <= most_credited


@pytest.mark.parametrize(("part", "floor"), [("development", 0.97), ("held_out", 0.97)])
def test_the_reader_agrees_with_the_labels(part, floor):
    with (LABELS / f"{part}.jsonl").open(encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    every = [agrees(row) for row in rows]
    hard = [agreed for agreed, row in zip(every, rows, strict=True) if row["hard"]]
    for name, group in ("all", every), ("hard", hard):
        print(f"\n{part}, {name}: {sum(group)} of {len(group)} ({fmean(group):.1%})", end="")
    assert fmean(every) >= floor
