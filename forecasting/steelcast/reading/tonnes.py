"""A log's quantities in tonnes and its prices for one tonne, whatever unit each row is in."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from steelcast.arrays import Floats, Mask
from steelcast.reading import words
from steelcast.reading.labels import role_of
from steelcast.reading.numbers import is_missing, written_measures
from steelcast.reading.sheet import Cells, quoted, text_of
from steelcast.reading.table import Table
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice, Option, Quoted
from steelcast_schemas.units import is_currency, tonnes_in, written_unit

# SAP gives each price for 1, 100 or 1,000 of the unit.
_LOT = re.compile(r"10*|1([.,]000)+")
_Size = Callable[[str], float]


def measure_columns(table: Table) -> list[int]:
    """The columns that give each row's currency, unit or lot."""
    columns = table.other_columns[:100]
    return [n for n in columns if _is_a_measure(table, n) and (table.body.cells[:, n] != "").any()]


def tonnes_per_unit(
    log: Table, kept: Mask, price: int, quantity: int | None
) -> tuple[Floats, Floats]:
    """For each `kept` row, the tonnes that its price is for, and the tonnes in one of its quantity.

    A unit written in the cell or in its heading comes first. A column of units serves the
    quantity, and also the price unless another column gives the price's own.
    """
    table, size = log.take(kept), _sizes_in(log, price, quantity)
    count = len(table.body.cells)
    lots, of_prices, of_quantities = np.ones(count), list[Floats](), list[Floats]()
    for position in measure_columns(table):
        cells = table.body.cells[:, position]
        texts = {text_of(cell) for cell in cells if not is_missing(cell)}
        if all(map(_LOT.fullmatch, texts)):
            lots = _each(cells, lambda text: float(re.sub(r"\D", "", text) or 1))
        elif not all(map(is_currency, texts)):
            priced = words.mentions(table.name(position), words.PRICES) or "/" in "".join(texts)
            (of_prices if priced else of_quantities).append(_units_in(table, position, size))
    bought_in = _first_known([*_own_units(table, quantity, size), *of_quantities, np.ones(count)])
    own = _own_units(table, price, size)
    return _first_known([*own, *of_prices, *of_quantities, bought_in]) * lots, bought_in


def _sizes_in(log: Table, *columns: int | None) -> _Size:
    """Beside pounds a "ton" is the short one. Beside SAP's "TO", "ST" is a piece."""
    texts = [log.name(position) for position in columns if position is not None]
    for position in measure_columns(log):
        texts += map(text_of, pd.unique(log.body.cells[:, position]))
    named = set(map(written_unit, texts))
    pounds, kilos = named & {"lb", "lbs", "cwt"}, named & {"kg", "kgs", "to"}
    meant = {"ton": "st", "tons": "st"} if pounds and not kilos else {}
    meant |= {"st": ""} if "to" in named and not pounds else {}
    return lambda text: tonnes_in(meant.get(unit := written_unit(text), unit))


def _is_a_measure(table: Table, position: int) -> bool:
    name = table.name(position)
    units_of_prices = words.says_only(name, words.MEASURES | words.PRICES) and not any(
        isinstance(cell, float) and not _LOT.fullmatch(text_of(cell))
        for cell in table.body.cells[:200, position]
    )
    texts = (text_of(cell) for cell in table.body.cells[:200, position] if not is_missing(cell))
    if units_of_prices and words.mentions(name, words.MEASURES):
        return all(_LOT.fullmatch(text) or not re.search(r"\d", text) for text in texts)
    return role_of(table, position) == "measure"


def _own_units(table: Table, position: int | None, size: _Size) -> list[Floats]:
    if position is None:
        return []
    cells = table.body.cells[:, position]
    written = _each(cells, lambda text: size(written_measures(text)[1]))
    return [written, np.full(len(cells), size(table.name(position)))]


def _units_in(table: Table, position: int, size: _Size) -> Floats:
    cells = table.body.cells[:, position]
    sizes = _each(cells, size)
    for row in np.flatnonzero(np.isnan(sizes)).tolist():
        if not is_missing(cells[row]) and not is_currency(text_of(cells[row])):
            raise SteelcastError(
                Notice(
                    "not_a_weight",
                    "The unit {unit} in {place} is not a weight, so that row has no price per "
                    "tonne. Convert the row, or keep one unit with {where}.",
                    unit=Quoted(quoted(cells[row])),
                    place=table.body.place(row),
                    where=Option("where"),
                )
            )
    return sizes


def _each(cells: Cells, number: Callable[[str], float]) -> Floats:
    codes, distinct = pd.factorize(cells)
    return np.array([number(text_of(cell)) for cell in distinct], dtype=float)[codes]


def _first_known(choices: list[Floats]) -> Floats:
    return pd.DataFrame(np.column_stack(choices)).bfill(axis="columns").iloc[:, 0].to_numpy()
