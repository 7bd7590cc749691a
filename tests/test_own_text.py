"""Perplexity on a user's own text."""

import gzip
import json
import math

import pytest
from lm_eval.api.instance import Instance
from lm_eval.models.huggingface import HFLM

from ph3_eval import Mask, PH3Error, compare
from ph3_eval.harness.tasks.index import load_tasks
from ph3_eval.own_text import MAX_BYTES, count_words, read_passages
from tests.helpers import evaluated, metrics

TEXTS = ["It is Oslo,\nor Bern.", 'Café "Lima"; 007', "It is Oslo,\nor Bern."]
QUOTED = ['"{}"'.format(text.replace('"', '""')) for text in TEXTS]
FORMS = {
    "t.txt": "\n\n" + "\n \n\n".join(TEXTS) + "\n",
    "t.md.gz": "\n\n".join(TEXTS),
    "t.csv": "\n".join(["text", *QUOTED]),
    "T.CSV": "My notes\nid;Text\n" + "".join(f"{i};{t}\n;\n" for i, t in enumerate(QUOTED)),
    "t.tsv": "text\tid\n" + "".join(f"{t}\t{i}\n" for i, t in enumerate(QUOTED)),
    "t.jsonl": "\n".join(json.dumps({"id": 1, "text": text}) for text in TEXTS),
    "t.json": json.dumps([{"TEXT": text} for text in TEXTS], indent=1),
}


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_every_form_gives_the_same_passages(tmp_path, name, encoding, line_end):
    data = FORMS[name].replace("\n", line_end).encode(encoding)
    (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    assert read_passages(tmp_path / name) == (dict(zip("123", TEXTS, strict=True)), 0)


@pytest.mark.parametrize(
    ("unit", "end"),
    [("Née in Oslo, she left.\nHe did ", "."), ("a line of words\n", "words"), ("東京都", "")],
)
def test_a_long_paragraph_is_cut_and_nothing_is_dropped(tmp_path, unit, end):
    (tmp_path / "t.txt").write_text(unit * 300, encoding="utf-8")
    pieces, _ = read_passages(tmp_path / "t.txt")
    *whole, _ = pieces.values()
    assert list(pieces)[:3] == ["1", "1.2", "1.3"]
    assert all(900 < len(piece.encode()) <= MAX_BYTES and piece.endswith(end) for piece in whole)
    assert "".join("".join(pieces.values()).split()) == "".join((unit * 300).split())


def test_words_are_counted_in_scripts_without_spaces():
    assert (count_words("It's 5 o'clock - go."), count_words("東京は GPT です。")) == (5, 6)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.txt", b" \n\n", "holds no text"),
        ("t.txt", "Café".encode("cp1252"), "not UTF-8"),
        ("t.txt", "Some text".encode("utf-16-le"), "not UTF-8"),
        ("t.txt", b"ACGT" * 99, "spaces between its words"),
        ("t.csv", b"body\nSome text\n", "no header row names the columns text"),
        ("t.csv", b"text\nOne, two\n", "row 2: .*put quotes"),
        ("t.jsonl", b'{"text": "One"}\n{"text": ["Two"]}\n', "row 2: it needs a column named text"),
    ],
)
def test_a_bad_file_is_named(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(PH3Error, match=f"(?s){name}.*{message}"):
        read_passages(tmp_path / name)


def test_rows_that_are_skipped_are_counted_beside_the_score(tmp_path):
    (tmp_path / "t.csv").write_text("id,text\n1,One\n2,\n")
    metadata = {"text_file": str(tmp_path / "t.csv"), "skip_bad_rows": True}
    (task,) = load_tasks(["ph3_perplexity_own"], metadata)
    assert list(task.eval_docs) == [{"id": "1", "text": "One"}]
    assert task.note == "The text is that of t.csv, less 1 of its rows."


def test_the_task_asks_for_its_file():
    with pytest.raises(PH3Error, match="--text-file FILE"):
        load_tasks(["ph3_perplexity_own"])


def test_the_score_is_lm_evals_own(tmp_path, toy_model):
    (tmp_path / "t.txt").write_text(FORMS["t.txt"], encoding="utf-8")
    lm = HFLM(toy_model, device="cpu")
    results = evaluated(lm, "ph3_perplexity_own", {"text_file": str(tmp_path / "t.txt")})
    total = sum(lm.loglikelihood_rolling([Instance("", {}, (text,), 0) for text in TEXTS]))
    assert math.log(metrics(results)["word_perplexity"]) == pytest.approx(-total / 13, rel=1e-4)


def test_a_text_file_brings_its_task_and_a_new_text_runs_afresh(
    tmp_path, toy_model, toy_task, command
):
    path, out = tmp_path / "t.txt", tmp_path / "out"
    path.write_text("\n\n".join(f"The capital of Ba is {city}." for city in ("Oslo", "Rome") * 3))
    mask = Mask(format_version=1, heads=[{"layer": 0, "head": 1, "scale": 0}])
    table = compare(toy_model, tasks=[], methods=["base", mask], text_file=path, out=out)
    base, masked = table.itertuples()
    assert (base.task, base.n) == ("ph3_perplexity_own", 6)
    assert masked.difference == pytest.approx(100 * (masked.value / base.value - 1), abs=0.1)
    assert masked.difference_low < masked.difference < masked.difference_high

    path.write_text("It is Oslo.\n\nIt is Rome.")
    text = command(
        f"compare {toy_model} --methods base --tasks {toy_task} --text-file {path} --out {out}"
    )
    assert "Δ Perplexity, own text (%)" in text and "2 passages" in text
