import csv
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ph3_eval import PH3Error
from ph3_eval.conflicts import facts_file
from ph3_eval.conflicts.facts import Fact
from ph3_eval.conflicts.facts_file import from_csv, read_facts, to_csv
from ph3_eval.conflicts.text import words

CLEAN = 'subject,answer,counterfactual\nQt,C++,Rust\n"Acme, Inc.",Zürich|Zurich City,\nBond,007,\n'


@pytest.fixture
def read(tmp_path):
    def read(content, name="facts.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_facts(path)

    return read


def delimited(delimiter, **options):
    output = io.StringIO()
    csv.writer(output, delimiter=delimiter, **options).writerows(csv.reader(io.StringIO(CLEAN)))
    return output.getvalue()


def test_a_clean_file(read):
    qt, acme, bond = read(CLEAN)
    assert qt == Fact("Qt", (("C++",),), ("Rust",))
    assert (acme.subject, acme.answers) == ("Acme, Inc.", (("Zürich", "Zurich City"),))
    assert sorted(acme.counterfactuals) == ["007", "C++"]
    assert bond.answers == (("007",),)


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        delimited(";"),
        delimited("\t"),
        delimited(",", quoting=csv.QUOTE_ALL),
        "sep=;\n" + delimited(";"),
        CLEAN.replace("subject,answer", " Subject , ANSWER"),
        CLEAN.replace("Qt,C++,Rust", " Qt\u00a0, C++ , Rust ").replace("|", " | "),
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace("\n", ",,\n"),
        "".join(f",{line}\n" for line in CLEAN.splitlines()),
        "Our products; 2026,,\n\n" + CLEAN,
        CLEAN.replace("Bond", "subject,answer,counterfactual\nBond"),
        CLEAN.replace("ü", "u\u0308"),
    ],
)
def test_a_spreadsheets_file_equals_the_clean_one(read, saved):
    assert read(saved) == read(CLEAN)


def test_json_lines_equal_csv(read):
    rows = (
        json.dumps({k.title(): v or None for k, v in r.items()})
        for r in csv.DictReader(io.StringIO(CLEAN))
    )
    assert read("\n\n".join(rows), "facts.jsonl") == read(CLEAN)


def test_values_stay_as_typed(read):
    values = ["NA", "None", "007", "1.10", "true", "{{ 7 * 7 }}", "=1+1"]
    facts = read("subject,answer\n" + "".join(f"s{i},{v}\n" for i, v in enumerate(values)))
    assert [fact.answer for fact in facts] == values
    (fact,) = read('{"subject": 7, "answer": 1.10, "counterfactual": 1e3}', "f.jsonl")
    assert fact == Fact("7", (("1.10",),), ("1e3",))


def test_rows_of_one_subject_are_its_true_answers(read):
    swiss, *_ = read("subject,answer\nCH,German\nAT,German\nFR,French\nch,French\nTH,Thai\n")
    assert swiss == Fact("CH", (("German",), ("French",)), ("Thai",))


def test_subjects_that_differ_in_an_accent_stay_apart(read):
    assert len(read("subject,answer\nMüller,milk\nMuller,ore\n")) == 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no header row"),
        ("country,capital\nFrance,Paris\n", "columns subject and answer"),
        ("subject,answer\n", "no facts"),
        ("subject,answer\nFrance,\n", "row 2 has no answer"),
        ("Title\nsubject,answer\n\n,Paris\n", "row 4 has no subject"),
        ("subject,answer\nUSA,Washington, D.C.\n", "row 2 has more values"),
        ('subject,answer\nA,"x\nB,y"\n', "row 2: answer runs over several lines"),
        ('subject,answer,note\nA,x,"open\nB,y,\nC,z,\n', "row 2.*quote"),
        ("subject,answer,Answer\nA,x,y\n", "two columns named answer"),
        ("subject,answer,counterfactuals\nA,x,y\n", "name it counterfactual"),
        ("subject,answer,counterfactual\nA,Paris,PARIS\n", "row 2.*is a true answer"),
        ("subject,answer,counterfactual\nA,x,y\nA,y,\n", "row 2.*'y' is a true answer"),
        ("subject,answer,counterfactual\nA,Kyiv|Kiev,x\nB,Kyiv,Kiev\n", "row 3.*true answer"),
        ("subject,answer\nA,x\nB,x\n", "give it a counterfactual"),
        ("subject,answer\nMonaco,Monaco\n", "row 2.*subject itself"),
        ("subject,answer\nA,???\n", "row 2.*no letter or digit"),
        ("subject,answer\nA," + "x" * 501, "row 2.*limit of 500"),
        (CLEAN.encode("cp1252"), "not UTF-8"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_bad_file_names_its_row_and_cause(read, content, message):
    with pytest.raises(PH3Error, match=f"facts.csv.*{message}"):
        read(content)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"subject": "A", "answer": "x"}\n{"subject": ', "row 2 is not JSON"),
        ('["A", "x"]', "row 1 is not a JSON object"),
        ('{"subject": "A", "answer": ["x", "y"]}', "row 1: answer must be text"),
    ],
)
def test_bad_json_lines(read, content, message):
    with pytest.raises(PH3Error, match=message):
        read(content, "facts.jsonl")


@pytest.mark.parametrize(("limit", "value"), [("MAX_BYTES", 20), ("MAX_ROWS", 2), ("MAX_NAMES", 1)])
def test_limits(read, monkeypatch, limit, value):
    monkeypatch.setattr(facts_file, limit, value)
    with pytest.raises(PH3Error, match=f"over.* {value} "):
        read(CLEAN)


value = st.text("aBé7東 ,;\"'.{}+-", min_size=1, max_size=8).map(lambda s: " ".join(s.split()))


@settings(derandomize=True, deadline=None)
@given(st.lists(value.filter(words), min_size=2, max_size=8), st.sampled_from(",;\t"))
def test_any_values_survive_and_no_counterfactual_is_true(values, delimiter):
    rows = [(f"s{i} {v}", f"{v} a{i}") for i, v in enumerate(values)]
    output = io.StringIO()
    csv.writer(output, delimiter=delimiter).writerows([("subject", "answer"), *rows])
    facts = from_csv(output.getvalue())
    assert [(fact.subject, fact.answer) for fact in facts] == rows
    assert all(f.counterfactuals and f.answer not in f.counterfactuals for f in facts)
    assert from_csv(to_csv(facts)) == facts
