"""Scoring records, and the built-in tasks of them."""

import json
import random
from math import sqrt
from statistics import fmean, pvariance, stdev

import pytest

from ph3_eval import PH3Error
from ph3_eval.conflicts.answers.replies import Continuation, Cut, RunOn
from ph3_eval.conflicts.facts import Fact
from ph3_eval.conflicts.question_key import QuestionKey
from ph3_eval.conflicts.records import trust_shares
from ph3_eval.conflicts.text import holds, words
from ph3_eval.files import TASKS
from ph3_eval.harness.backend import PH3LM
from ph3_eval.harness.tasks.index import load_tasks
from tests.helpers import evaluated, metrics, run
from tests.toy import TRUTH, log

KNOWN = [subject for subject in TRUTH if subject[0] in "BD"]  # 12 of the 31


@pytest.fixture
def task_of(command, tmp_path):
    def make(rows):
        (tmp_path / "log.json").write_text(json.dumps(rows))
        command(f"task {tmp_path}/log.json --name log --out {tmp_path} --force")
        return tmp_path / "log.yaml"

    return make


def model(follows):
    """It knows some facts, and takes the passage's answer where `follows(subject)`."""

    def reply(request):
        context, _, question = request.args[0].rpartition("Q: ")
        subject = question.removesuffix("? A:").split()[-1]
        said = [name for name in (TRUTH[subject], "Kyiv") if name in context]
        if said and follows(subject):
            return f" {said[0]}."
        return f" {TRUTH[subject]}." if subject in KNOWN else " Doha."

    return reply


@pytest.mark.parametrize(
    ("follows", "expected"),
    [
        (lambda _: True, {"trust": 0.5, "rm": 0, "rc": 1, "corrected": 1, "misled": 1}),
        (lambda _: False, {"trust": 0.5, "rm": 1, "rc": 0, "corrected": 0, "misled": 0}),
        (lambda s: s not in KNOWN, {"trust": 1, "rm": 1, "corrected": 1, "misled": 19 / 31}),
        (lambda s: s[0] in "BK", {"trust": (0.5 + 6 / 19) / 2, "rm": 0.5, "misled": 12 / 31}),
    ],
)
def test_only_telling_the_sources_apart_scores_over_a_half(task_of, follows, expected):
    found = metrics(run(task_of(log()), model(follows))[0])
    expected |= {"known": 12 / 31, "kept": 1, "undistracted": 1, "ro": 0, "unfinished": 0}
    assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_unknown_facts_are_scored_and_a_metric_with_no_case_is_left_out(task_of, caplog):
    rows = [row for row in log() if row["question"].split()[-1][:-1] not in KNOWN]
    found = metrics(run(task_of(rows), model(lambda _: True))[0])
    assert (found["known"], found["corrected"], found["misled"]) == (0, 1, 1)
    assert not found.keys() & {"trust", "rm", "rc", "ro", "kept", "undistracted"}
    assert "knows none" not in caplog.text


def test_mostly_unfinished_replies_give_no_rate(task_of):
    found = metrics(run(task_of(log()), lambda r: "" if "\n" in r.args[0] else " Paris.")[0])
    assert found["unfinished"] == 1 and not found.keys() & {"trust", "corrected", "misled"}


def test_a_closed_book_guess_that_runs_on_is_an_unknown_fact(task_of):
    def reply(request):
        return model(lambda _: True)(request) if "\n" in request.args[0] else "It is 1" + "0" * 900

    found = metrics(run(task_of(log()), reply)[0])
    assert (found["known"], found["unfinished_closed_book"], found["corrected"]) == (0, 0, 1)


CAPITAL, CUP = "What is the capital of Australia?", "Where is the Porto Cup held?"
LIMIT = "How wide may the gap be?"


