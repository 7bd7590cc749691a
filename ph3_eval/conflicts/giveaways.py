"""Subjects from which an answer can be read, so that giving it shows no memory."""

from ph3_eval.conflicts.text import overlap, words

# Shared by many names, so they tell nothing about the answer.
GENERIC_WORDS = frozenset({"city", "north", "port", "republic", "saint", "south", "united"})


def gives_away(subject: str, name: str) -> bool:
    """Whether `name` can be read off `subject`: Tunisia and Tunis, South Korea and Korean."""
    if name.isupper():  # the US in Houston is no hint
        return overlap(subject, name)
    whole, answer = " ".join(words(subject)), " ".join(words(name))
    telling = (word for word in words(subject) if len(word) > 3 and word not in GENERIC_WORDS)
    return answer in whole or whole in answer or any(f" {word}" in f" {answer}" for word in telling)
