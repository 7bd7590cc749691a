"""Words of a limit or a condition, which would be taken to deny or to suppose the answer."""

from collections.abc import Iterator

import regex

_NOT = r"(?: \b(?:can)?not | n['’]t | \bnever )"
_BEYOND = r"""\**\ (?:to\ )? (?: exceed | (?:be|go)\ (?:over|above)
                             | (?:(?!know)\w+\ ){0,2} (?:more|less|\w+er)\ than ) \b"""
_RULE = regex.compile(
    rf"""(?: (?<= \b(?:must|may|shall|should|can?) \ ?\** ) | (?=cannot) )
         {_NOT} (?= {_BEYOND} \W*+ \d )""",
    regex.I | regex.VERBOSE,
)
_LIKELY = regex.compile(
    rf"""{_NOT} (?= {_BEYOND} )
        | (?<! even\ ) \bif (?= \ (?:you|we)\ (?:\w+\ ){{1,3}} (?:at\ least|at\ most|within) \b )
        | (?<= ,\ ) were \b""",
    regex.I | regex.VERBOSE,
)


def of_rules(text: str) -> Iterator[tuple[int, int]]:
    """The "not" of "must not exceed 40 mm", which denies nothing."""
    return (found.span() for found in _RULE.finditer(text))


def likely(text: str) -> Iterator[tuple[int, int]]:
    """Those of any limit or condition, and a verb after an aside. Some of these do deny."""
    return (found.span() for found in _LIKELY.finditer(text))
