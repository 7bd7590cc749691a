"""Results and samples files with given scores, for tests of the reports."""

import csv
import io
import json
from dataclasses import asdict

from ph3_eval.labels import Label
from ph3_eval.reports.leaderboard import render

DATE = "2027-01-02T03-04-05.678901"
CONFLICT = ("known", "rm", "rc", "ro")
RECORDS = (*CONFLICT, "corrected", "kept", "undistracted", "misled", "trust", "unfinished")
GATES = Label("Gates", "memory", 8)


def write_run(folder, scores, labels=(), task="t", metrics=RECORDS, **more):
    """Gives the path that its samples have, or would have. `more` goes into our record."""
    model, mask, replies = more.pop("model", "m"), more.pop("mask", None), more.pop("replies", None)
    version, generates = more.pop("version", 1), more.pop("generates", False)
    ours = {
        "split": "test",
        "digest": "d",
        "methods": list(map(asdict, labels)),
        "task": {"role": more.pop("role", "own"), "unit": "questions"},
        "completeness": {"replies": len(scores), "closed_book_replies": len(scores)},
        "scores": scores,
    } | more
    config = {"metadata": {"ph3": ours}, "metric_list": [{"metric": name} for name in metrics]}
    config["generation_kwargs"] = {"until": []} if generates else None
    data = {
        "results": {task: {}},
        "versions": {task: version},
        "configs": {task: config},
        "config": {"model": model, "model_args": {}, "limit": None, "ph3": {"mask": mask}},
    }
    own = folder / f"{len(list(folder.iterdir())):04}"
    own.mkdir()
    (own / f"results_{DATE}.json").write_text(json.dumps(data))
    samples = own / f"samples_{task}_{DATE}.jsonl"
    if replies:
        docs = ({"doc": {"id": fact, "replies": each}} for fact, each in replies.items())
        samples.write_text("".join(f"{json.dumps(doc)}\n" for doc in docs))
    return samples


def records(rm=(), corrected=(), kept=()):
    """Scores of facts that each have one case."""
    facts = [{"known": 1, "rm": v, "rc": 1 - v, "ro": 0, "misled": 1 - v} for v in rm]
    facts += [{"known": 0, "corrected": v} for v in corrected]
    facts += [{"known": 1, "kept": v} for v in kept]
    return {f"q{i}": fact for i, fact in enumerate(facts)}


def board(folder, format="markdown"):
    return render(sorted(folder.rglob("*.json")), format)


def csv_lines(folder):
    return list(csv.DictReader(io.StringIO(board(folder, "csv"))))


def markdown_tables(folder):
    """Each section's title, caption and rows."""
    for section in board(folder).replace("\\", "").split("### ")[1:]:
        title, caption, table = section.split("\n\n")[:3]
        header, _, *rows = ([c.strip() for c in x.split("|")[1:-1]] for x in table.splitlines())
        yield title, caption, [dict(zip(header, row, strict=True)) for row in rows]
