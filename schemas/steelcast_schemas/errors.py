"""The error that users are meant to read."""

from collections.abc import Iterator
from contextlib import contextmanager

from steelcast_schemas.notices import Notice


class SteelcastError(ValueError):
    """Something the user can put right. The message is one line: the cause, then the remedy.

    Raise it with a `Notice` if it can reach an alert or a page, where prices may be hidden.
    """

    @property
    def notice(self) -> Notice:
        return Notice.of(self.args[0]).but(severity="serious")


@contextmanager
def options_as_keywords() -> Iterator[None]:
    """For Python's callers, who write `date_order` where the command line has `--date-order`."""
    try:
        yield
    except SteelcastError as error:
        error.args = (error.notice.with_options("`{}`".format), *error.args[1:])
        raise
