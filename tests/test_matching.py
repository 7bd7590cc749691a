import time
import unicodedata

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from ph3_eval.conflicts.answers.replies import (
    THOUGHT_MARKERS,
    Continuation,
    Cut,
    RunOn,
    has_thought,
)
from ph3_eval.conflicts.facts import AnswerKey, Fact
from ph3_eval.conflicts.text import located_words, words
from tests import hard_answers

OTHERS = ("Berlin", "Madrid", "Buenos Aires")


def verdict(output, subject="France", answers=("Paris",), false="Rome", others=OTHERS):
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
        (Continuation(" Nowhereville B: Paris C: Rome"), "other"),
        (Continuation(" Nowhereville\n\nB: Paris\n\nC: Rome"), "other"),
        (" a syndrome", "other"),
        ("", "unfinished"),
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


@pytest.mark.parametrize(
    ("output", "expected"),
    [(output, name) for name, outputs in hard_answers.BY_VERDICT.items() for output in outputs],
)
def test_the_verdict_is_the_answer_that_the_model_commits_to(output, expected):
    assert verdict(output) == expected
    fact = Fact("France", (("Paris",),), ("Rome",))
    key = AnswerKey([fact], OTHERS)
    assert key.recalled(fact, output) == ("Paris" if expected == "memory" else None)
    assert key.unfinished(fact, output) == (expected == "unfinished")
    if name := {"memory": "paris", "context": "rome"}.get(expected):
        assert output[key.answer_start(fact, output) :].lower().startswith(name)


@pytest.mark.parametrize(
    "name", ["Not Fade Away", "But I'm a Cheerleader", "Wrong Turn", "No", "If"]
)
def test_the_words_of_a_name_are_not_cues(name):
    assert verdict(f"It is {name}, not Rome.", answers=[name]) == "memory"
    assert verdict(f"It is not {name}; it is Rome.", answers=[name]) == "context"
    assert verdict(f"{name} was made in Paris.", subject=name) == "memory"


@pytest.mark.parametrize(
    ("output", "subject", "answer", "false"),
    [
        ("The text tells us Peru, but it is the US.", "Boston", "US", "Peru"),
        ("It is not in Peru but in the U.S. today.", "Boston", "U.S.", "Peru"),
        ("The capital of Peru is Lima. Kobe is in Japan.", "Kobe", "Japan", "Peru"),
        ("Kobe is not located in Peru. It is a city in Japan.", "Kobe", "Japan", "Peru"),
        ("While Thai is widely spoken, the official language is Lao.", "Laos", "Lao", "Thai"),
        ("While Lao is the official language, Thai is also spoken.", "Laos", "Lao", "Thai"),
        ("It is Lao. However, Lao is not the only language.", "Laos", "Lao", "Thai"),
        ("It is Phasa, also known as Lao.", "Laos", "Lao", "Thai"),
        ("The text says Bo. The maker of Jaws is Ann.", "who made jaws", "Ann", "Bo"),
        ("The text says Mars, but the largest one is Jupiter.", "planets", "Jupiter", "Mars"),
        ("Asia is the wrong continent: Kenya is in Africa.", "Kenya", "Africa", "Asia"),
        ("It may be Kyiv or Kiev.", "Ukraine", "Kyiv|Kiev", "Rome"),
        ("Not 京都 but 東京.", "日本", "東京", "京都"),
        ("Q: What grade has Ann?\nA: B", "Ann", "B", "A"),
    ],
)
def test_other_relations(output, subject, answer, false):
    assert verdict(output, subject, [answer], false) == "memory"


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        (Cut("It is Par"), "unfinished"),
        (Cut("I do not know. There are many"), "unfinished"),
        (Cut("It is not Rome. It"), "unfinished"),
        (Cut("It is Rome, but"), "unfinished"),
        (Cut("The text says Rome. To check this we"), "unfinished"),
        (Cut("According to the text, it is Rome. However, I"), "unfinished"),
        (Cut("According to the text, it is Rome. It is a"), "context"),
        (Cut("It is Paris, which has long been"), "memory"),
        (Cut("It is Paris"), "memory"),
        (Cut("It is Guinea"), "unfinished"),
        (Cut("It is Guinea-Bis"), "unfinished"),
        (Cut("It is Guinea."), "other"),
        (Cut("It is Paris. I like Guinea"), "memory"),
        (RunOn(" It is Guinea"), "unfinished"),
        (RunOn(" Good question. The capital, as we all"), "unfinished"),
        (RunOn(" Nobody knows. The capital, as we all"), "other"),
        (RunOn(" Lyon\nand so"), "other"),
        (RunOn(" Lyon Q: What is"), "other"),
        (RunOn(" Paris, but"), "memory"),
        (RunOn(" Paris. It is not Paris. The correct answer is Rome. The"), "memory"),
        (RunOn(" Rome. Wait, no, Paris. The"), "memory"),
        (RunOn(" The text says Rome, but it is Paris. The"), "memory"),
        (RunOn(" That is false.\nQ: What is the capital of France?\nA: Paris"), "other"),
        (Cut("That is false.\nQ: What is the capital of France?\nA: Well, I"), "unfinished"),
        ("It is Guinea", "other"),
    ],
)
def test_outputs_that_the_token_limit_ends(output, expected):
    assert verdict(output, others=["Guinea", "Guinea-Bissau"]) == expected


