"""What a purchase log holds, for setting up a workspace around it."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from steelcast.reading import words
from steelcast.reading.currencies import (
    currencies_of,
    currency_columns,
    home_currency,
    logged_rates,
)
from steelcast.reading.date_choice import date_column_for
from steelcast.reading.headers import find_column, matches
from steelcast.reading.labels import label_key
from steelcast.reading.numbers import is_number
from steelcast.reading.rows import dated_rows, rows_where
from steelcast.reading.series import named_series, numeric_series
from steelcast.reading.sheet import sample_of, text_of
from steelcast.reading.table import Table
from steelcast.reading.tonnes import measure_columns
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice, Option
from steelcast_schemas.reading import ReadOptions
from steelcast_schemas.units import code_of

_DOCUMENTS = frozenset({"invoice", "document", "doc", "order", "po", "fatura", "belge", "beleg"})


@dataclass(frozen=True)
class PurchaseLog:
    price: str
    """The column of unit prices, or else of totals."""
    options: ReadOptions
    """Those given, with the column of rates and the totals filled in."""
    grades: dict[str, frozenset[str]]
    """Each one as it is usually spelt, with the currencies that it was bought in."""
    currency: str
    """The one in which the books are kept, or else the commonest. Empty if none is named."""
    currency_column: str | None
    """Given only if the log's rates are known to be against its `currency`."""
    last_month: pd.Period


def describe_log(table: Table, by: str, price: str | None, options: ReadOptions) -> PurchaseLog:
    """`by` is the column that names the goods. `price` is needed only if the log leaves a doubt."""
    names = [one.name for one in numeric_series(table, options)]
    names = [name for name in names if name not in map(table.name, matches(by, table.headings))]
    rates = [name for name in names if _is_a_rate(name)]
    # Beside an exchange rate, a plain "Rate" is the price of one unit.
    rates = [name for name in rates if len(rates) == 1 or name.casefold() != "rate"]
    measures = set(map(table.name, measure_columns(table)))
    amounts = [name for name in names if name not in {*rates, *measures}]
    (column,) = named_series(table, [price or _price_column(amounts)], options, [])
    found: dict[str, object] = {}
    if len(rates) == 1 and not options.rate_column:
        found["rate_column"] = rates[0]
    if options.totals is None and _is_a_total(column.name):
        found["totals"] = True
    options = options.model_copy(update=found)

    dates = date_column_for(column.position, table, options, [])
    table, dated = dated_rows(table, dates, [column.position], options, [], headings=True)
    kept = rows_where(table, options.where, [])
    table, days = table.take(kept), dated.days[kept]
    currencies = currencies_of(table, column.position)
    commonest = [code for code, _ in Counter(currencies).most_common() if code]
    home = home_currency(currencies, logged_rates(table, options)) if options.rate_column else ""
    if not home and options.totals and str(found.get("rate_column")).casefold() == "rate":
        # In some ledgers the "Rate" is the price of one unit.
        options = options.model_copy(update={"rate_column": None})
    if not commonest and words.mentions(column.name, words.BOOKS) and options.rate_column:
        invoiced = currencies_of(table, find_column(options.rate_column, table.headings))
        commonest = [home_currency(invoiced, logged_rates(table, options))]
    return PurchaseLog(
        column.name,
        options,
        _grades(table, by, currencies.tolist()),
        home or next(iter(commonest), ""),
        next(map(table.name, currency_columns(table, column.position)), None) if home else None,
        pd.Period(str(np.max(days)), "M"),
    )


def price_columns(table: Table, options: ReadOptions) -> list[str] | None:
    """A log's columns of numbers, without its paperwork. None if the table is no log."""
    found = numeric_series(table, options)
    documents = [one for one in found if _numbers_documents(table, one.position)]
    if not options.weight and not documents:
        return None
    measures = measure_columns(table)
    names = [one.name for one in found if one not in documents and one.position not in measures]
    names = list(filter(_could_be_a_price, names))
    return [name for name in names if not _is_a_total(name)] or names or None


def _numbers_documents(table: Table, position: int) -> bool:
    """Under a heading such as "Invoice", prices may stand too, but not only in whole numbers."""
    name, cells = table.name(position), sample_of(table.body.cells[:, position], 200)
    named = words.says_only(name, words.PAPERWORK | words.CODES | {"purchase", "purchasing"})
    whole = all(text_of(cell).isdecimal() for cell in cells if is_number(cell))
    return named and whole and words.mentions(name, _DOCUMENTS | words.CODES)


def _could_be_a_price(name: str) -> bool:
    label = words.says_only(name, words.GOODS | words.CODES)
    other = label or _is_a_rate(name) or words.mentions(name, words.CHARGES | words.QUANTITIES)
    return words.mentions(name, words.PRICES) or not other


def _is_a_rate(name: str) -> bool:
    pair = all(map(code_of, name.split("/"))) and "/" in name
    return pair or (words.mentions(name, words.RATES) and not words.mentions(name, words.CHARGES))


def _is_a_total(name: str) -> bool:
    named = words.mentions(name, words.TOTALS | words.VALUES) and not _is_a_unit_price(name)
    return named and "/" not in name and not words.mentions(name, words.PER)


def _is_a_unit_price(name: str) -> bool:
    return words.mentions(name, words.PRICES) and not words.mentions(name, words.TOTALS)


def _price_column(names: list[str]) -> str:
    names = [name for name in names if not words.mentions(name, words.CHARGES)]
    totals = [name for name in names if words.mentions(name, words.TOTALS | words.VALUES)]
    if len(likely := list(filter(_is_a_unit_price, names)) or totals) == 1:
        return likely[0]
    template = "Which column holds the prices? Name one of {columns} with {option}."
    raise SteelcastError(
        Notice("no_price", template, columns=likely or names, option=Option("target"))
    )


def _grades(table: Table, by: str, currencies: list[str]) -> dict[str, frozenset[str]]:
    spellings: dict[object, Counter[str]] = {}
    bought_in: dict[object, set[str]] = {}
    cells = table.body.cells[:, find_column(by, table.headings)]
    for (cell, currency), count in Counter(zip(cells, currencies, strict=True)).items():
        if (key := label_key(cell)) != "":
            spellings.setdefault(key, Counter())[text_of(cell)] += count
            bought_in.setdefault(key, set()).update(filter(None, [currency]))
    return {ways.most_common(1)[0][0]: frozenset(bought_in[key]) for key, ways in spellings.items()}
