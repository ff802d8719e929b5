"""What calamine does not tell of a zipped workbook: hidden rows, currency formats, sparseness."""

import re
from collections import Counter
from dataclasses import dataclass, field
from io import BytesIO
from itertools import pairwise
from pathlib import PurePosixPath
from zipfile import ZipFile

import numpy as np
from lxml import etree
from xlsxwriter.utility import xl_cell_to_rowcol, xl_rowcol_to_cell

from steelcast.arrays import Ints
from steelcast.reading.limits import MOST_ROWS, MOST_UNPACKED_BYTES, check_limit, check_shape
from steelcast_schemas.units import currency_sign, usual_spelling

# The address of a cell that holds something: a formatted blank one is written <c ... />.
_ADDRESS = re.compile(rb' r="([A-Z]{1,3})(\d{1,9})"(?=[^>/]*>)')
_HIDDEN_ROW = re.compile(rb'<(?:\w+:)?row (?=[^>]*\bhidden="(?:1|true)")[^>]*?\br="(\d{1,9})"')
_STYLED = re.compile(rb' r="([A-Z]{1,3}\d{1,9})"[^>]*? s="(\d+)"[^>/]*>')
# In a number format, [$€-407] is a currency and a locale, and _€ a space as wide as that sign.
_NO_SIGN = re.compile(r"\[\$|-[0-9A-Za-z-]+\]|_.")
_WIDEST_GAP = 100
_CHEAP_RECTANGLE = 1_000_000
_PARSER = etree.XMLParser(resolve_entities=False, huge_tree=True)
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


@dataclass
class Package:
    data: bytes
    """The workbook, with the empty stretches before any far stray cell taken out."""
    lines: dict[str, Ints] = field(default_factory=dict)
    """For each sheet that lost such a stretch, the number that each row had."""
    hidden: dict[str, list[int]] = field(default_factory=dict)
    """The numbers of each sheet's hidden rows."""
    currencies: dict[str, dict[tuple[int, int], str]] = field(default_factory=dict)
    """By row and column, the currency that a cell's format shows, in columns that show several."""


def inspected(data: bytes) -> Package:
    package, rewritten = Package(data), {}
    with ZipFile(BytesIO(data)) as archive:
        size = sum(part.file_size for part in archive.infolist())
        check_limit(size, MOST_UNPACKED_BYTES, "bytes unpacked")
        if "content.xml" in archive.namelist():
            package.hidden = _hidden_in_ods(archive.read("content.xml"))
        signs = _currency_styles(archive)
        for name, part in _sheet_parts(archive).items():
            xml = archive.read(part)
            package.hidden[name] = list(map(int, _HIDDEN_ROW.findall(xml)))
            if closed := _closed_up(xml):
                rewritten[part], package.lines[name] = closed
            package.currencies[name] = _mixed_currencies(rewritten.get(part, xml), signs)
        if rewritten:
            with ZipFile(copy := BytesIO(), "w") as smaller:
                for part in archive.namelist():
                    smaller.writestr(part, rewritten.get(part) or archive.read(part))
            package.data = copy.getvalue()
    return package


def _sheet_parts(archive: ZipFile) -> dict[str, str]:
    """Where in an xlsx file each sheet is kept."""
    parts = {PurePosixPath(part).name: part for part in archive.namelist()}
    if not {"workbook.xml", "workbook.xml.rels"} <= set(parts):
        return {}
    book, links = (
        etree.fromstring(archive.read(parts[name]), _PARSER)
        for name in ("workbook.xml", "workbook.xml.rels")
    )
    files = {link.get("Id"): PurePosixPath(link.get("Target", "")).name for link in links}
    return {
        sheet.get("name", ""): parts[files[value]]
        for sheet in book.iter("{*}sheet")
        for key, value in sheet.items()
        if key.endswith("}id") and files.get(value) in parts
    }


def _currency_styles(archive: ZipFile) -> dict[int, str]:
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = etree.fromstring(archive.read("xl/styles.xml"), _PARSER)
    formats = {one.get("numFmtId"): one.get("formatCode", "") for one in styles.iter("{*}numFmt")}
    shown = (formats.get(one.get("numFmtId"), "") for one in styles.iterfind("{*}cellXfs/{*}xf"))
    signs = (currency_sign(_NO_SIGN.sub(" ", code)) for code in shown)
    return {style: usual_spelling(sign).upper() for style, sign in enumerate(signs) if sign}


def _mixed_currencies(xml: bytes, signs: dict[int, str]) -> dict[tuple[int, int], str]:
    if len(set(signs.values())) < 2:
        return {}
    styled = ((cell[1].decode(), signs.get(int(cell[2]))) for cell in _STYLED.finditer(xml))
    shown = {xl_cell_to_rowcol(address): sign for address, sign in styled if sign}
    kinds = Counter(column for column, _ in {(cell[1], sign) for cell, sign in shown.items()})
    return {cell: sign for cell, sign in shown.items() if kinds[cell[1]] > 1}


def _closed_up(xml: bytes) -> tuple[bytes, Ints] | None:
    """calamine allocates a sheet's whole rectangle, so far cells are moved near the others."""
    letters, numbers = set(), set()
    for address in _ADDRESS.finditer(xml):
        letters.add(address[1])
        numbers.add(address[2])
    across = {name: xl_cell_to_rowcol(f"{name.decode()}1")[1] + 1 for name in letters}
    down = {number: int(number) for number in numbers}
    if max(down.values(), default=0) * max(across.values(), default=0) <= _CHEAP_RECTANGLE:
        return None
    rows, columns = _kept(list(down.values())), _kept(list(across.values()))
    check_shape(len(rows), len(columns))
    if rows[-1] == len(rows) and columns[-1] == len(columns):
        return None

    def moved(address: re.Match[bytes]) -> bytes:
        row, column = rows.searchsorted(down[address[2]]), columns.searchsorted(across[address[1]])
        return f' r="{xl_rowcol_to_cell(int(row), int(column))}"'.encode()

    return _ADDRESS.sub(moved, xml), rows


def _kept(used: list[int]) -> Ints:
    """The numbers up to the last that is used, but only one of each long unused stretch."""
    ends = sorted({0, *used})
    stretches = (
        range(end - 1 if end - start > _WIDEST_GAP else start + 1, end + 1)
        for start, end in pairwise(ends)
    )
    return np.array([number for stretch in stretches for number in stretch])


def _hidden_in_ods(xml: bytes) -> dict[str, list[int]]:
    hidden: dict[str, list[int]] = {}
    for sheet in (
        etree.fromstring(xml, _PARSER).iter(f"{_ODS}table") if b"visibility" in xml else ()
    ):
        rows, first = hidden.setdefault(sheet.get(f"{_ODS}name", ""), []), 1
        for row in sheet.iter(f"{_ODS}table-row"):
            after = first + int(row.get(f"{_ODS}number-rows-repeated", 1))
            if row.get(f"{_ODS}visibility", "visible") != "visible":
                rows += range(first, min(after, MOST_ROWS))
            first = after
    return hidden
