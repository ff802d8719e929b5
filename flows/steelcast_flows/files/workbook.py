"""Workbooks (xlsx, xlsm, xlsb, xls, ods) as sheets."""

from dataclasses import replace
from datetime import date
from io import BytesIO
from zipfile import BadZipFile
from zlib import error as ZlibError

import numpy as np
from lxml.etree import XMLSyntaxError
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from steelcast.reading.limits import MOST_CELLS, check_limit, check_shape
from steelcast.reading.numbers import is_number
from steelcast.reading.sheet import Cell, Sheet
from steelcast_flows.files.text import split_again
from steelcast_flows.files.workbook_binary import hidden_in_xls, hidden_in_xlsb
from steelcast_flows.files.workbook_xml import Package, inspected
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.names import resolve
from steelcast_schemas.notices import Notice, Option
from steelcast_schemas.reading import ReadOptions


def workbook_sheets(data: bytes, options: ReadOptions) -> list[Sheet]:
    """The sheet that the options name, or else every visible one."""
    try:
        zipped = data.startswith(b"PK")
        package = inspected(data) if zipped else Package(data)
        book = CalamineWorkbook.from_filelike(BytesIO(package.data))
        package.hidden |= hidden_in_xlsb(data) if zipped else hidden_in_xls(data)
        sheets: list[Sheet] = []
        for name in _names(book, options.sheet):
            sheet = _sheet(book, name, package)
            sheet, notices = _as_chosen(sheet, package.hidden.get(name, []), options)
            sheets.append(replace(split_again(sheet, options), notices=notices))
            check_limit(sum(sheet.cells.size for sheet in sheets), MOST_CELLS, "cells")
    except (CalamineError, BadZipFile, ZlibError, XMLSyntaxError, RuntimeError, OSError) as error:
        template = (
            "It cannot be opened as a workbook ({why}). Unpack it if it is an archive, or save "
            "it again with no password."
        )
        why = " ".join(str(error).split())
        raise SteelcastError(Notice("bad_workbook", template, why=why)) from None
    return sheets


def _as_chosen(
    sheet: Sheet, hidden: list[int], options: ReadOptions
) -> tuple[Sheet, tuple[Notice, ...]]:
    """The sheet with or without its hidden rows of numbers, and a notice if it has any."""
    rows = np.flatnonzero(np.isin(sheet.lines, hidden)).tolist()
    rows = [row for row in rows if any(map(is_number, sheet.cells[row]))]
    if not rows:
        return sheet, ()
    skip = options.hidden_rows == "skip"
    notice = Notice(
        "hidden_rows",
        "Hidden rows were {done}: {count}, the first in {place} (see {option}).",
        "routine" if options.hidden_rows else "notable",
        done="left out" if skip else "read too",
        count=len(rows),
        place=sheet.place(rows[0]),
        option=Option("hidden_rows"),
    )
    return sheet.take(np.delete(np.arange(len(sheet.lines)), rows if skip else [])), (notice,)


def _names(book: CalamineWorkbook, wanted: str | None) -> list[str]:
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    if wanted is None:
        return visible
    numbered = {str(number): name for number, name in enumerate(visible, 1)}
    if wanted not in names and wanted in numbered:
        return [numbered[wanted]]
    return [resolve(wanted, names, "sheet")]


def _sheet(book: CalamineWorkbook, name: str, package: Package) -> Sheet:
    try:
        source = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = source.merged_cell_ranges
    except MergedCellsNotSupported:
        source, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
    height, width = (source.end[0] + 1, source.end[1] + 1) if source.end else (0, 0)
    check_shape(height, width)
    rows = source.to_python(skip_empty_area=False, preserve_errors=True)
    cells = np.fromiter((_cell(value) for row in rows for value in row), dtype=object)
    cells = cells.reshape(height, width)
    lines = package.lines.get(name, np.arange(1, height + 1))[:height]
    for (row, column), sign in package.currencies.get(name, {}).items():
        if row < height and column < width and isinstance(cells[row, column], float):
            cells[row, column] = f"{cells[row, column]:.6f} {sign}"
    # A cell merged downwards speaks for each of its rows. Headers are spread sideways later.
    for (first, left), (last, _) in merged:
        top, bottom = lines.searchsorted([first + 1, last + 1])
        if top < height and left < width:
            cells[top : bottom + 1, left] = cells[top, left]
    return Sheet(cells, lines, name)


def _cell(value: object) -> Cell:
    if isinstance(value, (float, date)):
        return value
    if type(value) is int:
        return float(value)
    return value.value if isinstance(value, CellError) else str(value).strip()
