"""Telling a table's data from the totals, notes and repeated headers among and below them."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from steelcast.arrays import Ints, Mask
from steelcast.reading import words
from steelcast.reading.date_columns import DateColumn
from steelcast.reading.date_order import read_dates
from steelcast.reading.dates import Dates
from steelcast.reading.headers import find_column
from steelcast.reading.labels import rows_labelled, with_headings
from steelcast.reading.numbers import is_missing, is_number
from steelcast.reading.sheet import Cell, Cells, quoted, text_of
from steelcast.reading.table import Table
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.names import suggest
from steelcast_schemas.notices import Notice, Option, Quoted
from steelcast_schemas.reading import ReadOptions

_TEN_YEARS = 3650


def dated_rows(
    table: Table,
    column: DateColumn,
    wanted: list[int],
    options: ReadOptions,
    notices: list[Notice],
    headings: bool = False,
) -> tuple[Table, Dates]:
    """The rows of data and their dates. A wanted number is never dropped without a word.

    With `headings`, those that stand between the rows become a column.
    """
    body = table.body
    cells = column.cells_in(body.cells)
    dates = read_dates(cells, options.date_order, body.place)
    dated = dates.known
    end = _end_of_data(table, column, dated, notices)
    dated[end:] = False
    inside = np.flatnonzero(dated)
    left_out = []
    for row in np.flatnonzero(~dates.known).tolist():
        if not any(map(is_number, body.cells[row, wanted])) or _repeats_header(table, row):
            continue
        at_an_end = not len(inside) or not inside[0] < row < inside[-1]
        if _is_summary(body.cells[row]) or (at_an_end and not _is_meant_as_date(cells[row])):
            left_out.append(row)
        elif cells[row] == "":
            template = "There is a value but no date in {place}. Add one or delete the value."
            raise SteelcastError(Notice("no_date", template, place=body.place(row)))
        else:
            among = "the header" if body.across else "column '{column}'"
            raise SteelcastError(
                Notice(
                    "not_a_date",
                    "{cell} in " + among + ", {place}, is not a date. Write it like 2024-01 or "
                    "2024-01-31, or name another column with {option}.",
                    cell=Quoted(quoted(cells[row])),
                    column=table.name(column.position),
                    place=body.place(row),
                    option=Option("date_column"),
                )
            )
    if not dated.any():
        template = "Column '{column}' holds no dates. Name one with {option}."
        name = table.name(column.position)
        raise SteelcastError(
            Notice("no_dates", template, column=name, option=Option("date_column"))
        )
    _refuse_placeholder(table, cells, np.flatnonzero(dated), dates)
    if not body.across:
        _note_left_out(table, left_out, notices)
        if headings:
            table = with_headings(table, dated, wanted)
    return table.take(dated), dates.take(dated)


def plain_rows(table: Table, notices: list[Notice]) -> Table:
    """The rows of data of a table that need not have dates."""
    cells = table.body.cells
    kept = np.ones(len(cells), dtype=bool)
    first_filled = cells[np.arange(len(cells)), (cells != "").argmax(axis=1)]
    for row in range(len(cells))[::-1]:
        is_note = text_of(first_filled[row]).count(": ") or text_of(first_filled[row]).endswith(":")
        if any(map(is_number, cells[row])) and not is_note and not _is_total(first_filled[row]):
            break
        kept[row] = False
    left_out = [row for row in np.flatnonzero(~kept).tolist() if any(map(is_number, cells[row]))]
    _note_left_out(table, left_out, notices)
    for row in np.flatnonzero(cells[:, -1] == table.name(-1)).tolist():
        kept[row] &= not _repeats_header(table, row)
    return table.take(kept)


def rows_where(table: Table, conditions: Mapping[str, str], notices: list[Notice]) -> Mask:
    """The rows in which each named column has its value, whatever the case or spacing."""
    kept = np.ones(len(table.body.cells), dtype=bool)
    # Where dates run across, the conditions have already picked the series.
    for name, value in () if table.body.across else conditions.items():
        cells = table.body.cells[:, find_column(name, table.headings)]
        if not (chosen := kept & rows_labelled(cells, value)).any():
            choices = [text_of(cell) for cell in pd.unique(cells[kept])[:1000] if cell != ""]
            template = "No row has {column} = '{value}'. {advice}"
            advice = Quoted(suggest(value, choices))
            raise SteelcastError(
                Notice("no_row", template, column=name, value=value, advice=advice)
            )
        if value:
            what, blank = "Rows with no '{column}' were left out", kept & (cells == "")
            notices += rows_notice("no_label", what, table, np.flatnonzero(blank), column=name)
        kept = chosen
    return kept


def rows_notice(
    kind: str, what: str, table: Table, rows: Ints, subject: str = "", **values: object
) -> list[Notice]:
    """What was done with some rows, how many they are and where the first is; if there are any."""
    if not len(rows):
        return []
    values |= {"count": len(rows), "place": table.body.place(rows.min())}
    return [Notice(kind, what + ": {count}, the first in {place}.", "notable", subject, **values)]


def _refuse_placeholder(table: Table, cells: Cells, rows: Ints, dates: Dates) -> None:
    """A database writes a date that it lacks as 1900-01-01, and a slip of the year looks alike."""
    days, firsts = np.unique(dates.days[rows], return_index=True)
    gaps = np.diff(days).astype(int)
    if len(gaps) > 1 and gaps[0] > max(_TEN_YEARS, 3 * gaps[1:].max()):
        template = (
            "{cell} in {place} is {years} years before every other date. Correct it, or if it "
            "means no date, pass {option} {cell}."
        )
        row = rows[firsts[0]]
        where = {"cell": Quoted(quoted(cells[row])), "place": table.body.place(row)}
        values = {**where, "years": gaps[0] // 365, "option": Option("missing")}
        raise SteelcastError(Notice("stray_date", template, "serious", "", **values))


def _end_of_data(table: Table, column: DateColumn, dated: Mask, notices: list[Notice]) -> int:
    """The row at which a second table begins, or notes that merely start with a date."""
    body = table.body
    follows_break = np.r_[False, (np.diff(body.lines) > 1) | ~dated[:-1]]
    values = body.cells[:, table.other_columns]
    corner = table.headings[column.position].parts or ("",)
    for row in np.flatnonzero(follows_break & ~dated).tolist():
        heads_dates = text_of(body.cells[row, column.position]) in corner
        names = [cell for cell in values[row] if not is_missing(cell)]
        is_header = heads_dates and names and not any(map(is_number, names)) and not body.across
        if (
            is_header
            and dated[:row].any()
            and dated[row:].any()
            and not _repeats_header(table, row)
        ):
            notices.append(
                Notice(
                    "another_table",
                    "Another table starts in {place}; to read it instead, pass {option} {line}.",
                    place=body.place(row),
                    option=Option("header_row"),
                    line=body.lines[row],
                )
            )
            return row
    rows = np.flatnonzero(dated)[::-1].tolist()
    last = next((row for row in rows if any(map(is_number, values[row]))), len(dated))
    return last + 1 + int(np.argmax(np.r_[follows_break[last + 1 :], True]))


def _repeats_header(table: Table, row: int) -> bool:
    pairs = zip(table.body.cells[row], table.headings, strict=True)
    return all(cell == "" or text_of(cell).lstrip("\ufeff") in head.parts for cell, head in pairs)


def _is_summary(row: Cells) -> bool:
    return any(words.mentions(cell, words.SUMMARY) for cell in row[:20] if isinstance(cell, str))


def _is_total(cell: Cell) -> bool:
    return words.says_only(cell, words.SUMMARY | {"grand", "genel"})


def _is_meant_as_date(cell: Cell) -> bool:
    found = words.words_of(cell)
    names = [word for word in found if not word.isdecimal()]
    has_number = len(found) > len(names)
    has_month = bool(names) and names[0] in words.month_numbers()
    if ": " in text_of(cell):
        return False
    return (has_number and has_month) if len(names) > 1 else (has_number or has_month)


def _note_left_out(table: Table, rows: list[int], notices: list[Notice]) -> None:
    if rows:
        first = next(cell for cell in table.body.cells[rows[0]] if cell != "")
        more = " and {more} more like it" if len(rows) > 1 else ""
        notices.append(
            Notice(
                "undated",
                "Left out {place} ({cell})" + more + ": a total or a note, with no date.",
                "routine" if _is_summary(table.body.cells[rows[0]]) else "notable",
                place=table.body.place(rows[0]),
                cell=Quoted(quoted(first)),
                more=len(rows) - 1,
            )
        )
