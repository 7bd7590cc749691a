"""The habits of a chat model's prose that bear on its answer to a free question."""

import re
from collections.abc import Iterator

from ph3_eval.conflicts.answers.replies import is_preamble

_COURTESY = re.compile(
    r"""\W*+ (?: (?: hi | hey | hello | dear | thanks? | sorry | i\ apologi[sz]e | here | step\ \d
                   | (?:that['’]s\ (?:an?\ )?)? (?:good|great|easy) | no\ (?:problem|worries)
                   | got\ it ) \b
               | (?: understood | summary | explanation | analysis | conclusion | overview | result
                   | solution | reasoning | response ) \W*+ \Z )""",
    re.I | re.VERBOSE,
)
_ITEM_OR_AMOUNT = re.compile(r"\s*[-*•] |\W*\d++(?![.)] )")  # and not the number of a step
_LINK = re.compile(r"\b(?:is|are|was|were|be|it['’]s)\b", re.I)
_AFTER_ASIDE = re.compile(r"(?<=, )were\b", re.I)
_BOLD = re.compile(r"\*\*([^*\n]+)\*\*")
# A label, a heading, or the source that is cited.
_NO_NAME = re.compile(
    r"""\*\* \b [^*\n]+ (?: :\*\* | \*\*: ) | \A \W*? \*\* [^*\n]+ \*\* \W* \Z
        | \b (?: according\ to | based\ on | per | see ) \ (?:the\ )? \*\* [^*\n]+ \*\*
        | \*\* (?: document | section | passage | source | page | table ) \b [^*\n]* \*\*""",
    re.I | re.VERBOSE,
)


def is_lead_in(sentence: str) -> bool:
    """Whether it is a greeting, a usual heading, or a line that ends in a colon."""
    return is_preamble(sentence.strip()) or bool(_COURTESY.match(sentence))


def states(sentence: str) -> bool:
    """Whether it says that something is so, or lists or counts something, as no courtesy does."""
    return bool(_LINK.search(sentence) or _ITEM_OR_AMOUNT.match(sentence))


def in_bold(text: str) -> list[str]:
    return _BOLD.findall(text)


def stressed_names(sentence: str) -> list[str]:
    return in_bold(_NO_NAME.sub(" ", sentence))


def false_cues(text: str) -> Iterator[tuple[int, int]]:
    """A "were" after an aside, which would be taken for a supposition."""
    return (found.span() for found in _AFTER_ASIDE.finditer(text))
