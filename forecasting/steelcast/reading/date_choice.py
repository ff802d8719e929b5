"""Which column dates a series, in a table that has more than one column of dates."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from steelcast.reading import words
from steelcast.reading.date_columns import DateColumn
from steelcast.reading.date_order import read_dates
from steelcast.reading.dates import Days
from steelcast.reading.headers import find_column
from steelcast.reading.table import Table
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.reading import ReadOptions

# Dates of something other than the price: a payment, or the making of the export.
_INCIDENTAL = frozenset({"due", "vade", "realtime", "update", "updated", "release", "vintage"})


def date_columns_of(table: Table, options: ReadOptions) -> list[DateColumn]:
    """The column that the user names, or else those that may date the prices."""
    found = table.date_columns
    if options.date_column:
        position = find_column(options.date_column, table.headings)
        return [next((c for c in found if c.position == position), DateColumn(position))]
    if not found:
        raise SteelcastError(
            "No column holds dates. Add one with calendar months such as 2024-01, "
            "or point to it with --date-column, --header-row or --delimiter."
        )
    return [c for c in found if not words.mentions(table.name(c.position), _INCIDENTAL)] or found


def date_column_for(
    position: int, table: Table, options: ReadOptions, notices: list[str]
) -> DateColumn:
    """The column that dates the values in `position`, if the table leaves no doubt."""
    found = date_columns_of(table, options)
    starts = table_starts(table, options)
    own = np.searchsorted(starts, position, side="right")
    found = [c for c in found if np.searchsorted(starts, c.position, side="right") == own]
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
        raise SteelcastError(
            f"The columns {_names(table, likely)} hold different dates. "
            "Choose one with --date-column."
        )
    if others := [column for column in found if column not in agreeing]:
        notices.append(
            f"Dates are from {_names(table, agreeing[:1])}, not {_names(table, others)} "
            "(see --date-column)."
        )
    return agreeing[0]  # The finest.


def table_starts(table: Table, options: ReadOptions) -> list[int]:
    """Where further tables begin, when several stand side by side, each with its own dates."""
    first, *later = sorted(min(column.positions) for column in date_columns_of(table, options))
    title = table.headings[first].parts[-1:]
    return [
        position
        for position in later
        if (title and table.headings[position].parts[-1:] == title)
        or not (table.headings[position - 1].parts or any(table.body.cells[:, position - 1]))
    ]


def _months(table: Table, column: DateColumn, options: ReadOptions) -> Days:
    return read_dates(
        column.cells_in(table.body.cells), options.date_order, table.body.place
    ).months


def _merit(table: Table, column: DateColumn) -> int:
    """2 for a name such as `Date`, 1 for `Invoice date`, 0 for `Invoice no`."""
    parts = table.headings[column.position].parts
    # An ERP's year and period may be fiscal, so they do not outrank a date that disagrees.
    plain = words.MONTH if column.year is not None else words.CALENDAR - words.QUARTER - words.WEEK
    if any(words.says_only(part, plain) for part in parts):
        return 2
    return int(any(words.mentions(part, words.CALENDAR) for part in parts))


def _names(table: Table, columns: Sequence[DateColumn]) -> str:
    return ", ".join(f"'{table.name(n)}'" for n in sorted(c.position for c in columns))
