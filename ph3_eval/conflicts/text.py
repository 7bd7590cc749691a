"""Text reduced to the words that answers are compared by."""

import unicodedata

import regex

# In other scripts a combining mark is a vowel or a tone, and so part of the word.
_ACCENTS = regex.compile(r"(?<=[\p{Latin}\p{Greek}\p{Arabic}\p{Hebrew}])\p{Mn}+")
# Letters that Unicode does not decompose, and the two that stand for an apostrophe.
_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
    | {"ʻ": "'", "ʼ": "'", "&": " and ", "−": "-"}
)
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = regex.compile(
    rf"[{_UNSPACED}]\p{{M}}*"  # in a script without spaces, each character is a word
    r"|(?:(?<!\S)-(?=\d))?"  # a minus sign
    rf"(?:[[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]|(?<=\d)[.,](?=\d))+[+#]*",  # also 1.10, C++
    regex.VERSION1,
)


def words(text: str) -> tuple[str, ...]:
    """The words of `text`, with case and accents folded and punctuation dropped."""
    folded = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return tuple(_WORD.findall(unicodedata.normalize("NFC", folded).translate(_LETTERS)))


def overlap(first: str, second: str) -> bool:
    """Whether one name stands whole inside the other, as Sudan does in South Sudan."""
    short, long = sorted((f" {' '.join(words(name))} " for name in (first, second)), key=len)
    return short in long
