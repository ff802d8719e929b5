"""The hidden rows of the binary workbooks, xls and xlsb, of which calamine does not tell."""

from collections.abc import Iterator
from io import BytesIO, StringIO
from pathlib import PurePosixPath
from zipfile import ZipFile

from lxml import etree

# Records of [MS-XLSB]: BrtRowHdr with its flag fDyZero, and BrtBundleSh.
_ROW, _FLAGS_AT, _HIDDEN = 0, 11, 0x10
_SHEET, _LINK_AT = 156, 8


def hidden_in_xls(data: bytes) -> dict[str, list[int]]:
    import xlrd

    try:
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, ragged_rows=True, logfile=StringIO()
        )
    except Exception:  # Excel writes sound formats, so nobody has filtered this export in it.
        return {}
    return {
        sheet.name: [number + 1 for number, row in sheet.rowinfo_map.items() if row.hidden]
        for sheet in book.sheets()
    }


def hidden_in_xlsb(data: bytes) -> dict[str, list[int]]:
    """Empty for any other zipped workbook."""
    hidden: dict[str, list[int]] = {}
    with ZipFile(BytesIO(data)) as archive:
        parts = {PurePosixPath(part).name: part for part in archive.namelist()}
        if not {"workbook.bin", "workbook.bin.rels"} <= set(parts):
            return hidden
        parser = etree.XMLParser(resolve_entities=False)
        links = etree.fromstring(archive.read(parts["workbook.bin.rels"]), parser)
        files = {link.get("Id"): PurePosixPath(link.get("Target", "")).name for link in links}
        for sheet in _records(archive.read(parts["workbook.bin"]), _SHEET):
            fields = BytesIO(sheet[_LINK_AT:])
            link, name = _text(fields), _text(fields)
            if part := parts.get(files.get(link, "")):
                rows = _records(archive.read(part), _ROW)
                hidden[name] = [_number(row[:4]) + 1 for row in rows if _is_hidden(row)]
    return hidden


def _is_hidden(row: bytes) -> bool:
    return len(row) > _FLAGS_AT and bool(row[_FLAGS_AT] & _HIDDEN)


def _records(data: bytes, wanted: int) -> Iterator[bytes]:
    stream = BytesIO(data)
    while stream.tell() < len(data):
        kind, content = _varint(stream), stream.read(_varint(stream))
        if kind == wanted:
            yield content


def _varint(stream: BytesIO) -> int:
    value = 0
    for shift in (0, 7, 14, 21):
        byte = _number(stream.read(1))
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            break
    return value


def _text(stream: BytesIO) -> str:
    return stream.read(2 * _number(stream.read(4))).decode("utf-16-le", errors="replace")


def _number(field: bytes) -> int:
    return int.from_bytes(field, "little")
