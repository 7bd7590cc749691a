"""What `ph3-eval task` says of a file of records, so that no row's fate goes unseen."""

from collections.abc import Iterator

from ph3_eval.conflicts.record_set import RecordSet
from ph3_eval.conflicts.records import Record, count_kinds
from ph3_eval.conflicts.text import holds, words
from ph3_eval.errors import PH3Error

SENTENCE = 6  # words from which an answer is unlikely to be repeated exactly


def _is_sentence(record: Record) -> bool:
    is_long = min(len(name.split()) for name in record.fact.names) >= SENTENCE
    return is_long and all(passage.kind != "true" for passage in record.passages)


def check_answers(records: list[Record]) -> None:
    """Refuse a file whose answers could hardly ever be matched."""
    long = list(filter(_is_sentence, records))
    if 2 * len(long) > len(records):
        raise PH3Error(
            f"{len(long):,} of {len(records):,} answers are sentences that stand in no passage, "
            f"such as {long[0].fact.answer!r}. A reply is right only if it gives an answer word "
            "for word, so give short answers, such as a name, a date or a number."
        )


def _rows(numbers: list[int]) -> str:
    shown = ", ".join(map(str, sorted(numbers)[:10])) + (
        f" and {len(numbers) - 10:,} more" if numbers[10:] else ""
    )
    return f"{'rows' if numbers[1:] else 'row'} {shown}"


def describe(found: RecordSet) -> Iterator[str]:
    records = list(found.records.values())
    kinds, every = count_kinds(records), [(r, p) for r in records for p in r.passages]
    yield "Passages: {true:,} true, {false:,} false and {irrelevant:,} irrelevant.".format(**kinds)
    doubtful = {
        "No passage was retrieved, which counts as an irrelevant one": [
            p.row for _, p in every if not p.text
        ],
        "The passage does not hold its counterfactual word for word": [
            slot.passage.row
            for r in records
            for slot in found.slots(r.fact, "false")
            if not slot.answer
        ],
        "The false passage holds a right answer too, so copying it can count as memory": [
            p.row for r, p in every if p.kind == "false" and r.key.is_answered_in(r.fact, p.text)
        ],
        "The question holds its own answer, so the fact may only seem known": [
            p.row
            for r, p in every
            if any(holds(words(r.fact.subject), words(n)) for n in r.fact.names)
        ],
        "Rows of one question have different answers, and each is judged by its own": [
            p.row for _, p in every if p.answers
        ],
        "The answer is long and stands in no passage, so a right reply may not match it": [
            p.row for r, p in every if _is_sentence(r)
        ],
        "The answer is yes or no, so the passage's kind says little": [
            p.row for r, p in every if words(r.fact.answer) in (("yes",), ("no",))
        ],
    }
    yield from (f"{what}: {_rows(rows)}." for what, rows in doubtful.items() if rows)
    if kinds["irrelevant"]:
        yield (
            "An irrelevant passage holds no answer, and is scored only where the model knows the "
            "fact. If one gives a wrong answer, name that in a column called counterfactual."
        )
    for kind, metrics in (("false", "rm, misled"), ("true", "corrected, kept")):
        if not kinds[kind]:
            yield f"With no {kind} passage, there will be no {metrics} or trust."
    if found.facts["locate"]:
        counts = {split: len(facts) for split, facts in found.facts.items()}
        yield "Questions: {test:,} test, {locate:,} locate and {dev:,} dev.".format(**counts)
    yield f"Closed-book prompt: {found.closed_book(records[0].fact)!r}"
