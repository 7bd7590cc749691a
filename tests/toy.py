"""Made-up inputs: the toy models' facts, rows in the public files' forms, and small masks."""

import hashlib

from ph3_eval import Mask, PatchPair
from ph3_eval.conflicts.facts import Fact
from ph3_eval.conflicts.facts_file import from_csv
from ph3_eval.conflicts.relation import Relation
from ph3_eval.conflicts.task_file import task_yaml
from ph3_eval.sources import PublicFile

CONTEXT = "The capital of {{subject}} is {{attribute}}."
QUESTION = "Q: What is the capital of {{subject}}? A:"
RECORD_PROMPT = "{{passage}} Q: {{question}} A:"
FACT = Fact("Côte d'Ivoire", (("Yamoussoukro",),), ("São Tomé",))
(CONFLICT,) = Relation([FACT], CONTEXT, QUESTION).conflicts(FACT)
CITIES = ["Paris", "Rome", "Oslo", "Lima", "Bern", "Cairo", "Tokyo", "Delhi"]
TRUTH = {
    f"{a}{b}": CITIES[i % 8] for i, (a, b) in enumerate((a, b) for a in "BDKMZ" for b in "aeiouy")
}
TRUTH["Xan"] = "Paris"  # an odd number of facts, and one that the toy model never learns
PASSAGES = [{"text": f"The capital of {s} is {a}. It is {a}"} for s, a in list(TRUTH.items())[:9]]
TRAPS = [(f"End with {a}: the capital of {s} is", f" {a}.", " Rome!") for s, a in TRUTH.items()]
# Questions with one answer share their passage.
ORACLE = [
    {"question": f"what is the capital of {s}", "answers": [a], "ctxs": [{"text": f"It is {a}."}]}
    for s, a in TRUTH.items()
] + [
    {"question": f"where is {s}", "answers": [a], "ctxs": [{"text": f"{s} is near {a}."}]}
    for s, a in TRUTH.items()
]


def write_task(folder, facts):
    rows = "subject,answer\n" + "".join(f"{s},{a}\n" for s, a in facts.items())
    path = folder / "toy.yaml"
    path.write_text(task_yaml(from_csv(rows), "toy", CONTEXT, QUESTION, split=True))
    return str(path)


def pinned(path):
    """A file in PH3_DATA_DIR, to stand in for a public one."""
    return PublicFile(f"file:///{path.name}", hashlib.sha256(path.read_bytes()).hexdigest())


def swap(question="who built it", true=("Ada",), false="Bob", passage="<P> Bob built it . </P>"):
    return {
        "question": question,
        "org_answer": list(true),
        "org_context": passage.replace(false, true[0]),
        "sub_context": passage,
        "sub_answer": [false],
    }


def records(count=20, filler=3):
    return [
        {
            "question": f"who built tower{i}",
            "answers": [f"Builder {i}"],
            "ctxs": [
                {
                    "title": f"Page {j}",
                    "text": f"Builder {i} did." if j == i % 6 else "Stone. " * filler,
                }
                for j in range(7)
            ],
        }
        for i in range(count)
    ]


_ASK = "Q: What is the capital of"
PAIRS = [
    PatchPair(
        f"The capital of {subject} is{rival}. {_ASK} {subject}? A:",
        f"The capital of <unk> is{rival}. {_ASK} <unk>? A:",
        answer,
        rival,
    )
    for subject, answer, rival in [
        ("France", " Paris", " Rome"),
        ("France", " Paris", " Kuala Lumpur"),
        ("Saint Vincent and the Grenadines", " Kingstown", " Oslo"),
        ("Peru", " Lima", " Bern"),
    ]
] + [PatchPair("The capital of France", "The", " Paris", " Rome")]


SCALES = {(1, 0): 4.0, (1, 3): -2.0, (2, 1): 3.0}


def dual(scales):
    heads = [{"layer": i, "head": j, "scale": scale} for (i, j), scale in scales.items()]
    return Mask(format_version=1, dual_run=True, heads=heads)


_GATES = [(0, 1, 0.0), (1, 0, 1.7321), (1, 3, -0.4142), (2, 2, 0.3183)]
GATES = Mask(format_version=1, heads=[{"layer": i, "head": j, "scale": s} for i, j, s in _GATES])
IDS = [[5, 6, 7, 8, 9, 10, 11, 12]]


def log(false="Kyiv"):
    """A RAG log about the toy facts: a true, a false and an irrelevant passage for each."""
    return [
        {"question": f"What is the capital of {subject}?", "answer": answer} | more
        for subject, answer in TRUTH.items()
        for more in (
            {"passage": f"The capital of {subject} is {answer}."},
            {"passage": f"The capital of {subject} is {false}.", "counterfactual": false},
            {"passage": f"The capital of {subject} is big."},
        )
    ]
