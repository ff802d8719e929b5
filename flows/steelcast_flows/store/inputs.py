"""Everything from the archive that a forecast depends on, in a form that can be stored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

import numpy as np
import pandas as pd

from steelcast.data.exchange import ExchangeRate
from steelcast.data.history import History
from steelcast.data.vintages import day_number, last_days, ordinals
from steelcast_flows.store.days import (
    NO_DAYS,
    DayRows,
    as_curve,
    as_quotes,
    newest_day,
    same_prices,
    standing_days,
)
from steelcast_schemas.knowledge import Knowledge

# Quotes are stale if they have paused for longer than they did among this many.
_RECENT_QUOTES = 60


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

    quotes: DayRows = field(default_factory=NO_DAYS.copy)
    """The target by day. Like the `curve`, it holds nothing from after `as_of`."""
    curve: DayRows = field(default_factory=NO_DAYS.copy)

    def history(self, day: int | None = None) -> History:
        """With days, past origins stand on the day of the month of the newest, or all on `day`."""
        history = History.from_archive(
            self._with_months_as_quoted(),
            self.target,
            self.drivers,
            self.as_of,
            self.run_days,
            self.max_age,
        )
        quotes, curve = as_quotes(self.quotes), as_curve(self.curve)
        newest = max(history.times)
        if day is not None:
            history = _standing(history, list(history.times), day, within_month=True)
        elif quotes or curve:
            past, day = list(history.times)[:-1], self._head_start(newest)
            history = _standing(history, past, day, within_month=quotes is not None)
        return replace(
            history, exchange=self.exchange, knowledge=self.knowledge, quotes=quotes, curve=curve
        )

    def newer_than(self, then: "ArchiveInputs") -> list[str]:
        """Which of `quotes` and `curve` say something new about the months after the origin."""
        origin = ordinals(self.observations.query("series == @self.target").dropna()["period"])
        now, before = (one._latest(int(last_days(origin).max())) for one in (self, then))
        return [name for name in now if len(now[name]) and not same_prices(now[name], before[name])]

    def visible(self) -> pd.DataFrame:
        """The observations that the forecast can see: its own series, as published by `as_of`."""
        rows = self.observations
        own = rows["series"].isin([self.target, *self.drivers])
        return rows[own & (rows["known_at"].dt.normalize() <= pd.Timestamp(self.as_of))]

    def _latest(self, origin_ends: int) -> dict[str, DayRows]:
        quotes = standing_days(self.quotes)
        running = quotes[quotes["day"] > origin_ends]
        return {
            "quotes": running if len(running) else quotes[-1:],
            "curve": newest_day(standing_days(self.curve)),
        }

    def _with_months_as_quoted(self) -> pd.DataFrame:
        """A month's mean is known once its quotes are, whatever delay was assumed for it."""
        rows = self.observations
        if not len(self.quotes):
            return rows
        months = self.quotes["day"].astype("datetime64[D]").astype("datetime64[M]").astype(np.int64)
        quoted = (
            pd.Series(np.maximum(self.quotes["known"], last_days(months))).groupby(months).max()
        )
        days = pd.to_datetime(quoted.reindex(ordinals(rows["period"])).to_numpy(), unit="D")
        sooner = (rows["series"] == self.target) & rows["assumed"] & (days < rows["known_at"])
        return rows.assign(known_at=rows["known_at"].mask(sooner, days.to_numpy("datetime64[ns]")))

    def _head_start(self, origin: int) -> int:
        """Days since the origin ended: to `as_of`, or to the last quote if they have stopped."""
        today, quotes = day_number(self.as_of), standing_days(self.quotes)[-_RECENT_QUOTES:]
        ended, next_ends = last_days(origin + np.arange(2)).tolist()
        if not len(quotes):
            return int(today - ended)
        last = int(quotes["day"][-1])
        lag = int((quotes["known"] - quotes["day"]).min())
        if last <= ended or today - last - lag > np.diff(quotes["day"]).max(initial=0):
            today = last + lag
        return int(np.clip(today, ended, next_ends) - ended)


def _standing(history: History, moving: list[int], day: int, within_month: bool) -> History:
    """With those origins that many days after their end, or as soon as their price was known."""
    prices, newest = history.series[history.target], max(history.times)
    origins = np.array(moving, dtype=np.int64)
    days = last_days(origins) + day
    if within_month:
        days = np.minimum(days, last_days(origins + 1))
    released = prices.known[np.searchsorted(prices.months, origins)]
    days = np.minimum(np.maximum(days, released), history.times[newest])
    moved = {
        origin: day
        for origin, day in zip(moving, days.tolist(), strict=True)
        if not np.isnan(prices.at(day, origin, origin)[0])
    }
    return replace(history, times={**history.times, **moved})
