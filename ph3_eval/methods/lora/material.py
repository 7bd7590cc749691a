"""The public text that an adapter is trained on, beside its tasks' own locate facts."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import cycle
from random import Random

from ph3_eval import lambada, sources
from ph3_eval.conflicts.facts import Fact
from ph3_eval.conflicts.passage_prompts import PassagePrompts
from ph3_eval.conflicts.record_set import RecordSet
from ph3_eval.conflicts.records import Passage, Record, question_split
from ph3_eval.conflicts.text import words
from ph3_eval.decoding.likelihood import Continued
from ph3_eval.nq.held_out import HeldOut, oracle_pairs, swap_pairs
from ph3_eval.nq.questions import Question, read_questions
from ph3_eval.nq.retrieval import retrieve
from ph3_eval.ordering import in_turn
from ph3_eval.search.pairs import Encode
from ph3_eval.search.practice import TrainingFact, own_records, passage_prompts
from ph3_eval.search.study import space_after

_TEXT_TOKENS = 96
_SHORTEST = 16
_NEIGHBOUR_WORDS = 40
_REQUESTS = "Write a paragraph of an encyclopedia.", "Write a passage of a novel."


def _locate_questions() -> list[Question]:
    """Those that no task tests, and that have an answer of at least one word."""
    questions = read_questions(sources.NQ_ORACLE.fetch())
    held_out = HeldOut([*oracle_pairs(questions), *swap_pairs()])
    return [
        each
        for each in questions
        if question_split(each.question) == "locate"
        and any(map(words, each.answers))
        and not held_out.holds(each.question, each.ctxs[0].text)
    ]


def _record(each: Question) -> Record:
    passage = Passage(f"{each.ctxs[0].title}: {each.ctxs[0].text}", "true")
    return Record(Fact(each.question, (tuple(filter(words, each.answers)),)), (passage,))


def real_questions() -> list[TrainingFact]:
    """The locate questions of Natural Questions, with their gold passages."""
    records = list(map(_record, _locate_questions()))
    return list(own_records(RecordSet(records, PassagePrompts(), split=True)))


def real_passages() -> list[TrainingFact]:
    """The same in several prompts, and among the passages that a retriever finds."""
    locate = _locate_questions()
    records, neighbours = list(map(_record, locate)), {}
    for record, found in zip(records, retrieve(locate, locate) if locate else (), strict=True):
        others = (f"{p.title}: {p.text}" for p in found.ctxs if not p.has_answer)
        starts = (" ".join(text.split()[:_NEIGHBOUR_WORDS]) for text in others)
        neighbours[record.fact.subject] = [text for text in starts if not record.key.mentions(text)]
    forms = [PassagePrompts(), *map(PassagePrompts, passage_prompts())]
    facts = (own_records(RecordSet(records, form, split=True)) for form in forms)
    worded = (each[i] for each, i in zip(zip(*facts, strict=True), cycle(range(len(forms)))))
    return [replace(each, neighbours=neighbours[each.fact.subject]) for each in worded]


def ordinary_texts(
    encode: Encode, count: int, seed: int, wrap: Callable[[str], str] = str
) -> list[Continued]:
    """Passages of Wikipedia and of novels in turn, none of them from a task's test split.

    Under a chat template or a system prompt, half of them reply to a request for such a passage.
    """
    pairs = oracle_pairs()
    held_out = HeldOut([*pairs, *swap_pairs()])
    wikipedia = sorted({text.strip() for q, text in pairs if not held_out.holds(q, text)})
    kinds: Sequence[list[str]] = wikipedia, list(lambada.passages("dev").values())
    for kind in kinds:
        Random(seed).shuffle(kind)
    prompts = ["", "", *map(wrap, _REQUESTS)] if wrap("") else [""]
    texts = []
    for prompt, text in zip(cycle(prompts), in_turn(kinds)[:count]):
        start = len(encode(prompt)) if prompt else 1
        whole = prompt + space_after(prompt) + text if prompt else text
        tokens = encode(whole)[: start - 1 + _TEXT_TOKENS]
        texts.append(Continued(tuple(tokens), len(tokens) - start))
    return [text for text in texts if text.tail + 1 >= _SHORTEST]
