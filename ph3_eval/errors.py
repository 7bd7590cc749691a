"""The errors that a user can put right."""


class PH3Error(ValueError):
    """Bad input. The message names the cause and the remedy."""


class UnsupportedModelError(PH3Error):
    """The model's structure does not allow a right result."""
