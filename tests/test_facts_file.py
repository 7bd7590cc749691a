import csv
import gzip
import io
import json

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from ph3_eval import PH3Error
from ph3_eval.conflicts import facts_file
from ph3_eval.conflicts.facts import Fact
from ph3_eval.conflicts.facts_file import from_csv, read_facts, to_csv
from ph3_eval.conflicts.prompts import question_template
from ph3_eval.conflicts.text import words

CLEAN = 'subject,answer,counterfactual\nQt,C++,Rust\n"Acme, Inc.",Zürich|Zurich City,\nBond,007,\n'


@pytest.fixture
def read(tmp_path):
    def read(content, name="facts.csv", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_facts(path, **options)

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
        ("subject,answer\nFrance,\n", "row 2: it has no answer"),
        ("Title\nsubject,answer\n\n,Paris\n", "row 4: it has no subject"),
        ("subject,answer\nUSA,Washington, D.C.\n", "row 2: it has more values"),
        ('subject,answer\nA,"x\nB,y"\n', "row 2: answer runs over several lines"),
        ('subject,answer,note\nA,x,"open\nB,y,\nC,z,\n', "row 2.*quote"),
        ("subject,answer,Answer\nA,x,y\n", "two columns named answer"),
        ("subject,answer,counterfactuals\nA,x,y\n", "name it counterfactual"),
        ("subject,answer,counter_factual\nA,x,y\n", "'counter_factual' mean 'counterfactual'"),
        ("subject,answer,conterfactual\nA,x,y\n", "'conterfactual' mean 'counterfactual'"),
        ("subject,answer,counterfactual,counterfactual 2\nA,x,y,z\n", "'counterfactual 2' mean"),
        ("subject,Answers\nA,x\n", "'Answers' mean 'answer'"),
        ('subject,answer\nA,"[Sony, Sony Corp]"\nB,y\n', "row 2.*not a list of quoted"),
        ("subject,answer\nA,['a' ... 'z']\nB,y\n", "row 2.*not a list of quoted"),
        ("subject,answer\nA,['x\\ud800']\nB,y\n", "row 2.*lone surrogate"),
        ("subject,answer,counterfactual\nA,x,y|-\n", "row 2.*'-' has no letter"),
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
    with pytest.raises(PH3Error, match=f"(?s)facts.csv.*{message}"):
        read(content)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"subject": "A", "answer": "x"}\n{"subject": ', "row 2: .*not valid JSON"),
        ('["A", "x"]', "record 1: it is not a JSON object"),
        ('{"subject": "A", "answer": [["x"], "y"]}', "row 1: answer must be text"),
        ('{"subject": ["A", "B"], "answer": ["x", "y"]}', "row 1: subject must be text"),
        ('{"subject": "A", "answer": "x", "answer": "y"}', "row 1: the key 'answer' is repeated"),
        ('{"subject": "A", "answer": "x", "Counter Factual": "y"}', "mean 'counterfactual'"),
        ('{"subject": "A\\ud800", "answer": "x"}', "row 1: .*lone surrogate"),
        pytest.param('{"subject": ' + "[" * 99_999, "row 1: it is nested", id="deep line"),
        pytest.param("[" * 99_999, "it is nested", id="deep array"),
    ],
)
def test_bad_json_lines(read, content, message):
    with pytest.raises(PH3Error, match=message):
        read(content, "facts.jsonl")


@pytest.mark.parametrize(
    ("limit", "value"), [("MAX_CHARACTERS", 20), ("MAX_ROWS", 2), ("MAX_NAMES", 1)]
)
def test_limits(read, monkeypatch, limit, value):
    monkeypatch.setattr(facts_file, limit, value)
    with pytest.raises(PH3Error, match=f"over.* {value} "):
        read(CLEAN)


@pytest.mark.parametrize("name", ["facts.json", "facts.jsonl", "facts.txt", "facts.json.gz"])
@pytest.mark.parametrize("is_array", [False, True])
def test_json_in_either_layout_under_any_name(read, name, is_array):
    rows = list(csv.DictReader(io.StringIO(CLEAN)))
    data = (json.dumps(rows, indent=2) if is_array else "\n".join(map(json.dumps, rows))).encode()
    assert read(gzip.compress(data) if name.endswith("gz") else data, name) == read(CLEAN)


@pytest.mark.parametrize(
    ("cell", "names"),
    [
        ('["Sony", "Sony Corporation"]', "Sony|Sony Corporation"),
        ("['Sony', 'Sony, Inc.']", "Sony|Sony, Inc."),
        ("['Sony' 'Sony Corporation'\n 'SNE']", "Sony|Sony Corporation|SNE"),
        ("""['Sony', "Ibuka's\\xa0firm", nan, None]""", "Sony|Ibuka's firm"),
        ("('Sony',)", "Sony"),
        ('["AC\\/DC", "\\ud842\\udfb7"]', "AC/DC|𠮷"),
        ("[1969]", "1969"),
        ("[1969 1970]", "1969|1970"),
        ("[1969, 1.10]", "1969|1.10"),
        ('["[0, 1]"]', "[0, 1]"),
        ("[REC]", "[REC]"),
        ("(500) Days, of Summer (film)", "(500) Days, of Summer (film)"),
    ],
)
def test_a_list_in_a_cell_is_an_answer_with_its_aliases(read, cell, names):
    output = io.StringIO()
    rows = [("subject", "answer", "counterfactual"), ("s", cell, "[]"), ("t", "y", "['u', 'v']")]
    csv.writer(output).writerows(rows)
    assert read(output.getvalue()) == [
        Fact("s", (tuple(names.split("|")),), ("y",)),
        Fact("t", (("y",),), ("u", "v")),
    ]


