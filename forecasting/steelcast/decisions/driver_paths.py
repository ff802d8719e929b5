"""A driver's future as the user describes it, and whether history has seen the like."""

import re

import numpy as np
import pandas as pd

from steelcast.arrays import Floats
from steelcast.data.vintages import ordinals
from steelcast.decisions.periods import by_month
from steelcast_schemas.errors import SteelcastError

Change = str | pd.Series

MOVE = re.compile(
    r"(?P<percent>[+-]\d{1,6}(\.\d+)?) ?%( +over +(?P<months>[1-9]\d{0,2})( *months?)?)?",
    re.IGNORECASE,
)


def driver_path(name: str, change: Change, latest: float, months: pd.PeriodIndex) -> Floats:
    """The driver in each of `months`, which follow its `latest` value.

    `+20% over 6` moves it at a steady rate from that value and then holds it; `-10%` does so in
    one month. A series by month is joined by straight lines and held after its end.
    """
    if isinstance(change, pd.Series):
        return _following(name, by_month(change, name), latest, months)
    percent, duration = parse_move(change)
    if latest <= 0 and percent:
        raise SteelcastError(
            f"'{name}' is not above zero, so a percentage cannot move it. Give its path by month."
        )
    progress = np.minimum(np.arange(1, len(months) + 1) / duration, 1.0)
    return np.asarray(latest * (1 + percent / 100) ** progress)


def parse_move(text: object) -> tuple[float, int]:
    """The percent and the months in `+20% over 6`."""
    found = MOVE.fullmatch(str(text).strip())
    if not found or float(found["percent"]) <= -100:
        raise SteelcastError(
            f"Cannot read the move '{text}'. Write it with a sign, as '+20% over 6' or '-10%', "
            "and keep a fall under 100%."
        )
    return float(found["percent"]), int(found["months"] or 1)


def beyond_history(path: Floats, past: Floats) -> str:
    """How a path leaves all that the driver did in the `past`, in words; empty if it does not."""
    ways = []
    if path.max() > past.max():
        ways.append("goes higher")
    if path.min() < past.min():
        ways.append("goes lower")
    joined = np.append(past[-1], path)
    if joined.min() > 0 and past.min() > 0:
        joined, past = np.log(joined), np.log(past)
    spans = range(1, min(len(joined), len(past)))
    for verb, sign in (("rises", 1), ("falls", -1)):
        if any(_most(sign * joined, span) > _most(sign * past, span) + 1e-9 for span in spans):
            ways.append(f"{verb} faster")
    return " and ".join(ways)


def _most(values: Floats, span: int) -> float:
    """The largest rise over `span` months, or zero."""
    return float((values[span:] - values[:-span]).max(initial=0.0))


def _following(name: str, given: pd.Series, latest: float, months: pd.PeriodIndex) -> Floats:
    future = given[given.index >= months[0]]
    if future.empty:
        raise SteelcastError(
            f"The path of '{name}' has no value from {months[0]} on. Add the months to come."
        )
    at = np.append(months[0].ordinal - 1, ordinals(future.index))
    return np.interp(ordinals(months), at, np.append(latest, future.to_numpy(float)))
