"""Which column dates a series, in a table that has more than one column of dates."""

from bisect import bisect
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from steelcast.reading import words
from steelcast.reading.date_columns import FISCAL, DateColumn
from steelcast.reading.date_order import possible_dates, read_dates
from steelcast.reading.dates import Dates, Days
from steelcast.reading.fiscal import may_be_fiscal, on_the_calendar, refuse_named_years
from steelcast.reading.headers import find_column
from steelcast.reading.numbers import holds_numbers
from steelcast.reading.table import Table
from steelcast.reading.time_zones import evenings_before, is_a_midnight
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice, Option
from steelcast_schemas.reading import ReadOptions

# Dates of something other than the price: a payment, or the making of the export.
_INCIDENTAL = frozenset({"due", "vade", "realtime", "update", "updated", "release", "vintage"})
_CLOSING = frozenset({"close", "closing", "settle", "settlement", "end", "ending", "eom"})
_CLOSING |= {"kapanis", "sonu", "schluss", "schlusskurs", "ultimo", "cloture", "cierre"}
_OPENING = frozenset({"start", "begin", "open", "opening"})
_DATE_COLUMN = Option("date_column")


def date_columns_of(table: Table, options: ReadOptions) -> list[DateColumn]:
    """The column that the user names, or else those that may date the prices."""
    found = table.date_columns
    if options.date_column:
        position = find_column(options.date_column, table.headings)
        return [next((c for c in found if c.position == position), DateColumn(position))]
    if not found:
        refuse_named_years(np.append(table.body.cells[:200, :60], [h.name for h in table.headings]))
        template = (
            "No column holds dates. Add one with calendar months such as 2024-01, "
            "or point to it with {column}, {row} or {delimiter}."
        )
        row, delimiter = Option("header_row"), Option("delimiter")
        raise SteelcastError(
            Notice("no_dates", template, column=_DATE_COLUMN, row=row, delimiter=delimiter)
        )
    return _of_the_prices(table)


def date_column_for(
    position: int, table: Table, options: ReadOptions, notices: list[Notice]
) -> DateColumn:
    """The column that dates the values in `position`, if the table leaves no doubt."""
    starts = table_starts(table, options)

    def beside(columns: list[DateColumn]) -> list[DateColumn]:
        return [c for c in columns if bisect(starts, c.position) == bisect(starts, position)]

    # Another table's dates say nothing of these values, even if the user names them.
    found = beside(date_columns_of(table, options)) or beside(table.date_columns)
    column = on_the_calendar(table, _likeliest(found, table, options, notices), options, notices)
    return _with_its_times(column, position, table, notices)


def _with_its_times(
    column: DateColumn, position: int, table: Table, notices: list[Notice]
) -> DateColumn:
    """A month's last evening in UTC is its close or the next one's start. Headings tell which."""
    cells, name = pd.unique(table.body.cells[:, column.position]), table.name(column.position)
    if not any(map(is_a_midnight, cells[:5])):
        return column
    dates = possible_dates(cells)["ymd"]
    if not (late := evenings_before(cells, dates)).any():
        return column
    if (Dates(dates.days + 1, dates.spans).take(late).day_numbers == 1).all():
        if words.mentions(name, _CLOSING):
            return replace(column, closing_times=True)
        if words.mentions(table.name(position), _CLOSING) and not words.mentions(name, _OPENING):
            template = (
                "The times in '{subject}' may be each month's close, or the next month's first "
                "midnight in UTC. Name that column 'Month end' or 'Month start'."
            )
            raise SteelcastError(Notice("close_or_midnight", template, subject=name))
    template = (
        "The times in '{subject}' were taken for local midnights in UTC, so each begins the next "
        "day. If they end their month, name the column 'Month end'."
    )
    notices.append(Notice("utc_midnights", template, subject=name))
    return column


def _of_the_prices(table: Table) -> list[DateColumn]:
    found = table.date_columns
    return [c for c in found if not words.mentions(table.name(c.position), _INCIDENTAL)] or found


def _likeliest(
    found: list[DateColumn], table: Table, options: ReadOptions, notices: list[Notice]
) -> DateColumn:
    if len(found) == 1:
        return found[0]
    best = max(_merit(table, column) for column in found)
    likely = [column for column in found if _merit(table, column) == best]
    months = _months(table, likely[0], options)
    agreeing = []
    for column in found:
        # A column that only looks like dates, such as invoice numbers, need not be readable.
        with suppress(SteelcastError):
            if np.array_equal(_months(table, column, options), months, equal_nan=True):
                agreeing.append(column)
    if not set(likely) <= set(agreeing):
        template = "The columns {columns} hold different dates. Choose one with {option}."
        raise SteelcastError(
            Notice("dates_differ", template, columns=_names(table, likely), option=_DATE_COLUMN)
        )
    # The finest, but for periods that only their agreement shows to be months.
    chosen = next((c for c in agreeing if not may_be_fiscal(table, c)), agreeing[0])
    if others := [column for column in found if column not in agreeing]:
        notices.append(
            Notice(
                "dates_chosen",
                "Dates are from {chosen}, not {others} (see {option}).",
                chosen=_names(table, [chosen]),
                others=_names(table, others),
                option=_DATE_COLUMN,
            )
        )
    return chosen


def table_starts(table: Table, options: ReadOptions) -> list[int]:
    """Where further tables begin, when several stand side by side, each with its own dates."""
    columns = {*_of_the_prices(table), *date_columns_of(table, options)}
    first, *later = sorted(min(column.positions) for column in columns)
    cells, title = table.body.cells, table.headings[first].parts[-1:]

    def same_rows(one: int, other: int) -> bool:
        return np.array_equal(cells[:, one] == "", cells[:, other] == "")

    def begins_one(position: int, end: int) -> bool:
        if not any(holds_numbers(cells[:, n]) for n in table.other_columns if position < n < end):
            return False
        left = position - 1
        has_its_own_length = (
            same_rows(first, left) and same_rows(position, position + 1)
        ) and not same_rows(first, position)
        return (
            bool(title and table.headings[position].parts[-1:] == title)
            or not (table.headings[left].parts or any(cells[:, left]))
            or (has_its_own_length and left != first and holds_numbers(cells[:, left]))
        )

    return [position for position in later if begins_one(position, cells.shape[1])]


def _months(table: Table, column: DateColumn, options: ReadOptions) -> Days:
    return read_dates(
        column.cells_in(table.body.cells), options.date_order, table.body.place
    ).months


def _merit(table: Table, column: DateColumn) -> int:
    """2 for a name such as `Date`, 1 for `Invoice date`, 0 for `Invoice no`."""
    if any(words.mentions(table.name(position), FISCAL) for position in column.positions):
        return -1
    parts = table.headings[column.position].parts
    # An ERP's year and period may be fiscal, so they do not outrank a date that disagrees.
    plain = words.MONTH if column.year is not None else words.CALENDAR - words.QUARTER - words.WEEK
    if any(words.says_only(part, plain) for part in parts):
        return 2
    return int(any(words.mentions(part, words.CALENDAR) for part in parts))


def _names(table: Table, columns: Sequence[DateColumn]) -> str:
    return ", ".join(f"'{table.name(n)}'" for n in sorted(c.position for c in columns))
