"""What turns each row of a log into one currency: the log's own rates, or given ones."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from steelcast.arrays import Floats, Mask
from steelcast.reading import words
from steelcast.reading.dates import Days
from steelcast.reading.headers import find_column
from steelcast.reading.numbers import is_missing, written_measures
from steelcast.reading.series import Series, named_series, values_of
from steelcast.reading.sheet import Cells, text_of
from steelcast.reading.table import Table
from steelcast.reading.tonnes import measure_columns, tonnes_per_unit
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice, Option
from steelcast_schemas.reading import ReadOptions
from steelcast_schemas.units import (
    code_of,
    could_be_rate,
    currency_sign,
    rate_is_inverted,
    rough_rate,
)

# A monthly rate is dated by its first day, and the newest month's may not be out yet.
_OLDEST_RATE = np.timedelta64(62, "D")
# Gaps between logarithms.
_SAME_RATE, _AGREEING, _TELLING_FACTOR = 0.02, 0.2, 0.7
_FEWEST_MONTHS = 6
# Above this, a rate is the books' currency for one of the invoice's.
_CHEAP = 2.5
_OPTIONS: dict[str, Any] = {"column": Option("rate_column"), "rates": Option("rates")}


def currency_columns(table: Table, price: int) -> list[int]:
    """Those that could say what this column is in, the likeliest first.

    An ERP gives both the invoice's currency and the books', and only the first of them varies.
    """
    kinds = {n: set(_codes(table.body.cells[:, n])) - {""} for n in measure_columns(table)}
    if words.mentions(table.name(price), words.BOOKS):
        return [n for n in kinds if len(kinds[n]) == 1]
    return sorted((n for n in kinds if kinds[n]), key=lambda n: -len(kinds[n]))


def currencies_of(table: Table, price: int) -> Cells:
    """Each row's currency code, or "": from its cell, else the heading, else a column.

    A bare `$` comes last, as it is the sign of many currencies.
    """
    cells = table.body.cells
    signs = np.array([one if written_measures(one)[0] else "" for one in cells[:, price]], object)
    heading = np.full(len(cells), table.name(price), dtype=object)
    sources = [signs, heading, *(cells[:, n] for n in currency_columns(table, price))]
    found = np.full(len(cells), "", dtype=object)
    for codes in [_codes(one, without="$") for one in sources] + list(map(_codes, sources)):
        found = np.where(found == "", codes, found)
    return found


def home_currency(currencies: Cells, rates: Floats) -> str:
    """The currency in which the log's books are kept: the one that has no rate, or a rate of 1."""
    plain = pd.Series(np.isnan(rates) | (rates == 1) | (rates == 0)).groupby(currencies).all()
    codes = [str(code) for code in plain.index[plain] if code]
    return codes[0] if len(codes) == 1 else ""


def logged_rates(table: Table, options: ReadOptions) -> Floats:
    if not options.rate_column:
        return np.full(len(table.body.cells), np.nan)
    column = named_series(table, [options.rate_column], options, [])
    return values_of(table, column, options, [])[:, 0]


def has_monthly_rates(options: ReadOptions) -> bool:
    dated = (rates for rates in options.rates.values() if isinstance(rates, Mapping))
    return any(len(day) == len("2027-01") for rates in dated for day in rates)


def exchange_factors(
    table: Table, days: Days, price: int, needed: Mask, options: ReadOptions
) -> Floats:
    """What to multiply each row's price by. Rows that are not `needed` lend their rates."""
    wanted = code_of(str(options.in_currency)) or str(options.in_currency).upper()
    currencies, logged = currencies_of(table, price), logged_rates(table, options)
    foreign = set(currencies) - {wanted, ""}
    if foreign and len(blank := np.flatnonzero(needed & (currencies == ""))):
        template = "The price in {place} has no currency, while others have. Fill it in."
        raise SteelcastError(Notice("no_currency", template, place=table.body.place(blank[0])))
    home = home_currency(currencies, logged)
    given = {code_of(code) or code.upper(): rates for code, rates in options.rates.items()}

    def quoted(code: str, rows: Mask) -> Floats:
        own = (currencies == code) & (logged > 0)
        return np.where(own[rows], logged[rows], _as_of(days[own], logged[own], days[rows]))

    def in_home(code: str, rows: Mask) -> Floats:
        if code == home:
            return np.ones(rows.sum())
        return _turned(quoted(code, rows), code, home, options)

    def from_the_log(code: str, rows: Mask) -> Floats:
        if home:
            return in_home(code, rows) / in_home(wanted, rows)
        rates, others = quoted(code, rows), quoted(wanted, rows)
        if not _are_in_a_third_currency(rates, others, code, wanted):
            return _turned(rates, code, wanted, options)
        # Both are quoted the same way round, so only their quotient can be turned over.
        crossed = rates / others
        return crossed if np.nanmedian(others) > _CHEAP else _turned(crossed, code, wanted, options)

    factors = np.ones(len(days))
    for code in sorted(foreign):
        if not (rows := needed & (currencies == code)).any():
            continue
        if code in given:
            factors[rows] = _turned(_on_days(given[code], days[rows]), code, wanted, options)
        else:
            factors[rows] = from_the_log(code, rows)
        if len(lacking := np.flatnonzero(np.isnan(factors))):
            raise SteelcastError(
                Notice(
                    "no_rate",
                    "There is no rate from {code} to {wanted} for {place} ({day}). Name the log's "
                    "column of rates with {column}, or a table of them with {rates} {code}=FILE.",
                    code=code,
                    wanted=wanted,
                    place=table.body.place(lacking[0]),
                    day=days[lacking[0]],
                    **_OPTIONS,
                )
            )
        if not could_be_rate(usual := float(np.median(factors[rows])), code, wanted):
            template = (
                "The rates make one {code} about {rate:.3g} {wanted}, which cannot be. Name the "
                "right column with {column}, or a table of them with {rates} {code}=FILE."
            )
            raise SteelcastError(
                Notice("odd_rate", template, code=code, wanted=wanted, rate=usual, **_OPTIONS)
            )
    _refuse_if_converted(table, days, price, needed, factors, options)
    return factors


