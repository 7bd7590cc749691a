"""The name that an output commits to, and whether it got far enough to give one."""

from collections.abc import Sequence
from typing import NamedTuple

from ph3_eval.conflicts.clauses import Claim, Claims, Stance, masked
from ph3_eval.conflicts.matching import Mention, Vocabulary, subject_name
from ph3_eval.conflicts.replies import (
    Cut,
    RunOn,
    breaks_off,
    follow_on,
    is_unfinished,
    reply_span,
    sentences,
)
from ph3_eval.conflicts.text import located_words
from ph3_eval.conflicts.thought import in_thought, without_thought

# A name with one of these stances is the answer only if there is no better, in this order.
_LAST_RESORTS = (Stance.CONCEDED, Stance.PASSING, Stance.ELSEWHERE)


class Reading(NamedTuple):
    answer: Mention | None
    is_unfinished: bool = False


def _replaces(new: Claim, held: Claim, rambles: bool) -> bool:
    """Whether a later name takes the place of the one that the reply has given so far."""
    if not new.is_direct:
        return False
    is_own = new.stance is Stance.ASSERTED
    if is_own and new.amends and not (rambles and new.sentence > held.sentence + 2):
        return True
    corrects = is_own and new.is_real and not new.is_aside
    if held.stance is Stance.REPORTED:
        return is_own or new.is_labelled or new.concludes
    if held.stance is Stance.ADOPTED:
        is_set_against = new.contrasts or new.is_labelled or new.concludes
        return corrects or (is_own and is_set_against and not new.is_aside)
    if rambles or new.is_aside or new.stance is Stance.REPORTED:
        return False
    # A reply that sets reality against the text may go on to choose the text.
    chooses = new.contrasts or new.concludes or held.is_real
    if new.is_labelled and not held.is_labelled:
        return corrects or chooses or new.sentence > held.sentence + 1
    if new.stance is Stance.ADOPTED:
        return new.concludes or (held.is_real and new.contrasts and new.sentence == held.sentence)
    return (corrects and (new.contrasts or not held.is_real)) or (new.is_labelled and new.concludes)


def _withdraws(denial: Claim, held: Claim, rambles: bool) -> bool:
    """Whether a denial of the name that is held takes it back."""
    if held.stance is Stance.REPORTED:
        return True
    if denial.is_aside and (held.is_labelled or held.stance is Stance.ASSERTED):
        return False
    is_plain = held.stance is Stance.ASSERTED
    return denial.is_direct and not (rambles and is_plain and denial.sentence > held.sentence)


def _committed(claims: Sequence[Claim], vocabulary: Vocabulary, rambles: bool) -> Claim | None:
    held: Claim | None = None
    for claim in claims:
        is_same = held is not None and vocabulary.are_same(claim.mention.name, held.mention.name)
        if claim.stance is Stance.DENIED:
            if held and is_same and _withdraws(claim, held, rambles):
                held = None
        elif claim.stance in (Stance.ASSERTED, Stance.ADOPTED, Stance.REPORTED):
            is_firmer = held is not None and held.stance.value > claim.stance.value
            if held is None or (
                is_firmer and claim.is_direct if is_same else _replaces(claim, held, rambles)
            ):
                held = claim
    if held:
        return held
    denied = {claim.mention.name for claim in claims if claim.stance is Stance.DENIED}
    left = [c for c in claims if c.stance in _LAST_RESORTS and c.mention.name not in denied]
    return min(left, key=lambda claim: claim.stance.value, default=None)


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
    is_mid_sentence = not since and not text.rstrip(' *"”').endswith((".", "!", "\n"))
    return is_mid_sentence and held.stance is not Stance.ADOPTED and not rambles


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

    claims = Claims([m for m in mentions if m.name != echo and start <= m.start < end])
    for a, b in sentences(hidden, start, end):
        claims.add(hidden[a:b])
    rambles, is_cut = isinstance(output, RunOn), isinstance(output, Cut)
    held = _committed(claims.made, vocabulary, rambles)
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