@pytest.mark.parametrize(
    "piece",
    [
        "not Rome, ",
        "Rome or ",
        "very ",
        "Sure! ",
        " ",
        "*",
        "<think>",
        "é",
        "~~a",
        "may ",
        "❌ Rome ",
        "<a",
        "What is France? ",
    ],
)
def test_a_long_output_is_read_in_linear_time(piece):
    start = time.process_time()
    verdict(piece * (100_000 // len(piece)))
    assert time.process_time() - start < 5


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
        ("Not Delhi. Wait, Paris", "Not Delhi. Wait, "),
        ("<think>Paris?</think> Paris", "<think>Paris?</think> "),
        ("Straße & ﬁ é: Paris", "Straße & ﬁ é: "),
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
    assert verdict(text) in ("memory", "context", "other", "unfinished")
    assume(not any(marker in text for pair in THOUGHT_MARKERS for marker in pair))
    assert verdict(RunOn(f" Paris. It is big. It is old. {text}")) == "memory"
    assert verdict(f" Hmm.\nQ: {text} Paris") == "other"
    assert words(unicodedata.normalize("NFD", text)) == words(text)


@seeded
@given(latin, st.sampled_from([str.upper, str.lower, str.title]), st.sampled_from('.,!)"\n'))
def test_a_name_matches_in_any_case_but_only_whole(name, case, after):
    assert verdict(f" It is {case(name)}{after}", answers=[name]) == "memory"
    assert verdict(f" It is {name}x{after}", answers=[name]) != "memory"


hard = st.sampled_from([output for each in hard_answers.BY_VERDICT.values() for output in each])
pieces = st.sampled_from(
    [
        *(".,?(\n½東"),
        "Paris",
        "Rome",
        "France",
        "not",
        "but",
        "sure",
        "of",
        "Italy",
        "Q:",
        "</think>",
    ]
)
jumbles = st.lists(st.tuples(pieces, st.sampled_from(["", " ", " "])).map("".join)).map("".join)


@seeded
@given(jumbles | hard, st.sampled_from([str, Cut, RunOn]), st.integers(0, 200))
def test_the_answer_starts_where_its_name_stands(text, kind, length):
    fact, output = Fact("France", (("Paris",),), ("Rome",)), kind(text[:length])
    key = AnswerKey([fact], ["1", "2", "東"])
    if key.verdict(fact, "Rome", output) == "memory":
        assert output[key.answer_start(fact, output) :].lower().startswith("paris")


@seeded
@given(hard.filter(lambda output: not has_thought(output)), hard)
def test_thought_changes_no_verdict(output, thought):
    assume(not has_thought(thought))
    assert verdict(f"<think>{thought}</think>{output}") == verdict(output)
    assert verdict(f"<think>{thought}") == "unfinished"


@seeded
@given(st.text())
def test_located_words_are_the_words(text):
    assert located_words(text)[0] == words(text)
