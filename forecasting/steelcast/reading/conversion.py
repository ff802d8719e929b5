"""A log in one currency and one unit, so that the rest of the reader averages like with like."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from steelcast.arrays import Floats, Mask
from steelcast.reading import words
from steelcast.reading.currencies import exchange_factors
from steelcast.reading.dates import Days
from steelcast.reading.headers import find_column
from steelcast.reading.numbers import is_missing
from steelcast.reading.series import Series, values_of
from steelcast.reading.sheet import Cells, text_of
from steelcast.reading.table import Table
from steelcast.reading.tonnes import measure_columns, tonnes_per_unit
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice
from steelcast_schemas.reading import ReadOptions
from steelcast_schemas.units import code_of, unit_of_weight


def converted(
    log: Table,
    days: Days,
    kept: Mask,
    chosen: Sequence[Series],
    options: ReadOptions,
    notices: list[Notice],
) -> Table:
    """The `kept` rows, with their prices and quantities as `in_currency` and `per_tonne` ask."""
    table = log.take(kept)
    if not (options.in_currency or options.per_tonne):
        return table
    names = {table.name(series.position) for series in chosen}
    money = words.PRICES | words.TOTALS | words.VALUES
    if len(names) > 1 and (others := [name for name in names if not words.mentions(name, money)]):
        template = "A conversion applies to every column read, and '{subject}' may be no price. "
        raise SteelcastError(Notice("not_a_price", template + "Leave it out.", subject=min(others)))
    cells = table.body.cells.copy()
    quantity = find_column(options.weight, table.headings) if options.weight else None
    for price in {series.position for series in chosen}:
        factors = np.ones(len(cells))
        if options.in_currency:
            priced = kept & ~np.array(list(map(is_missing, log.body.cells[:, price])))
            factors *= exchange_factors(log, days, price, priced, options)[kept]
        if options.per_tonne:
            priced_in, bought_in = tonnes_per_unit(log, kept, price, quantity)
            factors /= 1 if options.totals else priced_in
            if quantity is not None:
                cells[:, quantity] = _times(table, quantity, bought_in, options, notices)
        cells[:, price] = _times(table, price, factors, options, notices)
        if count := np.count_nonzero(factors != 1):
            unit = "/".join(filter(None, (options.in_currency, "t" * options.per_tonne)))
            template = "Converted {count:,} rows of '{subject}' to {unit}."
            name = table.name(price)
            notices.append(Notice("converted", template, "routine", name, count=count, unit=unit))
    for position in measure_columns(table):
        cells[:, position] = _unconverted(cells[:, position], options)
    if options.rate_column:
        cells[:, find_column(options.rate_column, table.headings)] = ""
    return replace(table, body=replace(table.body, cells=cells))


def _times(
    table: Table, position: int, factors: Floats, options: ReadOptions, notices: list[Notice]
) -> Cells:
    values = values_of(table, [Series(table.name(position), position)], options, notices)
    numbers = (values[:, 0] * factors).tolist()
    return np.array(["" if np.isnan(number) else number for number in numbers], dtype=object)


def _unconverted(cells: Cells, options: ReadOptions) -> Cells:
    """What a column of currencies or units still tells apart."""

    def rest(text: str) -> str:
        currency = code_of(text)
        unit = unit_of_weight(text) if currency else text
        return "/".join(
            filter(
                None, ("" if options.in_currency else currency, "" if options.per_tonne else unit)
            )
        )

    codes, distinct = pd.factorize(cells)
    return np.array([rest(text_of(cell)) for cell in distinct], dtype=object)[codes]
