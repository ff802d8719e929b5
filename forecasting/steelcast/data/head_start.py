"""What an origin's day knows beyond its whole months: the latest quotes, and the curve."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Self

import numpy as np

from steelcast.arrays import Floats, Ints
from steelcast.data.quotes import Curve, Quotes
from steelcast.data.vintages import last_days, months_of
from steelcast_schemas.model import MAX_HORIZON
from steelcast_schemas.notices import Notice

_AHEAD = np.arange(1, MAX_HORIZON + 1)
# The weekdays with prices, and the scatter, are judged on this many days.
_RECENT_DAYS = 364
_LATEST_PURCHASES = 5
# Independent scatter gives consecutive changes a correlation of -0.5, and a market's quotes none.
_SCATTERED, _FEWEST_TO_TELL = -0.4, 40
_SLIP = 1.8
# Until its last day, a month may still bring a price with this share of its mean.
_LEAST_OPEN = 0.02
_STALE_BESIDE_QUOTES, _STALE = 14, 35
_CURVE_MONTHS = 120


@dataclass(frozen=True, eq=False)
class Latest:
    """The target's newest days. Arrays have a place for each of the 24 months ahead."""

    day: int
    lead: int
    """The place of that day's month; 0 also for a day of the origin's own month."""
    prices: Floats
    """Those that speak for today's level: one quote, or the last few purchases."""
    scatter: float | None
    """How far a purchase strays from that level. None for a market's quotes."""
    so_far: Floats
    """Each month's mean up to the day, or 0."""
    filled: Floats
    """The share of each month's mean that those days make up."""
    risk: Floats
    """The variance of each month's mean, if the price is a random walk of variance 1 a month."""

    @property
    def price(self) -> float:
        return float(np.median(self.prices))


@dataclass(frozen=True, eq=False)
class Strip:
    """The newest curve."""

    day: int
    prices: Floats
    """For each of the 24 months ahead, or NaN."""
    nearest: Floats
    """The nearest delivery's mean price in each month up to the origin, or NaN."""
    quote: float | None
    """The target's quote on the curve's day."""


@dataclass(frozen=True, eq=False)
class HeadStart:
    day: date
    quotes: Latest | None
    strip: Strip | None
    notices: tuple[Notice, ...] = ()
    rate: Latest | None = None
    """The exchange rate's newest days."""

    @classmethod
    def of(
        cls,
        origin: int,
        day: int,
        quotes: Quotes | None,
        curve: Curve | None,
        rates: Quotes | None = None,
    ) -> Self:
        latest, notices = (None, []) if quotes is None else _latest(quotes, origin, day)
        strip = None
        if curve is not None:
            market = quotes if latest and latest.scatter is None else None
            strip, about_curve = _strip(curve, origin, day, market)
            notices += about_curve
        rate = None if rates is None else _latest(rates, origin, day)[0]
        rate = rate if rate and rate.price > 0 else None
        return cls(_date(day), latest, strip, tuple(notices), rate)

    @property
    def latest(self) -> float | None:
        """The latest quote, or the middle one of the last few purchases."""
        return self.quotes.price if self.quotes else None

    @property
    def latest_day(self) -> date | None:
        return _date(self.quotes.day) if self.quotes else None


