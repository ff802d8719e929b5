"""What fetching a series gives: all of it, or the reason why not."""

from dataclasses import dataclass
from datetime import date

import pandas as pd

from steelcast.data.vintages import as_known


@dataclass(frozen=True, eq=False)
class Fetched:
    observations: pd.DataFrame
    """The whole history. Where `assumed`, the date is the period's end plus the delay."""
    title: str
    unit: str
    notices: tuple[str, ...]

    @property
    def vintages(self) -> bool:
        """Whether the source gave true release dates."""
        return not self.observations["assumed"].all()

    def values(self, as_of: date) -> "pd.Series[float]":
        """The series by month, as it stood on that date."""
        return as_known(self.observations, as_of).iloc[:, 0].dropna()


@dataclass(frozen=True)
class Failure:
    reason: str
    outage: bool
    """True if the source is unavailable; False if the user's file or setting is wrong."""
