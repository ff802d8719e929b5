"""One line of a plan on the joint paths: tonnes, times the price paid, times the exchange rate."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from steelcast.arrays import Floats
from steelcast.decisions.plan.contracts import FLOATING, at_par, covers, prices_paid
from steelcast.decisions.plan.market import Market
from steelcast.decisions.plan.terms import each_month
from steelcast.decisions.plan.tracks import Track
from steelcast_schemas.notices import Notice
from steelcast_schemas.plan import Contract, LineSettings
from steelcast_schemas.units import per_tonne


def _none_bought() -> pd.DataFrame:
    return pd.DataFrame(dict.fromkeys(("tonnes", "price", "rate"), np.empty(0)))


@dataclass(frozen=True, eq=False)
class Line:
    name: str
    terms: LineSettings
    """Pinned."""
    market: Market
    months: pd.PeriodIndex
    tracks: Mapping[str, Track]
    actual: pd.DataFrame = field(default_factory=_none_bought)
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
            return np.array([self.actual["price"].get(month, np.nan) / self.units])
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

    def doubts(self, level: float | None) -> Iterator[Notice]:
        """About its contracts, beside the market's latest price in their unit, if that is known."""
        contract = self.terms.contract
        if contract != FLOATING and not any(covers(contract, month) for month in self.months):
            words = "The contract of '{subject}' covers none of these months, so it is not used."
            yield Notice("idle_contract", words, "serious", self.name)
        contracts = (contract, *self.terms.alternatives.values())
        prices = [one.fixed or one.cap for one in contracts if one.factor is None]
        if level and any(not level / 3 < price < 3 * level for price in prices if price):
            words = (
                "A price in a contract of '{subject}' is far from the market's. Check its "
                "currency and its unit."
            )
            yield Notice("contract_far_from_price", words, "serious", self.name)

    def _floating(self, month: pd.Period) -> Floats:
        return self.tracks[self.terms.target](month) * self._scale

    @cached_property
    def _scale(self) -> float:
        if self.terms.price is None:
            return 1.0
        return self.terms.price / float(self.market.prices[str(self.terms.price_month)])

    @cached_property
    def _quoted(self) -> Track:
        given = self.terms.exchange_rate
        if given is None:
            return at_par
        if isinstance(given, str):
            return self.tracks[given]
        path = each_month(given, self.months, self.name, "exchange_rate").to_dict()
        # Steel bought ahead of the plan is paid for at the path's first rate.
        return lambda month: np.array([path[max(month, self.months[0])]])


def added(parts: list[Floats]) -> Floats:
    return sum(parts, np.zeros(1))
