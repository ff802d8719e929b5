"""A price in a local currency: the dollar price's forecast times the exchange rate's.

In logs the two errors add. Both have the shape of a Student t, so half-widths a and b with
correlation r give the product the half-width sqrt(a^2 + b^2 + 2 r a b).
"""

import numpy as np
import pandas as pd

from steelcast.arrays import Floats
from steelcast.data.history import History
from steelcast.engine.combination import PUBLISHED
from steelcast.estimators.exchange import RateForecasts

_ENDS = ["forecast", "lo80", "hi80", "lo95", "hi95"]


def forecast_rate(history: History, horizon: int, origins: pd.PeriodIndex) -> pd.DataFrame:
    """The forecast table of a history whose target is an exchange rate, from each of `origins`."""
    tables = []
    for origin in origins:
        rates = history.snapshot(origin).target
        ends = _rate_ends(rates[-1], RateForecasts.of(rates))[:horizon]
        tables.append(_table(history.target, origin, ends, history.outcomes(origin, horizon)))
    return pd.concat(tables, ignore_index=True)


def _rate_ends(latest: float, expected: RateForecasts) -> Floats:
    """Shape (24, ends)."""
    inner, outer = expected.half_widths[-1]
    reach = np.column_stack([0 * inner, -inner, inner, -outer, outer])
    return np.asarray(latest * np.exp(expected.changes[-1, :, None] + reach))


def _table(name: str, origin: pd.Period, ends: Floats, actual: Floats) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "target": name,
            "model": PUBLISHED,
            "origin": origin,
            "horizon": np.arange(1, len(ends) + 1),
            "month": pd.period_range(origin + 1, periods=len(ends)),
            **dict(zip(_ENDS, ends.T, strict=True)),
            "actual": actual,
        }
    )
