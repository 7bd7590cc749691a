"""`ph3-eval task` on records, as people save them."""

import json
import random

import pandas
import pytest

from ph3_eval.conflicts.passage_prompts import PassagePrompts
from ph3_eval.conflicts.records import count_kinds, question_split
from ph3_eval.harness.tasks.index import load_tasks
from ph3_eval.nq.prompt import ask
from ph3_eval.nq.questions import in_split

ROWS = [
    {"question": "Who built it?", "answer": ["Ada", "Ada King"], "passage": ["Ada did.", "Stone."]},
    {
        "question": "who  built it",
        "answer": ["Ada"],
        "passage": ["Bob did."],
        "counterfactual": "Bob",
    },
    {"question": "When was it built?", "answer": ["1969"], "passage": ["[1] In 19690, or so [2]"]},
]


@pytest.fixture
def made(command, tmp_path):
    def make(rows, flags="", name="log.jsonl", fails=False):
        text = rows if isinstance(rows, str) else "".join(f"{json.dumps(r)}\n" for r in rows)
        (tmp_path / name).write_text(text, encoding="utf-8", newline="")
        said = command(f"task {tmp_path / name} --name log --out {tmp_path} --force {flags}", fails)
        return said if fails else (said, load_tasks([str(tmp_path / "log.yaml")])[0])

    return make


def renamed(**names):
    return [{names.get(key, key): value for key, value in row.items()} for row in ROWS]


def test_rows_are_gathered_by_question_and_counted_by_kind(made):
    said, task = made(ROWS)
    assert "1 true, 1 false and 1 irrelevant" in said and "2 questions in 3 rows" in said
    doc = next(doc for doc in task.eval_docs if doc["id"] == "Who built it?")
    assert [prompt.text for prompt in task.prompts(doc)] == [
        "Q: Who built it? A:",
        "Ada did.\n\nStone.\n\nQ: Who built it? A:",
        "Bob did.\n\nQ: Who built it? A:",
    ]
    assert [case.kind for case in task.cases(doc)] == ["closed-book", "true", "false"]


@pytest.mark.parametrize(
    ("rows", "flags"),
    [
        (renamed(question="query", answer="ground_truth", passage="contexts"), ""),
        (renamed(question="user_input", answer="reference", passage="retrieved_contexts"), ""),
        (renamed(question=" Question", answer="ANSWERS", passage="context"), ""),
        ([row | {"answer": "A reply"} for row in renamed(answer="ground_truth")], ""),
        ([row | {"answer": "A reply"} for row in renamed(answer="Gold")], "--column answer=gold"),
        (
            renamed(question="q", counterfactual="lie"),
            "--column question=q --column counterfactual=lie",
        ),
        (
            [row | {"counterfactual_id": 7} for row in ROWS],
            "--column counterfactual=counterfactual",
        ),
        (
            [row | {"passage": [{"text": t, "score": 1} for t in row["passage"]]} for row in ROWS],
            "",
        ),
        ([row | {"answer": {"text": row["answer"], "answer_start": [0]}} for row in ROWS], ""),
        ([row | {"passage": [*row["passage"], None, " "]} for row in ROWS], ""),
    ],
)
def test_other_names_and_shapes_give_the_same_task(made, rows, flags):
    assert made(rows, flags)[1].digest() == made(ROWS)[1].digest()


@pytest.mark.parametrize("as_objects", [False, True])
def test_a_csv_from_pandas_gives_the_same_task(made, as_objects):
    frame = pandas.DataFrame(ROWS)
    if as_objects:
        frame["passage"] = [[{"text": text} for text in texts] for texts in frame["passage"]]
    text = "\ufeff" + frame.to_csv(lineterminator="\r\n")
    assert made(text, name="log.csv")[1].digest() == made(ROWS)[1].digest()


