"""The thought that a reasoning model writes before its reply."""

from collections.abc import Iterator

import regex

_TAGS = ("think", "thinking", "thought", "reasoning", "seed:think", "longcat_think", "mm:think")
_TAGGED = (
    *((f"<{tag}>", f"</{tag}>") for tag in _TAGS),
    ("[THINK]", "[/THINK]"),  # Magistral
    ("◁think▷", "◁/think▷"),  # Kimi
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),  # Command A
    ("<|inner_prefix|>", "<|inner_suffix|>"),  # Apertus
    ("<|channel|>analysis<|message|>", "<|channel|>final<|message|>"),  # gpt-oss
    ("<|channel>thought", "<channel|>"),  # Gemma 4
)
THOUGHT_MARKERS: tuple[tuple[str, str], ...] = (*_TAGGED, ("analysis", "assistantfinal"))
"""Opening and closing markers. The last pair is gpt-oss's, decoded without special tokens."""

# A channel's bare name is an ordinary word, so it is a marker only at the very start. Without its
# special tokens Gemma 4's thought has no visible end, and so stays open.
_MARKER = regex.compile(
    r"""(?P<opens> \L<opening> | \A\s?analysis(?=[^\s\p{Ll}.,:;!?]) | \Athought\n )
        | \L<closing> | \A\s?final(?=[\p{Lu}*])""",
    regex.VERBOSE,
    opening=[opening for opening, _ in _TAGGED],
    closing=[closing for _, closing in THOUGHT_MARKERS],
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


def in_thought(output: str) -> bool:
    """Whether a thought was opened and not closed."""
    markers = list(_MARKER.finditer(output))
    return bool(markers and markers[-1]["opens"])


def opens_thought(prompt: str) -> str | None:
    """The opening marker, if a rendered chat prompt ends inside an open thought."""
    at, opening = max((prompt.rfind(opening), opening) for opening, _ in _TAGGED)
    # A system prompt or a passage may speak of a marker, but then a turn's markers come after it.
    return opening if at >= 0 and not _MARKUP.search(prompt, at + len(opening)) else None
