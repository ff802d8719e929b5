"""From a service's dates and text to numbers by month."""

from collections.abc import Iterable
from datetime import date

import numpy as np
import pandas as pd

_MISSING = (None, "", ".", "NaN")
# A weekend and a public holiday can end a month's trading this many days early.
_LONGEST_BREAK = 4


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


def monthly_means(days: pd.DatetimeIndex, values: list[float], today: date) -> "pd.Series[float]":
    """Average daily or weekly values, without a last month that is not all there yet."""
    known = pd.Series(values, days, dtype=float).dropna().sort_index()
    days = pd.DatetimeIndex(known.index)
    means = known.groupby(days.to_period("M")).mean()
    if len(days) < 2:
        return means.iloc[:0]
    step = max(pd.Timedelta(days=_LONGEST_BREAK), pd.Timedelta(days.diff().median()))
    unfinished = min(pd.Timestamp(today), days[-1] + step).to_period("M")
    return means[means.index < unfinished]
