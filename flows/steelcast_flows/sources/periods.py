"""From a service's dates and text to numbers by month."""

from collections.abc import Iterable
from datetime import date

import numpy as np
import pandas as pd

from steelcast.reading.averaging import stops_early
from steelcast.reading.purchases import DailyPrices
from steelcast_flows.sources.results import Download

_MISSING = (None, "", ".", "NaN")


def numbers(texts: Iterable[str | None]) -> list[float]:
    """Missing values become NaN. Anything else that is not a finite number is an error."""
    values = [np.nan if text in _MISSING else float(str(text)) for text in texts]
    if np.isinf(values).any():
        raise ValueError("an infinite value")
    return values


def by_period(labels: Iterable[str], values: Iterable[float]) -> "pd.Series[float]":
    """File `2020-1`, `2020-01`, `2020-Q1` or `2020` under the period's last month."""
    months = pd.PeriodIndex([_last_month(label) for label in labels], freq="M")
    if months.has_duplicates:
        raise ValueError(f"{months[months.duplicated()][0]} appears twice")
    return pd.Series(list(values), months, dtype=float).sort_index()


def _last_month(label: str) -> pd.Period:
    year, _, part = label.partition("-")
    month = 3 * int(part[1:]) if part.startswith("Q") else int(part or 12)
    return pd.Period(date(int(year), month, 1), "M")


def by_day(days: pd.DatetimeIndex, values: list[float], today: date) -> Download:
    """Average daily or weekly values to months, without a last month that is not all there."""
    known = pd.Series(values, days, dtype=float).dropna().sort_index()
    means = known.groupby(pd.DatetimeIndex(known.index).to_period("M")).mean()
    if len(known) and stops_early(known.index.to_numpy("datetime64[D]")):
        means = means.iloc[:-1]
    known = known[known.index <= pd.Timestamp(today)]
    dated = known.index.to_numpy("datetime64[D]")
    daily = DailyPrices(dated, np.asarray(known, dtype=float), np.ones(len(known)), purchases=False)
    return Download(means[means.index < pd.Period(today, "M")], days=daily)
