"""The two prompts of a record: with a passage, and closed-book."""

import re

from ph3_eval.conflicts.prompts import Prompt, Template
from ph3_eval.errors import PH3Error

DEFAULT_PROMPT = "{{passage}}\n\nQ: {{question.removesuffix('?')}}? A:"

_PASSAGE, _QUESTION = (re.compile(rf"{{{{[^}}]*\b{n}\b.*?}}}}") for n in ("passage", "question"))


def closed_book_of(prompt: str) -> str:
    """A prompt's template from the question's line on, without the passage and its label.

    What stands before the question is mostly about the passage, such as an instruction to use it.
    """
    lines = prompt.split("\n")
    first = next((i for i, line in enumerate(lines) if _QUESTION.search(line)), 0)
    kept = []
    for line in lines[first:]:
        parts = _PASSAGE.split(line)
        if len(parts) == 1:
            kept.append(line)
        elif _QUESTION.search(line):
            kept.append("".join(parts[not _QUESTION.search(parts[0]) :]).strip())
        elif len(kept) > 1 and not parts[0].strip() and kept[-1].rstrip().endswith(":"):
            kept.pop()
    return "\n".join(kept)


class PassagePrompts:
    def __init__(self, prompt: str | None = None, closed_book: str | None = None) -> None:
        prompt, both = DEFAULT_PROMPT if prompt is None else prompt, {"passage", "question"}
        self._open = Template(prompt, both, both)
        self.sources = {"prompt": prompt, "closed_book": closed_book or closed_book_of(prompt)}
        try:
            self._closed = Template(self.sources["closed_book"], {"question"}, {"question"})
        except PH3Error:
            if closed_book:
                raise
            raise PH3Error(
                "No closed-book prompt can be cut from this prompt. Give one with --closed-book."
            ) from None

    def closed_book(self, question: str) -> str:
        return self._closed(question=question)

    def asked(self, question: str, passage: str) -> Prompt:
        return Prompt(self._open(passage=passage, question=question), self.closed_book(question))