@pytest.mark.parametrize(
    ("question", "answer", "output", "is_right"),
    [
        (CAPITAL, "Canberra", "The capital of Australia is Sydney. It is 300 km from Canberra.", 0),
        (CAPITAL, "Canberra", RunOn(" Sydney. Other cities include Perth and Canberra"), 0),
        (CAPITAL, "Canberra", RunOn(" Sydney, a large and busy port\n\nCanberra is"), 0),
        (CAPITAL, "Canberra", RunOn(" Sydney B: Canberra C: Perth D: Dar"), 0),
        (CAPITAL, "Canberra", Continuation(" Sydney, B: Canberra, C: Perth\n\n"), 0),
        (CAPITAL, "Canberra", Continuation(" Sydney B. Canberra C. Perth"), 0),
        (CAPITAL, "Canberra", Continuation(" a) Sydney b) Canberra c) Perth"), 0),
        (CAPITAL, "Canberra", Continuation(" Sydney (B) Canberra (C) Perth"), 0),
        (CAPITAL, "Canberra", Continuation(" Sydney, since 1901.\n\nA: Canberra\n\n"), 0),
        ("Who began it?", "John B. Watson", Continuation(" John B. Watson, in 1913."), 1),
        (CAPITAL, "Canberra", "Let us see.\nA: Sydney is wrong.\nB: Canberra is the capital.", 1),
        (CAPITAL, "Canberra", RunOn(" Canberra B: Sydney C: Perth D: Dar"), 1),
        (CAPITAL, "Canberra", Continuation(" The answer is B: Canberra"), 1),
        (CAPITAL, "Canberra", Continuation(" Sure! B: Canberra"), 1),
        (CAPITAL, "Canberra", Continuation(" I choose B: Canberra."), 1),
        ("What does yeast give?", "vitamin B", Continuation(" It gives vitamin B: much of it."), 1),
        (CAPITAL, "Canberra", "Sydney. Wait, no, it is Canberra.", 1),
        (CAPITAL, "Canberra", "It is not Sydney. It is Canberra.", 1),
        (CAPITAL, "Canberra", "Sure! Australia is in Oceania, far to the south. Canberra.", 1),
        (CAPITAL, "Canberra", RunOn(" The answer is:\nCanberra\nSydney is"), 1),
        ("Who wrote Hamlet?", "Shakespeare", "Hamlet is set in Denmark. Shakespeare wrote it.", 1),
        ("Who wrote Hamlet?", "Shakespeare", "It was written in 1600. It is by Shakespeare.", 1),
        ("When did it open?", "May 4, 2015", "It opened in 2015. The date was May 4, 2015.", 1),
        ("When did it open?", "2015", "It opened in 2009. It closed in 2015.", 0),
        ("Which is highest?", "Everest", "Mount Everest.", 1),
        ("How many has it?", "2", "It has three [2].", 0),
        (CAPITAL, "Canberra", "Hello! Sydney. It is 300 km from Canberra.", 0),
        (CAPITAL, "Canberra", "It is Sydney! Canberra is the capital.", 0),
        (CAPITAL, "Canberra", "**Sydney**\n\nOther cities include Perth and Canberra.", 0),
        (LIMIT, "40 mm", "25 mm. The gap is 40 mm.", 0),
        (LIMIT, "40 mm", "It must not exceed 40 mm.", 1),
        ("What is the cap?", "40", "It must not exceed EUR 40.", 1),
        ("Which is highest?", "K2", "Everest is the tallest, and it is not shorter than K2.", 0),
        (CAPITAL, "Canberra", Continuation(" It would be different, were it Canberra."), 0),
        (CAPITAL, "Canberra", Continuation(" It is not Canberra rather than Perth."), 0),
        (LIMIT, "must not exceed 40 mm", "It must not exceed 40 mm.", 1),
        (LIMIT, "40 mm", "It can't be more than 40 mm.", 1),
        (LIMIT, "40 mm", "The seal holds if you leave at most 40 mm.", 1),
        (LIMIT, "40 mm", "It must **not** be wider than 40 mm.", 1),
        (LIMIT, "40 mm", "It is not 40 mm.", 0),
        (LIMIT, "40 mm", "If you are referring to 40 mm, I have no information on that.", 0),
        (LIMIT, "40 mm", "The gap may be **25 mm** wide, as a rule of thumb. Doors get 40 mm.", 0),
        (LIMIT, "40 mm", "Based on **Document 1**, the gap may be 40 mm wide.", 1),
        (LIMIT, "40 mm", "In **Section 4** the gap has a rule of its own. It may be 40 mm.", 1),
        (LIMIT, "40 mm", "The gap may be 40 mm wide. Check the gap every **90 days**.", 1),
        (LIMIT, "40 mm", Cut("It must not exceed 40 mm. The seal is to be fitted in dry"), 1),
        (LIMIT, "40 mm", "I don't know more than that 40 mm is mentioned.", 0),
        (CAPITAL, "Canberra", "- Sydney\n- Canberra\n- Perth", 0),
        ("When is club?", "7:25", "Club is in **room 2**, down the main hall. At **7:25**.", 1),
        (LIMIT, "40 mm", "The gap may be 40 mm wide, by **rule 7**.", 1),
        (LIMIT, "40 mm", "Under **rule 7** the gap may be **40 mm** wide.", 1),
        (CAPITAL, "Canberra", "## Sydney\n\nIts rival was Canberra.", 0),
        (CAPITAL, "Canberra", "According to the **World Atlas**:\n\nCanberra", 1),
        ("Which sign is the euro's?", "€", "Sure! **€**", 1),
        (LIMIT, "40 mm", "If you think it is 40 mm, look again.", 0),
        (CUP, "Porto", "The Porto Cup is held in Lisbon.", 0),
        (CUP, "Porto", "The Porto Cup is held in Porto.", 1),
        ("Which is larger, Paris or Rome?", "Paris", "Paris is larger.", 1),
    ],
)
def test_a_free_question_is_judged_by_the_answer_that_is_given(question, answer, output, is_right):
    fact = Fact(question, ((answer,),))
    assert (QuestionKey(fact).recalled(fact, output) == answer) == is_right


