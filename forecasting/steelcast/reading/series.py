"""Which series a table offers, and which of them the user asked for."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from steelcast.arrays import Floats
from steelcast.reading import words
from steelcast.reading.date_order import read_dates
from steelcast.reading.dates import A_MONTH, A_QUARTER, A_YEAR
from steelcast.reading.headers import find_column, listed, matches
from steelcast.reading.labels import label_columns, rows_labelled
from steelcast.reading.numbers import NumberReader, holds_numbers, is_number
from steelcast.reading.sheet import text_of
from steelcast.reading.table import Table
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.names import fold
from steelcast_schemas.notices import Notice, Option
from steelcast_schemas.reading import ReadOptions

_COUNTER_NAMES = {"", "#", "no", "nr", "n", "t", "i", "id", "index", "row", "obs", "step", "sira"}
_COUNTER_NAMES |= {"sirano", "unnamed:0"}
_FREQUENCIES = {A_MONTH: "monthly", A_QUARTER: "quarterly", A_YEAR: "yearly"}
_VALUE_NAMES = ("obsvalue", "value", "observationvalue", "deger", "y")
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
    taken = {
        find_column(name, table.headings) for name in (options.weight, options.date_column) if name
    }
    # These may also name the headings between rows, which are no column yet.
    for name in (*options.mix, *(() if table.body.across else options.where)):
        taken.update(matches(name, table.headings))
    found = [
        Series(table.name(position), position)
        for position in table.other_columns
        if position not in taken
        and holds_numbers(table.body.cells[:, position])
        and not _counts_rows_or_time(table, position)
    ]
    if not found:
        template = "No column holds values. Check the export, or set {delimiter} or {row}."
        raise SteelcastError(
            Notice("no_values", template, delimiter=Option("delimiter"), row=Option("header_row"))
        )
    return found


def main_series(table: Table, options: ReadOptions, notices: list[Notice]) -> Series:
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
        often = _frequencies(table, found, options)
        monthly = [n for n, word in often.items() if word == _FREQUENCIES[A_MONTH]]
        raise ColumnNeededError(
            Notice(
                "column_needed",
                "It has {count} columns of numbers: {columns}. "
                + ("Monthly values are in {monthly}. " if monthly else "")
                + "Choose one, by name or number, with {option}.",
                count=len(found),
                columns=listed(positions, table.headings, 6),
                monthly=listed(monthly, table.headings, 6),
                option=Option("column"),
            ),
            {n + 1: table.name(n) + (f", {often[n]}" if n in often else "") for n in positions},
        )
    positions.remove(candidates[0].position)
    notices.append(
        Notice(
            "column_chosen",
            "Read '{subject}'. {option} can choose {others}.",
            "routine",
            candidates[0].name,
            option=Option("column"),
            others=listed(positions, table.headings),
        )
    )
    return candidates[0]


def named_series(
    table: Table, names: Sequence[str], options: ReadOptions, notices: list[Notice]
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
            template = "Column '{subject}' is named twice. Name it once, as target or as driver."
            raise SteelcastError(Notice("named_twice", template, subject=series.name))
        chosen[series.name] = series
    return list(chosen.values())


def values_of(
    table: Table, chosen: Sequence[Series], options: ReadOptions, notices: list[Notice]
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


def require_values(names: Sequence[str], columns: Floats, when: str, **values: object) -> None:
    """Raise if a column is empty. `when` is part of a notice's template, for these `values`."""
    if (empty := np.isnan(columns).all(axis=0)).any():
        what = f"Column '{{subject}}' has no values {when}".strip()
        template, name = (
            what + ". Check the file, or choose another column.",
            names[int(empty.argmax())],
        )
        raise SteelcastError(Notice("no_values", template, "serious", name, **values))


def _frequencies(table: Table, found: Sequence[Series], options: ReadOptions) -> dict[int, str]:
    """By position, how often each series has a value, if they differ in that."""
    body, often = table.body, {}
    with suppress(SteelcastError):
        for column in table.date_columns[:1]:
            spans = read_dates(column.cells_in(body.cells), options.date_order, body.place).spans
            for series in found[:100]:
                own = spans[list(map(is_number, body.cells[:, series.position]))]
                if len(own) and (word := _FREQUENCIES.get(int(np.median(own)))):
                    often[series.position] = word
    return often if len(set(often.values())) > 1 else {}


def _searched(table: Table, name: str, options: ReadOptions, notices: list[Notice]) -> Series:
    if not matches(name, table.headings) and (series := _labelled(table, name, options)):
        return series
    position = find_column(name, table.headings)
    series = Series(table.name(position), position)
    if position not in table.other_columns:
        template = "Column '{subject}' holds dates. Name one of values."
        raise SteelcastError(Notice("holds_dates", template, subject=series.name))
    if fold(name) != fold(series.name):
        template = "Took '{asked}' to mean column '{subject}'."
        notices.append(Notice("column_matched", template, "routine", series.name, asked=name))
    return series


def _labelled(table: Table, name: str, options: ReadOptions) -> Series | None:
    for position in label_columns(table):
        cells = table.body.cells[:, position]
        if (rows := rows_labelled(cells, name)).sum() > 1:
            try:
                values = main_series(table, options, [])
            except ColumnNeededError:
                raise SteelcastError(
                    Notice(
                        "not_a_column",
                        "'{subject}' is not a column but a value of '{column}'. Name the column "
                        "of prices, and pass {option} '{column}={subject}'.",
                        subject=name,
                        column=table.name(position),
                        option=Option("where"),
                    )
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
