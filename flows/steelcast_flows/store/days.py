"""The archive's prices by day: a target's quotes or purchases, and its curve.

Twenty years of a curve are 80,000 prices, which every run reads. So what one run adds to a series
is stored as one block of packed rows. As with months, a later row revises, and NaN withdraws.
"""

from collections.abc import Mapping
from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray

from steelcast.arrays import Ints
from steelcast.data.quotes import Curve, Quotes, day_numbers
from steelcast.data.standing import quoted_on
from steelcast.data.vintages import day_number
from steelcast.reading.curve import CurveFile
from steelcast.reading.purchases import DailyPrices

# This is a stored format: a change needs a migration. `month` is a curve's delivery, or else 0.
_ROW = np.dtype(
    [
        *((name, "<i4") for name in ("day", "month", "known")),
        *((name, "<f8") for name in ("value", "weight")),
        ("purchase", "?"),
    ]
)
_MONTHS_A_DAY = 1 << 16

DayRows = NDArray[Any]
"""Rows in the order in which they became known. Days and months count from the start of 1970."""
Days = Mapping[str, DayRows]
"""By series."""

NO_DAYS: DayRows = np.zeros(0, _ROW)


def unpacked(stored: bytes) -> DayRows:
    """A block that was cut short gives its whole rows, and `verify` finds the loss."""
    return np.frombuffer(stored, _ROW, len(stored) // _ROW.itemsize)


def standing_days(rows: DayRows, on: date = date.max) -> DayRows:
    """Each day's last word on that date, in order of day and delivery."""
    newest_first = rows[rows["known"] <= day_number(on)][::-1]
    last_words: DayRows = newest_first[np.unique(_keys(newest_first), return_index=True)[1]]
    return last_words[~np.isnan(last_words["value"])]


def assumed_days(rows: DayRows, delay_days: int, seen: date) -> DayRows:
    """Each known after its delay, and no later than `seen`."""
    return _with(rows, known=np.minimum(rows["day"] + delay_days, day_number(seen)))


def new_quotes(
    stored: DayRows, fetched: DailyPrices | None, delay_days: int, as_of: date, today: date
) -> DayRows:
    """What to append. `fetched` is the whole history, so a day that it lacks is withdrawn."""
    rows = NO_DAYS
    if fetched is not None:
        columns = {"value": fetched.prices, "weight": fetched.weights}
        rows = _rows(day_numbers(fetched.days), purchase=fetched.purchases, **columns)
    rows, before = assumed_days(rows, delay_days, today), standing_days(stored)
    rows = rows[(rows["known"] <= day_number(as_of)) | np.isin(rows["day"], before["day"])]
    return _changes(before, rows, as_of) if len(stored) else rows


def new_curve(stored: DayRows, fetched: CurveFile, as_of: date) -> DayRows:
    """What to append. A day that the file no longer holds stays, which is how a record grows."""
    before = standing_days(stored)
    days = quoted_on(fetched, day_number(as_of))
    rows = standing_days(_rows(days, month=fetched.months, value=fetched.prices, known=days), as_of)
    # Its first months may have passed, and `M01` is another month by now. Its prices tell a strip.
    if fetched.days is None and np.array_equal(
        newest_day(before)["value"][-len(rows) :], rows["value"]
    ):
        return NO_DAYS
    return _changes(before[np.isin(before["day"], days)], rows, as_of) if len(stored) else rows


def newest_day(rows: DayRows) -> DayRows:
    newest: DayRows = rows[rows["day"] == rows["day"].max(initial=0)]
    return newest


def as_quotes(rows: DayRows) -> Quotes | None:
    if not len(standing := standing_days(rows)):
        return None
    days, known = rows["day"].astype(np.int64), rows["known"].astype(np.int64)
    purchases = bool(standing["purchase"][-1])
    return Quotes.of(days, rows["value"], rows["weight"], known, purchases=purchases)


def as_curve(rows: DayRows) -> Curve | None:
    days, known = rows["day"].astype(np.int64), rows["known"].astype(np.int64)
    return Curve.of(days, rows["month"], rows["value"], known) if len(rows) else None


def carried(rows: DayRows, to: DayRows) -> DayRows:
    """A curve whose newest prices were quoted again, unchanged, on the last day of another."""
    if not len(to):
        return rows
    day = to["day"].max()
    return np.concatenate([rows, _with(newest_day(standing_days(rows)), day=day, known=day)])


def same_prices(one: DayRows, other: DayRows) -> bool:
    """Whenever they became known."""
    return _with(one, known=0).tobytes() == _with(other, known=0).tobytes()


def _changes(before: DayRows, now: DayRows, as_of: date) -> DayRows:
    _, old, new = np.intersect1d(_keys(before), _keys(now), assume_unique=True, return_indices=True)
    # A sum in another order differs in its last digit, and is no revision.
    same = before["purchase"][old] == now["purchase"][new]
    for name in ("value", "weight"):
        same &= np.isclose(before[name][old], now[name][new], rtol=1e-12, atol=0)
    rows = np.concatenate([np.delete(now, new[same]), _with(np.delete(before, old), value=np.nan)])
    return _with(rows, known=day_number(as_of))


def _keys(rows: DayRows) -> Ints:
    return np.asarray(rows["day"].astype(np.int64) * _MONTHS_A_DAY + rows["month"])


def _rows(days: Ints, **columns: Any) -> DayRows:
    return _with(np.zeros(len(days), _ROW), day=days, **columns)


def _with(rows: DayRows, **columns: Any) -> DayRows:
    rows = rows.copy()
    for name, values in columns.items():
        rows[name] = values
    return rows
