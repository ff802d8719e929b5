"""Text files as sheets: CSV with any delimiter, and the HTML tables that some systems call .xls."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
from bs4 import UnicodeDammit

from steelcast.reading.dates import is_date
from steelcast.reading.limits import MOST_ROWS, check_limit, check_shape
from steelcast.reading.numbers import is_number
from steelcast.reading.sheet import Sheet
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice, Option
from steelcast_schemas.reading import ReadOptions

_DELIMITERS = ",;\t|"
# Windows-1254 has the letters of Western Europe as well as those of Turkish.
_USUAL_ENCODINGS = ["utf-8", "windows-1254"]
_SAMPLE_LINES, _SAMPLE_WIDTH = 200, 1000
_END = "\0"
_BLANKS_AND_MARKS = b" \t\r\n\0\x1a" + codecs.BOM_UTF8 + codecs.BOM_UTF16


def text_sheet(data: bytes, options: ReadOptions) -> Sheet:
    if not data.strip(_BLANKS_AND_MARKS):
        raise SteelcastError(Notice("empty", "It is empty. Export or save it again."))
    text, notices = _decoded(data, options.encoding)
    if re.match(r'\s*(?:\{\s*"|\[\s*[\[{])', text):
        template = "It holds JSON, not a table. Export it as CSV or as a workbook."
        raise SteelcastError(Notice("not_a_table", template))
    if re.match(r"\s*<(?:[!?]|(?:html|head|body|meta|style|div|table)\b)", text, re.IGNORECASE):
        sheet = _sheet_of(enumerate(_html_rows(text), 1))
    else:
        sheet = split_again(_delimited(text, options.delimiter), options)
    return replace(sheet, notices=notices)


def split_again(sheet: Sheet, options: ReadOptions) -> Sheet:
    """Split lines that a spreadsheet, expecting another delimiter, kept whole in one column."""
    if not sheet.cells.size or (sheet.cells[:, 1:] != "").any():
        return sheet
    lines = [str(cell) for cell in sheet.cells[:, 0]]
    if not any(mark in next(filter(None, lines), "") for mark in _DELIMITERS):
        return sheet
    split = _delimited("\n".join(lines), options.delimiter)
    holds_dates = any(map(is_date, split.cells[:_SAMPLE_LINES, 0]))
    return replace(split, name=sheet.name) if holds_dates else sheet


def _decoded(data: bytes, named: str | None) -> tuple[str, tuple[Notice, ...]]:
    encoding = (
        named or UnicodeDammit(data, user_encodings=_USUAL_ENCODINGS).original_encoding or "utf-8"
    )

    def notice(cause: str, **values: object) -> Notice:
        template = (
            cause + " Name its encoding with {option}, such as windows-1254, gbk or utf-16-le."
        )
        values |= {"encoding": encoding, "option": Option("encoding")}
        return Notice("encoding", template, "routine", "", **values)

    try:
        text = data.decode(encoding).lstrip("\ufeff").rstrip("\0\x1a")
    except LookupError:
        raise SteelcastError(notice("There is no encoding '{encoding}'.")) from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise SteelcastError(notice("Line {line} is not {encoding} text.", line=line)) from None
    if "\0" in text:
        raise SteelcastError(notice("It is neither a workbook nor {encoding} text."))
    if named or encoding.startswith("utf"):
        return text, ()
    return text, (notice("The file is not UTF-8; it was read as {encoding}. Are letters wrong?"),)


def _delimited(text: str, delimiter: str | None) -> Sheet:
    check_limit(max(text.count("\n"), text.count("\r")), MOST_ROWS, "rows")
    delimiter = "\t" if delimiter == "tab" else delimiter or _delimiter_of(text)
    return replace(_sheet_of(_records(text, delimiter)), delimiter=delimiter)


def _delimiter_of(text: str) -> str:
    """The delimiter that cuts out most dates and numbers.

    csv.Sniffer counts characters instead, and so is misled by titles and by decimal commas.
    """
    stream = io.StringIO(text[: _SAMPLE_LINES * _SAMPLE_WIDTH * 10], newline=None)
    lines = [line[:_SAMPLE_WIDTH] for line in islice(stream, _SAMPLE_LINES)]

    def values_cut_out(delimiter: str) -> int:
        rows = (next(csv.reader([line], delimiter=delimiter), []) for line in lines)
        cells = (cell.strip() for row in rows if len(row) > 1 for cell in row)
        return sum(is_number(cell) + 2 * is_date(cell) for cell in cells)

    scores = {delimiter: values_cut_out(delimiter) for delimiter in _DELIMITERS}
    best = max(scores, key=scores.__getitem__)
    filled = [line.strip() for line in lines if line.strip()]
    if all(map(is_number, filled[1:])) and best not in "".join(filled[:1]):
        return "\t"  # One column, whose commas belong to its numbers.
    return " " if not scores[best] and values_cut_out(" ") > len(filled) else best


def _records(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each record with the line on which it starts."""
    # An open quote swallows the rest of the file, which shows in the end mark going missing.
    lines = io.TextIOWrapper(io.BytesIO(f"{text}\n{_END}".encode()), "utf-8")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for fields in reader:
            if fields and fields[-1].endswith(_END):
                if fields == [_END]:
                    return
                break
            yield line, fields
            line = reader.line_num + 1
    except csv.Error:
        pass
    template = (
        "Line {line} has a quote that is never closed, or a field of over {most:,} characters. "
        "Correct that line."
    )
    raise SteelcastError(Notice("open_quote", template, line=line, most=csv.field_size_limit()))


def _html_rows(text: str) -> list[list[str]]:
    from lxml import html

    page = html.fromstring(text.encode() + b"<p>", parser=html.HTMLParser(encoding="utf-8"))
    rows = []
    for row in page.iter("tr"):
        fields = []
        for cell in row.iterchildren("td", "th"):
            span = re.fullmatch(r"\d{1,3}", cell.get("colspan", ""))
            fields += [cell.text_content(), *[""] * (int(span[0]) - 1 if span else 0)]
        rows.append(fields)
    if not rows:
        template = (
            "It is a web page or XML with no table; a download may have failed. "
            "Export it again, as CSV or as a workbook."
        )
        raise SteelcastError(Notice("not_a_table", template))
    return rows


def _sheet_of(records: Iterable[tuple[int, list[str]]]) -> Sheet:
    lines, widths, widest = [], [], 0
    fields_in_order: list[str] = []
    for line, fields in records:
        if len(fields) > widest or line % 10_000 == 0:
            widest = max(widest, len(fields))
            check_shape(line, widest)
        lines.append(line)
        widths.append(len(fields))
        fields_in_order += map(str.strip, fields)
    check_shape(len(lines), widest)
    cells = np.full((len(lines), widest), "", dtype=object)
    cells[np.arange(widest) < np.array(widths)[:, None]] = np.array(fields_in_order, dtype=object)
    return Sheet(cells, np.array(lines), widths=np.array(widths))
