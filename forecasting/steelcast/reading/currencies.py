"""What turns each row of a log into one currency: the log's own rates, or given ones."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from steelcast.arrays import Floats, Mask
from steelcast.reading.dates import Days
from steelcast.reading.numbers import is_missing, written_measures
from steelcast.reading.series import named_series, values_of
from steelcast.reading.sheet import Cells, text_of
from steelcast.reading.table import Table
from steelcast.reading.tonnes import measure_columns
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice, Option
from steelcast_schemas.reading import ReadOptions
from steelcast_schemas.units import code_of, rate_is_inverted

# A monthly rate is dated by its first day, and the newest month's may not be out yet.
_OLDEST_RATE = np.timedelta64(62, "D")


def currencies_of(table: Table, price: int) -> Cells:
    """Each row's currency code, or "": from its cell, else the heading, else a column."""
    cells = table.body.cells
    found = _codes(np.array([written_measures(cell)[0] for cell in cells[:, price]], dtype=object))
    heading = np.full(len(cells), code_of(table.name(price)), dtype=object)
    for codes in (heading, *(_codes(cells[:, n]) for n in measure_columns(table))):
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
    home = home_currency(currencies, logged) or wanted
    given = {code_of(code) or code.upper(): rates for code, rates in options.rates.items()}

    def in_home(code: str, rows: Mask) -> Floats:
        if code == home:
            return np.ones(rows.sum())
        own = (currencies == code) & (logged > 0)
        rates = np.where(own[rows], logged[rows], _as_of(days[own], logged[own], days[rows]))
        return _turned(rates, code, home, options)

    factors = np.ones(len(days))
    for code in sorted(foreign):
        if not (rows := needed & (currencies == code)).any():
            continue
        if code in given:
            factors[rows] = _turned(_on_days(given[code], days[rows]), code, wanted, options)
        else:
            factors[rows] = in_home(code, rows) / in_home(wanted, rows)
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
                    column=Option("rate_column"),
                    rates=Option("rates"),
                )
            )
    return factors


def _codes(cells: Cells) -> Cells:
    codes, distinct = pd.factorize(cells)
    found = ["" if is_missing(cell) else code_of(text_of(cell)) for cell in distinct]
    return np.array(found, dtype=object)[codes]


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
