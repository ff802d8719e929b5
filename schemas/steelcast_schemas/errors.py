"""The error that users are meant to read."""

from steelcast_schemas.notices import Notice


class SteelcastError(ValueError):
    """Something the user can put right. The message is one line: the cause, then the remedy.

    Raise it with a `Notice` if it can reach an alert or a page, where prices may be hidden.
    """

    @property
    def notice(self) -> Notice:
        return Notice.of(self.args[0]).but(severity="serious")
