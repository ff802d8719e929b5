"""The months that a budget covers, and the tonnes planned for each."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from steelcast.reading.frames import sheets_of
from steelcast.reading.reader import read_plain
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.model import MAX_HORIZON

Tonnes = float | Sequence[float] | pd.Series

_NEXT = {"next-quarter": "Q", "next-year": "Y"}
_PERIOD = re.compile(r"[12]\d{3}(-?Q[1-4]|-(0[1-9]|1[0-2]))?", re.IGNORECASE)


def months_of(period: str, origin: pd.Period) -> pd.PeriodIndex:
    """The months of `2027`, `2027Q1`, `2027-04`, `FIRST:LAST`, `next-quarter` or `next-year`.

    The next quarter or year is the first that begins after the origin.
    """
    ends = [end.strip() for end in period.split(":")]
    if period in _NEXT:
        first = last = origin.asfreq(_NEXT[period]) + 1
    elif len(ends) <= 2 and all(map(_PERIOD.fullmatch, ends)):
        first, last = pd.Period(ends[0]), pd.Period(ends[-1])
    else:
        raise SteelcastError(
            f"'{period}' is not a period. "
            "Write 2027, 2027Q1, 2027-04:2028-03, next-quarter or next-year."
        )
    months = pd.period_range(first.asfreq("M", "start"), last.asfreq("M", "end"))
    if months.empty:
        raise SteelcastError(f"The period {period} ends before it starts. Swap its ends.")
    return months


def purchase_plan(period: str | None, tonnes: Tonnes | None, origin: pd.Period) -> pd.Series:
    """Tonnes by month: one a month if none are given.

    Without a period, a series of tonnes by month sets its own, and anything else is for next year.
    """
    if isinstance(tonnes, pd.Series):
        tonnes = by_month(tonnes, "tonnes")
    if period is None and isinstance(tonnes, pd.Series) and len(tonnes):
        months = pd.period_range(tonnes.index[0], tonnes.index[-1])
    else:
        months = months_of(str(period or "next-year"), origin)
    if months[-1] > origin + MAX_HORIZON:
        raise SteelcastError(
            f"The period ends in {months[-1]}, more than {MAX_HORIZON} months after the last "
            f"known price ({origin}). End it by {origin + MAX_HORIZON}."
        )

    if isinstance(tonnes, pd.Series):
        plan = tonnes.reindex(months).astype(float)
        if plan.isna().any():
            raise SteelcastError(
                f"The plan has no tonnes for {months[plan.isna()][0]}. "
                "Give every month of the period, with 0 where you buy nothing."
            )
    else:
        amounts = np.atleast_1d(np.asarray(1.0 if tonnes is None else tonnes, dtype=float))
        if len(amounts) not in (1, len(months)):
            raise SteelcastError(
                f"There are {len(amounts)} tonnages for {len(months)} months. "
                "Give one for each month, or a single one for all."
            )
        plan = pd.Series(np.resize(amounts, len(months)), index=months)
    if not (np.isfinite(plan).all() and plan.min() >= 0 and plan.max() > 0):
        raise SteelcastError("The tonnes are negative, missing or all zero. Correct the plan.")
    return plan


def horizon_for(period: str | None, tonnes: Tonnes | None, origin: pd.Period, usual: int) -> int:
    """The usual horizon, extended if the plan ends later."""
    return max(usual, int(purchase_plan(period, tonnes, origin).index[-1].ordinal - origin.ordinal))


def by_month(values: pd.Series, name: str) -> pd.Series:
    """A user's series, indexed by dates of any kind, as numbers by month.

    A plan or a path may skip months, so each value stays in the month that dates it.
    """
    sheets = sheets_of(values.to_frame(name))
    given = read_plain(sheets, columns=[name], dated=True).table[name].dropna()
    months = pd.DatetimeIndex(given.index).to_period("M").rename("month")
    if months.has_duplicates:
        raise SteelcastError(
            f"{months[months.duplicated()][0]} appears more than once in '{name}'. "
            "Keep one value a month."
        )
    return given.set_axis(months)