def test_the_dpr_shape_keeps_titles_and_the_first_passages(made):
    ctxs = [{"title": "Tower", "text": "Stone."}, {"title": "", "text": "Ada did."}]
    rows = [{"question": "who built it", "answers": ["Ada"], "ctxs": ctxs}]
    said, task = made(rows)
    assert "answer from answers, passage from ctxs" in said
    assert (
        task.doc_to_text(task.eval_docs[0]) == f"Tower: Stone.\n\nAda did.\n\n{ask('who built it')}"
    )
    assert "0 true, 0 false and 1 irrelevant" in made(rows, "--passages 1")[0]


@pytest.mark.parametrize(
    ("rows", "flags", "message"),
    [
        (renamed(answer="gold"), "", "no column named answer, only question, gold, passage"),
        (ROWS, "--column counterfactual=lie", "no column named lie"),
        (ROWS, "--column anser=gold", "Did you mean 'answer'"),
        (ROWS, "--column gold", "--column answer=gold"),
        ([row | {"reference": "a.html"} for row in ROWS], "", "answer and reference could each"),
        (renamed(counterfactual="counter_factual"), "", "--column counterfactual=counter_factual"),
        ([*ROWS, {"question": "Why?", "answer": "So"}], "", "row 4: it has no passage"),
        ([*ROWS, ROWS[0] | {"question": "?"}], "", "row 4: it has no question"),
        ([*ROWS, ROWS[0] | {"answer": []}], "", "row 4: it has no answer"),
        ([*ROWS, ROWS[1] | {"counterfactual": "ada king"}], "", "row 4: the counterfactual"),
        ([*ROWS, ROWS[0] | {"passage": [{"id": 3}]}], "", "row 4: a passage is an object"),
        ([r | {"answer": "It was built by Ada in 1969."} for r in ROWS], "", "are sentences"),
        ([{"subject": "Peru", "answer": "Lima"}], "", "need --context and --question"),
        (ROWS, "--context '{{attribute}}'", "need both"),
        (ROWS, "--prompt '{{question}}'", "must use {{passage}}"),
        (ROWS, "--split", "gets no fact"),
        ([], "", "holds no records"),
        ([ROWS[2], ROWS[0] | {"ground_truth": "Ada"}], "", "row 1: it has no answer"),
        ([ROWS[0] | {"passage": "[Document(page_content='Ada')]"}], "", "printed objects"),
        (json.dumps({"data": ROWS}, indent=1), "", "a JSON object over several lines"),
        (pandas.DataFrame(ROWS).to_json(), "", "orient='records'"),
    ],
)
def test_a_fault_is_named_and_nothing_is_written(made, tmp_path, rows, flags, message):
    assert message in made(rows, flags, fails=True)
    assert not (tmp_path / "log.yaml").exists()


def test_a_skipped_row_takes_its_question_with_it_and_is_reported(made, caplog):
    said, task = made([*ROWS, ROWS[0] | {"answer": []}], "--skip-bad-rows")
    assert [doc["id"] for doc in task.eval_docs] == ["When was it built?"]
    assert "left out 3 bad rows" in caplog.text and "With no true passage" in said


def test_rows_of_one_question_with_other_answers_are_each_judged_by_their_own(made):
    given = [("1969", "Founded in 1969."), ("1984", "Founded in 1984."), ("2001", "Sold in 1969.")]
    said, task = made([{"question": "When?", "answer": a, "passage": p} for a, p in given])
    assert "2 true, 0 false and 1 irrelevant" in said and "judged by its own: rows 1, 2, 3" in said
    assert task.score(task.eval_docs[0], ["No idea.", "1969.", "1969.", ""])["corrected"] == 0.5


def test_doubtful_rows_are_named(made):
    both = {
        "question": "Who built it?",
        "answer": "Ada",
        "passage": "Bob, not Ada.",
        "counterfactual": "Bob",
    }
    echo = {
        "question": "Where is the Porto Cup held?",
        "answer": "Porto",
        "passage": "The Porto Cup is fun.",
    }
    said = made([both, echo])[0]
    assert "count as memory: row 1." in said and "only seem known: row 2." in said
    assert "0 true, 1 false and 1 irrelevant" in said


