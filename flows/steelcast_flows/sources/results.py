"""What a source gives for a series: all of it, or the reason why not."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from steelcast.data.vintages import assumed_observations
from steelcast.reading.purchases import DailyPrices


@dataclass(frozen=True, eq=False)
class Download:
    values: "pd.Series[float]"
    """By month. With `released`, a month repeats for each revision, and NaN withdraws it."""
    released: pd.DatetimeIndex | None = None
    """The date of each value. The earliest is when the records begin, not a release."""
    title: str = ""
    unit: str = ""
    notices: tuple[str, ...] = ()
    days: DailyPrices | None = None
    """For a daily or weekly series or a log, with the month that is not over."""

    def observations(self, name: str, delay_days: int, today: date) -> pd.DataFrame:
        """Rows for the archive: each value with its release date, or else an assumed one."""
        begins = today if self.released is None else self.released.min().date()
        rows = assumed_observations(name, self.values, delay_days, begins)
        if self.released is not None:
            rows["assumed"] = self.released == self.released.min()
            days = np.where(rows["assumed"], rows["known_at"], self.released)
            rows["known_at"] = days.astype("datetime64[ns]")
        rows = rows[~(rows["assumed"] & rows["value"].isna())]
        return rows.sort_values(["period", "known_at"], ignore_index=True)


@dataclass(frozen=True)
class Failure:
    reason: str
    """Best a `Notice`. Plain text is withheld where prices are hidden, as it might quote one."""
    outage: bool
    """True if the source is unavailable; False if the user's file or setting is wrong."""


Outcome = Download | Failure