def _codes(cells: Cells, without: str = "") -> Cells:
    codes, distinct = pd.factorize(cells)
    texts = ["" if is_missing(cell) else text_of(cell) for cell in distinct]
    found = ["" if without and currency_sign(text) == without else code_of(text) for text in texts]
    return np.array(found, dtype=object)[codes]


def _are_in_a_third_currency(rates: Floats, others: Floats, code: str, wanted: str) -> bool:
    """Whether both currencies' rates are against that of the books, in which nothing was bought.

    Otherwise the log repeats one rate, between the two, on the rows of both.
    """
    if not (both := ~np.isnan(rates * others)).any():
        return False
    alone, crossed = (np.median(np.abs(np.log(one[both]))) for one in (rates, rates / others))
    expected = abs(np.log(rough_rate(code, wanted)))
    return bool(crossed > _SAME_RATE and abs(crossed - expected) < abs(alone - expected))


def _refuse_if_converted(
    table: Table, days: Days, price: int, needed: Mask, factors: Floats, options: ReadOptions
) -> None:
    """Some exports give every price in the books' currency, beside the invoice's and its rate."""
    far = np.abs(np.log(factors)) > _TELLING_FACTOR
    if not (needed & far).any() or not (needed & ~far).any():
        return
    prices = _unit_prices(table, price, needed, options)
    logs = np.log(np.where(prices > 0, prices, np.nan))
    by_month = pd.Series(logs).groupby([far[needed], days[needed].astype("datetime64[M]")]).median()
    gaps = by_month.unstack(0).diff(axis="columns").iloc[:, -1].dropna()
    if len(gaps) >= _FEWEST_MONTHS and (gaps.abs() < _AGREEING).mean() > 0.5:
        template = (
            "'{subject}' seems to be in one currency already, whatever each row's is. Name the "
            "column of prices in the invoices' currency, or add the currency to this heading."
        )
        raise SteelcastError(Notice("converted_already", template, subject=table.name(price)))


def _unit_prices(table: Table, price: int, needed: Mask, options: ReadOptions) -> Floats:
    quantity = find_column(options.weight, table.headings) if options.weight else None
    columns = [price, quantity] if options.totals and quantity is not None else [price]
    series = [Series(table.name(position), position) for position in columns]
    prices, *quantities = values_of(table.take(needed), series, options, []).T
    units = tonnes_per_unit(table, needed, price, quantity) if options.per_tonne else (1.0, 1.0)
    sizes = quantities[0] * units[1] if quantities else units[0]
    return np.asarray(prices / np.where(sizes, sizes, np.nan), dtype=float)


def _on_days(rates: float | str | Mapping[str, float], days: Days) -> Floats:
    if isinstance(rates, str):
        raise SteelcastError("With a table, give `rates` as numbers: one, or one for each date.")
    if not isinstance(rates, Mapping):
        return np.full(len(days), rates)
    try:
        dated = np.array([np.datetime64(day).astype("datetime64[D]") for day in rates])
    except ValueError:
        raise SteelcastError("Date each of the `rates` as 2027-01 or 2027-01-31.") from None
    return _as_of(dated, np.array(list(rates.values())), days)


def _as_of(dated: Days, rates: Floats, days: Days) -> Floats:
    """The last rate on or before each day. Failing that, the first one, if in that month."""
    if not len(dated):
        return np.full(len(days), np.nan)
    order = np.argsort(dated, kind="stable")
    last = order[(np.searchsorted(dated[order], days, side="right") - 1).clip(0)]
    months = dated[last].astype("datetime64[M]"), days.astype("datetime64[M]")
    usable = (days - dated[last] <= _OLDEST_RATE) & (months[0] <= months[1])
    return np.where(usable, rates[last], np.nan)


def _turned(rates: Floats, code: str, into: str, options: ReadOptions) -> Floats:
    """The rates as units of `into` for one of `code`, whichever way they are quoted."""
    if np.isnan(rates).all():
        return rates
    inverted = options.divide_by_rate
    if inverted is None:
        inverted = rate_is_inverted(float(np.nanmedian(rates)), code, into)
    if inverted is None:
        raise SteelcastError(
            Notice(
                "rate_direction",
                "The rate between {code} and {into} could be quoted either way. Pass {option} if "
                "a price in {code} divided by it gives {into}, and otherwise --no-divide-by-rate.",
                code=code,
                into=into,
                option=Option("divide_by_rate"),
            )
        )
    return 1 / rates if inverted else rates
