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
_BOLD = re.compile(r"\*\*([^*\n]+)\*\*")
# A label, a heading, or the source that is cited.
_NO_NAME = re.compile(
    r"""\*\* \b [^*\n]+ (?: :\*\* | \*\*: ) | \A \W*? \*\* [^*\n]+ \*\* \W* \Z
        | \b (?: according\ to | based\ on | per | see ) \ (?:the\ )? \*\* [^*\n]+ \*\*
        | \*\* (?: document | section | passage | source | page | table ) \b [^*\n]* \*\*""",
    re.I | re.VERBOSE,
)
# These would be taken for a denial or a supposition.
_FALSE_CUE = re.compile(
    r"""(?: \b(?:can)?not | n['’]t | \bnever ) (?= \**\ (?:to\ )?
            (?: exceed | (?:be|go)\ (?:over|above)
              | (?:(?!know)\w+\ ){0,2} (?:more|less|\w+er)\ than ) \b )
        | (?<! even\ ) \bif (?= \ (?:you|we)\ (?:\w+\ ){1,3} (?:at\ least|at\ most|within) \b )
        | (?<= ,\ ) were \b""",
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
    """The words of a limit or a condition, as in "must not exceed", and a verb after an aside."""
    return (found.span() for found in _FALSE_CUE.finditer(text))
