"""The forecast change, split into parts that add up to it.

Members are combined on the model's scale, so the parts are measured there. Each is then given its
share of the change in price: part * (forecast - latest) / (g(forecast) - g(latest)), with g the
transform. This is the logarithmic mean Divisia split, which leaves no remainder.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from steelcast.data.snapshot import Snapshot
from steelcast.engine.combination import PUBLISHED
from steelcast.fitted import FittedForecast
from steelcast.sample import to_model_scale

RECENT_MONTHS = 6
EXCHANGE_RATE = "exchange rate"


def by_member(outlook: FittedForecast) -> pd.DataFrame:
    """Month by member, in price units: the member's own change times its weight.

    A combination with an intercept has the column `constant` too, and a price in a local currency
    has `exchange rate`.
    """
    dollars = outlook.in_dollars
    parts = _at_todays_rate(dollars.weighted(_changes(dollars)), outlook)
    return _in_prices(parts.assign(**_of_the_rate(outlook)), outlook)


def by_driver(outlook: FittedForecast) -> tuple[pd.DataFrame, pd.Series]:
    """Month by driver, in price units, and the rest of the change, by month.

    A driver's part is what the forecast loses if that driver had stood still for the last
    `RECENT_MONTHS`. The rest comes from the price's own history and the drivers' earlier moves.
    """
    whole = _changes(outlook)[PUBLISHED]
    parts = pd.DataFrame(
        {
            name: whole - _changes(outlook, _stilled(outlook.snapshot, column))[PUBLISHED]
            for column, name in enumerate(outlook.snapshot.driver_names)
        },
        index=whole.index,
    )
    parts = parts.assign(**_of_the_rate(outlook))
    rest = (whole - parts.sum(axis="columns")).to_frame()
    return _in_prices(parts, outlook), _in_prices(rest, outlook).iloc[:, 0]


def _of_the_rate(outlook: FittedForecast) -> dict[str, pd.Series]:
    """The change that the dollar price does not make, if there is an exchange rate."""
    if outlook.in_dollars is outlook:
        return {}
    in_dollars = _at_todays_rate(_changes(outlook.in_dollars), outlook)
    return {EXCHANGE_RATE: _changes(outlook)[PUBLISHED] - in_dollars[PUBLISHED]}


def _at_todays_rate(changes: pd.DataFrame, outlook: FittedForecast) -> pd.DataFrame:
    local, dollars = outlook.snapshot.target[-1], outlook.in_dollars.snapshot.target[-1]
    return changes * (local / dollars if outlook.settings.transform != "log" and dollars else 1)


def _stilled(snapshot: Snapshot, column: int) -> Snapshot:
    drivers = snapshot.drivers.copy()
    drivers[-RECENT_MONTHS:, column] = drivers[-RECENT_MONTHS - 1, column]
    if newest := snapshot.newest:
        newest = replace(newest, ahead=newest.ahead.copy())
        newest.ahead[:, column] = drivers[-1, column]
    return replace(snapshot, drivers=drivers, newest=newest)


def _changes(outlook: FittedForecast, snapshot: Snapshot | None = None) -> pd.DataFrame:
    prices, transform = outlook.predict(snapshot), outlook.settings.transform
    latest = to_model_scale(outlook.snapshot.target[-1:], transform)
    changes = to_model_scale(prices.to_numpy(), transform) - latest
    return pd.DataFrame(changes, index=prices.index, columns=prices.columns)


def _in_prices(parts: pd.DataFrame, outlook: FittedForecast) -> pd.DataFrame:
    if outlook.settings.transform != "log":
        return parts
    whole = _changes(outlook)[PUBLISHED].to_numpy()
    slope = np.divide(np.expm1(whole), whole, out=np.ones_like(whole), where=whole != 0)
    return parts.mul(outlook.snapshot.target[-1] * slope, axis="index")
