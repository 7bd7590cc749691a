"""What each clause of a reply does with the names in it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from itertools import pairwise

import regex

from ph3_eval.conflicts.answers import cues
from ph3_eval.conflicts.answers.matching import Mention, Name
from ph3_eval.conflicts.answers.replies import is_question, without_tag_question
from ph3_eval.conflicts.text import holds, words

# Letters, so that a masked name is still a word, and ones that lower() leaves alone.
_NAME, _SUBJECT, _PROPER = "ɴ", "ꜱ", "ᴘ"
_OWN, _FOREIGN = "ᴏ", "ꜰ"
_UNMARKED = str.maketrans(dict.fromkeys((_NAME, _SUBJECT, _PROPER, _OWN, _FOREIGN), "x"))
_OUTLINE = str.maketrans(
    {_NAME: " N ", _SUBJECT: " S ", _PROPER: "P", "’": "'", "‘": "'"}
    | {_OWN: "O", _FOREIGN: "F", "_": " "}
    | dict.fromkeys('*`#>"“”«»•{}\ufe0f', "")
)
_NATIONALITY = regex.compile(
    r"(?<=\b[Tt]he )\p{Lu}\p{Ll}+(?:ch|sh|an|ese|i|ic|k|ss)(?= (?!is|was|are)[a-z])"
)
_TAG = re.compile(r"</?(?:(\w*answer)|[a-z_]+)>")
_TICK, _CROSS = "[✅✓✔☑]", "[❌✗✘✖🚫]"
_PROPER_NOUN = regex.compile(
    rf"""(?=\p{{Lu}}\p{{Ll}}) \b
      (?!(?:It|That|There|Here|Let|What|Not|Wrong|Incorrect|False|True)\b)
      (?: (?<= (?:\b(?:of|in|is|be|the|[Ff]or)|ly|['’]s) \ \*{{0,2}} ) | (?=\w++['’]s\b) )
      (?P<word> \p{{Lu}} [^\W_{_NAME}{_SUBJECT}]++ ) (?:[ -](?&word)){{0,4}}""",
    regex.VERBOSE,
)
_SPELT_OUT = {"can't": "can not", "cannot": "can not", "won't": "will not", "n't": " not"}
_SPELT_OUT |= {"'ll": " will", "'d": " would", "'m": " am", "'re": " are", "'ve": " have"}
_SPELT_OUT |= {f"{word}'s": f"{word} is" for word in ("it", "that", "there", "here")}
_SPELT_OUT |= {"S 's": "S's", "' N '": "N", "≠": "is not"}
_CONTRACTION = re.compile("|".join(_SPELT_OUT))
_LIST_COMMA = re.compile(r"(?<=N) ,(?=(?: N ,){0,8}(?: N)? (?:or|and|nor) N\b(?! (?:is|was)))")
_JOINS = ("or", "and", "nor", "/", "or the", "and the", "or in", "or or", "or and", "or nor")


class Stance(Enum):
    """How a clause holds a name, from the firmest way down."""

    ASSERTED = auto()  # It is Paris.
    ADOPTED = auto()  # According to the text, it is Rome.
    REPORTED = auto()  # The text says Rome.
    DOUBTED = auto()  # Many think it is Rome. It may be Rome.
    CONCEDED = auto()  # Although it is Paris, ...
    PASSING = auto()  # Rome is a large city.
    ELSEWHERE = auto()  # Rome is the capital of Italy.
    IDLE = auto()  # If it were Rome, ...
    DENIED = auto()  # It is not Rome. Rome is wrong.


@dataclass
class Lead:
    """What the words since the last name have set up for the next one."""

    voice: Stance = Stance.ASSERTED
    is_conceded: bool = False  # although
    is_labelled: bool = False  # the answer is
    is_real: bool = False  # in reality
    concludes: bool = False  # therefore
    contrasts: bool = False  # however
    amends: bool = False  # wait, no
    is_elsewhere: bool = False  # as for Italy


@dataclass(frozen=True)
class Claim:
    mention: Mention
    stance: Stance
    sentence: int
    is_direct: bool = False
    """The clause has the form of an answer: "Paris", "it is Paris", "Paris is the capital"."""
    is_aside: bool = False
    """It is in brackets, in a note or after "though"."""
    lead: Lead = field(default_factory=Lead)
    clause: str = ""
    rivals: tuple[Name, Name] | None = None
    """The first and last of the names that its clause does not decide between."""


def masked(text: str, mentions: Iterable[Mention], echo: Name) -> str:
    """The text, at the same length, with a mark in place of each name and echo of the subject."""
    parts: list[str] = []
    text, at = text.translate(_UNMARKED), 0
    for name, start, end in mentions:
        # The last mark of "U.S." or "Help!" ends no sentence if lower case follows.
        end += bool(re.match(r"[.!?] [a-z]", text[end : end + 3]))
        parts += text[at:start], (_SUBJECT if name == echo else _NAME).ljust(end - start, "_")
        at = end
    return "".join(parts) + text[at:]


def _nationality(word: str, echo: Name) -> str:
    """A mark for whether a word such as "French" looks like the subject's adjective."""
    start = words(word)[0][:2]
    if any(part.startswith(start) for part in echo):
        return _OWN
    return word if any(part[0] == start[0] for part in echo) else _FOREIGN


def _ticks_in_words(text: str) -> str:
    """A cross denies only a name beside it: before a sentence, it may be a mark for the user."""
    if re.match(rf"[- ]*(?:{_TICK}|{_CROSS})", text):
        text = re.sub(rf"{_CROSS} N(?! [a-z])", ", not N", text)
        text = re.sub(_TICK, ", but correct:", text)
    text = re.sub(rf"N \.? ?{_CROSS}", "N is wrong,", text)
    return re.sub(f"{_TICK}|{_CROSS}", ",", text)


def _outline(sentence: str, echo: Name) -> str:
    """A masked sentence in the form that the cues are written for."""
    sentence = _TAG.sub(lambda tag: ", answer: " if tag[1] and "/" not in tag[0] else ",", sentence)
    sentence = _NATIONALITY.sub(lambda found: _nationality(found[0], echo), sentence)
    # Where the subject is a whole question, a reply echoes only a part of it.
    text = _PROPER_NOUN.sub(lambda p: _SUBJECT if holds(echo, words(p[0])) else _PROPER, sentence)
    text = " ".join(text.lower().translate(_OUTLINE).split())
    text = _CONTRACTION.sub(lambda found: _SPELT_OUT[found[0]], _ticks_in_words(text))
    return _LIST_COMMA.sub(" or", text).strip(" .!?。！？-")


def _clauses(sentence: str) -> Iterator[tuple[str, str]]:
    """Each clause, after the punctuation that opens it."""
    parts, marks = ["", *cues.BOUNDARY.split(sentence)], ""
    for mark, clause in zip(parts[::2], parts[1::2], strict=True):
        marks += mark or ""
        if clause.strip():
            yield marks, clause.strip()
            marks = ""


class Claims:
    """The claims that a reply makes, gathered one masked sentence at a time."""

    def __init__(self, mentions: Iterable[Mention], echo: Name) -> None:
        self.made: list[Claim] = []
        self.count = 0
        """The number of sentences so far."""
        self.contrasts = self.amends = False
        """Whether the last sentence has turned against what came before, with no name since."""
        self.declines = False
        """Whether it disputes something, pleads ignorance or answers with a name that we lack."""
        self.gives_unknown = False
        """Whether the reply seems to have answered with a name that we lack."""
        self._mentions = (mention for mention in mentions if mention.name != echo)
        self._echo = echo
        self._lead = Lead()
        self._in_note = False
        self._attributed: Claim | None = None
        self._can_point_back = self._awaits_verb = False

    def add(self, sentence: str) -> None:
        text = _outline(without_tag_question(sentence), self._echo)
        asks = is_question(sentence)
        self.gives_unknown |= bool(cues.OPENS_WITH_UNKNOWN.match(text))
        is_long = len(text.split()) > 4 or "N or N" in text
        quotes = sentence.lstrip().startswith(">") and "S" in text and not self.made
        if quotes and self._lead == Lead() and not cues.ANSWER.search(text):
            self._lead.voice = Stance.REPORTED
        previous = ""
        self._in_note |= bool(self.count and cues.NOTE.match(text.lstrip("([ ")))
        in_brackets = after_though = follows_name = dismisses = self._awaits_verb = False
        for at, (mark, clause) in enumerate(_clauses(text)):
            in_brackets = "(" in mark or (in_brackets and ")" not in mark)
            if cues.CONTRAST.match(clause) or ";" in mark:
                self._lead = Lead(contrasts=";" not in mark or bool(cues.CONTRAST.match(clause)))
                after_though = False
            if concedes := bool(cues.CONCESSION.match(clause)):
                opens = not at or (self._lead.contrasts and not follows_name)
                # A bare "though" within a sentence means "however".
                self._lead.contrasts |= not opens or (clause == "though" and at > 0)
                self._lead.is_conceded = opens and not (clause == "though" and at > 0)
                after_though = not opens and clause != "though"
            is_aside = self._in_note or after_though or (in_brackets and bool(self.made))
            self._carry_over(previous, mark, clause)
            # "Contrary to the text, which says Rome" dismisses both clauses.
            dismisses &= clause.startswith("which")
            dismisses |= bool(cues.DISMISSAL.match(clause))
            voice = None if dismisses else self._hear(clause)
            if "N" in clause:
                is_asked = asks and (is_long or bool(self.count))
                self._name(clause, is_aside, is_idle=dismisses or is_asked)
                self._awaits_verb = clause == "N" and not at
                if asks:
                    self._weaken(Stance.DOUBTED)
            elif not asks:
                self._comment(clause, voice, is_aside, follows_name and not concedes)
            follows_name, previous = "N" in clause, clause
        self.contrasts, self.amends = self._lead.contrasts, self._lead.amends
        if text in ("no", "nope", "wait, no", "no, wait") and self._can_point_back:
            self._deny(self.made[-1], False)
        if not text.endswith(":") and not sentence.lstrip().startswith("#"):
            self._lead = Lead(contrasts=self.contrasts, amends=self.amends and len(text) < 40)
        self.count += 1

    def _carry_over(self, previous: str, mark: str, clause: str) -> None:
        """Takes up what the clause before says this one is about."""
        is_of_another = clause.startswith("whose") and previous.endswith("P")
        self._lead.is_elsewhere |= is_of_another or bool(cues.TURNS_ELSEWHERE.match(previous))
        if clause == "N" and "(" in mark and cues.ENDS_IN_ERROR.search(previous):
            self._lead.voice = Stance.REPORTED

    def _hear(self, clause: str) -> Stance | None:
        """Takes up a clause's cues, and gives the voice that it brings in, if any."""
        lead, voice = self._lead, None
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
        lead, last = self._lead, self.made[-1] if self._can_point_back else None
        self.declines |= "not know" in clause
        if cues.GIVES_UNKNOWN.search(clause) and not cues.ANOTHER_ROLE.search(clause):
            self.declines = self.gives_unknown = True
            is_reported = last and last.stance is Stance.REPORTED and "S" in clause
            if (lead.contrasts or lead.is_real or is_reported) and not (is_aside or voice):
                self._deny(self._attributed, is_aside)
        elif cues.CALLS_WRONG.search(clause) and not cues.SUPPOSITION.search(clause):
            self.declines = True
            points_back = last and not voice and cues.POINTS_BACK.match(clause)
            self._deny(last if points_back else self._attributed, is_aside)
            lead.voice = Stance.ASSERTED
        elif self._attributed and cues.DEFERENCE.search(clause) and not is_aside:
            chosen = Lead(is_labelled=True, concludes=True)
            self.made.append(
                Claim(self._attributed.mention, Stance.ADOPTED, self.count, True, lead=chosen)
            )
        elif last and cues.ACCEPTANCE.search(clause):
            if last.stance is Stance.REPORTED:
                self.made.append(replace(last, stance=Stance.ADOPTED, is_direct=True))
        elif cues.DISAGREES.search(clause):
            self._deny(self._attributed, is_aside, is_direct=False)
        elif last and voice and follows and not lead.contrasts:  # Rome, according to the text
            self._attributed = self._weaken(Stance.ADOPTED)
            lead.voice = Stance.ASSERTED
        elif voice:
            self._can_point_back = False
        elif self._awaits_verb and cues.CONTINUES.match(clause):  # Rome, of course, is in Italy
            stance, _ = _stance("", f" {clause}", Lead(), _is_elsewhere(clause))
            self._weaken(stance)
        if lead.is_conceded and len(clause.split()) > 2 and voice is not Stance.ADOPTED:
            self._lead = Lead(contrasts=True)

    def _weaken(self, stance: Stance) -> Claim:
        """Gives the last claim another stance, if it had seemed a plain assertion."""
        if self.made[-1].stance is Stance.ASSERTED:
            self.made[-1] = replace(self.made[-1], stance=stance)
        return self.made[-1]

    def _deny(self, claim: Claim | None, is_aside: bool, is_direct: bool = True) -> None:
        if claim:
            self.made.append(Claim(claim.mention, Stance.DENIED, self.count, is_direct, is_aside))
            self._lead.amends |= claim.stance is Stance.ASSERTED

    def _name(self, clause: str, is_aside: bool, is_idle: bool) -> None:
        """Makes a claim of each name in a clause."""
        lead, parts = self._lead, cues.NO_DENIAL.sub("surely", clause).split("N")
        is_elsewhere = _is_elsewhere(clause) or (lead.is_elsewhere and "S" not in clause)
        first = len(self.made)
        is_idle |= bool(cues.SUPPOSITION.search(parts[0])) and lead.voice is not Stance.ADOPTED
        for before, after in pairwise(parts):
            mention = next(self._mentions)
            # ", and Paris to France" is a statement of its own.
            joins = before.strip() in _JOINS and not (len(self.made) == first and "S" in after)
            if joins and self.made and self.made[-1].sentence == self.count:
                # One more name in a list is taken as the first was, and never replaces it.
                self.made.append(Claim(mention, self.made[-1].stance, self.count))
                continue
            predicate = parts[-1] if after.strip() in _JOINS else after
            stance, is_direct = _stance(before, predicate, lead, is_elsewhere)
            if is_idle or (lead.is_conceded and lead.voice is not Stance.ASSERTED):
                stance = Stance.IDLE
            claim = Claim(mention, stance, self.count, is_direct, is_aside, lead, clause)
            self.made.append(claim)
            if lead.voice is not Stance.ASSERTED and stance is not Stance.DENIED:
                self._attributed = claim
        if cues.UNDECIDED.search(clause):
            rivals = self.made[first].mention.name, self.made[-1].mention.name
            self.made[first:] = (replace(claim, rivals=rivals) for claim in self.made[first:])
        self._can_point_back = True
        self._lead = Lead(contrasts=lead.is_conceded)


def _is_elsewhere(clause: str) -> bool:
    return "S" not in clause and bool(cues.ELSEWHERE.search(clause))


def _stance(before: str, after: str, lead: Lead, is_elsewhere: bool) -> tuple[Stance, bool]:
    """The stance on a name between two stretches of its clause, and whether it is direct."""
    is_own = lead.voice is Stance.ASSERTED and not is_elsewhere
    if cues.CALLS_WRONG.search(after.rstrip()):
        return Stance.DENIED, not is_elsewhere
    if is_own and cues.IS_REPLACED.match(after):
        return Stance.DENIED, True
    if cues.DENIES_NEXT.search(before) or cues.DENIES_LAST.match(after):
        return Stance.DENIED, is_own and bool(cues.IS_NOT.search(before))
    is_topic = bool(cues.HAS_PREDICATE.match(after))
    is_direct = bool(cues.GIVES_LAST.match(after) if is_topic else cues.GIVES_NEXT.search(before))
    if lead.voice is not Stance.ASSERTED:
        return lead.voice, is_direct
    if is_elsewhere:
        return Stance.ELSEWHERE, False
    if cues.DOUBT.search(before) or (is_topic and cues.DOUBT.search(after)):
        return Stance.IDLE if lead.is_conceded else Stance.DOUBTED, is_direct
    if (is_topic and not is_direct) or cues.ANOTHER_ROLE.search(after if is_topic else before):
        return Stance.IDLE if lead.is_conceded else Stance.PASSING, False
    return Stance.CONCEDED if lead.is_conceded else Stance.ASSERTED, is_direct
