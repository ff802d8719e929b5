"""One line of a plan on the joint paths: tonnes, times the price paid, times the exchange rate."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from steelcast.arrays import Floats
from steelcast.decisions.plan.contracts import at_par, prices_paid
from steelcast.decisions.plan.market import Market
from steelcast.decisions.plan.terms import each_month
from steelcast.decisions.plan.tracks import Track
from steelcast_schemas.plan import Contract, LineSettings
from steelcast_schemas.units import per_tonne


@dataclass(frozen=True, eq=False)
class Line:
    name: str
    terms: LineSettings
    """Pinned."""
    market: Market
    months: pd.PeriodIndex
    tracks: Mapping[str, Track]
    actual: pd.DataFrame
    """`tonnes, price, rate` of the months that count as they were bought."""

    @cached_property
    def tonnes(self) -> pd.Series:
        planned = each_month(self.terms.tonnes, self.months, self.name, "tonnes")
        return self.actual["tonnes"].reindex(self.months).fillna(planned)

    @cached_property
    def units(self) -> float:
        """How many of the price's unit of weight make a tonne."""
        return 1.0 if self.terms.price else per_tonne(self.market.unit)

    def rate(self, month: pd.Period) -> Floats:
        """The plan's currency for one unit of the line's."""
        if not np.isnan(paid := self.actual["rate"].get(month, np.nan)):
            return np.array([paid])
        return 1 / self._quoted(month) if self.terms.divide_by_rate else self._quoted(month)

    def price(self, month: pd.Period) -> Floats:
        """Under the line's own contract."""
        if month in self.actual.index:
            return np.array([self.actual["price"][month] / self.units])
        contract = self.terms.contract
        return prices_paid(contract, self._floating, self.months[0], rate=self.rate)(month)

    def under(self, alternative: Contract, start: pd.Period) -> Track:
        """The price if an alternative took the place of the contract, as far as it covers."""
        paid = prices_paid(alternative, self._floating, start, otherwise=self.price, rate=self.rate)
        return lambda month: (self.price if month in self.actual.index else paid)(month)

    def cost(self, price: Track) -> list[Floats]:
        """For each month, in the plan's currency."""
        return [
            tonnes * self.units * price(month) * self.rate(month) if tonnes else np.zeros(1)
            for month, tonnes in zip(self.months, self.tonnes, strict=True)
        ]

    @cached_property
    def costs(self) -> list[Floats]:
        return self.cost(self.price)

    @cached_property
    def total(self) -> Floats:
        return added(self.costs)

    def _floating(self, month: pd.Period) -> Floats:
        return self.tracks[self.terms.target](month) * self._scale

    @cached_property
    def _scale(self) -> float:
        if self.terms.price is None:
            return 1.0
        return self.terms.price / float(self.market.prices[self.terms.price_month])

    @cached_property
    def _quoted(self) -> Track:
        given = self.terms.exchange_rate
        if given is None:
            return at_par
        if isinstance(given, str):
            return self.tracks[given]
        path = each_month(given, self.months, self.name, "exchange_rate")
        # Steel bought ahead of the plan is paid for at the path's first rate.
        return lambda month: np.array([path[max(month, self.months[0])]])


def added(parts: list[Floats]) -> Floats:
    return sum(parts, np.zeros(1))
