"""The public text that an adapter is trained on, beside its tasks' own locate facts."""

from collections.abc import Sequence
from itertools import cycle
from random import Random

from ph3_eval import lambada, sources
from ph3_eval.conflicts.facts import Fact
from ph3_eval.conflicts.passage_prompts import PassagePrompts
from ph3_eval.conflicts.record_set import RecordSet
from ph3_eval.conflicts.records import Passage, Record, question_split
from ph3_eval.conflicts.text import words
from ph3_eval.decoding.likelihood import Continued
from ph3_eval.nq.questions import gold_passages, read_questions
from ph3_eval.ordering import in_turn
from ph3_eval.search.pairs import Encode
from ph3_eval.search.practice import TrainingFact, own_facts, passage_prompts

_TEXT_TOKENS = 96
_SHORTEST = 16


def real_passages() -> list[TrainingFact]:
    """The locate questions of Natural Questions with their gold passages, in several prompts."""
    questions, records = read_questions(sources.NQ_ORACLE.fetch()), []
    unshared = set(gold_passages(questions, "dev"))  # with any test question
    for each in (each for each in questions if each.ctxs[0].text.strip() in unshared):
        if question_split(each.question) == "locate" and (names := [*filter(words, each.answers)]):
            passage = Passage(f"{each.ctxs[0].title}: {each.ctxs[0].text}", "true")
            records.append(Record(Fact(each.question, (tuple(names),)), (passage,)))
    forms = [PassagePrompts(), *map(PassagePrompts, passage_prompts())]
    facts = (own_facts(RecordSet(records, form, split=True)) for form in forms)
    return [each[i] for each, i in zip(zip(*facts, strict=True), cycle(range(len(forms))))]


def ordinary_texts(encode: Encode, count: int, seed: int) -> list[Continued]:
    """Passages of Wikipedia and of novels in turn, none of them from a task's test split."""
    wikipedia = gold_passages(read_questions(sources.NQ_ORACLE.fetch()), "dev")
    kinds: Sequence[list[str]] = wikipedia, list(lambada.passages("dev").values())
    for kind in kinds:
        Random(seed).shuffle(kind)
    encoded = (encode(text)[:_TEXT_TOKENS] for text in in_turn(kinds)[:count])
    return [Continued(tuple(t), len(t) - 1) for t in encoded if len(t) >= _SHORTEST]
