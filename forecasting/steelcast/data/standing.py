"""The day of the month on which a table's origins stand, and the curve that they see."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from os import PathLike
from typing import Protocol, runtime_checkable

import numpy as np
import pandas as pd

from steelcast.arrays import Ints
from steelcast.data.history import History
from steelcast.data.quotes import Curve, Quotes, day_numbers
from steelcast.data.vintages import Vintages, last_days, months_of
from steelcast.reading.curve import CurveFile, read_curve
from steelcast.reading.frames import sheets_of
from steelcast.reading.purchases import DailyPrices
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice

# A curve may be saved a few days after the daily prices, and two months after a published index.
_DAYS_AFTER_QUOTES, _MONTHS_AFTER_ORIGIN = 7, 2
# A month's contract may stay on the list until it is settled, early in the next.
_DAYS_TO_SETTLE = 15


@runtime_checkable
class CurveSource(Protocol):
    """A curve kept outside Python, such as in a `steelcast_flows.PriceFile`."""

    def read_curve(self, column: str | None) -> CurveFile: ...


def curve_from(given: object, column: str | None) -> CurveFile | None:
    if given is None or isinstance(given, CurveFile):
        return given
    if isinstance(given, str | PathLike):
        raise SteelcastError("A path is not a curve. Give steelcast_flows.PriceFile(path).")
    if isinstance(given, CurveSource):
        return given.read_curve(column)
    return read_curve(sheets_of(given), today=date.max, column=column)


def with_days(
    history: History, daily: DailyPrices | None, curve: CurveFile | None, day: int | None
) -> History:
    """Every origin on the `day` of the month after it. By default that is where the data end."""
    origin = max(history.times)
    closed = history.times[origin]
    end = closed if daily is None else max(closed, int(day_numbers(daily.days[-1])))
    if daily is not None and (day or end > closed or not daily.purchases):
        history = replace(history, quotes=Quotes.from_file(daily))
        history = replace(history, notices=tuple(map(_as_running, history.notices)))
    if day is not None:
        return with_curve(history.standing_on(day), curve)

    shared = end
    if curve is not None and curve.days is not None and len(curve.days):
        quoted = np.unique(day_numbers(curve.days))
        latest = int(last_days(np.array(origin + _MONTHS_AFTER_ORIGIN)))
        has_record = len(quoted) > 1
        if quoted[-1] <= (end + _DAYS_AFTER_QUOTES if has_record and daily else latest):
            end = max(end, int(quoted[-1]))
            shared = end if has_record else shared
    # Past origins must not be given a whole month of quotes that the newest one lacks.
    if daily is None or months_of(np.array(shared)) <= origin + 1:
        history = history.standing_on(shared - closed)
    return with_curve(replace(history, times={**history.times, origin: end}), curve)


def with_driver_days(history: History, days: Mapping[str, DailyPrices]) -> History:
    """A driver that is dated by day and read ahead is, on each day, its month's mean so far."""
    series = dict(history.series)
    for name in (name for name in days if history.most_ahead.get(name)):
        daily, whole = days[name], series[name]
        known = day_numbers(daily.days)
        sums = pd.DataFrame({"cost": daily.prices * daily.weights, "weight": daily.weights})
        sums = sums.groupby(months_of(known)).cumsum()
        series[name] = Vintages.of(
            np.append(months_of(known), whole.months),
            np.append(sums["cost"] / sums["weight"], whole.values),
            np.append(known, last_days(whole.months)),
        )
    return replace(history, series=series)


def _as_running(notice: Notice) -> Notice:
    """The reader left the month out of its table, but the forecast does use it."""
    if notice.kind != "unfinished":
        return notice
    words = "{month} is unfinished, so it is forecast from its prices so far (see {option})."
    return Notice(notice.kind, words, **notice.values)


def with_curve(history: History, curve: CurveFile | None) -> History:
    if curve is None:
        return history
    days = quoted_on(curve, history.times[max(history.times)])
    notices = (*history.notices, *curve.notices)
    return replace(history, curve=Curve.of(days, curve.months, curve.prices), notices=notices)


def quoted_on(curve: CurveFile, today: int) -> Ints:
    """Each price's day. A strip without a date is of `today`, unless its months are older."""
    if curve.days is not None:
        return day_numbers(curve.days)
    listed_until = int(last_days(curve.months.min())) + _DAYS_TO_SETTLE
    return np.full(len(curve.months), min(today, listed_until))
