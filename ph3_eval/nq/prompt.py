"""The prompt for a question with passages, shortened where it would not fit."""

from bisect import bisect_left
from collections.abc import Callable, Sequence

from ph3_eval.errors import PH3Error


def ask(question: str) -> str:
    return f"Q: {question.strip().removesuffix('?')}? A:"


def fitted(
    question: str, passages: Sequence[str], relevant: int, fits: Callable[[str], bool]
) -> str:
    """The passages, with the best last, where small models read best, and then the question.

    If that is too long, the passages other than `relevant` are cut to one length.
    """
    split = [passage.split() for passage in passages]

    def prompt(most_words: int) -> str:
        kept = [p if i == relevant else p[:most_words] for i, p in enumerate(split)][::-1]
        return "\n\n".join([*(" ".join(passage) for passage in kept if passage), ask(question)])

    longest = max(map(len, split))
    if fits(whole := prompt(longest)):
        return whole
    too_many = bisect_left(range(longest), True, key=lambda count: not fits(prompt(count)))
    if too_many == 0:
        raise PH3Error(
            f"The question {question!r} and its relevant passage do not fit in the model's "
            "window. Raise max_length, or use shorter passages."
        )
    return prompt(too_many - 1)
