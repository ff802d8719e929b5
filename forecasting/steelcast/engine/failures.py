"""What is said of members that had no forecast."""

import pandas as pd

from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice


def left_out(member: str, reason: Notice, when: str = "") -> Notice:
    words = "{member} was left out{when}: {reason}."
    return Notice(
        "member_left_out", words, reason.severity, member=member, when=when, reason=reason
    )


def no_forecast(failures: pd.DataFrame) -> SteelcastError:
    """The error for an origin at which every chosen member is among the `failures`."""
    reasons = [*map(left_out, failures["member"], failures["reason"])]
    words = "No member could forecast. {reasons} Choose others."
    return SteelcastError(Notice("no_member", words, reasons=reasons))


def failure_notices(failures: pd.DataFrame) -> list[Notice]:
    notices = []
    for _, rows in failures.groupby(["member", "reason"], sort=False):
        first, last = rows["origin"].iloc[[0, -1]]
        when = first if len(rows) == 1 else f"{len(rows)} origins from {first} to {last}"
        notices.append(left_out(rows["member"].iloc[0], rows["reason"].iloc[0], f" at {when}"))
    return notices