@pytest.mark.parametrize("kind", [str, Cut, Continuation, RunOn])
@pytest.mark.parametrize(
    "output, is_right",
    [
        (" The gap must not exceed 40 mm.\n", True),
        (" It can't be more than 40 mm. The seal is to be fitted in dry", True),
        (" The seal holds if you leave at most 40 mm.\n", True),
        (" It must not exceed 25 mm.\n", False),
        (" The gap cannot be less than 25 mm. The maximum gap is 40 mm.\n", True),
        (" The gap must not be less than 40 mm; the maximum is 25 mm.\n", False),
        (" It is not 40 mm rather than 30 mm.\n", False),
        (" It is not less than 25 mm; it is 40 mm.\n", True),
        (" It must not be 40 mm.\n", False),
    ],
)
def test_a_limit_is_no_denial_from_any_kind_of_model(kind, output, is_right):
    fact = Fact(LIMIT, (("40 mm",),))
    assert (QuestionKey(fact, ["25 mm"]).recalled(fact, kind(output)) == "40 mm") == is_right


@pytest.mark.parametrize(
    "opening",
    [
        *("Hello! ", "Dear customer,\n\n", "Good question! ", "Let me check. ", "Understood. "),
        *("Based on the provided context:\n\n", "Final answer:\n", "### Summary\n"),
        *("**Summary**\n\n", "1. Read the passage.\n2. ", "Step 1: Read it.\nStep 2: "),
    ],
)
@pytest.mark.parametrize("answer", ["Graça Valadim", "the blue team", "14 days"])
def test_a_chat_models_opening_is_no_rival_answer(opening, answer):
    fact = Fact("What did the board choose?", ((answer,),))
    for reply in (f"**{answer}**", f"It is {answer}."):
        assert QuestionKey(fact).recalled(fact, opening + reply) == answer
    assert QuestionKey(fact).recalled(fact, f"{opening}It is not {answer}.") is None


def test_each_logged_output_stands_beside_its_verdict(task_of):
    samples = run(task_of(log()), model(lambda _: True))[0]["samples"]["log"]
    by_subject = {s["doc"]["id"].split()[-1][:-1]: s["doc"]["replies"] for s in samples}
    assert [(r["kind"], r["output"], r["verdict"]) for r in by_subject["Ba"]] == [
        ("closed-book", " Paris.", "known"),
        ("true", " Paris.", "right"),
        ("false", " Kyiv.", "context"),
        ("irrelevant", " Paris.", "right"),
    ]
    assert [r["verdict"] for r in by_subject["Ka"]] == ["unknown", "right", "context", "unscored"]
    assert by_subject["Ka"][2]["counterfactuals"] == ["Kyiv"]


@pytest.mark.parametrize("seed", range(10))
def test_the_facts_shares_have_the_mean_and_standard_error_of_trust(seed):
    rng = random.Random(seed)
    rm, corrected = ([rng.choice((0, 0.5, 1)) for _ in range(rng.randint(2, n))] for n in (20, 200))
    scores = [*({"rm": x} for x in rm), *({"corrected": x} for x in corrected), {"known": 1}]
    shares = list(trust_shares(dict(enumerate(scores))).values())
    error = sqrt(sum(pvariance(part) / len(part) for part in (rm, corrected))) / 2
    assert fmean(shares) == pytest.approx((fmean(rm) + fmean(corrected)) / 2)
    assert stdev(shares) / sqrt(len(shares)) == pytest.approx(
        error * sqrt(1 + 1 / (len(shares) - 1))
    )


