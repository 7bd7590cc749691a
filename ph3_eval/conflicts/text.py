"""Text reduced to the words that answers are compared by."""

import unicodedata

import regex

# In other scripts a combining mark is a vowel or a tone, and so part of the word.
_ACCENTS = regex.compile(r"(?<=[\p{Latin}\p{Greek}\p{Arabic}\p{Hebrew}])\p{Mn}+")
# Letters that Unicode does not decompose, and the two that stand for an apostrophe.
_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
    | {"ʻ": "'", "ʼ": "'", "&": " and ", "−": "-", "–": "-"}
)
# Korean has spaces, but joins its endings to a name.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_PART = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{UNSPACED}]]"
_WORD = regex.compile(
    rf"""
      [{UNSPACED}\p{{Sc}}] \p{{M}}*            # each such character, or currency sign, is a word
    | (?: (?<!{_PART}|[.-]) -?\.? (?=\d) )?     # -5, .5
      (?: {_PART} | (?<=\d)[.,](?=\d) )+        # 1.10
      (?: [+\#]+ | (?<=\b[a-z]{{1,3}}) -(?![\w-]) )?  # C++, AA-
    """,
    regex.VERSION1 | regex.VERBOSE,
)
# Plain ASCII folds letter for letter. Anything else is folded one visible character at a time.
_PIECE = regex.compile(r"(?P<plain>[ -%'-~\n]+(?![^\x00-\x7f]))|\X")


def _fold(text: str) -> str:
    folded = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", folded).translate(_LETTERS)


def words(text: str) -> tuple[str, ...]:
    """The words of `text`, with case and accents folded and punctuation dropped."""
    return tuple(_WORD.findall(_fold(text)))


def located_words(text: str) -> tuple[tuple[str, ...], list[tuple[int, int]]]:
    """The words of `text`, and the start and end of each in it."""
    folded: list[str] = []
    starts: list[int] = []
    ends: list[int] = []
    for piece in _PIECE.finditer(text):
        start, end = piece.span()
        if piece["plain"]:
            folded.append(piece[0].lower())
            starts += range(start, end)
            ends += range(start + 1, end + 1)
        else:
            folded.append(_fold(piece[0]))
            starts += [start] * len(folded[-1])
            ends += [end] * len(folded[-1])
    found = list(_WORD.finditer("".join(folded)))
    return tuple(w[0] for w in found), [(starts[w.start()], ends[w.end() - 1]) for w in found]


def holds(text: tuple[str, ...], name: tuple[str, ...]) -> bool:
    """Whether a name's words stand together among those of a text."""
    return bool(name) and f" {' '.join(name)} " in f" {' '.join(text)} "


def overlap(first: str, second: str) -> bool:
    """Whether one name stands whole inside the other, as Sudan does in South Sudan."""
    one, other = words(first), words(second)
    return holds(one, other) or holds(other, one)
