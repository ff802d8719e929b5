"""From a log's rows to its purchases: a day, a price per unit and a quantity above zero."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from steelcast.arrays import Floats, Ints, Mask
from steelcast.reading import words
from steelcast.reading.dates import Days
from steelcast.reading.rows import rows_notice
from steelcast.reading.table import Table
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice, Option
from steelcast_schemas.reading import ReadOptions

# A series with more than this share below zero is a margin or a rate, and no price.
_RARE = 1 / 3
_OTHER_QUANTITY = np.log(1.1)
_FEWEST_COMPARED = 4


@dataclass(frozen=True, eq=False)
class DailyPrices:
    """One price for each day that has any, in order of date."""

    days: Days
    prices: Floats
    weights: Floats
    """Each day's part in its month's mean: the quantity bought, or the number of rows."""
    purchases: bool
    """Prices paid, and not a market's quotes."""


@dataclass(frozen=True)
class Purchases:
    """One column's prices in order of date. A daily quote is a purchase of one unit."""

    name: str
    table: Table
    rows: Ints
    """Where each stands in the table, which has its labels and its place in the file."""
    days: Days
    prices: Floats
    quantities: Floats

    @classmethod
    def of(cls, name: str, table: Table, days: Days, prices: Floats, quantities: Floats) -> Self:
        rows = np.flatnonzero(~np.isnan(prices))
        rows = rows[np.argsort(days[rows], kind="stable")]
        return cls(name, table, rows, days[rows], prices[rows], quantities[rows])

    @property
    def months(self) -> Ints:
        return self.days.astype("datetime64[M]").astype(np.int64)

    @property
    def has_a_sign(self) -> bool:
        """Whether values below zero are too common to be credit notes."""
        return bool((self.prices < 0).sum() > _RARE * len(self.prices))

    def take(self, kept: Mask) -> Self:
        fields = ("rows", "days", "prices", "quantities")
        return replace(self, **{name: getattr(self, name)[kept] for name in fields})

    def monthly_sums(self) -> pd.DataFrame:
        """Each month's `quantity` and `cost`, less its returns and credit notes."""
        signs = np.where(self.quantities < 0, -1, np.sign(self.prices))
        quantities = signs * np.abs(self.quantities)
        rows = pd.DataFrame({"quantity": quantities, "cost": quantities * np.abs(self.prices)})
        return rows.groupby(pd.PeriodIndex.from_ordinals(self.months, freq="M")).sum()

    def monthly_prices(self) -> "pd.Series[float]":
        """Each month's cost divided by its quantity, by month ordinal."""
        months, month = np.unique(self.months, return_inverse=True)
        cost = np.bincount(month, self.prices * self.quantities)
        return pd.Series(cost / np.bincount(month, self.quantities), months, dtype=float)

    def daily_prices(self, purchases: bool) -> DailyPrices:
        days, day = np.unique(self.days, return_inverse=True)
        weights = np.asarray(np.bincount(day, self.quantities), dtype=float)
        cost = np.bincount(day, self.prices * self.quantities)
        return DailyPrices(days, cost / weights, weights, purchases)


def per_unit(
    lines: Purchases, kinds: Ints, options: ReadOptions, notices: list[Notice]
) -> Purchases:
    """The lines with a price for one unit. Invoice totals are divided if asked, or refused.

    `kinds` has a code for each row of the table, equal where rows have the same labels.
    """
    grows = _grows_with_quantity(lines, kinds)
    if options.totals and grows is not False:
        template = "Divided '{subject}' by '{weight}', for a price per unit."
        notices.append(Notice("divided", template, "routine", lines.name, weight=options.weight))
        sizes = np.abs(lines.quantities)
        return replace(lines, prices=lines.prices / np.where(sizes > 0, sizes, 1))
    if options.totals is None and (_named_as_total(lines.name) if grows is None else grows):
        raise SteelcastError(
            Notice(
                "totals",
                "'{subject}' looks like each row's total, not a price per unit. Name the column "
                "of prices, or pass {totals} and {weight} COL to divide it by the tonnes. If it "
                "is a price per unit, pass --no-totals.",
                subject=lines.name,
                totals=Option("totals"),
                weight=Option("weight"),
            )
        )
    return lines


def bought(lines: Purchases, weight: str | None, notices: list[Notice]) -> Purchases:
    """Only what was paid for. A credit undoes its month's purchases at the same price."""
    free = lines.prices == 0
    weightless = ~free & ~(np.abs(lines.quantities) > 0)
    credit = ~free & ~weightless & ((lines.prices < 0) | (lines.quantities < 0))
    if 2 * credit.sum() > len(credit):
        raise SteelcastError(
            Notice(
                "mostly_credits",
                "Most rows of '{subject}' have a price or a quantity below zero, which marks a "
                "credit note. Export the purchases as positive numbers.",
                subject=lines.name,
            )
        )
    left = np.where(free | weightless | credit, 0.0, lines.quantities)
    months, sizes = lines.months, np.abs(lines.prices)
    netted = np.zeros(len(left), dtype=bool)
    for line in np.flatnonzero(credit):
        month = slice(*np.searchsorted(months, [months[line], months[line] + 1]))
        # A total divided by its quantity gives the price only to within a rounding.
        undone = np.isclose(sizes[month], sizes[line], rtol=1e-5)
        if netted_from := left[month][undone].sum():
            share = 1 - abs(lines.quantities[line]) / netted_from
            left[month][undone] *= share if share > 1e-9 else 0
            netted[line] = True
    for odd, kind, what in (
        (free, "zero_price", "Rows in which '{subject}' is 0 were left out"),
        (weightless, "no_quantity", "Rows with no '{weight}', such as rebates, were left out"),
        (netted, "netted", "Returns were netted off purchases of their month and price"),
        (credit & ~netted, "credits", "Returns and credit notes were left out"),
    ):
        notices += rows_notice(kind, what, lines.table, lines.rows[odd], lines.name, weight=weight)
    return replace(lines, quantities=left).take(left > 0)


def quoted_prices(quotes: Purchases, notices: list[Notice]) -> Purchases:
    """Without the zeros that stand for no quote. A rate that sinks to zero keeps its own."""
    zero = quotes.prices == 0
    if not 0 < zero.sum() <= _RARE * len(zero):
        return quotes
    others = pd.Series(np.where(zero, np.nan, quotes.prices))
    zero &= others.groupby(quotes.months).transform("min").to_numpy() > 1
    what = "Rows in which '{subject}' is 0 were left out"
    notices += rows_notice("zero_price", what, quotes.table, quotes.rows[zero], quotes.name)
    return quotes.take(~zero)


def _named_as_total(name: str) -> bool:
    return words.mentions(name, words.TOTALS) and not (
        "/" in name or words.mentions(name, words.PER)
    )


def _grows_with_quantity(lines: Purchases, kinds: Ints) -> bool | None:
    """Whether twice the quantity shows twice the figure. None if the rows do not tell."""
    lines = lines.take((lines.prices > 0) & (lines.quantities > 0))
    # A dear grade may happen to come in large lots, so each row is compared with its own kind.
    logs = pd.DataFrame(np.log(np.c_[lines.prices, lines.quantities]))
    figure, quantity = logs.groupby(kinds[lines.rows]).diff().to_numpy().T
    telling = np.abs(quantity) > _OTHER_QUANTITY
    if telling.sum() < _FEWEST_COMPARED:
        return None
    as_price, as_total = (np.median(np.abs(step[telling])) for step in (figure, figure - quantity))
    return True if 3 * as_total < as_price else False if 2 * as_price < as_total else None