def test_json_lines_from_pandas(read):
    walkman, game_boy, landing = read(
        '{"subject": "Walkman", "answer": ["Sony", "Sony Corporation"], "counterfactual": NaN}\n'
        '{"subject": "Game Boy", "answer": "Nintendo", "counterfactual": null}\n'
        '{"subject": "the first Moon landing", "answer": 1969, "counterfactual": 1972}\n',
        "facts.jsonl",
    )
    assert walkman.answers == (("Sony", "Sony Corporation"),)
    assert set(walkman.counterfactuals) == {"Nintendo", "1969"}
    assert set(game_boy.counterfactuals) == {"Sony", "1969"}
    assert landing == Fact("the first Moon landing", (("1969",),), ("1972",))


def test_a_whole_number_that_pandas_gave_a_point(read):
    facts = read("subject,answer,counterfactual\nA,1969,1972.0\nB,1989,\nC,1.1,2.0\n")
    assert (facts[0].counterfactuals, facts[2].counterfactuals) == (("1972",), ("2.0",))


def test_a_gap_that_pandas_printed_is_empty_except_in_a_task_file(read):
    text = "subject,answer,counterfactual\nA,x,nan\nB,x,NaN\nC,y,Nan\n"
    assert [fact.counterfactuals for fact in read(text)] == [("y",), ("y",), ("Nan",)]
    assert [fact.counterfactuals for fact in from_csv(text)] == [("nan",), ("NaN",), ("Nan",)]


def test_a_whole_json_float_also_matches_without_its_point(read):
    number, text = read(
        '{"subject": "A", "answer": 1969.0, "counterfactual": 1972.0}\n'
        '{"subject": "B", "answer": "1.0", "counterfactual": 1.10}',
        "facts.jsonl",
    )
    assert number == Fact("A", (("1969", "1969.0"),), ("1972",))
    assert text == Fact("B", (("1.0",),), ("1.10",))


def test_other_columns_are_ignored_whatever_they_hold(read):
    header = "subject,answer,counterfactual,answer_id,subjects,note\n"
    assert read(f"{header}A,x,y,1,2,{'z' * 200_000}\n") == [Fact("A", (("x",),), ("y",))]


SEVERAL_BAD = (
    "subject,answer,counterfactual\nOslo,Norway|🇳🇴,Peru\nLima,Peru,Peru\n"
    "Bern,Switzerland,Chad\nMonaco,Monaco,Chad\nQuito,,Chad\n"
)


def test_all_bad_rows_are_named_at_once(read):
    rows = r"3 bad rows:\n  row 3: .*\n  row 5: .*\n  row 6: .*\n.*--skip-bad-rows"
    with pytest.raises(PH3Error, match=rows):
        read(SEVERAL_BAD)
    with pytest.raises(PH3Error, match=r"25 bad rows:(\n  row .*){20}\n  and 5 more"):
        read(CLEAN + 'a,b,c,d\n"The" Wall,x\n,y\ne,\nf,f\n' * 5)


def test_the_command_can_skip_bad_rows(command, tmp_path, caplog):
    (tmp_path / "facts.csv").write_text(SEVERAL_BAD)
    command(
        f"task {tmp_path}/facts.csv --name t --out {tmp_path} --skip-bad-rows "
        "--context '{{attribute}}' --question '{{subject}}'"
    )
    assert "left out 3 bad rows" in caplog.text
    task = yaml.load((tmp_path / "t.yaml").read_text(), yaml.BaseLoader)
    assert from_csv(task["dataset_kwargs"]["facts_csv"]) == [
        Fact("Oslo", (("Norway",),), ("Peru",)),
        Fact("Bern", (("Switzerland",),), ("Chad",)),
    ]


def test_a_skipped_row_takes_its_subject_along_and_leaves_no_trace(read, caplog):
    assert read(CLEAN + "CH,German,\nch,French,French\n", skip_bad_rows=True) == read(CLEAN)
    assert "left out 2 bad rows" in caplog.text


@pytest.mark.parametrize(
    "content", [CLEAN + 'A,"open\nB,y\n', "subject,answer\nA,\n", "subject,answer\nA,x\nB,y,z\n"]
)
def test_skipping_never_hides_an_open_quote_or_leaves_nothing(read, content):
    with pytest.raises(PH3Error, match="bad row"):
        read(content, skip_bad_rows=True)


def test_the_csv_in_a_task_file_is_read_as_released():
    text = """subject,answer,counterfactual\n['s'],"['a', 'b']|NaN",[1]|null\nNaN,[x],"[y, z]"\n"""
    facts = [
        Fact("['s']", (("['a', 'b']", "NaN"),), ("[1]", "null")),
        Fact("NaN", (("[x]",),), ("[y, z]",)),
    ]
    assert from_csv(text) == facts
    assert to_csv(facts) == text


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("{{" + "(" * 5000 + "subject" + ")" * 5000 + "}}", "nested too deeply"),
        ("{% if subject %}" * 120 + "{% endif %}" * 120, "nested too deeply"),
        ("{{subject}} \udcff", "lone surrogate"),
        ('{{subject}} {{"\\ud800"}}', "lone surrogate"),
        ("{{subject.index('z')}}", "fails on"),
    ],
    ids=["brackets", "blocks", "bytes", "escape", "method"],
)
def test_a_bad_template_gets_a_short_message(source, message):
    with pytest.raises(PH3Error, match=message) as refusal:
        question_template(source)(subject="A")
    assert len(str(refusal.value).encode()) < 400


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