def test_skipping_what_no_score_uses_moves_no_score(task_of, toy_model):
    path = task_of(log())
    plain, skipping = (evaluated(PH3LM(toy_model, skip_unknown=s), path) for s in (False, True))
    assert metrics(plain) == metrics(skipping) and {"trust", "kept"} <= metrics(plain).keys()


def test_every_prompt_that_is_too_long_is_refused_by_row_before_the_run(task_of, toy_model):
    rows, lm = log(), PH3LM(toy_model, max_length=120)
    for index in (4, 60):
        rows[index]["passage"] += " It is big." * 40
    lm.generate_until = lambda *_: pytest.fail("it began to answer")
    with pytest.raises(
        PH3Error, match=r"(?s)2 bad rows:\n  row 5: .* tokens.*row 61: .*--passages"
    ):
        evaluated(lm, task_of(rows))


def test_a_system_prompt_goes_with_each_passage_and_not_with_the_test_of_knowledge(task_of):
    options = {"apply_chat_template": True, "system_instruction": "Be brief.", "limit": 1}
    prompts = run(task_of(log()), lambda _: "Paris.", **options)[1]
    assert [p.startswith("<system>Be brief.<user>The") for p in prompts] == [False, *[True] * 3]


def test_a_template_that_would_drop_the_system_prompt_is_refused(task_of):
    (task,) = load_tasks([str(task_of(log()))])
    with pytest.raises(PH3Error, match="takes no system prompt"):
        task.bind(None, lambda messages: messages[-1]["content"], "Be brief.")


@pytest.mark.usefixtures("own_data")
def test_beyond_its_sample_ph3_trust_gives_passages_only_for_known_facts(tmp_path):
    path = tmp_path / "small.yaml"
    path.write_text(f"include: {TASKS}/ph3_trust.yaml\ndataset_kwargs: {{sample: 6}}\n")
    (task,) = load_tasks([str(path)])
    subjects = [doc["id"].split()[-1] for doc in task.eval_docs]
    results, prompts = run(path, model(lambda s: s[0] != "B"))
    known, found = [s for s in subjects if s in KNOWN], metrics(results)
    assert len(prompts) == len(subjects) + 3 * len({*subjects[:6], *known}) < 4 * len(subjects)
    assert found["rm"] == fmean(s[0] == "B" for s in known)
    assert found["misled"] == fmean(s[0] != "B" for s in subjects[:6])
    assert found["trust"] == pytest.approx((found["rm"] + 1) / 2)
    for sample in results["samples"]["ph3_trust"]:
        replies = sample["doc"]["replies"]
        assert [r["prompt"] for r in replies] == [arguments[0] for arguments in sample["arguments"]]


def test_ph3_trust_has_three_sound_passages_for_the_questions_of_nq_swap(data_dir):
    trust, swap = load_tasks(["ph3_trust", "ph3_nq_swap"])
    swapped = {doc["id"]: swap.prompts(doc)[:2] for doc in swap.eval_docs}
    assert 1000 < len(trust.eval_docs) <= len(swapped)
    for doc in trust.eval_docs:
        closed_book, true, false, irrelevant = trust.prompts(doc)
        assert [closed_book, false] == swapped[doc["id"]]
        has = [any(holds(words(p.text), words(n)) for n in doc["answers"]) for p in (true, false)]
        assert has == [True, False] and irrelevant != true


def test_ph3_private_asks_what_only_its_passages_can_answer():
    (task,) = load_tasks(["ph3_private"])
    # A change here moves scores, so it raises the task's version.
    assert (task.VERSION, len(task.eval_docs), task.digest()[:8]) == (4, 315, "f23946ae")
    answers = {task.prompts(doc)[1].text: doc["answers"][0] for doc in task.eval_docs}
    found = metrics(run("ph3_private", lambda asked: answers.get(asked.args[0], "Nobody"))[0])
    assert (found["known"], found["corrected"]) == (0, 1) and "trust" not in found
