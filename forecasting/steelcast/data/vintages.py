"""Every version of a series, and the one way to read it: as it stood at some time."""

from dataclasses import dataclass
from datetime import date
from typing import Self

import numpy as np
import pandas as pd

from steelcast.arrays import Floats, Ints, Mask

_NEVER = np.iinfo(np.int64).max
_SMALLEST_REBASE = 0.01


@dataclass(frozen=True, eq=False)
class Vintages:
    """Row i gives `values[i]` for `months[i]` from day `known[i]` until `superseded[i]`.

    Months and days are both counted from the start of 1970.
    """

    months: Ints
    values: Floats
    known: Ints
    superseded: Ints

    @classmethod
    def of(cls, months: Ints, values: Floats, known: Ints) -> Self:
        """Of two rows for one month and day, the later row stands."""
        order = np.lexsort((known, months))
        months, values, known = months[order], values[order], known[order]
        superseded = np.full(len(months), _NEVER)
        superseded[:-1] = np.where(months[1:] == months[:-1], known[1:], _NEVER)
        live = ~np.isnan(values) & (known < superseded)
        return cls(months[live], values[live], known[live], superseded[live])

    @classmethod
    def from_observations(cls, rows: pd.DataFrame) -> Self:
        days = rows["known_at"].to_numpy("datetime64[D]").astype(np.int64)
        return cls.of(ordinals(rows["period"]), rows["value"].to_numpy(float), days)

    def stand_on(self, day: int) -> Mask:
        """Which rows were the latest word on that day."""
        return (self.known <= day) & (day < self.superseded)

    def at(self, day: int, first: int, last: int) -> Floats:
        """The months `first` to `last` as they stood on `day`, NaN where unknown."""
        visible = self.stand_on(day) & (first <= self.months) & (self.months <= last)
        values = np.full(last - first + 1, np.nan)
        values[self.months[visible] - first] = self.values[visible]
        return values


def ordinals(months: "pd.Series[pd.Period] | pd.Index") -> Ints:
    """Months counted from 1970-01."""
    return np.asarray(pd.PeriodIndex(months, freq="M").astype("int64"))


def as_months(month_ordinals: Ints) -> pd.PeriodIndex:
    return pd.PeriodIndex.from_ordinals(month_ordinals, freq="M")


def day_number(day: date) -> int:
    return int(np.datetime64(day, "D").astype(np.int64))


def months_of(days: Ints) -> Ints:
    """The ordinal of each day's month."""
    return days.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64)


def last_days(month_ordinals: Ints) -> Ints:
    """The day number of each month's last day."""
    following = (month_ordinals + 1).astype("datetime64[M]")
    return following.astype("datetime64[D]").astype(np.int64) - 1


def standing(observations: pd.DataFrame, day: date | None = None) -> "pd.Series[float]":
    """One series by month, as it stood on `day` or else as last known."""
    rows = Vintages.from_observations(observations)
    latest = rows.stand_on(day_number(day or date.max))
    months = as_months(rows.months[latest]).rename("period")
    return pd.Series(rows.values[latest], months, name="value")


def assumed_observations(
    name: str, values: "pd.Series[float]", delay_days: int, seen: date
) -> pd.DataFrame:
    """Values without release dates: each is known after its delay, and no later than `seen`."""
    months = ordinals(values.index)
    days = np.minimum(last_days(months) + delay_days, day_number(seen))
    return pd.DataFrame(
        {
            "series": name,
            "period": as_months(months),
            "value": values.to_numpy(float),
            "known_at": days.astype("datetime64[D]").astype("datetime64[ns]"),
            "assumed": True,
        }
    )


def as_known(observations: pd.DataFrame, day: date) -> pd.DataFrame:
    """The monthly table of all series as it stood on `day`."""
    months = ordinals(observations["period"])
    first, last = (months.min(), months.max()) if len(months) else (0, -1)
    columns = {
        name: Vintages.from_observations(rows).at(day_number(day), first, last)
        for name, rows in observations.groupby("series", sort=False)
    }
    table = pd.DataFrame(columns, index=as_months(np.arange(first, last + 1)).rename("month"))
    return table.loc[table.first_valid_index() : table.last_valid_index()]


def rebase_factor(then: "pd.Series[float] | Floats", now: "pd.Series[float] | Floats") -> float:
    """What to multiply old values by to put them on today's base.

    A rebase moves every month by one ratio. Revisions touch few months, so they give 1.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = np.asarray(now / then)
    ratios = ratios[np.isfinite(ratios) & (ratios > 0)]
    factor = float(np.median(ratios)) if len(ratios) else 1.0
    return factor if abs(factor - 1) > _SMALLEST_REBASE else 1.0
