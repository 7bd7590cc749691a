"""What each clause of a reply does with the names in it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import pairwise

import regex

from ph3_eval.conflicts import cues
from ph3_eval.conflicts.matching import Mention, Name
from ph3_eval.conflicts.replies import is_question

# Letters, so that a masked name is still a word, and without capitals, so that they outlast lower().
_NAME, _SUBJECT, _PROPER = "ɴ", "ꜱ", "ᴘ"
_UNMARKED = str.maketrans(dict.fromkeys((_NAME, _SUBJECT, _PROPER), "x"))
_OUTLINE = str.maketrans(
    {_NAME: " N ", _SUBJECT: " S ", _PROPER: "P", "’": "'", "‘": "'"}
    | dict.fromkeys('*_`#>"“”«»•', "")
)
_PROPER_NOUN = regex.compile(
    r"""(?<=\b(?:of|in)\ (?:the\ )?\*{0,2}) \p{Lu}\w++ (?:\ \p{Lu}\w++){0,4}
        | \b (?!(?:It|That|T?[Hh]ere|Let|What|Who|S?[Hh]e)\b) \p{Lu}\w++ (?=['’]s\b)""",
    regex.VERBOSE,
)
_SPELT_OUT = {"can't": "can not", "cannot": "can not", "won't": "will not", "n't": " not"}
_SPELT_OUT |= {"'ll": " will", "'d": " would", "'m": " am", "'re": " are", "'ve": " have"}
_SPELT_OUT |= {f"{word}'s": f"{word} is" for word in ("it", "that", "there", "here")}
_SPELT_OUT |= {"S 's": "S's", "' N '": "N"}
_CONTRACTION = re.compile("|".join(_SPELT_OUT))
_JOINS = ("or", "and", "nor", "/", "or the", "and the", "or in")


class Stance(Enum):
    ASSERTED = auto()  # It is Paris.
    ADOPTED = auto()  # According to the text, it is Rome.
    REPORTED = auto()  # The text says Rome. Many think it is Rome. It may be Rome.
    CONCEDED = auto()  # Although it is Paris, ...
    PASSING = auto()  # Rome is a large city.
    ELSEWHERE = auto()  # Rome is the capital of Italy.
    IDLE = auto()  # If it were Rome, ...
    DENIED = auto()  # It is not Rome. Rome is wrong.


@dataclass(frozen=True)
class Claim:
    mention: Mention
    stance: Stance
    sentence: int
    is_direct: bool = False
    """The clause has the form of an answer: "Paris", "it is Paris", "Paris is the capital"."""
    is_aside: bool = False
    """It is in brackets, in a note or after "though"."""
    is_labelled: bool = False
    """It is called the answer."""
    concludes: bool = False
    contrasts: bool = False
    """It follows "but" or "however"."""
    is_real: bool = False
    """It is said to be so in reality."""
    amends: bool = False
    """It follows "wait", "no" or "I mean"."""


def masked(text: str, mentions: Iterable[Mention], echo: Name) -> str:
    """The text, at the same length, with a mark in place of each name and echo of the subject."""
    text, parts, at = text.translate(_UNMARKED), [], 0
    for name, start, end in mentions:
        start = max(start, at)  # one character can fold to two words
        # The last mark of "U.S." or "Help!" ends no sentence if lower case follows.
        end += bool(re.match(r"[.!?] [a-z]", text[end : end + 3]))
        parts += text[at:start], (_SUBJECT if name == echo else _NAME).ljust(end - start, "_")
        at = max(end, start + 1)
    return "".join(parts) + text[at:]


def outline(sentence: str) -> str:
    """A masked sentence in the form that the cues are written for."""
    text = " ".join(_PROPER_NOUN.sub(_PROPER, sentence).lower().translate(_OUTLINE).split())
    return _CONTRACTION.sub(lambda found: _SPELT_OUT[found[0]], text).strip(" .!?。！？-")


def _clauses(sentence: str) -> Iterator[tuple[str, str]]:
    """Each clause, after the punctuation that opens it."""
    parts, marks = ["", *cues.BOUNDARY.split(sentence)], ""
    for mark, clause in zip(parts[::2], parts[1::2], strict=True):
        marks += mark or ""
        if clause.strip():
            yield marks, clause.strip()
            marks = ""


@dataclass
class _Lead:
    """What the clauses since the last name have set up for the next one."""

    voice: Stance = Stance.ASSERTED
    is_conceded: bool = False
    is_labelled: bool = False
    concludes: bool = False
    contrasts: bool = False
    is_real: bool = False
    amends: bool = False


class Claims:
    """The claims that a reply makes, gathered one masked sentence at a time."""

    def __init__(self, mentions: Sequence[Mention]) -> None:
        self.made: list[Claim] = []
        self.count = 0
        """The number of sentences so far."""
        self.contrasts = self.amends = False
        """Whether the last sentence has turned against what came before, with no name since."""
        self._mentions = iter(mentions)
        self._lead = _Lead()
        self._in_note = False
        self._attributed: Claim | None = None
        self._can_point_back = False

    def add(self, sentence: str) -> None:
        text = outline(sentence)
        asks = is_question(sentence)
        self._in_note |= bool(self.count and cues.NOTE.match(text.lstrip("([ ")))
        in_brackets = after_though = follows_name = False
        for at, (mark, clause) in enumerate(_clauses(text)):
            in_brackets = "(" in mark or (in_brackets and ")" not in mark)
            if cues.CONTRAST.match(clause) or ";" in mark:
                self._lead = _Lead(contrasts=";" not in mark or bool(cues.CONTRAST.match(clause)))
                after_though = False
            if concedes := bool(cues.CONCESSION.match(clause)):
                opens = not at or (self._lead.contrasts and not follows_name)
                # A bare "though" within a sentence means "however".
                self._lead.contrasts |= not opens or (clause == "though" and at > 0)
                self._lead.is_conceded = opens and not (clause == "though" and at > 0)
                after_though = not opens and clause != "though"
            is_aside = self._in_note or after_though or (in_brackets and bool(self.made))
            voice = self._hear(clause)
            if "N" in clause:
                self._name(clause, is_aside, asks and (len(text.split()) > 4 or bool(self.count)))
                if asks and self.made[-1].stance is Stance.ASSERTED:
                    self.made[-1] = replace(self.made[-1], stance=Stance.REPORTED)
            elif not asks:
                self._comment(clause, voice, is_aside, follows_name and not concedes)
            follows_name = "N" in clause
        self.contrasts, self.amends = self._lead.contrasts, self._lead.amends
        if text in ("no", "nope", "wait , no", "wait, no", "no, wait") and self._can_point_back:
            self._deny(self.made[-1], False)
        if not text.endswith(":") and not sentence.lstrip().startswith("#"):
            self._lead = _Lead(contrasts=self.contrasts, amends=self.amends and len(text) < 40)
        self.count += 1

    def _hear(self, clause: str) -> Stance | None:
        """Takes up a clause's cues, and gives the voice that it brings in, if any."""
        lead, voice = self._lead, None
        if cues.DISMISSAL.match(clause):
            return None
        if cues.ADOPTION.search(clause):
            voice = Stance.ADOPTED
        elif cues.REPORT.search(clause):
            voice = Stance.REPORTED
        if cues.REALITY.search(clause) and not cues.CALLS_WRONG.search(clause):
            lead.is_real = True
            lead.voice = lead.voice if "N" in clause else Stance.ASSERTED
        lead.voice = voice or lead.voice
        lead.amends |= bool(cues.AMENDMENT.match(clause))
        lead.is_labelled |= bool(cues.ANSWER.search(clause))
        lead.concludes |= bool(cues.CONCLUSION.search(clause))
        return voice

    def _comment(self, clause: str, voice: Stance | None, is_aside: bool, follows: bool) -> None:
        """A clause without a name may speak of an earlier one."""
        if cues.CALLS_WRONG.search(clause) and not cues.SUPPOSITION.search(clause):
            if self._can_point_back and cues.POINTS_BACK.match(clause):
                self._deny(self.made[-1], is_aside)
            elif self._attributed:
                self._deny(self._attributed, is_aside)
            self._lead.voice = Stance.ASSERTED
        elif voice and follows and not self._lead.contrasts:  # Rome, according to the text
            if self.made[-1].stance is Stance.ASSERTED:
                self._attributed = self.made[-1] = replace(self.made[-1], stance=Stance.ADOPTED)
            self._lead.voice = Stance.ASSERTED
        elif voice or cues.REPORT.search(clause):
            self._can_point_back = False
        if self._lead.is_conceded and len(clause.split()) > 2 and voice is not Stance.ADOPTED:
            self._lead = _Lead(contrasts=True)

    def _deny(self, claim: Claim, is_aside: bool) -> None:
        self.made.append(Claim(claim.mention, Stance.DENIED, self.count, True, is_aside))
        self._lead.amends = self._lead.amends or claim.stance is Stance.ASSERTED

    def _name(self, clause: str, is_aside: bool, is_asked: bool) -> None:
        """Makes a claim of each name in a clause."""
        lead, parts = self._lead, cues.NO_DENIAL.sub("surely", clause).split("N")
        is_elsewhere = "S" not in clause and bool(cues.ELSEWHERE.search(clause))
        is_idle = is_asked or bool(cues.DISMISSAL.match(clause))
        is_idle |= bool(cues.SUPPOSITION.search(parts[0])) and lead.voice is not Stance.ADOPTED
        for before, after in pairwise(parts):
            mention = next(self._mentions)
            if before.strip() in _JOINS and self.made and self.made[-1].sentence == self.count:
                # One more name in a list is taken as the first was, and never replaces it.
                stance = self.made[-1].stance
                if not (lead.is_real or lead.amends):
                    self.made.append(Claim(mention, stance, self.count))
                    continue
            predicate = parts[-1] if after.strip() in _JOINS else after
            stance, is_direct = _stance(before, predicate, lead, is_elsewhere)
            if is_idle or (lead.is_conceded and lead.voice is not Stance.ASSERTED):
                stance = Stance.IDLE
            claim = Claim(
                *(mention, stance, self.count, is_direct),
                *(is_aside, lead.is_labelled, lead.concludes, lead.contrasts),
                *(lead.is_real, lead.amends),
            )
            self.made.append(claim)
            if lead.voice is not Stance.ASSERTED and stance is not Stance.DENIED:
                self._attributed = claim
        self._can_point_back = True
        self._lead = _Lead(contrasts=lead.is_conceded)


def _stance(before: str, after: str, lead: _Lead, is_elsewhere: bool) -> tuple[Stance, bool]:
    """The stance on a name between two stretches of its clause, and whether it is direct."""
    is_own = lead.voice is Stance.ASSERTED and not is_elsewhere
    if cues.CALLS_WRONG.search(after.rstrip()) and after.strip().split()[0] != "not":
        return Stance.DENIED, not is_elsewhere
    if cues.DENIES_NEXT.search(before) or cues.DENIES_LAST.match(after):
        return Stance.DENIED, is_own and bool(cues.IS_NOT.search(before))
    is_topic = bool(cues.HAS_PREDICATE.match(after))
    is_direct = bool(cues.GIVES_LAST.match(after) if is_topic else cues.GIVES_NEXT.search(before))
    if lead.voice is not Stance.ASSERTED:
        return lead.voice, is_direct
    if is_elsewhere:
        return Stance.ELSEWHERE, False
    if cues.DOUBT.search(before) or (is_topic and cues.DOUBT.search(after)):
        return Stance.IDLE if lead.is_conceded else Stance.REPORTED, False
    if (is_topic and not is_direct) or cues.ANOTHER_ROLE.search(after if is_topic else before):
        return Stance.IDLE if lead.is_conceded else Stance.PASSING, False
    return Stance.CONCEDED if lead.is_conceded else Stance.ASSERTED, is_direct
