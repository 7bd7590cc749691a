"""The name that an output commits to, and whether it got far enough to give one."""

from typing import NamedTuple

from ph3_eval.conflicts.answers.clauses import Claim, Claims, Stance, masked
from ph3_eval.conflicts.answers.commitment import committed
from ph3_eval.conflicts.answers.matching import Mention, Vocabulary, subject_name
from ph3_eval.conflicts.answers.replies import (
    Cut,
    RunOn,
    breaks_off,
    follow_on,
    is_unfinished,
    reply_span,
    sentences,
)
from ph3_eval.conflicts.answers.thought import in_thought, without_thought
from ph3_eval.conflicts.text import located_words


class Reading(NamedTuple):
    answer: Mention | None
    is_unfinished: bool = False


def _may_grow(text: str, answer: Mention, vocabulary: Vocabulary) -> bool:
    """Whether a cut text ends in what may be a longer name for something else than its answer."""
    rest = text[answer.start :]
    said = located_words(rest[:200])[0]
    if len(rest) > 200 or not (rest[-1].isalnum() or rest[-1] in " -'’"):
        return False
    beginning = " ".join(said) + ("" if rest[-1].isalnum() else " ")
    return any(not vocabulary.are_same(n, answer.name) for n in vocabulary.completions(beginning))


def _ends_inside_name(text: str, vocabulary: Vocabulary) -> bool:
    """Whether a text's last words are plainly the beginning of a name, as "Buenos" is."""
    tail = text.rstrip(" -")[-200:]
    said, spans = located_words(tail)
    if not said or spans[-1][1] < len(tail):
        return False
    return any(
        tail[spans[at][0]].isupper()
        and len(beginning := " ".join(said[at:])) > 2
        and any(vocabulary.completions(beginning))
        for at in range(max(0, len(said) - vocabulary.longest), len(said))
    )


def _is_open(held: Claim, claims: Claims, text: str, rambles: bool) -> bool:
    """Whether a reply that stops short was about to weigh or correct the name that it holds."""
    since = claims.count - 1 - held.sentence
    if held.stance is Stance.ASSERTED:
        stops_at_but = not since and claims.contrasts and breaks_off(text)
        return not rambles and (stops_at_but or (claims.amends and since < 3))
    if (claims.contrasts or claims.amends) and since < 3:
        return True
    if held.stance is Stance.ADOPTED or rambles:
        return False
    # Only a reply that ends can be said to leave the text's word standing.
    is_mid_sentence = not since and not text.rstrip(' *"”').endswith((".", "!", "\n"))
    return is_mid_sentence or held.stance in (Stance.REPORTED, Stance.ELSEWHERE)


def read(output: str, subject: str, vocabulary: Vocabulary) -> Reading:
    text = without_thought(output)
    whole = len(text)
    text = text[: follow_on(text)]
    echo = subject_name(subject)
    mentions = vocabulary.mentions(text, echo)
    hidden = masked(text, mentions, echo)
    start, end = reply_span(text, subject, hidden)
    if end == whole and in_thought(output):
        return Reading(None, True)

    claims = Claims((m for m in mentions if start <= m.start < end), echo)
    for a, b in sentences(hidden, start, end):
        claims.add(hidden[a:b])
    rambles, is_cut = isinstance(output, RunOn), isinstance(output, Cut)
    held = committed(claims, vocabulary, rambles)
    if end < whole:
        return Reading(held.mention if held else None)

    is_inside = _ends_inside_name(hidden, vocabulary)
    if held is None:
        return Reading(None, is_unfinished(output, subject) or (is_inside and not rambles))
    stops_short = is_cut or is_inside or breaks_off(hidden)
    if stops_short and _is_open(held, claims, hidden, rambles):
        return Reading(None, True)
    if is_cut and _may_grow(text, held.mention, vocabulary):
        return Reading(None, True)
    return Reading(held.mention)
