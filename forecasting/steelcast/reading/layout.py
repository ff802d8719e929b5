"""Finding the table in a sheet: which way it runs, and where titles end and data begin."""

from dataclasses import replace
from itertools import chain

import numpy as np

from steelcast.reading.crosstab import unfold, years_down
from steelcast.reading.date_columns import DateColumn, count_dates, find_date_columns
from steelcast.reading.dates import readings, year_of
from steelcast.reading.headers import Heading, given_headings, header_rows, headings_of, naming_row
from steelcast.reading.month_headings import with_bare_months
from steelcast.reading.numbers import is_missing, is_number
from steelcast.reading.sheet import Cells, Sheet, quoted, text_of
from steelcast.reading.table import Table
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.names import fold, resolve
from steelcast_schemas.notices import Notice, Option, Quoted
from steelcast_schemas.reading import ReadOptions

_TITLE_ROWS = 60
_DELIMITER, _ROW = Option("delimiter"), Option("header_row")


def find_table(sheet: Sheet, options: ReadOptions, dated: bool = True) -> Table:
    """The table with one row for each date, however the sheet lays it out."""
    if options.header_row and not sheet.frame:
        sheet = sheet.take(sheet.lines >= options.header_row)
    if not sheet.frame and not any(map(is_number, chain.from_iterable(sheet.cells))):
        template = "It holds no numbers. Check the export, or set {delimiter}, {sheet} or {row}."
        raise SteelcastError(
            Notice("no_numbers", template, delimiter=_DELIMITER, sheet=Option("sheet"), row=_ROW)
        )
    down = find_date_columns(sheet.cells, sheet.frame.may_hold_dates if sheet.frame else None)
    dates_down = count_dates(down[0], sheet.cells) if down else 0
    has_months = dates_down > 1 and not _is_yearly(down[0], sheet)
    if sheet.frame and (has_months or not dated or not sheet.cells.size):
        return _table(sheet, down, header_is_first=False)
    if not has_months and (table := unfold(sheet) or unfold(years_down(sheet))):
        return table
    top = sheet.take(slice(_TITLE_ROWS)).transposed()
    across = find_date_columns(top.cells)
    if dates_down < 2 and not (across and count_dates(across[0], top.cells) > 1):
        if dated and (bare := with_bare_months(sheet)):
            return _turned(bare, DateColumn(0), options)
        across = _years_across(sheet)
    if across and count_dates(across[0], top.cells) > max(dates_down, 1):
        return _turned(sheet, across[0], options)
    return _table(sheet, down, header_is_first=options.header_row is not None)


def _is_yearly(column: DateColumn, sheet: Sheet) -> bool:
    cells = column.cells_in(sheet.cells[: 3 * _TITLE_ROWS])
    return all(year_of(cell) for cell in cells if any(readings(cell)))


def _years_across(sheet: Sheet) -> list[DateColumn]:
    """The header of the World Bank's indicators: labels, then one year after another."""
    for row, cells in enumerate(sheet.cells[:_TITLE_ROWS]):
        years = [year for cell in cells if (year := year_of(cell))]
        if len(years) > 2 and set(np.diff(years)) == {1} and not is_number(cells[0]):
            return [DateColumn(row)]
        if sum(map(is_number, cells)) > 2:
            break
    return []


def _turned(sheet: Sheet, dates: DateColumn, options: ReadOptions) -> Table:
    """Dates run across, as at the IMF and Eurostat, so each row is a series with its labels."""
    top = min(dates.positions)
    year, day = (None if row is None else row - top for row in (dates.year, dates.day))
    dates = replace(dates, position=dates.position - top, year=year, day=day)
    turned = sheet.take(slice(top, None)).transposed()
    start = _first_dated_row(turned.cells, dates)
    labels = _split_labels(turned.cells[:start], dates.position)
    names = [text_of(cell) for cell in labels[:, dates.position]]
    kept = np.ones(labels.shape[1], dtype=bool)
    for name, value in options.where.items():
        row = labels[names.index(resolve(name, names))]
        if not (kept := kept & [fold(text_of(cell)) == fold(value) for cell in row]).any():
            template = "No row has {column} = '{value}'. Check {option} against the file."
            raise SteelcastError(
                Notice("no_row", template, column=name, value=value, option=Option("where"))
            )
    kept[dates.positions] = True
    kept[: max(dates.positions)] = True
    body = turned.take(slice(start, None))
    body = replace(body, cells=body.cells[:, kept])
    labels = labels[(labels != "").any(axis=1)][:, kept]
    series = [n for n, column in enumerate(body.cells.T) if any(map(is_number, column))]
    naming = max(range(len(labels)), key=lambda row: len(set(labels[row, series])), default=0)
    return Table(body, headings_of(labels, naming), [dates])


