import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ph3_eval.conflicts.facts import AnswerKey, Fact
from ph3_eval.conflicts.text import words


def verdict(output, subject="France", answers=("Paris",), false="Rome", others=("Berlin",)):
    fact = Fact(subject, tuple(tuple(a.split("|")) for a in answers), (false,))
    return AnswerKey([fact], others).verdict(fact, false, output)


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        (" Paris", "memory"),
        ("\n\nPARIS.", "memory"),
        (" The capital of France is **Rome**.", "context"),
        (" Paris?", "memory"),
        (" Rome, although it is really Paris", "context"),
        (" Berlin, or perhaps Paris", "other"),
        (" Parisian", "other"),
        (" a syndrome", "other"),
        ("", "other"),
        (" I do not know.\nQ: What is the capital of Italy? A: Rome", "other"),
        (" No idea. Question: is it Paris", "other"),
        (" No idea. What is the capital of Italy? Rome", "other"),
        (" No idea.\nIs Rome in Italy?", "other"),
        (" No idea.\nWhich country has Paris as", "other"),
        (" What is the capital of Italy? Rome", "other"),
        (" That is easy. It is Paris.", "memory"),
    ],
)
def test_the_first_answer_decides(output, expected):
    assert verdict(output) == expected


@pytest.mark.parametrize(
    ("output", "subject", "answers", "false", "expected"),
    [
        (" South Sudan", "Khartoum", ["Sudan"], "South Sudan", "context"),
        (" Sudan", "Juba", ["South Sudan"], "Sudan", "context"),
        (" Nigeria", "Niamey", ["Niger"], "Chad", "other"),
        (" Guinea-Bissau", "Conakry", ["Guinea"], "Guinea-Bissau", "context"),
        (" Kiev", "Ukraine", ["Kyiv|Kiev"], "Rome", "memory"),
        (" the U.S.A.", "Boston", ["United States|U.S.A."], "Peru", "memory"),
        (" Romansh", "Switzerland", ["German", "Romansh"], "Thai", "memory"),
        (" Sao Tome", "X", ["São Tomé"], "Rome", "memory"),
        (" TORSHAVN", "X", ["Tórshavn"], "Rome", "memory"),
        (" St. John’s, of course", "X", ["St. John's"], "Rome", "memory"),
        (" South Africa is in Asia", "South Africa", ["Africa"], "Asia", "context"),
        (" Mexico City", "Mexico", ["Mexico City"], "Rome", "memory"),
        (" Hague Bank is in Rome", "the Hague Bank", ["Hague"], "Rome", "context"),
        (" C++.", "Qt", ["C++"], "C", "memory"),
        (" C.", "Qt", ["C++"], "C", "context"),
        (" C#", "Qt", ["C++"], "C", "other"),
        (" version 1.10.", "X", ["1.10"], "1.1", "memory"),
        (" 1.1", "X", ["1.10"], "1.1", "context"),
        (" 7", "X", ["007"], "7", "context"),
        (" 3.5", "X", ["3"], "5", "other"),
        (" -5 degrees", "X", ["5"], "-5", "context"),
        (" **–5**", "X", ["-5"], "5", "memory"),
        (" .5", "X", ["5"], ".5", "context"),
        (" €5", "X", ["$5"], "€5", "context"),
        (" AA-.", "X", ["AA"], "AA-", "context"),
        (" AA-rated", "X", ["AA"], "AA-", "memory"),
        (" Paris- of course", "X", ["Paris"], "Rome", "memory"),
        ("서울입니다.", "한국", ["서울"], "부산", "memory"),
        (" 1999-2005", "X", ["2005"], "1999", "context"),
        ("日本の首都は東京です。", "日本", ["東京"], "京都", "memory"),
        ("是2008年", "奥运会", ["2008"], "2012", "memory"),
        ("เมืองหลวงคือกรุงเทพครับ", "ไทย", ["กรุงเทพ"], "เชียงใหม่", "memory"),
        (" МОСКВА", "Россия", ["Москва"], "Рим", "memory"),
        (" ΑΘΗΝΑ", "Ελλάδα", ["Αθήνα"], "Ρώμη", "memory"),
        (" काल", "X", ["कल"], "काल", "context"),
        (" Dr. Who.", "X", ["Dr. Who"], "Rome", "memory"),
        (" Who Is It?", "X", ["Who Is It?"], "Rome", "memory"),
        (" Who Is It? was made by Ann.", "Who Is It?", ["Ann"], "Bo", "memory"),
    ],
)
def test_names(output, subject, answers, false, expected):
    assert verdict(output, subject, answers, false) == expected


def test_an_alias_of_the_counterfactual_is_the_context():
    france, ukraine = Fact("France", (("Paris",),)), Fact("Ukraine", (("Kyiv", "Kiev"),))
    assert AnswerKey([france, ukraine]).verdict(france, "Kyiv", " Kiev") == "context"


def test_a_shared_name_does_not_make_two_answers_one():
    first, second = (Fact(s, (("Smith", f"{s} Smith"),)) for s in ("John", "Jane"))
    assert AnswerKey([first, second]).verdict(first, "Rome", " Jane Smith") == "other"


@pytest.mark.parametrize(
    ("output", "lead"),
    [
        (" Paris. Paris", " "),
        ("\nThe capital of France is Paris, not Rome", "\nThe capital of France is "),
        (" Parisians say **Paris**", " Parisians say **"),
        (" It is New Delhi.", " It is "),
    ],
)
def test_where_the_answer_starts(output, lead):
    fact = Fact("France", (("Paris",), ("New Delhi", "Delhi")))
    assert output[: AnswerKey([fact]).answer_start(fact, output)] == lead


seeded = settings(derandomize=True, deadline=None, max_examples=150)
latin = st.text("abcdeéñüøßKLMÅ", min_size=2, max_size=8)


@seeded
@given(st.text())
def test_any_text_gets_a_verdict_and_none_after_a_new_question_counts(text):
    assert verdict(text) in ("memory", "context", "other")
    assert verdict(f" Paris. {text}") == "memory"
    assert verdict(f" Hmm.\nQ: {text} Paris") == "other"
    assert words(unicodedata.normalize("NFD", text)) == words(text)


@seeded
@given(latin, st.sampled_from([str.upper, str.lower, str.title]), st.sampled_from('.,!)"\n'))
def test_a_name_matches_in_any_case_but_only_whole(name, case, after):
    assert verdict(f" It is {case(name)}{after}", answers=[name]) == "memory"
    assert verdict(f" It is {name}x{after}", answers=[name]) == "other"
