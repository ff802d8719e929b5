"""Formatted workbooks, with real dates and numbers, in which text is never a formula."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date
from io import BytesIO
from pathlib import Path

import pandas as pd
from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from steelcast_flows.export.atomic import write_bytes
from steelcast_flows.export.layout import flattened, readable_decimals
from steelcast_schemas.errors import SteelcastError

PROSE_WIDTH = 100
WRAPPED = {"text_wrap": True, "valign": "top"}
_LONGEST_SHEET_NAME = 31
_WIDEST_COLUMN = 60
_HEADER_STYLE = {"bold": True, "bottom": 1, "bg_color": "#E8EDF2"}


@contextmanager
def new_workbook(path: Path) -> Iterator[Workbook]:
    """A workbook that is written to `path` when the block succeeds."""
    buffer = BytesIO()
    book = Workbook(
        buffer,
        {
            "in_memory": True,
            "strings_to_formulas": False,
            "strings_to_urls": False,
            "nan_inf_to_errors": True,
            "remove_timezone": True,
        },
    )
    yield book
    book.close()
    write_bytes(path, buffer.getvalue())


def add_table(book: Workbook, name: str, frame: pd.DataFrame) -> Worksheet:
    """Add a sheet with the table's header in its first row."""
    frame = flattened(frame)
    sheet = book.add_worksheet(_sheet_name(book, name))
    if len(frame) >= sheet.xls_rowmax or frame.shape[1] > sheet.xls_colmax:
        raise SteelcastError("The table is too large for a workbook. Write it to a .csv file.")
    # Left to itself, xlsxwriter takes "{=...}" for an array formula whatever the options say.
    sheet.add_write_handler(str, Worksheet.write_string)
    for position, (title, column) in enumerate(frame.items()):
        values, number_format, width = _cells(column)
        align = "right" if pd.api.types.is_numeric_dtype(column) else "left"
        style = book.add_format({"num_format": number_format, "align": align})
        sheet.write(0, position, title, book.add_format({**_HEADER_STYLE, "align": align}))
        for row, value in values.items():
            sheet.write(row + 1, position, value, style)
        sheet.set_column(position, position, min(max(width, len(str(title))) + 3, _WIDEST_COLUMN))
    sheet.freeze_panes(1, 0)
    return sheet


def add_lines(book: Workbook, name: str, lines: Iterable[str]) -> Worksheet:
    """Add a sheet of prose, with a row for each line."""
    sheet = book.add_worksheet(_sheet_name(book, name))
    sheet.set_column(0, 0, PROSE_WIDTH, book.add_format(WRAPPED))
    for row, line in enumerate(lines):
        sheet.write_string(row, 0, line)
        sheet.set_row(row, 15 * (1 + len(line) // PROSE_WIDTH) + 3)
    return sheet


def _cells(column: pd.Series) -> tuple[dict[int, object], str, int]:
    """The values by row, their number format, and the characters that the widest needs."""
    column = column.dropna()
    number_format, shown = "General", column.astype(str)
    if column.dtype == "period[M]":
        column, number_format = column.dt.to_timestamp(), "yyyy-mm"
    elif len(column) and all(isinstance(value, date) for value in column):
        number_format = "yyyy-mm-dd"
    elif pd.api.types.is_float_dtype(column):
        decimals = readable_decimals(column)
        number_format = "#,##0." + "0" * decimals
        shown = column.map(lambda value: f"{value:,.{decimals}f}")
    values = [value if isinstance(value, int | float | date) else str(value) for value in column]
    by_row: dict[int, object] = dict(zip(column.index, values, strict=True))
    return by_row, number_format, max(map(len, shown), default=0)


def _sheet_name(book: Workbook, name: str) -> str:
    """The nearest name that Excel allows and that is still free."""
    stem = re.sub(r"[\[\]:*?/\\']", " ", name).strip()[:_LONGEST_SHEET_NAME] or "table"
    taken = {sheet.name.lower() for sheet in book.worksheets()}
    candidate, copy = stem, 1
    while candidate.lower() in taken:
        copy += 1
        candidate = f"{stem[: _LONGEST_SHEET_NAME - 6]} {copy}"
    return candidate
