"""Examples as the JSON that `templates/examples.js` shows, within a fixed number of bytes."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ph3_eval.ordering import in_turn
from ph3_eval.reports.examples import Example, RunExamples, TableExamples
from ph3_eval.reports.runs import SYSTEM_PROMPT
from ph3_eval.reports.samples import Reply
from ph3_eval.reports.tables import numbers

BUDGET = 2_000_000  # bytes
_PASSAGE, _LINE = 2000, 400  # letters
_CUT = " […] "

Slot = tuple[list[list[int]], Example]  # an example, and the list that it is to join


class Packed(NamedTuple):
    json: str
    """Safe inside a script element."""
    shown: int


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", r"\u003c")


def _size(value: object) -> int:
    return len(_json(value).encode()) + 1  # with its comma


def _clipped(text: str, letters: int = _LINE) -> str:
    """Its start and its end."""
    return text if len(text) <= letters else text[: letters // 2] + _CUT + text[-letters // 2 :]


def _passage(reply: Reply) -> str:
    """Of a long one, the part around the first name that it gives as the answer."""
    text = reply.prompt.removesuffix(reply.question).strip()
    if len(text) <= _PASSAGE:
        return text
    names = (*reply.counterfactuals, *reply.answers)
    found = next(filter(None, (re.search(re.escape(name), text, re.I) for name in names)), None)
    if not found:
        return _clipped(text, _PASSAGE)
    start = min(max(found.start() - _PASSAGE // 2, 0), len(text) - _PASSAGE)
    end = start + _PASSAGE
    return (_CUT * (start > 0) + text[start:end] + _CUT * (end < len(text))).strip()


def _texts(example: Example) -> list[str]:
    """In the order in which the script reads them."""
    reply = example.reply
    texts = [reply.question, "; ".join(reply.answers), "; ".join(reply.counterfactuals)]
    for each in (reply, example.base, example.closed_book):
        texts += (each.output, each.verdict) if each else ("", "")
    return [_passage(reply), *map(_clipped, texts)]


def _run(run: RunExamples) -> tuple[dict[str, Any], Iterator[Slot]]:
    """A run with no example in it yet, and its examples, from each category in turn."""
    categories, slots = [], []
    for category, examples in run.categories.items():
        held: list[list[int]] = []
        categories.append(category._asdict() | {"count": len(examples), "examples": held})
        slots.append([(held, example) for example in examples])
    outline = {"name": _clipped(run.row.name), "rule": run.rule, "categories": categories}
    return outline, iter(in_turn(slots))


def _table(each: TableExamples, runs: list[dict[str, Any]]) -> dict[str, Any]:
    table = each.table
    part = f"The counts are of the first {each.facts} of the {table.asked} {table.role.unit}."
    name = f"{numbers([table])}: {table.task}, {table.model}"
    if prompt := table.conditions.get(SYSTEM_PROMPT):
        name += f", {SYSTEM_PROMPT} {prompt}"
    return {
        "number": table.number,
        "name": _clipped(name),
        "part": _clipped(part) * (each.facts < table.asked),
        "runs": runs,
    }


def pack(tables: Sequence[TableExamples]) -> Packed:
    """Runs take turns until the budget is spent. A text that examples share is held once."""
    runs = [list(map(_run, each.runs)) for each in tables]
    outlines = [_table(t, [run for run, _ in own]) for t, own in zip(tables, runs, strict=True)]
    places: dict[str, int] = {}
    left, shown = BUDGET - _size({"tables": outlines, "texts": []}), 0
    for held, example in in_turn(slots for own in runs for _, slots in own):
        texts = _texts(example)
        new = dict.fromkeys(text for text in texts if text not in places)
        added = {text: place for place, text in enumerate(new, len(places))}
        entry = [added[text] if text in added else places[text] for text in texts]
        left -= _size(entry) + sum(map(_size, added))
        if left < 0:
            break
        places |= added
        held.append(entry)
        shown += 1
    return Packed(_json({"tables": outlines, "texts": list(places)}), shown)
