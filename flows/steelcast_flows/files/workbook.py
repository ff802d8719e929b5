"""Workbooks (xlsx, xlsm, xlsb, xls, ods) as sheets."""

import re
from datetime import date
from io import BytesIO
from zipfile import BadZipFile, ZipFile
from zlib import error as ZlibError

import numpy as np
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)
from xlsxwriter.utility import xl_cell_to_rowcol

from steelcast.reading.limits import MOST_CELLS, MOST_UNPACKED_BYTES, check_limit, check_shape
from steelcast.reading.sheet import Cell, Sheet
from steelcast_flows.files.text import split_again
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.names import resolve
from steelcast_schemas.reading import ReadOptions

# The address of a cell that holds something: a formatted blank one is written <c ... />.
_COLUMN_BEYOND_Z = re.compile(rb' r="([A-Z]{2,3})\d+"[^>/]*>')
_ROW = re.compile(rb' r="[A-Z]+(\d+)"[^>/]*>')


def workbook_sheets(data: bytes, options: ReadOptions) -> list[Sheet]:
    """The sheet that the options name, or else every visible one."""
    try:
        if data.startswith(b"PK"):
            _check_unpacked_size(data)
        book = CalamineWorkbook.from_filelike(BytesIO(data))
        sheets: list[Sheet] = []
        for name in _names(book, options.sheet):
            sheets.append(split_again(_sheet(book, name), options))
            check_limit(sum(sheet.cells.size for sheet in sheets), MOST_CELLS, "cells")
    except (CalamineError, BadZipFile, ZlibError, RuntimeError, OSError) as error:
        raise SteelcastError(
            f"It cannot be opened as a workbook ({' '.join(str(error).split())}). "
            "Unpack it if it is an archive, or save it again with no password."
        ) from None
    return sheets


def _check_unpacked_size(data: bytes) -> None:
    with ZipFile(BytesIO(data)) as archive:
        parts = archive.infolist()
        check_limit(sum(part.file_size for part in parts), MOST_UNPACKED_BYTES, "bytes unpacked")
        # calamine allocates the whole rectangle, so one stray far cell would exhaust memory.
        for part in parts:
            if re.search(r"worksheets/[^/]+\.xml$", part.filename):
                xml = archive.read(part)
                if columns := set(_COLUMN_BEYOND_Z.findall(xml)):
                    width = max(xl_cell_to_rowcol(f"{name.decode()}1")[1] for name in columns) + 1
                    check_shape(max(map(int, set(_ROW.findall(xml)))), width)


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


def _sheet(book: CalamineWorkbook, name: str) -> Sheet:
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
    # A cell merged downwards speaks for each of its rows. Headers are spread sideways later.
    for (top, left), (bottom, _) in merged:
        if top < height and left < width:
            cells[top : bottom + 1, left] = cells[top, left]
    return Sheet(cells, np.arange(1, height + 1), name)


def _cell(value: object) -> Cell:
    if isinstance(value, (float, date)):
        return value
    if type(value) is int:
        return float(value)
    return value.value if isinstance(value, CellError) else str(value).strip()
