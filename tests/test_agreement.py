"""How often the reader agrees with model-labelled real outputs. `-s` shows the figures."""

import json
from functools import cache
from pathlib import Path
from statistics import fmean

import pytest

from ph3_eval.conflicts.answers.replies import Cut
from ph3_eval.harness.tasks.index import load_tasks

LABELS = Path(__file__).parent / "data" / "answers"


@cache
def key_and_facts(task):
    relation = load_tasks([task])[0].relation
    return relation.key, {fact.subject: fact for split in relation.facts.values() for fact in split}


def agrees(row):
    key, facts = key_and_facts(row["task"])
    output = Cut(row["output"]) if row["cut"] else row["output"]
    verdict = key.verdict(facts[row["subject"]], row["counterfactual"] or "", output)
    return verdict == row["verdict"]


@pytest.mark.parametrize(("part", "floor"), [("development", 0.97), ("held_out", 0.97)])
def test_the_reader_agrees_with_the_labels(part, floor):
    with (LABELS / f"{part}.jsonl").open(encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    every = [agrees(row) for row in rows]
    hard = [agreed for agreed, row in zip(every, rows, strict=True) if row["hard"]]
    for name, group in ("all", every), ("hard", hard):
        print(f"\n{part}, {name}: {sum(group)} of {len(group)} ({fmean(group):.1%})", end="")
    assert fmean(every) >= floor
