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
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_PART = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]"
_WORD = regex.compile(
    rf"""
      [{_UNSPACED}\p{{Sc}}] \p{{M}}*            # each such character, or currency sign, is a word
    | (?: (?<!{_PART}|[.-]) -?\.? (?=\d) )?     # -5, .5
      (?: {_PART} | (?<=\d)[.,](?=\d) )+        # 1.10
      (?: [+\#]+ | (?<=\b[a-z]{{1,3}}) -(?![\w-]) )?  # C++, AA-
    """,
    regex.VERSION1 | regex.VERBOSE,
)


def words(text: str) -> tuple[str, ...]:
    """The words of `text`, with case and accents folded and punctuation dropped."""
    folded = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return tuple(_WORD.findall(unicodedata.normalize("NFC", folded).translate(_LETTERS)))


def holds(text: tuple[str, ...], name: tuple[str, ...]) -> bool:
    """Whether a name's words stand together among those of a text."""
    return bool(name) and f" {' '.join(name)} " in f" {' '.join(text)} "


def overlap(first: str, second: str) -> bool:
    """Whether one name stands whole inside the other, as Sudan does in South Sudan."""
    one, other = words(first), words(second)
    return holds(one, other) or holds(other, one)
