"""Everything from the archive that a forecast depends on, in a form that can be stored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

import pandas as pd

from steelcast.data.exchange import ExchangeRate
from steelcast.data.history import History
from steelcast_schemas.knowledge import Knowledge


@dataclass(frozen=True, eq=False)
class ArchiveInputs:
    """The arguments of `History.from_archive`."""

    observations: pd.DataFrame
    target: str
    drivers: Sequence[str]
    as_of: date
    run_days: Sequence[int]
    max_age: Mapping[str, int]
    knowledge: Knowledge = field(default_factory=Knowledge, kw_only=True)
    exchange: ExchangeRate | None = None
    """Which of the `drivers` is the price's exchange rate instead."""

    def history(self) -> History:
        history = History.from_archive(
            self.observations, self.target, self.drivers, self.as_of, self.run_days, self.max_age
        )
        return replace(history, exchange=self.exchange, knowledge=self.knowledge)

    def visible(self) -> pd.DataFrame:
        """The observations that the forecast can see: its own series, as published by `as_of`."""
        rows = self.observations
        own = rows["series"].isin([self.target, *self.drivers])
        return rows[own & (rows["known_at"].dt.normalize() <= pd.Timestamp(self.as_of))]
