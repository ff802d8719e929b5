"""A forecast in the reader's own money."""

import math
from dataclasses import dataclass

import pandas as pd

from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice

FORECAST_COLUMNS = ["forecast", "lo80", "hi80", "lo95", "hi95"]


@dataclass(frozen=True)
class Money:
    """How to restate a series.

    `price` is the contract price in the last known month, assumed to move in proportion to the
    series. `rate` is a fixed exchange rate, in your currency for one unit of the price's.
    `unit` names the result.
    """

    price: float | None = None
    rate: float | None = None
    unit: str = ""

    def __post_init__(self) -> None:
        for name, value in (("price", self.price), ("rate", self.rate)):
            if value is not None and not 0 < value < math.inf:
                raise SteelcastError(f"The {name} is {value:g}. Give a number above zero.")

    @property
    def converts(self) -> bool:
        return self.price is not None or self.rate is not None

    def unit_of(self, series_unit: str) -> str:
        """The unit of the results. Once converted, the series' own is no longer true."""
        return self.unit or ("" if self.converts else series_unit)

    def factor(self, latest: float) -> float:
        """What to multiply the series by, given its last known value."""
        if self.price is None:
            return self.rate or 1.0
        if latest <= 0:
            raise SteelcastError(
                "The last known value is not above zero, so the series cannot be rescaled. "
                "Leave out --price and --index."
            )
        return self.price / latest * (self.rate or 1.0)

    def assumptions(self) -> tuple[Notice, ...]:
        """What the conversion takes for granted."""
        notices = []
        if self.price is not None:
            words = "Your price of {price:,.10g} is assumed to move in proportion to the series."
            notices.append(Notice("rescaled", words, price=float(self.price)))
        if self.rate is not None:
            words = (
                "Converted at a fixed rate of {rate:,.10g}: "
                "the ranges do not include exchange rate risk."
            )
            notices.append(Notice("fixed_rate", words, rate=float(self.rate)))
        return tuple(notices)


UNCONVERTED = Money()


def in_money(table: pd.DataFrame, factor: float | pd.Series) -> pd.DataFrame:
    """A forecast table with its prices multiplied by `factor`."""
    prices = table.columns.intersection([*FORECAST_COLUMNS, "actual"])
    return table.assign(**{name: table[name] * factor for name in prices})
