"""One table from a workbook's sheets: the only one, or several of one shape joined."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from steelcast.reading.date_choice import date_columns_of
from steelcast.reading.date_order import read_dates
from steelcast.reading.numbers import is_number
from steelcast.reading.table import Table
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.names import fold
from steelcast_schemas.notices import Notice, Option
from steelcast_schemas.reading import ReadOptions

_MOST_ON_A_COVER = 2


def one_table(tables: list[Table], options: ReadOptions) -> tuple[Table, list[str]]:
    """The table, and the names of its sheets in quotes."""
    if len(tables) > 1:
        # A cover may happen to hold a date and a number. A new year's sheet is short too.
        shapes = [_shape(table) for table in tables if _is_more_than_a_cover(table)]
        tables = [table for table in tables if _shape(table) in shapes] or tables
    if len(tables) == 1:
        return tables[0], _names(tables)
    if joined := _joined(tables, options):
        return joined, _names(tables)
    if len(long := list(filter(_is_more_than_a_cover, tables))) == 1:
        return long[0], _names(long)
    template = "The sheets {names} each hold such a table. Choose one with {option}."
    raise SteelcastError(
        Notice("sheet_needed", template, names=_names(tables), option=Option("sheet"))
    )


def _names(tables: list[Table]) -> list[str]:
    return [f"'{table.body.name}'" for table in tables]


def _is_more_than_a_cover(table: Table) -> bool:
    rows = table.body.cells[:100, table.other_columns]
    return sum(any(map(is_number, row)) for row in rows) > _MOST_ON_A_COVER


def _shape(table: Table) -> object:
    return [fold(heading.name) for heading in table.headings], table.body.across


def _joined(tables: list[Table], options: ReadOptions) -> Table | None:
    """Sheets of one shape, if each has a time of its own. If not, they are different series."""
    first = max(tables, key=lambda table: len(table.body.cells))
    if not first.date_columns or any(_shape(table) != _shape(first) for table in tables):
        return None
    bodies = [table.body for table in tables]
    names = np.array([body.name for body in bodies], dtype=object)
    sheets = np.repeat(names, [len(body.cells) for body in bodies])
    body = replace(
        first.body,
        cells=np.vstack([body.cells for body in bodies]),
        lines=np.concatenate([body.lines for body in bodies]),
        widths=None,
        notices=tuple(notice for body in bodies for notice in body.notices),
        from_sheets=sheets,
    )
    cells = date_columns_of(first, options)[0].cells_in(body.cells)
    dates = read_dates(cells, options.date_order, body.place)
    own = [dates.days[dates.known & (sheets == name)] for name in names]
    spans = sorted((days.min(), days.max()) for days in own if len(days))
    if any(later[0] <= earlier[1] for earlier, later in pairwise(spans)):
        return None
    return replace(first, body=body, above=tables[0].above)
