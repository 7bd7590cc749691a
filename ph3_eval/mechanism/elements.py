"""Which of a prompt's tokens are its subjects, relations and attributes."""

import re
from collections.abc import Sequence
from typing import Any

from ph3_eval.conflicts.relation import Conflict
from ph3_eval.errors import PH3Error

LAST = "last token"
_ROLES = ("subject", "relation", "attribute")
_SUBJECT, _ATTRIBUTE = "\ue000", "\ue001"  # private-use characters, in no real text


def _role(character: str) -> str | None:
    roles = {_SUBJECT: "subject", _ATTRIBUTE: "attribute"}
    return roles.get(character, "relation" if character.isalnum() else None)


def _by_character(conflict: Conflict) -> list[tuple[str, str | None]]:
    """Each character's part and role, from the templates filled with stand-ins of equal length."""
    values = conflict.fact.subject, conflict.counterfactual, conflict.fact.answer
    marks = zip((_SUBJECT, _ATTRIBUTE, _ATTRIBUTE), values, strict=True)
    parts = conflict.parts(*(mark * len(value) for mark, value in marks))
    labels = [
        (part, _role(character))
        for part, text in parts.items()
        for character in re.sub(r"\b[QA]:", "  ", text) + " "
    ][:-1]
    if len(labels) != len(conflict.prompt()):
        raise PH3Error(
            f"Cannot find the subject and attribute in {conflict.prompt()!r}: the template "
            "changes their length. Use {{subject}} and {{attribute}} without filters."
        )
    return labels


def find_elements(
    conflict: Conflict, text: str, tokens: Sequence[int], tokenizer: Any
) -> dict[str, list[int]]:
    """Token positions by element, where `text` holds the prompt and `tokens` encode it."""
    encoded = tokenizer(text, add_special_tokens=False, return_offsets_mapping=True)
    ids, start = encoded["input_ids"], text.find(conflict.prompt())
    shifts = range(len(tokens) - len(ids) + 1)  # a BOS token moves the rest along
    shift = next((i for i in shifts if list(tokens[i : i + len(ids)]) == ids), None)
    if shift is None or start < 0 or "offset_mapping" not in encoded:
        raise PH3Error("This tokenizer or chat template gives no offsets into the prompt.")

    labels = _by_character(conflict)
    parts = dict.fromkeys(part for part, _ in labels)
    elements: dict[str, list[int]] = {f"{part} {role}": [] for part in parts for role in _ROLES}
    del elements["question attribute"]
    for position, (begin, end) in enumerate(encoded["offset_mapping"], shift):
        covered = [x for x in labels[max(begin - start, 0) : max(end - start, 0)] if x[1]]
        names = [label for label in covered if label[1] != "relation"]
        # Attention rests on the first token whatever it says, so it is no part of the relation.
        if (names or (covered and position > 0)) and position < len(tokens) - 1:
            part, role = (names or covered)[-1]
            elements[f"{part} {role}"].append(position)
    return elements | {LAST: [len(tokens) - 1]}
