"""Counting the replies that were left unfinished, and withholding rates that rest on too few."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

# Metrics that say how much was scored. They stay when the rates are withheld.
COVERAGE = ("known", "unfinished", "unfinished_closed_book")


@dataclass(frozen=True)
class Completeness:
    unfinished: int = 0
    replies: int = 0
    unfinished_closed_book: int = 0
    closed_book_replies: int = 0

    @classmethod
    def of(cls, verdicts: Iterable[tuple[bool, str]]) -> Self:
        """From each reply's verdict, and whether its prompt was closed-book."""
        every = [each for each in verdicts if each[1] != "unscored"]
        lost, whole = Counter(every), Counter(is_closed for is_closed, _ in every)
        return cls(lost[False, "unfinished"], whole[False], lost[True, "unfinished"], whole[True])

    @property
    def is_enough(self) -> bool:
        return (
            2 * self.unfinished <= self.replies
            and 2 * self.unfinished_closed_book <= self.closed_book_replies
        )

    def kept(self, scores: dict[str, Any]) -> dict[str, Any]:
        return {name: v for name, v in scores.items() if self.is_enough or name in COVERAGE}

    def advice(self) -> str:
        counts = [
            f"{lost} of {whole} {kind}"
            for lost, whole, kind in (
                (self.unfinished_closed_book, self.closed_book_replies, "closed-book replies"),
                (self.unfinished, self.replies, "replies"),
            )
            if lost
        ]
        return (
            f"{' and '.join(counts)} were empty or ended before an answer, so there is no rate. "
            "Allow more tokens with --gen_kwargs max_gen_toks=N. For a chat model, add "
            "--apply_chat_template; for one that thinks, enable_thinking=False may help."
        )