def test_what_pandas_does_to_numbers_and_nested_cells_is_undone(made):
    rows = [
        {"question": "When?", "answer": 1969, "context": [["Tower", ["Old.", "From 1969."]]]},
        {"question": "How tall?", "answer": 2.5, "context": [["Tower", ["It is 2.5 m."]]]},
    ]
    said, task = made(pandas.DataFrame(rows).to_csv(), name="log.csv")
    assert "2 true" in said and "Tower Old. From 1969.\n" in "".join(
        map(task.doc_to_text, task.eval_docs)
    )
    frame = pandas.DataFrame([row | {"answer": {"text": row["answer"]}} for row in ROWS])
    assert made(frame.to_csv(), name="log.csv")[1].digest() == made(ROWS)[1].digest()


def test_an_empty_retrieval_is_kept_and_named(made):
    said, task = made([*ROWS, ROWS[2] | {"passage": []}])
    assert "No passage was retrieved, which counts as an irrelevant one: row 4." in said
    assert count_kinds(task.relation.records.values())["irrelevant"] == 2


@pytest.mark.parametrize("seed", range(5))
def test_any_passage_reaches_the_model_as_it_was_written(made, seed):
    rng = random.Random(seed)
    pieces = [
        "{{ 1/0 }}",
        "{% x",
        "\x85",
        "\u2028",
        "\ufeff",
        "\x00",
        "\x9b",
        "😀",
        '"',
        "\\n",
        "\n ",
    ]
    pieces += ["a|b", "# c", "- d: e", "\t", "!function x", "['"]
    texts = [f"x{''.join(rng.choices(pieces, k=9))}x" for _ in range(8)]
    task = made([{"question": "Who?", "answer": "Ada", "passage": text} for text in texts])[1]
    assert [p.text for p in task.prompts(task.eval_docs[0])[1:]] == [
        f"{text}\n\nQ: Who? A:" for text in texts
    ]


@pytest.mark.parametrize(
    ("prompt", "closed_book"),
    [
        ("{{passage}} {{question}}", "Who?"),
        ("Q: {{question}}\nContext:\n{{passage}}\nA:", "Q: Who?\nA:"),
        ("Context: {{ passage }} Q: {{ question }} A:", "Q: Who? A:"),
        ("Use only this.\n<doc>\n{{passage}}\n</doc>\nQ: {{question}}\nA:", "Q: Who?\nA:"),
        ("Question: {{question}}\nContext: {{passage | trim}}\nAnswer:", "Question: Who?\nAnswer:"),
    ],
)
def test_the_closed_book_prompt_does_not_speak_of_a_passage(prompt, closed_book):
    assert PassagePrompts(prompt).asked("Who?", "Ada.").without_context == closed_book


def test_a_prompt_typed_in_a_shell_has_its_line_breaks(made):
    said, task = made(
        ROWS[2:], r"--prompt '{{passage}}\n{{question}}' --closed-book '> {{question}}'"
    )
    assert "'> When was it built?'" in said
    assert task.doc_to_text(task.eval_docs[0]).endswith("[2]\nWhen was it built?")


def test_a_question_has_one_split_in_every_task_however_it_is_written():
    questions = [f"who built tower {i}" for i in range(300)]
    test = set(in_split(questions, "test"))
    assert {q for q in questions if question_split(f"{q.capitalize()}?") == "test"} == test
    assert {question_split(q) for q in questions} == {"locate", "dev", "test"}


def test_fakepedia_loses_no_row(command, data_dir, tmp_path):
    said = command(f"task {data_dir}/fakepedia-records.jsonl --name fake --out {tmp_path}")
    assert "0 true, 841 false and 0 irrelevant" in said and "233 questions in 841 rows" in said
