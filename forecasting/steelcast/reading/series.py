"""Which series a table offers, and which of them the user asked for."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from steelcast.arrays import Floats
from steelcast.reading import words
from steelcast.reading.headers import find_column, listed, matches
from steelcast.reading.numbers import NumberReader, holds_numbers, is_missing
from steelcast.reading.rows import rows_labelled
from steelcast.reading.sheet import text_of
from steelcast.reading.table import Table
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.names import fold
from steelcast_schemas.reading import ReadOptions

_COUNTER_NAMES = {"", "#", "no", "nr", "n", "t", "i", "id", "index", "row", "obs", "step", "sira"}
_COUNTER_NAMES |= {"sirano", "unnamed:0"}
_KINDS = frozenset({"grade", "quality", "material", "product", "code", "thickness", "size"}) | {
    *("kalite", "malzeme", "urun", "kod", "kodu", "kalinlik", "ebat", "cap", "mm")
}
_VALUE_NAMES = ("obsvalue", "value", "observationvalue", "deger")
_PRICE_NAMES = ("price", "fiyat", "preis", "prix", "precio")
_CLOSE_NAMES = ("close", "close*", "close/last", "last", "settle")
_LOCAL_CLOSE_NAMES = ("simdi", "son", "zuletzt", "ultimo", "dernier")
_HIGH_NAMES = {"high", "yuksek", "hoch", "maximo", "massimo", "plushaut"}


class ColumnNeededError(SteelcastError):
    """The file has several series, and the user named none."""

    def __init__(self, message: str, choices: dict[int, str] | None = None) -> None:
        super().__init__(message)
        self.choices = choices or {}


@dataclass(frozen=True)
class Series:
    name: str
    position: int
    label: tuple[int, str] | None = None
    """In a long table: the column, and the value in it, that mark this series' rows."""


def numeric_series(table: Table, options: ReadOptions) -> list[Series]:
    """Every column of numbers that is not a date, a row counter or named by an option."""
    named = [options.weight, options.date_column, *(() if table.body.across else options.where)]
    taken = {find_column(name, table.headings) for name in named if name}
    found = [
        Series(table.name(position), position)
        for position in table.other_columns
        if position not in taken
        and holds_numbers(table.body.cells[:, position])
        and not _counts_rows_or_time(table, position)
    ]
    if not found:
        raise SteelcastError(
            "No column holds values. Check the export, or set --delimiter or --header-row."
        )
    return found


def main_series(table: Table, options: ReadOptions, notices: list[str]) -> Series:
    """The only series, or the one that the kind of export singles out."""
    found = numeric_series(table, options)
    if len(found) == 1:
        return found[0]
    by_name = {fold(series.name): series for series in found}
    if _HIGH_NAMES.isdisjoint(by_name):
        # Beside a price, or in a purchase log, "Value" is the invoice's total.
        usual = [*_PRICE_NAMES, *(() if options.weight else _VALUE_NAMES)]
    else:
        usual = [*_CLOSE_NAMES, *_LOCAL_CLOSE_NAMES, *_PRICE_NAMES]
    candidates = [by_name[name] for name in usual if name in by_name]
    candidates += [series for series in found if series.position == table.main_column]
    positions = [series.position for series in found]
    if not candidates:
        raise ColumnNeededError(
            f"It has {len(found)} columns of numbers: {listed(positions, table.headings, 6)}. "
            "Choose one, by name or number, with --column.",
            {series.position + 1: series.name for series in found},
        )
    positions.remove(candidates[0].position)
    notices.append(
        f"Read '{candidates[0].name}'. --column can choose {listed(positions, table.headings)}."
    )
    return candidates[0]


def named_series(
    table: Table, names: Sequence[str], options: ReadOptions, notices: list[str]
) -> list[Series]:
    """The series that the names mean: columns or, in a long table, labels of rows."""
    folded = [fold(heading.name) for heading in table.headings]
    uses = Counter(folded)
    # Looked up at once, so that naming thousands of columns does not search for each.
    plain = {folded[n]: n for n in table.other_columns if uses[folded[n]] == 1}
    chosen: dict[str, Series] = {}
    for name in names:
        if (position := plain.get(fold(name))) is not None:
            series = Series(table.name(position), position)
        else:
            series = _searched(table, name, options, notices)
        if series.name in chosen:
            raise SteelcastError(
                f"Column '{series.name}' is named twice. Name it once, as target or as driver."
            )
        chosen[series.name] = series
    return list(chosen.values())


def values_of(
    table: Table, chosen: Sequence[Series], options: ReadOptions, notices: list[str]
) -> Floats:
    """Rows x series, with NaN where a value is missing."""
    body = table.body
    reader = NumberReader(body.cells[:, table.other_columns[:100]], body.delimiter, options)
    values = np.empty((len(body.cells), len(chosen)), order="F")
    for n, series in enumerate(chosen):
        cells = body.cells[:, series.position]
        if series.label:
            position, label = series.label
            cells = np.where(rows_labelled(body.cells[:, position], label), cells, "")
        values[:, n] = reader.read(cells, series.name, body.place)
    notices += reader.guesses[:1]
    return values


def require_values(names: Sequence[str], values: Floats, when: str) -> None:
    if (empty := np.isnan(values).all(axis=0)).any():
        what = f"Column '{names[int(empty.argmax())]}' has no values {when}".strip()
        raise SteelcastError(f"{what}. Check the file, or choose another column.")


def label_columns(table: Table) -> list[int]:
    """The columns of text, such as a country, and those of grades or sizes in figures."""
    cells = table.body.cells
    return [
        position
        for position in table.other_columns[:100]
        if not all(map(is_missing, cells[:, position]))
        and (words.says_only(table.name(position), _KINDS) or not holds_numbers(cells[:, position]))
    ]


def _searched(table: Table, name: str, options: ReadOptions, notices: list[str]) -> Series:
    if not matches(name, table.headings) and (series := _labelled(table, name, options)):
        return series
    position = find_column(name, table.headings)
    series = Series(table.name(position), position)
    if position not in table.other_columns:
        raise SteelcastError(f"Column '{series.name}' holds dates. Name one of values.")
    if fold(name) != fold(series.name):
        notices.append(f"Took '{name}' to mean column '{series.name}'.")
    return series


def _labelled(table: Table, name: str, options: ReadOptions) -> Series | None:
    for position in label_columns(table):
        cells = table.body.cells[:, position]
        if (rows := rows_labelled(cells, name)).sum() > 1:
            try:
                values = main_series(table, options, [])
            except ColumnNeededError:
                raise SteelcastError(
                    f"'{name}' is not a column but a value of '{table.name(position)}'. "
                    f"Name the column of prices, and pass --where '{table.name(position)}={name}'."
                ) from None
            return Series(text_of(cells[rows][0]), values.position, (position, name))
    return None


def _counts_rows_or_time(table: Table, position: int) -> bool:
    heading = table.headings[position]
    name = heading.name if heading.parts else ""
    if fold(name) == "unixtime":
        return True
    if not (fold(name) in _COUNTER_NAMES or words.says_only(name, words.CALENDAR)):
        return False
    numbers = pd.to_numeric(pd.Series(table.body.cells[:, position]), errors="coerce").dropna()
    if (numbers % 1 != 0).any():
        return False
    if words.says_only(name, words.CALENDAR - {"data", "observation"}):
        return True
    return len(numbers) > 1 and bool((numbers.diff().iloc[1:].abs() == 1).all())
