"""What is dated by day: a target's own quotes or purchases, and a forward curve.

Days and months are counted from the start of 1970. As in `Vintages`, row i holds from day
`known[i]` until `superseded[i]`, so a revision is a further row and a withdrawal is one with NaN.
"""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from steelcast.arrays import Floats, Ints
from steelcast.data.vintages import months_of
from steelcast.reading.purchases import DailyPrices

_NEVER = np.iinfo(np.int64).max


@dataclass(frozen=True, eq=False)
class Quotes:
    """One price a day, in order of day."""

    days: Ints
    values: Floats
    weights: Floats
    """The day's part in its month's mean: the tonnes bought, or the number of rows."""
    known: Ints
    superseded: Ints
    purchases: bool = False
    """Prices paid, which scatter around the market's, and not quotes."""

    @classmethod
    def of(
        cls,
        days: ArrayLike,
        values: ArrayLike,
        weights: ArrayLike = 1.0,
        known: ArrayLike | None = None,
        *,
        purchases: bool = False,
    ) -> Self:
        """Days are dates or day numbers. Unless told, a price is `known` on its own day."""
        days, values = day_numbers(days), np.asarray(values, dtype=float)
        weights = np.broadcast_to(np.asarray(weights, dtype=float), days.shape)
        known = days if known is None else np.maximum(day_numbers(known), days)
        rows, superseded = _versions([days], values, known)
        return cls(days[rows], values[rows], weights[rows], known[rows], superseded, purchases)

    @classmethod
    def from_file(cls, daily: DailyPrices) -> Self:
        return cls.of(daily.days, daily.prices, daily.weights, purchases=daily.purchases)

    def rows(self, day: int, since: int) -> Ints:
        """The rows dated from `since` on, as they stood on `day`."""
        return _standing(self.days, self.known, self.superseded, day, since)


@dataclass(frozen=True, eq=False)
class Curve:
    """Futures or forward prices, in order of the day quoted and then of delivery."""

    days: Ints
    months: Ints
    """The month of delivery."""
    prices: Floats
    known: Ints
    superseded: Ints

    @classmethod
    def of(
        cls, days: ArrayLike, months: ArrayLike, prices: ArrayLike, known: ArrayLike | None = None
    ) -> Self:
        """Days are dates or day numbers, and months are ordinals."""
        days, months = day_numbers(days), np.asarray(months, dtype=np.int64)
        prices = np.asarray(prices, dtype=float)
        known = days if known is None else np.maximum(day_numbers(known), days)
        rows, superseded = _versions([days, months], prices, known)
        return cls(days[rows], months[rows], prices[rows], known[rows], superseded)

    def rows(self, day: int, since: int) -> Ints:
        """The rows quoted from `since` on, as they stood on `day`."""
        return _standing(self.days, self.known, self.superseded, day, since)

    @cached_property
    def nearest(self) -> "Curve":
        """Only each day's first delivery that is not past."""
        rows = np.flatnonzero(self.months >= months_of(self.days))
        days, months = self.days[rows], self.months[rows]
        rows = rows[months == months[np.searchsorted(days, days)]]
        return Curve(*(getattr(self, part.name)[rows] for part in fields(self)))


def day_numbers(days: ArrayLike) -> Ints:
    return np.asarray(days).astype("datetime64[D]").astype(np.int64)


def _versions(keys: list[Ints], values: Floats, known: Ints) -> tuple[Ints, Ints]:
    """The rows that ever stood, in order of their keys, and the day on which each gave way."""
    order = np.lexsort((known, *reversed(keys)))
    same = np.all([np.diff(key[order]) == 0 for key in keys], axis=0)
    superseded = np.full(len(order), _NEVER)
    superseded[:-1] = np.where(same, known[order][1:], _NEVER)
    live = ~np.isnan(values[order]) & (known[order] < superseded)
    return order[live], superseded[live]


def _standing(days: Ints, known: Ints, superseded: Ints, day: int, since: int) -> Ints:
    rows = np.arange(*np.searchsorted(days, [since, day + 1]))
    return rows[(known[rows] <= day) & (day < superseded[rows])]
