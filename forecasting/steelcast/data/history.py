"""A target and its drivers through time, which hands out one snapshot per origin."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from steelcast.arrays import Floats
from steelcast.data.snapshot import LONGEST, Snapshot, fill_snapshot
from steelcast.data.vintages import Vintages, as_months, day_number, ordinals, rebase_factor
from steelcast_schemas.errors import SteelcastError

_DEFAULT_MAX_AGE = 12
_EPOCH = date(1970, 1, 1)


@dataclass(frozen=True, eq=False)
class History:
    target: str
    series: Mapping[str, Vintages]
    times: Mapping[int, int]
    """For each origin's ordinal, in order, the time at which its snapshot is taken."""
    max_age: Mapping[str, int]
    dated: bool
    """Whether times are days, as in an archive, or months, as in a plain table."""
    late_advice: Mapping[str, str] = field(default_factory=dict)
    notices: tuple[str, ...] = ()

    @classmethod
    def from_table(
        cls,
        table: pd.DataFrame,
        target: str,
        drivers: Sequence[str] = (),
        delays: Mapping[str, int] | None = None,
    ) -> Self:
        """A row counts as known together, except for drivers published `delays` months later."""
        _check_names(target, drivers)
        delays = delays or {}
        for name, delay in delays.items():
            if name not in drivers or delay not in range(LONGEST):
                raise SteelcastError(
                    f"Cannot delay '{name}' by {delay}. A delay is the whole number of "
                    "months by which one of the drivers is published after the target."
                )
        months = ordinals(table.index)
        series = {
            name: Vintages.of(months, table[name].to_numpy(float), months + delays.get(name, 0))
            for name in (target, *drivers)
        }
        times = {month: month for month in series[target].months.tolist()}
        max_age = {name: _DEFAULT_MAX_AGE + delays.get(name, 0) for name in drivers}
        advice = {
            name: " If it always comes late, say so with --delay "
            f"{name.replace('{', '{{').replace('}', '}}')}={{months}}."
            for name in drivers
            if name not in delays
        }
        end, notices = table[target].last_valid_index(), []
        if end is not None and end != (last := table[list(series)].last_valid_index()):
            notices.append(
                f"{target} ends in {end!s}, so forecasts start there. The drivers run to {last!s}, "
                "but their later values are not used."
            )
        return cls(target, series, times, max_age, False, advice, tuple(notices))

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
        return cls(target, series, _origin_days(series[target], as_of, run_days), ages, dated=True)

    def __post_init__(self) -> None:
        if not self.times:
            raise SteelcastError(f"No value of '{self.target}' is known. Check the target's data.")

    @property
    def origins(self) -> pd.PeriodIndex:
        return as_months(np.array(list(self.times)))

    def date_of(self, origin: pd.Period) -> date:
        if self.dated:
            return _EPOCH + timedelta(days=self.times[origin.ordinal])
        return origin.end_time.date()

    def snapshot(self, origin: pd.Period) -> Snapshot:
        time, first = self.times[origin.ordinal], self._first_month
        known = {name: rows.at(time, first, origin.ordinal) for name, rows in self.series.items()}
        return fill_snapshot(origin, self.target, known, self.max_age, self.late_advice)

    def prices(self) -> "pd.Series[float]":
        """The target as last known. For display only."""
        months = as_months(self._first_month + np.arange(len(self._latest)))
        return pd.Series(self._latest, index=months, name=self.target)

    def outcomes(self, origin: pd.Period, horizon: int) -> Floats:
        """What followed an origin, as last known but on that origin's base. For scoring only."""
        month, first = origin.ordinal, self._first_month
        then = self.series[self.target].at(self.times[month], first, month)
        now = np.append(self._latest, np.full(horizon, np.nan))
        return now[len(then) :][:horizon] / rebase_factor(then, now[: len(then)])

    @cached_property
    def _latest(self) -> Floats:
        newest = max(self.times)
        return self.series[self.target].at(self.times[newest], self._first_month, newest)

    @property
    def _first_month(self) -> int:
        return int(self.series[self.target].months[0])


def _check_names(target: str, drivers: Sequence[str]) -> None:
    if target in drivers:
        raise SteelcastError(f"'{target}' is the target. Remove it from the drivers.")


def _origin_days(prices: Vintages, as_of: date, run_days: Sequence[int]) -> dict[int, int]:
    today = day_number(as_of)
    months, first_rows = np.unique(prices.months, return_index=True)
    released = prices.known[first_rows]
    # A month that arrived after a later one was never the newest, so it was never an origin.
    in_turn = released <= np.minimum.accumulate(released[::-1])[::-1]
    standing = prices.months[prices.superseded > today]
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