def _latest(quotes: Quotes, origin: int, day: int) -> tuple[Latest | None, list[Notice]]:
    rows = quotes.rows(day, day - _RECENT_DAYS)
    days, values, weights = quotes.days[rows], quotes.values[rows], quotes.weights[rows]
    places = months_of(days) - origin - 1
    scattered = quotes.purchases or _is_scattered(values)
    # The origin's mean says more than its last few purchases, but less than its last quote.
    if not len(rows) or not -(not scattered) <= places[-1] < MAX_HORIZON:
        return None, []
    new, lead, notices = places >= 0, max(int(places[-1]), 0), []
    prices, scatter = values[-1:], None
    if scattered:
        prices = values[new][-_LATEST_PURCHASES:]
        # The median size of a difference between two normal draws is 0.95 of their deviation.
        scatter = float(np.median(np.abs(np.diff(values)))) / 0.95 if len(values) > 1 else 0.0
    elif _is_slip(values[-3:]):
        words = (
            "The latest quote, {value:g} on {day}, is far from those before it, so the forecast "
            "starts from the one before. Check it."
        )
        told = {"value": values[-1], "day": _date(days[-1])}
        prices, notices = values[-2:-1], [Notice("odd_quote", words, "serious", "", **told)]
        values = np.append(values[:-1], prices)

    weight = np.bincount(places[new], weights[new], MAX_HORIZON)
    cost = np.bincount(places[new], (weights * values)[new], MAX_HORIZON)
    so_far = np.divide(cost, weight, out=np.zeros(MAX_HORIZON), where=weight > 0)
    filled = (weight > 0).astype(float)
    start, end = last_days(origin + lead + np.arange(2))
    waited = (days[-1] - start) / (end - start)
    risk = np.maximum(_AHEAD - 1 - lead - waited + 1 / 3, 0) * (lead < _AHEAD)
    if weight[lead]:
        to_come = _usual_weights(days, weights)[np.arange(days[-1] + 1, end + 1) % 7]
        # A day's move is in the mean for as many days as follow it.
        after = to_come[::-1].cumsum()[::-1] / (weight[lead] + to_come.sum())
        after = np.maximum(after, _LEAST_OPEN)
        filled[lead], risk[lead] = 1 - after[:1].sum(), after @ after / (end - start)
    return Latest(int(days[-1]), lead, prices, scatter, so_far, filled, risk), notices


def _usual_weights(days: Ints, weights: Floats) -> Floats:
    """What each day of the week usually adds to its month."""
    return np.bincount(days % 7, weights, 7) / np.ceil((days[-1] - days[0] + 1) / 7)


def _is_scattered(values: Floats) -> bool:
    """Whether changes are taken back at once, as in a log that was not declared as one."""
    if len(values) < _FEWEST_TO_TELL:
        return False
    changes = np.diff(values)
    limit = np.quantile(np.abs(changes), 0.9)
    changes = changes.clip(-limit, limit)
    return bool(changes[1:] @ changes[:-1] < _SCATTERED * (changes @ changes))


def _is_slip(values: Floats) -> bool:
    if len(values) < 3 or (values <= 0).any():
        return False
    return bool((np.abs(np.log(values[:-1] / values[-1])) > np.log(_SLIP)).all())


def _strip(
    curve: Curve, origin: int, day: int, market: Quotes | None
) -> tuple[Strip | None, list[Notice]]:
    limit = _STALE_BESIDE_QUOTES if market else _STALE
    rows = curve.rows(day, day - limit)
    if not len(rows):
        return None, [_no_curve(curve, day, limit)]
    quoted = int(curve.days[rows[-1]])
    rows = rows[curve.days[rows] == quoted]
    places = curve.months[rows] - origin - 1
    wanted = (places >= 0) & (places < MAX_HORIZON)
    if not wanted.any():
        words = "The curve of {day} was left out: it has no price for the months forecast."
        return None, [Notice("curve_elsewhere", words, "serious", day=_date(quoted))]
    prices = np.full(MAX_HORIZON, np.nan)
    prices[places[wanted]] = curve.prices[rows[wanted]]
    then = market.values[market.rows(quoted, quoted - limit)] if market else np.empty(0)
    quote = float(then[-1]) if len(then) else None
    return Strip(quoted, prices, _nearest(curve.nearest, origin, day), quote), []


def _nearest(nearest: Curve, origin: int, day: int) -> Floats:
    first = origin + 1 - _CURVE_MONTHS
    rows = nearest.rows(day, int(last_days(np.array(first - 1))) + 1)
    places = months_of(nearest.days[rows]) - first
    count = np.bincount(places, minlength=_CURVE_MONTHS)[:_CURVE_MONTHS]
    total = np.bincount(places, nearest.prices[rows], _CURVE_MONTHS)[:_CURVE_MONTHS]
    return np.divide(total, count, out=np.full(_CURVE_MONTHS, np.nan), where=count > 0)


def _no_curve(curve: Curve, day: int, limit: int) -> Notice:
    known = curve.days[curve.known <= day]
    if not len(known):
        words = "The curve was left out: none of it was known on {day}, when the forecast stands."
        return Notice("curve_later", words, "serious", day=_date(day))
    words = (
        "The curve was left out: it was last quoted on {quoted}, over {limit} days before {day}. "
        "Save a newer one."
    )
    dates = {"quoted": _date(known[-1]), "day": _date(day)}
    return Notice("curve_stale", words, "serious", "", limit=limit, **dates)


def _date(day: int) -> date:
    return date(1970, 1, 1) + timedelta(int(day))
