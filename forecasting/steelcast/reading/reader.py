"""From sheets of cells to a table: the one way in, for files and for tables from Python.

sheets -> layout (which way the table runs, its header) -> series (the columns asked for)
     -> rows (data, not totals or notes) -> numbers and dates -> averaging -> monthly
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from steelcast.reading.date_choice import date_columns_of
from steelcast.reading.forecast_table import forecast_columns, forecast_table
from steelcast.reading.layout import find_table
from steelcast.reading.monthly import MonthlyFile, monthly_table
from steelcast.reading.plain import plain_table
from steelcast.reading.purchase_log import PurchaseLog, describe_log, price_columns
from steelcast.reading.rows import rows_notice
from steelcast.reading.series import (
    Series,
    main_series,
    named_series,
    numeric_series,
)
from steelcast.reading.sheet import Sheet, text_of
from steelcast.reading.sheet_choice import one_table
from steelcast.reading.table import Table
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice, Option
from steelcast_schemas.reading import ReadOptions

_NO_SHEET = Notice("no_sheet", "It has no visible sheet. Name one with {a}.", a=Option("sheet"))


@dataclass(frozen=True)
class PlainFile:
    table: pd.DataFrame
    notices: tuple[Notice, ...] = ()


def read_table(
    sheets: Sequence[Sheet],
    options: ReadOptions | None = None,
    columns: Sequence[str] | None = None,
    today: date | None = None,
) -> MonthlyFile:
    """Read the named columns, in that order and under the file's spelling, or all with numbers.

    Rows dated after `today`, and a month that is not over, are left out with a notice.
    """
    options = options or ReadOptions()
    with _opened(sheets, options, columns, dated=True) as (table, notices):
        return monthly_table(
            table, _series(table, columns, options, notices), options, today, notices
        )


def read_series(
    sheets: Sequence[Sheet],
    options: ReadOptions | None = None,
    column: str | None = None,
    today: date | None = None,
) -> MonthlyFile:
    """Read one column, which need not be named if the file leaves no doubt."""
    if column is not None:
        return read_table(sheets, options, [column], today)
    options = options or ReadOptions()
    with _opened(sheets, options, None, dated=True) as (table, notices):
        return monthly_table(table, [main_series(table, options, notices)], options, today, notices)


def read_plain(
    sheets: Sequence[Sheet],
    options: ReadOptions | None = None,
    columns: Sequence[str] | None = None,
    dated: bool = False,
) -> PlainFile:
    """Read columns of numbers row by row, indexed by date if each row has its own.

    With `dated`, every row needs a date, and is indexed by it even if another shares it.
    """
    options = options or ReadOptions()
    with _opened(sheets, options, columns, dated) as (table, notices):
        chosen = _series(table, columns, options, notices)
        frame = plain_table(table, chosen, options, dated, notices)
    return PlainFile(frame, tuple(notices))


def read_log(
    sheets: Sequence[Sheet], options: ReadOptions, by: str, price: str | None
) -> PurchaseLog:
    """Describe a purchase log whose column `by` names the goods."""
    with _opened(sheets, options, [price] if price else None, dated=True) as (table, _):
        return describe_log(table, by, price, options)


def prices_in_log(sheets: Sequence[Sheet], options: ReadOptions) -> list[str] | None:
    """The columns of a purchase log that could be prices. None for any other table."""
    with _opened(sheets, options, None, dated=True) as (table, _):
        return price_columns(table, options)


def holds_forecasts(sheets: Sequence[Sheet], options: ReadOptions | None = None) -> bool:
    """Whether this is the long table of forecasts, and not one with a column for each."""
    for sheet in sheets:
        with suppress(SteelcastError):
            return bool(forecast_columns(find_table(sheet, options or ReadOptions(), dated=False)))
    return False


def read_forecasts(sheets: Sequence[Sheet], options: ReadOptions | None = None) -> pd.DataFrame:
    """Read the long table of forecasts, as it was written or as a spreadsheet saved it again."""
    options = options or ReadOptions()
    with _opened(sheets, options, None, dated=False, needs=forecast_columns) as (table, notices):
        return forecast_table(table, options, notices)


@contextmanager
def _opened(
    sheets: Sequence[Sheet],
    options: ReadOptions,
    columns: Sequence[str] | None,
    dated: bool,
    needs: Callable[[Table], object] = lambda table: None,
) -> Iterator[tuple[Table, list[Notice]]]:
    """Give the one table that fits the request, and name its sheet in any error."""
    place = ""
    try:
        fitting, misfits = [], []
        for sheet in sheets:
            # If no sheet fits, the one with most rows of data has the most useful complaint.
            rows = 0
            try:
                table = find_table(sheet, options, dated)
                if dated and not table.date_columns:
                    date_columns_of(table, options)
                rows = len(table.body.cells)
                needs(table)
                if len(sheets) > 1:
                    _series(table, columns, options, [])
                fitting.append(table)
            except SteelcastError as error:
                misfits.append((rows, sheet.name, error))
        if not fitting:
            empty = (0, None, SteelcastError(_NO_SHEET))
            _, name, reason = max(misfits, key=lambda misfit: misfit[0], default=empty)
            place = f"Sheet '{name}'" * (len(sheets) > 1)
            raise reason
        table, names = one_table(fitting, options)
        notices = list(table.body.notices)
        if len(sheets) > 1:
            place = f"Sheet {names[0]}" if len(names) == 1 else ""
            words = "Read sheet {names} (see {option})."
            if len(names) > 1:
                words = "Joined the sheets {names} into one table (see {option})."
            notices.append(Notice("sheets_read", words, names=names, option=Option("sheet")))
        yield _without_missing_dates(table, options, notices), notices
    except SteelcastError as error:
        # Wrong letters may be the cause.
        told = [one for sheet in sheets for one in sheet.notices]
        if hints := [notice for notice in told if notice.kind == "encoding"]:
            error.args = (Notice("bad_input", "{why}", why=(error.notice, *hints)),)
        if place:
            error.args = (Notice("bad_input", "{place}: {why}", place=place, why=error.notice),)
        raise


def _without_missing_dates(table: Table, options: ReadOptions, notices: list[Notice]) -> Table:
    """An ERP writes a date that it lacks as 00/00/0000, which the user may call missing."""
    if not options.missing or not (table.date_columns or options.date_column):
        return table
    dates = table.body.cells[:, [column.position for column in date_columns_of(table, options)]]
    missing = np.array([all(text_of(cell) in options.missing for cell in row) for row in dates])
    what = "Rows with no date were left out"
    notices += rows_notice("undated", what, table, np.flatnonzero(missing))
    return table.take(np.flatnonzero(np.logical_not(missing)))


def _series(
    table: Table, columns: Sequence[str] | None, options: ReadOptions, notices: list[Notice]
) -> list[Series]:
    if columns is None:
        return numeric_series(table, options)
    return named_series(table, columns, options, notices)
