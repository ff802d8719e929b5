"""The error that users are meant to read."""


class SteelcastError(ValueError):
    """Something the user can put right. The message is one line: the cause, then the remedy."""