def _split_labels(labels: Cells, corner: int) -> Cells:
    """Eurostat packs a series' labels into one field, under `freq,unit,geo\\TIME_PERIOD`."""
    if len(labels) != 1 or "\\" not in (names := text_of(labels[0, corner])):
        return labels
    count = names.count(",") + 1
    fields = [text_of(cell).partition("\\")[0].split(",") + [""] * count for cell in labels[0]]
    return np.array([row[:count] for row in fields], dtype=object).T


def _table(sheet: Sheet, date_columns: list[DateColumn], header_is_first: bool) -> Table:
    cells = sheet.cells
    if sheet.frame:
        body = sheet.take(slice(sheet.frame.header_rows, None))
        headings = given_headings(cells[: sheet.frame.header_rows])
        # Where only their order dates the rows, an empty one is a gap.
        kept = (body.cells != "").any(axis=1) | (not date_columns)
        return Table(body.take(kept), headings, date_columns)
    if header_is_first:
        start = 1
    elif date_columns:
        start = min(_first_dated_row(cells, column) for column in date_columns)
    else:
        start = _first_numeric_row(cells)
    filled = cells != ""
    dates = [position for column in date_columns for position in column.positions]
    values = [n for n in np.flatnonzero(filled[start:].any(axis=0)).tolist() if n not in dates]
    header = [0] if header_is_first else header_rows(cells[:start], values)
    in_body = filled.any(axis=1)
    naming = 0
    if header:
        naming = naming_row(cells[header], values, dates)
        # Numbers below the names are data whose date is mistyped, not more header.
        strays = [row for row in header[naming + 1 :] if any(map(is_number, cells[row, values]))]
        start = min([start, *strays])
        header = [row for row in header if row < start]
    in_body[:start] = False
    body = sheet.take(in_body)
    if header and sheet.widths is not None:
        _check_widths(body, int(sheet.widths[header[naming:]].max()))
    headings = headings_of(cells[header], naming)
    for position in dates:
        # A date column's name may stand alone, on a row below the other names.
        if not headings[position].parts and start and (name := text_of(cells[start - 1, position])):
            headings[position] = Heading(name, (name,))
    return Table(body, headings, date_columns, above=cells[:start])


def _first_dated_row(cells: Cells, column: DateColumn) -> int:
    """The first row of dates that leads to numbers: a date in a title leads to the header."""
    others = [n for n in range(cells.shape[1]) if n not in column.positions]
    start = None
    for row, cell in enumerate(column.cells_in(cells)):
        if any(readings(cell)):
            start = row if start is None else start
            if any(map(is_number, cells[row, others])):
                return start
        elif not all(map(is_missing, cells[row, others])):
            start = None
    return start or 0


def _first_numeric_row(cells: Cells) -> int:
    """Where the data of a table without dates begin: below its widest row of text."""
    top = cells[:_TITLE_ROWS]
    numeric = np.array([any(map(is_number, row)) for row in top])
    widths = [
        0 if text_of(row[0]).endswith(":") or has_number else sum(not is_missing(c) for c in row)
        for row, has_number in zip(top, numeric, strict=True)
    ]
    header = int(np.argmax(widths))
    first = int(np.argmax(numeric))
    heads_numbers = widths[header] and numeric[header:].any() and numeric[:header].sum() < 3
    if heads_numbers and (header < first or widths[header] > (top[first] != "").sum()):
        return header + int(np.argmax(numeric[header:]))
    # Names may be numbers themselves: 1, 2, 3, or a grade such as 304 beside words.
    names = [text_of(cell) for cell in top[first] if cell != ""]
    counted = len(names) > 2 and names[1:] == [str(int(n) + 1) for n in names[:-1] if n.isdecimal()]
    below = top[first + 1 : first + 2].ravel()
    worded = any(
        is_number(under) and not is_number(cell) and not is_missing(cell)
        for cell, under in zip(top[first], below, strict=False)
    )
    return first + (counted or worded)


def _check_widths(body: Sheet, header_width: int) -> None:
    """Refuse a line whose values slid right, as when 1,234.5 is not quoted in a comma file."""
    assert body.widths is not None
    usual = max(header_width, int(np.median(body.widths))) if len(body.widths) else 0
    for row in np.flatnonzero(body.widths > header_width).tolist():
        cells = body.cells[row]
        if not (any(readings(cells[0])) or sum(map(is_number, cells)) > 1):
            continue
        last_named = body.cells[:, header_width - 1]
        slid_into_text = (
            body.widths[row] > usual
            and is_number(last_named[row])
            and not any(map(is_number, last_named[body.widths <= usual][:100]))
        )
        if slid_into_text or any(map(is_number, cells[header_width:])):
            line = (body.delimiter or " ").join(map(text_of, cells[: body.widths[row]]))
            raise SteelcastError(
                Notice(
                    "too_many_fields",
                    "{line} in {place} has {count} fields, but the header has {named}. Put quotes "
                    "around a value that holds the delimiter, name every column, or set "
                    "{delimiter} or {row}.",
                    line=Quoted(quoted(line)),
                    place=body.place(row),
                    count=body.widths[row],
                    named=header_width,
                    delimiter=_DELIMITER,
                    row=_ROW,
                )
            )
