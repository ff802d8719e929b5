"""Prices that are set each quarter, half-year or year, and hold in between.

The calendar is found in the prices alone. It is believed when chance would hardly have put so many
of the changes into one set of months, which a price that merely stood still cannot achieve.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from math import comb
from typing import Self

import numpy as np
import pandas as pd

from steelcast.arrays import Floats, Mask
from steelcast.data.snapshot import Snapshot
from steelcast.estimators.catching_up import CatchingUp, Rows
from steelcast.models.member import Fitted
from steelcast.models.naive import NAIVE
from steelcast.sample import HORIZONS, Sample
from steelcast_schemas.notices import Notice

# Averaging invoices of one price leaves rounding errors of this share, at most.
SAME_PRICE = 1e-9

_LENGTHS = (3, 6, 12)
_MONTHS_SEARCHED = 84
_CHANCE = 1 / 200
# After a change out of turn, the months before a reset keep this share of their usual range.
_LOOSENESS = 0.5
# A price is mostly set from the months before its reset, so it trails its drivers by this many.
_HEAD_START = 0.8

_SETTLED = (
    "The price has been set every {length} months. It is taken as settled to the end of {until}, "
    "with no range. From {reset} it is forecast to move in steps."
)
_DUE = (
    "The price has been set every {length} months, and is due to be set again in {reset}. It is "
    "forecast to move in steps."
)
_LOOSE = (
    "The price has been set every {length} months, but changed out of turn in {stray}. It is "
    "forecast to hold until {reset}, but no month is taken as settled."
)


@dataclass(frozen=True, eq=False)
class Steps:
    """When the sample's price is set anew. For a price set every month, nothing is changed."""

    sample: Sample
    length: int = 1
    """The months for which each price holds."""
    wait: int = 1
    """The months from the origin to the next reset, from 1 to `length`."""
    stray: int | None = None
    """The row of a change out of turn, unless the price has proved its calendar again since."""
    catching_up: CatchingUp | None = None

    @classmethod
    def on_the_day(cls, snapshot: Snapshot, sample: Sample) -> Self:
        """A price that has just changed out of turn is not held: it goes on from its new level."""
        steps, latest = cls.of(sample), snapshot.head_start and snapshot.head_start.quotes
        if not latest:
            return steps
        held = latest.price if steps.wait <= latest.lead + 1 else snapshot.target[-1]
        seen = [latest.price, latest.so_far[latest.lead] or latest.price]
        return steps if np.allclose(seen, held, SAME_PRICE, atol=0) else cls(sample)

    @classmethod
    def of(cls, sample: Sample) -> Self:
        rows = np.flatnonzero(sample.observed)[::-1]
        ahead = rows - (len(sample.y) - 1)
        y = sample.y[rows[ahead > -_MONTHS_SEARCHED]]
        changed = np.abs(np.diff(y)) > SAME_PRICE * np.abs(y).max()
        least, found, since = _CHANCE, cls(sample), 0
        for length in _LENGTHS if not changed.all() else ():
            for wait in range(1, length + 1):
                due = np.diff((ahead[: len(y)] - wait) // length) != 0
                first, second, *_ = *np.flatnonzero(changed & ~due), len(due), len(due)
                clean, but_one = (length * _chance(changed[:n], due[:n]) for n in (first, second))
                if min(clean, but_one) < least:
                    least = min(clean, but_one)
                    since = int(rows[first if clean <= but_one else second])
                    stray = None if clean < _CHANCE else int(rows[first])
                    found = cls(sample, length, wait, stray)
        return found._with_catching_up(since) if found.length > 1 else found

    def under(self, sample: Sample) -> Self:
        """The same calendar and the same rules of catching up, applied to other data."""
        wait = (self.sample.origin + self.wait - sample.origin - 1) % self.length + 1
        return replace(self, sample=sample, wait=wait)

    def held(self, member: str, changes: Floats) -> Floats:
        """A member's 24 `changes`, as steps."""
        return self._stepped(member, changes, changes, self.sample.driver_paths)

    def forecast(self, member: str, fitted: Fitted, paths: Floats) -> Floats:
        """A member's 24 changes if the drivers take these `paths`, as steps."""
        changes = usual = np.asarray(fitted.forecast(self.sample, paths), float)
        if self.catching_up:
            usual = np.asarray(fitted.forecast(self.sample, self.sample.driver_paths), float)
        return self._stepped(member, changes, usual, paths)

    def flat(self, values: Floats) -> Floats:
        """`values` (months ahead, ...) as at each month's latest reset, and 0 before the first."""
        months = (self.wait + (self._resets[: len(values)] - 1) * self.length).clip(0)
        return np.concatenate([np.zeros_like(values[:1]), values])[months]

    def widths(self, widths: Floats) -> Floats:
        """The months of one period are one price, unless the calendar is in doubt."""
        return self.flat(widths) if self.stray is None else widths

    def scales(self, monthly: Floats) -> Floats:
        """The error to expect at each horizon, from that of a price set monthly. NaN if settled."""
        if self.length == 1:
            return monthly
        # The part of the next step that the drivers have already made is no longer at risk.
        trust = self.catching_up.trust if self.catching_up else 0.0
        months = self._resets * self.length - trust * (self.length - self.wait + _HEAD_START)
        at_risk = np.interp(months, np.append(0, HORIZONS), np.append(0, monthly))
        before = np.nan if self.stray is None else _LOOSENESS * monthly
        return np.where(self._resets > 0, at_risk, before)

    @property
    def notices(self) -> tuple[Notice, ...]:
        if self.length == 1:
            return ()
        origin = pd.Period(ordinal=self.sample.origin, freq="M")
        words, reset = _SETTLED if self.wait > 1 else _DUE, origin + self.wait
        months = {"reset": reset, "until": reset - 1}
        if self.stray is not None:
            words, months["stray"] = _LOOSE, origin - (len(self.sample.y) - 1 - self.stray)
        return (Notice("stepped_price", words, "notable", "", length=self.length, **months),)

    @cached_property
    def _resets(self) -> Rows:
        """How many times the price will have been set by each month ahead."""
        return (HORIZONS - self.wait) // self.length + 1

    def _stepped(self, member: str, changes: Floats, usual: Floats, paths: Floats) -> Floats:
        """A member does not know the calendar, so n resets are what it expects of n whole periods.

        As far as the drivers explain the past steps, they decide the next one and the answer to
        their `paths`. The member then adds only what it `usual`ly expects after the next one.
        """
        own = self._by_periods(changes)
        if member in NAIVE or not self.catching_up:
            return own
        resets = self._row_of_reset(np.append(0, self._resets))
        caught_up = self.catching_up.changes(np.vstack([self.sample.x, paths]), resets)[1:]
        later = self._by_periods(usual - usual[self.length - 1])
        return own + self.catching_up.trust * (caught_up + later - own)

    def _with_catching_up(self, since: int) -> Self:
        rows = since + np.flatnonzero(self.sample.observed[since:])
        resets, firsts = np.unique((rows - self._row_of_reset(0)) // self.length, return_index=True)
        prices = self.sample.y[rows[firsts]]
        rules = CatchingUp.fit(prices, self._row_of_reset(resets), self.sample.x, self.length)
        return replace(self, catching_up=rules)

    def _row_of_reset(self, count: Rows | int) -> Rows:
        """Reset 0 is the latest, and reset 1 the next."""
        return np.asarray(len(self.sample.y) - 1 + self.wait + (count - 1) * self.length)

    def _by_periods(self, changes: Floats) -> Floats:
        return np.append(0, changes)[self._resets * self.length]


def _chance(changed: Mask, due: Mask) -> float:
    """That changes scattered at random would fall in the `due` months at least as often."""
    months, changes, resets = len(changed), int(changed.sum()), int(due.sum())
    ways = sum(
        comb(resets, hits) * comb(months - resets, changes - hits)
        for hits in range(int((changed & due).sum()), changes + 1)
    )
    return ways / comb(months, changes)
