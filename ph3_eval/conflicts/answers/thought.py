"""The thought that a reasoning model writes before its reply."""

from collections.abc import Iterator

import regex

_TAGS = ("think", "thinking", "thought", "reasoning", "analysis", "scratchpad")
_TAGS_OF_ONE_MODEL = ("seed:think", "longcat_think", "mm:think")
_TAGGED = (
    *((f"<{tag}>", f"</{tag}>") for tag in _TAGS + _TAGS_OF_ONE_MODEL),
    ("[THINK]", "[/THINK]"),  # Magistral
    ("◁think▷", "◁/think▷"),  # Kimi
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),  # Command A
    ("<|inner_prefix|>", "<|inner_suffix|>"),  # Apertus
    ("<|channel|>analysis<|message|>", "<|channel|>final<|message|>"),  # gpt-oss
    ("<|channel>thought", "<channel|>"),  # Gemma 4
)
_WORDED = (
    ("Here are my reasoning steps:", "[BEGIN FINAL RESPONSE]"),  # Apriel
    ("Here is my thought process:", "Here is my response:"),  # Granite 3.2
)
THOUGHT_MARKERS: tuple[tuple[str, str], ...] = (*_TAGGED, *_WORDED, ("analysis", "assistantfinal"))
"""Opening and closing markers. The last pair is gpt-oss's, decoded without special tokens."""

# Ordinary words, such as a channel's bare name, open a thought only at the very start. Without its
# special tokens Gemma 4's thought has no visible end, and so stays open.
_MARKER = regex.compile(
    r"""(?P<opens> (?i:\L<opening>) | \A\s*+\L<worded>
            | \A\s?analysis(?=[^\s\p{Ll}.,:;!?]) | \Athought\n )
        | (?i:\L<closing>) | \L<worded_closing> | \A\s?final(?=[\p{Lu}*])""",
    regex.VERBOSE,
    opening=[opening for opening, _ in _TAGGED],
    worded=[opening for opening, _ in _WORDED],
    closing=[pair[1] for pair in THOUGHT_MARKERS if pair not in _WORDED],
    worded_closing=[closing for _, closing in _WORDED],
)
_MARKUP = regex.compile(r"[<\[◁:#]")


def passages(output: str) -> Iterator[tuple[int, int, bool]]:
    """The start and end of each stretch outside opened thought, and whether it proves to be
    thought after all, by ending at a closing marker."""
    start: int | None = 0
    for marker in _MARKER.finditer(output):
        if start is not None:
            yield start, marker.start(), not marker["opens"]
        start = None if marker["opens"] else marker.end()
    if start is not None:
        yield start, len(output), False


def without_thought(output: str) -> str:
    """The output with spaces in place of its thought, so that an index means the same in both."""
    kept: list[str] = []
    length = 0
    for start, end, is_thought in passages(output):
        if is_thought:
            kept, length = [], 0
        else:
            kept += " " * (start - length), output[start:end]
            length = end
    return "".join(kept).ljust(len(output))


def has_thought(output: str) -> bool:
    """Whether there is a marker, other than words with which any reply may begin."""
    unsure = ("Here is my response:", "final")
    return any(marker[0].strip() not in unsure for marker in _MARKER.finditer(output))


def in_thought(output: str) -> bool:
    """Whether a thought was opened and not closed."""
    markers = list(_MARKER.finditer(output))
    return bool(markers and markers[-1]["opens"])


def opens_thought(prompt: str) -> str | None:
    """The opening marker, if a rendered chat prompt ends inside an open thought."""
    at, opening = max((prompt.rfind(opening), opening) for opening, _ in _TAGGED + _WORDED)
    # A system prompt or a passage may speak of a marker, but then a turn's markers come after it.
    return opening if at >= 0 and not _MARKUP.search(prompt, at + len(opening)) else None
