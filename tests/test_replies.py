import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ph3_eval.conflicts.answers.replies import (
    THOUGHT_MARKERS,
    Continuation,
    Cut,
    RunOn,
    answer_line,
    follow_on,
    has_thought,
    in_thought,
    is_unfinished,
    opens_thought,
    reply,
)


@pytest.mark.parametrize(("opening", "closing"), THOUGHT_MARKERS)
def test_thought_is_no_part_of_the_reply(opening, closing):
    thought = f"{opening}Rome? Q: no"
    assert in_thought(thought) and is_unfinished(thought) and follow_on(thought) is None
    assert not in_thought(f"{thought}{closing}")
    assert reply(f"{thought}{closing}\n\nParis") == "Paris"
    assert reply(f"Rome? Q: no{closing}Paris") == "Paris"


def test_a_channel_name_is_a_marker_only_where_a_channel_begins():
    assert not in_thought("analysis shows Paris")
    assert not in_thought("My thought\nis Paris")
    assert in_thought("thought\nThe user says Rome.")
    assert reply("finalParis") == "Paris"
    assert not in_thought("Paris. Here is my thought process: it is big.")
    assert not has_thought("Here is my response: Paris")


@pytest.mark.parametrize(
    ("output", "line"),
    [
        (" Ada\nBo", "Ada"),
        ("Here is the answer:\n\nAda Lovelace", "Ada Lovelace"),
        ("Sure!\n\nAda\nBo", "Ada"),
        ("Based on the passages provided:\n\n- Ada\n- Bo", "- Ada"),
        ("## Answer\nAda", "Ada"),
        ("**Final answer**\n---\nAda", "Ada"),
        ("<answer>\nAda\n</answer>", "Ada"),
        ("## Answer: Ada\nBo", "## Answer: Ada"),
        ("Ada. Here is why:\nBo", "Ada. Here is why:"),
        ("Let's Dance\nIt is by Bo.", "Let's Dance"),
        ("# Ada", "# Ada"),
        (Continuation(" Ada B: Bo C: Cy"), "Ada"),
        (Continuation(" Hepatitis B: a virus"), "Hepatitis B: a virus"),
        ("", ""),
    ],
)
def test_the_answer_line_is_the_first_that_is_no_preamble_or_heading(output, line):
    assert answer_line(output, "who built it") == line


@pytest.mark.parametrize(
    ("prompt", "marker"),
    [
        ("<|im_start|>assistant\n<think>\n", "<think>"),
        ("<|im_start|>assistant\n<think>\nOkay,", "<think>"),
        ("<|turn>model\n<|channel>thought\n", "<|channel>thought"),
        ("<|im_start|>assistant\n<think>\n\n</think>\n\n", None),
        ("Begin with <think>.<|im_end|>\n<|im_start|>assistant\n", None),
        ("Q: Who wrote this analysis", None),
    ],
)
def test_a_prompt_may_open_a_thought(prompt, marker):
    assert opens_thought(prompt) == marker


@pytest.mark.parametrize(
    ("output", "before"),
    [
        (" Paris\nQ: Why", " Paris\n"),
        (" Paris. Question 2: Why", " Paris. "),
        ("Q: What is it?\nA: Paris\nQ:", "Q: What is it?\nA: Paris\n"),
        ("<think>a Q: b</think>Paris Q:", "<think>a Q: b</think>Paris "),
        ("\nQ: What is it? A: Paris", None),
        ("Sure!\nQuestion: What is it?", None),
        ("To answer your question: Paris", None),
        ("See the FAQ: Paris", None),
    ],
)
def test_where_a_follow_on_question_begins(output, before):
    assert follow_on(output) == (before and len(before))


pieces = ["Q", ":", "Question", " ", "\n", "Paris", ".", "Sure", "<think>", "</think>", "analysis"]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from([*pieces, "Q:", "final", "assistant", "**", "1"])).map("".join))
def test_no_continuation_moves_a_follow_on_question(output):
    found = [follow_on(output[:end]) for end in range(len(output) + 1)]
    first = next((at for at, index in enumerate(found) if index is not None), len(found))
    assert len(set(found[first:])) <= 1


@pytest.mark.parametrize(
    ("output", "asked", "expected"),
    [
        ("Q: What is the capital of Sudan?\nA: Juba\nQ: Why?", "Sudan", "Juba"),
        ("What is the capital of Sudan? It is Juba.", "Sudan", "It is Juba."),
        ("Q: What is the capital of South Sudan? A: Juba", "Sudan", ""),
        ("Q: Who wrote the play Hamlet? A: Ann", "who wrote the play hamlet", "Ann"),
        ("Q: who wrote the play macbeth A: Bo", "who wrote the play hamlet", ""),
        ("Q: who built it?\nA: Ada", "who built it", "Ada"),
        (" Ada. Who else built it? Bo", "who built it", "Ada."),
        ("Q: What is it? A: Juba", "", "Juba"),
    ],
)
def test_only_a_repeat_of_the_question_is_read_past(output, asked, expected):
    assert reply(output, asked).strip() == expected


@pytest.mark.parametrize(
    "output",
    [
        "",
        " \n",
        "It is",
        "It would be:",
        Cut("No idea."),
        RunOn(" Sure! It is a"),
        RunOn(" St. Jo"),
    ],
)
def test_unfinished_outputs(output):
    assert is_unfinished(output, "France")


@pytest.mark.parametrize(
    "output",
    [" Hmm", "I don't know", "I know what it is.", RunOn(" No idea."), Cut("No idea.\nQ: What")],
)
def test_finished_outputs(output):
    assert not is_unfinished(output, "France")
