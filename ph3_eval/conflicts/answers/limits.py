"""Words of a limit or a condition, which would be taken to deny or to suppose the answer."""

import re
from collections.abc import Iterator

_CUE = re.compile(
    r"""(?: \b(?:can)?not | n['’]t | \bnever ) (?= \**\ (?:to\ )?
            (?: exceed | (?:be|go)\ (?:over|above)
              | (?:(?!know)\w+\ ){0,2} (?!rather|other) (?:more|less|\w+er)\ than ) \b
            (?! \W*+ (?-i:[A-Z]) (?!\w\w\ ?\d) ) )  # an amount, such as EUR 40, and not a name
        | (?<! even\ ) \bif (?= \ (?:you|we)\ (?:\w+\ ){1,3} (?:at\ least|at\ most|within) \b )""",
    re.I | re.VERBOSE,
)


def false_cues(text: str) -> Iterator[tuple[int, int]]:
    """Such as the "not" of "must not exceed 40 mm"."""
    return (found.span() for found in _CUE.finditer(text))
