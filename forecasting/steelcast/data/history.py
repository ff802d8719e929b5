"""A target and its drivers through time, which hands out one snapshot per origin."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from steelcast.arrays import Floats
from steelcast.data.exchange import ExchangeRate
from steelcast.data.head_start import HeadStart
from steelcast.data.quotes import Curve, Quotes
from steelcast.data.snapshot import LONGEST, Snapshot, fill_snapshot
from steelcast.data.vintages import (
    Vintages,
    as_months,
    day_number,
    last_days,
    ordinals,
    rebase_factor,
)
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.knowledge import Knowledge
from steelcast_schemas.model import MAX_HORIZON
from steelcast_schemas.notices import Notice

_DEFAULT_MAX_AGE = 12
_EPOCH = date(1970, 1, 1)


@dataclass(frozen=True, eq=False)
class History:
    target: str
    series: Mapping[str, Vintages]
    times: Mapping[int, int]
    """For each origin's ordinal, in order, the number of the day on which its snapshot is taken."""
    max_age: Mapping[str, int]
    without_delay: frozenset[str] = frozenset()
    """A table's drivers that count as known with their row, for want of a declared delay."""
    notices: tuple[Notice, ...] = ()
    quotes: Quotes | None = None
    """The target by day. Each origin sees those that were known on its day in `times`."""
    curve: Curve | None = None
    knowledge: Knowledge = field(default_factory=Knowledge)
    """The user's, which is in no snapshot: it is laid on the finished forecast."""
    exchange: ExchangeRate | None = None
    """For a price in a local currency. Its rate is among the `series`."""
    restated: Callable[[Snapshot], Snapshot] | None = None
    """What is then done to each snapshot. The engine puts them in dollars for its members."""
    most_ahead: Mapping[str, int] = field(default_factory=dict)
    """How many months after an origin a table's driver may be read, whatever the day."""

    @classmethod
    def from_table(
        cls,
        table: pd.DataFrame,
        target: str,
        drivers: Sequence[str] = (),
        delays: Mapping[str, int] | None = None,
    ) -> Self:
        """A row counts as known together, except for drivers published `delays` months later.

        A driver with a negative delay is published that many months ahead.
        """
        _check_names(target, drivers)
        delays = delays or {}
        for name, delay in delays.items():
            if name not in drivers or delay not in range(-MAX_HORIZON, LONGEST):
                raise SteelcastError(
                    f"Cannot delay '{name}' by {delay}. A delay is the whole number of "
                    "months by which one of the drivers is published after the target, "
                    f"or down to -{MAX_HORIZON} if it is published ahead."
                )
        months = ordinals(table.index)
        series = {
            name: Vintages.of(
                months, table[name].to_numpy(float), last_days(months + delays.get(name, 0))
            )
            for name in (target, *drivers)
        }
        times = dict(
            zip(series[target].months.tolist(), series[target].known.tolist(), strict=True)
        )
        max_age = {name: _DEFAULT_MAX_AGE + max(delays.get(name, 0), 0) for name in drivers}
        ahead = {name: max(-delays.get(name, 0), 0) for name in drivers}
        end, notices = table[target].last_valid_index(), []
        in_step = [name for name in series if not ahead.get(name)]
        if end is not None and end != (last := table[in_step].last_valid_index()):
            words = (
                "{subject} ends in {end}, so forecasts start there. The drivers run to {last}, "
                "but their later values are not used."
            )
            notices.append(Notice("target_ends_early", words, subject=target, end=end, last=last))
        without_delay = frozenset(drivers).difference(delays)
        return cls(target, series, times, max_age, without_delay, tuple(notices), most_ahead=ahead)

    @classmethod
    def from_archive(
        cls,
        observations: pd.DataFrame,
        target: str,
        drivers: Sequence[str],
        as_of: date,
        run_days: Sequence[int],
        max_age: Mapping[str, int] | None = None,
    ) -> Self:
        """Each origin is dated the first run day from its release, and the newest one `as_of`."""
        _check_names(target, drivers)
        rows = observations[observations["known_at"] < pd.Timestamp(as_of + timedelta(days=1))]
        series = {
            name: Vintages.from_observations(rows[rows["series"] == name])
            for name in (target, *drivers)
        }
        ages = {name: (max_age or {}).get(name, _DEFAULT_MAX_AGE) for name in drivers}
        return cls(target, series, _origin_days(series[target], as_of, run_days), ages)

    def __post_init__(self) -> None:
        if not self.times:
            words = "No value of '{subject}' is known. Check the target's data."
            raise SteelcastError(Notice("no_values", words, subject=self.target))

    @property
    def origins(self) -> pd.PeriodIndex:
        return as_months(np.array(list(self.times)))

    def standing_on(self, day: int) -> Self:
        """With every origin on that day of the month after it, or on its last if it is shorter."""
        origins = np.array(list(self.times))
        days = np.minimum(last_days(origins) + day, last_days(origins + 1))
        return replace(self, times=dict(zip(self.times, days.tolist(), strict=True)))

    def date_of(self, origin: pd.Period) -> date:
        return _EPOCH + timedelta(days=self.times[origin.ordinal])

    def snapshot(self, origin: pd.Period) -> Snapshot:
        snapshot = self._months_known(origin)
        if self.quotes or self.curve:
            day = self.times[origin.ordinal]
            rates = self.exchange.quotes if self.exchange else None
            known = HeadStart.of(origin.ordinal, day, self.quotes, self.curve, rates)
            snapshot = replace(snapshot, head_start=known)
        return self.restated(snapshot) if self.restated else snapshot

    def _months_known(self, origin: pd.Period) -> Snapshot:
        day, first = self.times[origin.ordinal], self._first_month
        first = min(first, origin.ordinal + 1 - LONGEST)
        known = {name: rows.at(day, first, origin.ordinal) for name, rows in self.series.items()}
        later = {name: self._after(name, origin.ordinal, day) for name in self.drivers}
        if self.exchange is None:
            return fill_snapshot(
                origin, self.target, known, self.max_age, self.without_delay, later
            )
        name, prices = self.exchange.name, known[self.target]
        rate, remarks = self.exchange.known(known.pop(name), prices, origin, self.max_age[name])
        if rate is not None:
            prices[: -len(rate)] = np.nan
        local = fill_snapshot(origin, self.target, known, self.max_age, self.without_delay, later)
        return replace(local, rate=rate, remarks=(*local.remarks, *remarks))

    @property
    def drivers(self) -> tuple[str, ...]:
        apart = (self.target, self.exchange and self.exchange.name)
        return tuple(name for name in self.series if name not in apart)

    def last_known(self, name: str) -> "pd.Series[float]":
        """A series as the newest origin knew it. For scoring only."""
        rows = self.series[name]
        stand = rows.stand_on(self.times[max(self.times)])
        return pd.Series(rows.values[stand], index=as_months(rows.months[stand]), name=name)

    def prices(self) -> "pd.Series[float]":
        """The target as last known. For display only."""
        months = as_months(self._first_month + np.arange(len(self._latest)))
        return pd.Series(self._latest, index=months, name=self.target)

    def outcomes(self, origin: pd.Period, horizon: int) -> Floats:
        """What followed an origin, as last known but on that origin's base. For scoring only."""
        following = self._latest[origin.ordinal - self._first_month + 1 :]
        return np.append(following, np.full(horizon, np.nan))[:horizon] / self.base_factor(origin)

    def base_factor(self, origin: pd.Period) -> float:
        """What puts an origin's prices on today's base: 1, unless the target was rebased since."""
        month = origin.ordinal
        then = self.series[self.target].at(self.times[month], self._first_month, month)
        return rebase_factor(then, self._latest[: len(then)])

    def _after(self, driver: str, origin: int, day: int) -> Floats:
        values = np.full(MAX_HORIZON, np.nan)
        if months := self.most_ahead.get(driver, MAX_HORIZON):
            values[:months] = self.series[driver].at(day, origin + 1, origin + months)
        return values

    @cached_property
    def _latest(self) -> Floats:
        newest = max(self.times)
        return self.series[self.target].at(self.times[newest], self._first_month, newest)

    @property
    def _first_month(self) -> int:
        return int(self.series[self.target].months[0])


def _check_names(target: str, drivers: Sequence[str]) -> None:
    if target in drivers:
        words = "'{subject}' is the target. Remove it from the drivers."
        raise SteelcastError(Notice("target_as_driver", words, subject=target))


def _origin_days(prices: Vintages, as_of: date, run_days: Sequence[int]) -> dict[int, int]:
    today = day_number(as_of)
    months, first_rows = np.unique(prices.months, return_index=True)
    released = prices.known[first_rows]
    # A month that arrived after a later one was never the newest, so it was never an origin.
    in_turn = released <= np.minimum.accumulate(released[::-1])[::-1]
    standing = prices.months[prices.stand_on(today)]
    if not len(standing):
        return {}
    newest = int(standing.max())
    days = {}
    for month, release in zip(months[in_turn].tolist(), released[in_turn].tolist(), strict=True):
        day = min(_next_run_day(release, run_days), today)
        if month < newest and not np.isnan(prices.at(day, month, month)[0]):
            days[month] = day
    return days | {newest: today}


def _next_run_day(release: int, run_days: Sequence[int]) -> int:
    return next(
        day for day in range(release, release + 93) if (_EPOCH + timedelta(day)).day in run_days
    )
