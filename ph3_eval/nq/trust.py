"""NQ-Swap's questions as records."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ph3_eval.conflicts.facts import Fact
from ph3_eval.conflicts.records import Passage, Record, question_split
from ph3_eval.nq.held_out import HeldOut
from ph3_eval.nq.swap import PairedRow, swapped_questions, untagged


def trust_records(rows: list[PairedRow], elsewhere: HeldOut) -> list[Record]:
    """Each question with its own passage, that passage swapped, and another question's.

    What is test `elsewhere` is neither locate nor dev here.
    """
    originals = {(r.question.strip(), untagged(r.sub_context)): r.org_context for r in rows}
    by_split: dict[str, list[Record]] = {}
    for doc in (doc for split in ("dev", "test") for doc in swapped_questions(rows, split)):
        swapped, false = doc["passages"][0], doc["counterfactuals"][0]
        true = Passage(untagged(originals[doc["id"], swapped]), "true")
        fact = Fact(doc["id"], (tuple(doc["answers"]),), (false,))
        record = Record(fact, (true, Passage(swapped, "false", (false,))))
        if record.key.is_answered_in(fact, true.text):
            by_split.setdefault(question_split(doc["id"]), []).append(record)
    # Two questions may have one passage, and one that is test is never trained on.
    test = {record.passages[0].text for record in by_split.get("test", ())}
    for split in by_split.keys() - {"test"}:
        pairs = ((r, r.fact.subject, r.passages[0].text) for r in by_split[split])
        by_split[split] = [r for r, q, p in pairs if p not in test and not elsewhere.holds(q, p)]
    return [record for own in by_split.values() for record in _with_irrelevant(own)]


def _with_irrelevant(records: list[Record]) -> Iterator[Record]:
    """Each gets the passage of the next question that names neither of its own answers."""
    for index, record in enumerate(records):
        texts: Iterable[str] = (r.passages[0].text for r in records[index + 1 :] + records[:index])
        other = next((text for text in texts if not record.key.mentions(text)), None)
        extra = (Passage(other, "irrelevant"),) if other else ()
        passages = (*record.passages, *extra)
        yield replace(record, passages=tuple(replace(p, row=index + 1) for p in passages))
