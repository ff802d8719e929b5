"""The exchange rate that an origin expects, and its prices in dollars at that rate."""

from dataclasses import replace

import numpy as np
import pandas as pd

from steelcast.arrays import Floats
from steelcast.data.exchange import ExchangeRate
from steelcast.data.head_start import HeadStart, Latest
from steelcast.data.snapshot import Snapshot
from steelcast.data.vintages import ordinals
from steelcast.engine.steps import SAME_PRICE, Steps
from steelcast.estimators.exchange import RateForecasts
from steelcast.sample import HORIZONS, Sample
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice

SIDES = np.array([0, -1, 1, -1, 1])
# No rate moves by this factor in the month after the origin, but a path in another unit does.
_WILD_FACTOR = 3.0


def in_dollars(snapshot: Snapshot) -> Snapshot:
    """What the members see of a price in a local currency."""
    if snapshot.rate is None:
        return snapshot
    dollars = snapshot.target / _rates_paid(snapshot)
    known = snapshot.head_start and _head_start_in_dollars(snapshot.head_start, snapshot)
    return replace(snapshot, target=dollars, rate=None, head_start=known)


def multiplier(snapshot: Snapshot, rates: Floats) -> Floats:
    """What future `rates` (months, ...) multiply the dollar price by.

    That is the rates themselves, but a price that is set in steps feels only those of its resets,
    and the days that are already known feel none.
    """
    if snapshot.rate is None:
        return rates
    if snapshot.head_start and (latest := snapshot.head_start.quotes):
        filled, expected = latest.filled[: len(rates)], _expected(snapshot)[: len(rates)]
        rates = (filled * expected + (1 - filled) * rates.T).T
    return _at_resets(snapshot, rates)


def _at_resets(snapshot: Snapshot, rates: Floats) -> Floats:
    if (steps := local_steps(snapshot)).length == 1:
        return rates
    return np.where(steps.flat(rates) > 0, steps.flat(rates), _rates_paid(snapshot)[-1])


def local_steps(snapshot: Snapshot) -> Steps:
    return Steps.on_the_day(snapshot, Sample.of(snapshot, "none"))


def _rates_paid(snapshot: Snapshot) -> Floats:
    """The rate behind each month's price. A price in steps keeps that of its reset."""
    assert snapshot.rate is not None
    prices, rates = snapshot.target, snapshot.rate[-len(snapshot.target) :]
    if local_steps(snapshot).length == 1:
        return rates
    changed = np.abs(np.diff(prices, prepend=prices[0])) > SAME_PRICE * np.abs(prices)
    return np.asarray(rates[np.maximum.accumulate(changed * np.arange(len(prices)))])


def _expected(snapshot: Snapshot) -> Floats:
    assert snapshot.rate is not None
    return rate_ahead(snapshot, RateForecasts.of(snapshot.rate))[:, 0]


def rate_ahead(snapshot: Snapshot, expected: RateForecasts) -> Floats:
    """Shape (24, 5). It passes through the day's rate, if that is known."""
    assert snapshot.rate is not None
    if not (today := _todays_rate(snapshot)):
        return rate_ends(snapshot.rate[-1], expected)
    # The origin's last day is half of the way to the next month's mean.
    passed = expected.changes[-1, today.lead] * (1 if today.filled.any() else 0.5)
    return rate_ends(today.price * np.exp(-passed), expected)


def _todays_rate(snapshot: Snapshot) -> Latest | None:
    return snapshot.head_start.rate if snapshot.head_start else None


def _head_start_in_dollars(known: HeadStart, snapshot: Snapshot) -> HeadStart:
    """Each price over the rate expected for its month, so that multiplying gives it back."""
    assert snapshot.rate is not None
    rates, latest, strip = _at_resets(snapshot, _expected(snapshot)), known.quotes, known.strip
    today = rates[latest.lead if latest else 0]
    if latest:
        scatter = latest.scatter and latest.scatter / today
        so_far = latest.so_far / rates
        latest = replace(latest, prices=latest.prices / today, so_far=so_far, scatter=scatter)
    if strip:
        strip = replace(strip, quote=strip.quote and strip.quote / today)
        # A curve is in dollars, unless its level is nearer to the local price's.
        first, local = strip.prices[~np.isnan(strip.prices)][0], snapshot.target[-1]
        if first * local > 0 and abs(np.log(first / local)) < abs(np.log(first * today / local)):
            past = np.append(np.full(len(strip.nearest), np.nan), snapshot.rate)
            nearest = strip.nearest / past[-len(strip.nearest) :]
            strip = replace(strip, prices=strip.prices / rates, nearest=nearest)
        elif strip.quote and latest and not (known.rate and known.rate.day >= latest.day):
            # The quote holds a newer rate than any that is known, so the curve starts at it.
            strip = replace(strip, quote=float(first))
    return replace(known, quotes=latest, strip=strip)


def rate_ends(latest: float, expected: RateForecasts) -> Floats:
    """Shape (24, 5)."""
    reach = SIDES * expected.half_widths[-1, [0, 0, 0, 1, 1]].T
    return np.asarray(latest * np.exp(expected.changes[-1, :, None] + reach))


def own_path(exchange: ExchangeRate, snapshot: Snapshot) -> Floats | None:
    """The user's months, joined by straight lines from the last rate and held after their end."""
    future = pd.Series(exchange.path, dtype=float).sort_index()
    if future.empty or future.index[-1] <= snapshot.origin or snapshot.rate is None:
        return None
    future, latest = future[future.index > snapshot.origin], snapshot.rate[-1]
    ahead = np.append(0, ordinals(future.index) - snapshot.origin.ordinal)
    if abs(np.log(future.iloc[0] / latest)) > np.log(_WILD_FACTOR) * max(1, ahead[1] / 12):
        words = (
            "Your path has {subject} at {rate:g} in {month}, but it is {latest:g} now. Give the "
            "path in the same unit: your currency for one dollar."
        )
        given = {"rate": future.iloc[0], "month": future.index[0], "latest": latest}
        raise SteelcastError(Notice("wild_rate_path", words, subject=exchange.name, **given))
    if (today := _todays_rate(snapshot)) and today.lead + 1 < ahead[1]:
        ahead[0], latest = (today.lead + 1) * today.filled.any(), today.price
    return np.interp(HORIZONS, ahead, np.append(latest, future))
