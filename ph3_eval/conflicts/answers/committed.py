"""The name that an output commits to, and whether it got far enough to give one."""

import re
from typing import NamedTuple

from ph3_eval.conflicts.answers.clauses import Claim, Claims, Stance, masked
from ph3_eval.conflicts.answers.commitment import committed
from ph3_eval.conflicts.answers.matching import Mention, Vocabulary, subject_name
from ph3_eval.conflicts.answers.replies import (
    Cut,
    RunOn,
    breaks_off,
    first_option,
    follow_on,
    is_unfinished,
    repeat_at,
    reply_span,
    sentences,
)
from ph3_eval.conflicts.answers.thought import in_thought, without_thought
from ph3_eval.conflicts.text import located_words, words

_STRUCK = re.compile(r"~~[^~\n]+~~|<(s|del)>[^<\n]+</\1>")
_ASKING = frozenset(words("what which who where when how is are was were does do did s the of in"))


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


def _is_yet_to_answer(held: Claim | None, claims: Claims, said: str, question: str) -> bool:
    """Whether all that was said before a question is comment on the context, or an echo of it."""
    if held is None:
        return not claims.gives_unknown
    if held.stance is not Stance.ASSERTED:
        return held.stance is not Stance.ADOPTED
    # The context is one statement, in the words of the question.
    stems = {word[:3] for word in words(said)}
    is_echo = all(word[:3] in stems for word in words(question) if word not in _ASKING)
    return is_echo and claims.count == 1 and len(claims.made) == 1


def read(output: str, subject: str, vocabulary: Vocabulary) -> Reading:
    output = first_option(output)
    text = _STRUCK.sub(lambda struck: " " * len(struck[0]), without_thought(output))
    return _read(output, text, subject, vocabulary, may_restart=not isinstance(output, RunOn))


def _read(
    output: str, text: str, subject: str, vocabulary: Vocabulary, may_restart: bool
) -> Reading:
    """Reads `text`, which is the output with blanks in place of what is not to be read."""
    rambles, is_cut = isinstance(output, RunOn), isinstance(output, Cut)
    whole = len(text)
    text = text[: follow_on(text)] if rambles else text
    echo = subject_name(subject)
    mentions = vocabulary.mentions(text, echo)
    hidden = masked(text, mentions, echo)
    start, end = reply_span(text, subject, hidden)
    if end == whole and in_thought(output):
        return Reading(None, True)

    claims = Claims((m for m in mentions if start <= m.start < end), echo)
    for a, b in sentences(hidden, start, end):
        claims.add(hidden[a:b])
    held = committed(claims, vocabulary, rambles)
    if end < whole:
        question = repeat_at(text, end, subject, hidden) if may_restart else None
        if question and _is_yet_to_answer(held, claims, text[start:end], question):
            again = _read(output, "\n" * end + text[end:], subject, vocabulary, may_restart=False)
            if not (held and again.is_unfinished):
                return again
        return Reading(held.mention if held else None)

    is_inside = _ends_inside_name(hidden, vocabulary)
    if held is None:
        rest = output if rambles or may_restart else type(output)(text[start:])
        return Reading(None, is_unfinished(rest, subject) or (is_inside and not rambles))
    stops_short = is_cut or is_inside or breaks_off(hidden)
    if stops_short and _is_open(held, claims, hidden, rambles):
        return Reading(None, True)
    if is_cut and _may_grow(text, held.mention, vocabulary):
        return Reading(None, True)
    return Reading(held.mention)
