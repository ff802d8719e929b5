"""Newly quoted prices that are more likely a typo than a market. A forecast starts from them."""

import numpy as np

from steelcast.arrays import Floats, Ints
from steelcast.data.slips import first_few
from steelcast_schemas.notices import Notice

# A leap is a move of 25% plus the largest of some five years, and any fivefold one.
_ORDINARY, _ANOTHER_UNIT = np.log(1.25), np.log(5.0)
_MOVES_COMPARED, _QUOTES_BEFORE = 1250, 3
_LONG_GAP_DAYS = 30
_ALONG_A_CURVE = np.log(1.6)


def quote_leaps(name: str, days: Ints, prices: Floats, new: Ints) -> list[Notice]:
    """Of the quotes at the positions `new`. One that is near a recent quote is no leap."""
    if (prices[-_MOVES_COMPARED:] <= 0).any():  # A margin or a rate, whose ratios mean nothing.
        return []
    found = []
    with np.errstate(invalid="ignore", divide="ignore"):
        logs = np.log(prices)
    for at in new[new > _QUOTES_BEFORE]:
        moves = np.abs(np.diff(logs[max(0, at - _MOVES_COMPARED) : at]))
        waited = np.sqrt(max(1, (days[at] - days[at - 1]) / _LONG_GAP_DAYS))
        limit = min((_ORDINARY + moves[moves < _ORDINARY].max(initial=0)) * waited, _ANOTHER_UNIT)
        # A series that often leaps is wild, and not mistyped.
        limit = max(limit, 2 * np.quantile(moves, 0.98, method="lower"))
        if np.abs(logs[at] - logs[at - _QUOTES_BEFORE : at]).min() > limit:
            words = "'{subject}' is {value:g} on {day}, after {usual:g}: a typo, or another unit?"
            values = {"value": prices[at], "usual": prices[at - 1], "day": _day(days[at])}
            found.append(Notice("slip", words, "serious", name, **values))
    return first_few(found)


def curve_leaps(name: str, days: Ints, months: Ints, prices: Floats) -> list[Notice]:
    """Of the newest strip, beside its own other months and the strip before it."""
    newest = days == days.max()
    before = days == days[~newest].max(initial=-1)
    strip, day = prices[newest], _day(days.max())
    if (prices[newest | before] <= 0).any():
        return []
    if before.any():
        value, usual = np.median(strip), np.median(prices[before])
        if abs(np.log(value / usual)) > _ALONG_A_CURVE:
            words = "'{subject}' is near {value:g} on {day}, after {usual:g}: another unit?"
            return [Notice("slip", words, "serious", name, value=value, usual=usual, day=day)]
    steps = np.flatnonzero(np.abs(np.diff(np.log(strip))) > _ALONG_A_CURVE)
    words = "On {day}, '{subject}' goes from {usual:g} to {value:g} for {month}: a typo?"
    return [
        Notice(
            "slip",
            words,
            "serious",
            name,
            day=day,
            usual=strip[at],
            value=strip[at + 1],
            month=np.datetime64(int(months[newest][at + 1]), "M"),
        )
        for at in steps[:1]
    ]


def _day(number: int) -> np.datetime64:
    return np.datetime64(int(number), "D")
