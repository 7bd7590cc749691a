"""A model's output, reduced to the part that is its reply."""


class Cut(str):
    """An output that the token limit ended, from a model that would have stopped by itself."""


class RunOn(Cut):
    """A base model's output. It fills the token limit whether or not its answer is complete."""
