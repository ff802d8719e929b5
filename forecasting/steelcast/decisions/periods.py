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

_PERIOD = re.compile(r"[12]\d{3}(-?Q[1-4]|-(0[1-9]|1[0-2]))?", re.IGNORECASE)
_NEXT_MONTHS = re.compile(r"next-([1-9]\d?)-months")
_FINANCIAL_YEAR = re.compile(r"(?:FY ?)?([12]\d{3})(?:/(\d\d|\d{4}))?", re.IGNORECASE)


def months_of(period: str, origin: pd.Period, fiscal_start: int = 1) -> pd.PeriodIndex:
    """The months of `2027`, `2027Q1`, `2027-04`, `FIRST:LAST` or a financial year, `2027/28`.

    `next-12-months` follow the origin, and `this-year` holds the first of them. `next-quarter` and
    `next-year` are the first that begin after the origin. Those years begin in `fiscal_start`.
    """
    ends = [end.strip() for end in period.split(":")]
    into_the_year = (origin.month + 1 - fiscal_start) % 12
    if count := _NEXT_MONTHS.fullmatch(period):
        return pd.period_range(origin + 1, periods=int(count[1]))
    if period == "next-quarter":
        return pd.period_range(origin + 1 + -into_the_year % 3, periods=3)
    if period in ("this-year", "next-year"):
        later = 12 if period == "next-year" and into_the_year else 0
        return pd.period_range(origin + 1 - into_the_year + later, periods=12)
    if len(ends) <= 2 and all(map(_PERIOD.fullmatch, ends)):
        first, last = pd.Period(ends[0]).asfreq("M", "start"), pd.Period(ends[-1]).asfreq("M")
        if last < first:
            raise SteelcastError(f"The period {period} ends before it starts. Swap its ends.")
        return pd.period_range(first, last)
    if years := _FINANCIAL_YEAR.fullmatch(period):
        return _financial_year(int(years[1]), years[2], fiscal_start)
    raise SteelcastError(
        f"'{period}' is not a period. Write 2027, 2027Q1, 2027-04:2028-03, next-quarter, "
        "this-year, next-year or next-12-months."
    )


def _financial_year(year: int, ending: str | None, fiscal_start: int) -> pd.PeriodIndex:
    """Firms name a year by its start or by its end, so one that spans two must give both."""
    if ending and fiscal_start == 1:
        raise SteelcastError(
            "The month in which the financial year begins is not known. Give its months, as in "
            f"{year}-04:{year + 1}-03, or set a plan's `fiscal_start`."
        )
    if fiscal_start > 1 and not (ending and str(year + 1).endswith(ending)):
        raise SteelcastError(
            f"The financial year is unclear. Write {year - 1}/{year % 100:02} or "
            f"{year}/{(year + 1) % 100:02}."
        )
    return pd.period_range(pd.Period(year=year, month=fiscal_start, freq="M"), periods=12)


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
