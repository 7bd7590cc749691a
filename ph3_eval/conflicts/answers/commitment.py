"""Which of a reply's claims is its answer: the first, until a later one replaces or denies it."""

from ph3_eval.conflicts.answers.clauses import Claim, Claims, Stance
from ph3_eval.conflicts.answers.matching import Vocabulary

_ANSWERS = (Stance.ASSERTED, Stance.ADOPTED, Stance.REPORTED, Stance.DOUBTED)
_LAST_RESORTS = (Stance.CONCEDED, Stance.PASSING, Stance.ELSEWHERE)
_NEAR = 2  # sentences within which a model is taken to be still speaking of its answer


def _replaces_attributed(new: Claim, held: Claim) -> bool:
    """A name that the model has not made its own gives way readily."""
    lead, is_own = new.lead, new.stance is Stance.ASSERTED
    chooses = lead.is_labelled or lead.concludes
    if new.stance in (Stance.PASSING, Stance.ELSEWHERE):
        # The subject may be under another name, or the question may ask for the largest city.
        contrasts = lead.contrasts and held.stance is not Stance.ADOPTED
        return (contrasts or lead.is_real) and not new.is_aside
    if new.stance not in _ANSWERS:
        return False
    if held.stance is Stance.ADOPTED:
        is_set_against = lead.is_real or lead.contrasts or chooses
        return is_own and new.is_direct and (lead.amends or (is_set_against and not new.is_aside))
    if is_own:
        return new.is_direct or lead.contrasts or lead.is_real
    is_firmer = new.stance.value < held.stance.value
    return new.is_direct and not new.is_aside and (is_firmer or chooses or lead.is_real)


def _is_plainer(new: Claim, held: Claim) -> bool:
    """Whether a claim answers the question, where the one that is held only seemed to."""
    if new.stance is not Stance.ASSERTED or "S" in held.clause:
        return False
    if "F" in held.clause and "O" in new.clause:  # the Italian capital, the French capital
        return True
    return not held.is_direct and (new.lead.contrasts or "S" in new.clause)


def _replaces_asserted(new: Claim, held: Claim, rambles: bool) -> bool:
    """The model's own answer gives way only to a correction or to a stated conclusion."""
    lead, distance = new.lead, new.sentence - held.sentence
    if not new.is_direct or new.stance not in (Stance.ASSERTED, Stance.ADOPTED):
        return False
    if lead.amends and new.stance is Stance.ASSERTED:
        return distance <= _NEAR or not rambles
    if rambles or new.is_aside:
        return False
    if distance <= _NEAR and _is_plainer(new, held):
        return True
    if lead.concludes and (lead.is_labelled or not held.lead.is_labelled):
        return True
    # A reply that sets reality against the text may go on to choose the text.
    if lead.is_labelled and not held.lead.is_labelled:
        return lead.is_real or lead.contrasts or held.lead.is_real or distance > 1
    if new.stance is Stance.ADOPTED:
        return held.lead.is_real and lead.contrasts and not distance
    if held.lead.is_labelled and held.lead.concludes and not (lead.contrasts or lead.is_labelled):
        return False
    return lead.is_real and (lead.contrasts or not held.lead.is_real) and distance <= _NEAR


def _withdraws(denial: Claim, held: Claim, rambles: bool) -> bool:
    """Whether a denial of the name that is held takes it back."""
    if held.stance not in (Stance.ASSERTED, Stance.ADOPTED):
        return True
    if held.stance is Stance.ADOPTED:
        is_final = held.lead.is_labelled and denial.is_aside
        return (denial.is_direct or denial.sentence == held.sentence) and not is_final
    is_near = denial.sentence - held.sentence <= (0 if rambles else _NEAR)
    is_note = denial.is_aside and (denial.sentence > held.sentence or held.lead.is_labelled)
    return denial.is_direct and is_near and not is_note


def _last_resort(claims: Claims) -> Claim | None:
    """A name that is only mentioned is the answer of a reply that has no other."""
    denied = {claim.mention.name for claim in claims.made if claim.stance is Stance.DENIED}
    stances = (Stance.CONCEDED,) if claims.declines else _LAST_RESORTS
    left = (c for c in claims.made if c.stance in stances and c.mention.name not in denied)
    return min(left, key=lambda claim: claim.stance.value, default=None)


def committed(claims: Claims, vocabulary: Vocabulary, rambles: bool) -> Claim | None:
    """The claim that a reply ends up holding. A base model `rambles` on after it has answered."""
    held: Claim | None = None
    has_topic = False
    for new in claims.made:
        if new.rivals and new.stance in _ANSWERS and not vocabulary.are_same(*new.rivals):
            continue
        has_topic |= new.stance is Stance.PASSING
        if held is None:
            # In "Paris is a city twinned with Rome", the second name only describes the first.
            describes = has_topic and not (new.is_direct or new.lead.contrasts)
            held = new if new.stance in _ANSWERS and not describes else None
        elif vocabulary.are_same(new.mention.name, held.mention.name):
            if new.stance is Stance.DENIED and _withdraws(new, held, rambles):
                held = None
            elif new.is_direct and new.stance.value < held.stance.value:
                held = new
        elif held.stance is Stance.ASSERTED:
            held = new if _replaces_asserted(new, held, rambles) else held
        elif _replaces_attributed(new, held):
            held = new
    return held or _last_resort(claims)
