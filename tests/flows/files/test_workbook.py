import struct
import zipfile

import pytest
import xlwt
from openpyxl import load_workbook

from steelcast_flows.files.load import load_sheets
from steelcast_flows.files.reader import read_series
from steelcast_flows.files.workbook_binary import hidden_in_xlsb
from steelcast_flows.files.workbook_xml import inspected
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.reading import ReadOptions

LOG = [["Date", "Price"], *([f"2024-01-{day:02}", 600 + day] for day in (3, 10, 17, 31))]
MONTHLY = [["Month", "Price"], ["2024-01", 610], ["2024-02", 620], ["2024-03", 630]]


def hide(path, row, sheet="Sheet1"):
    book = load_workbook(path)
    book[sheet].row_dimensions[row].hidden = True
    book.save(path)
    return path


def prices(path, **options):
    return read_series(path, ReadOptions(**options)).table["Price"].tolist()


def test_hidden_rows_are_averaged_or_not_as_the_user_chooses(save):
    path = hide(save(LOG), 3)
    with pytest.raises(SteelcastError, match=r"1, the first in row 3.*--hidden-rows skip"):
        prices(path)
    assert prices(path, hidden_rows="skip") == [617]
    assert prices(path, hidden_rows="read") == [615.25]


def test_hidden_months_are_read_and_mentioned(save):
    found = read_series(hide(save(MONTHLY), 2))
    assert found.table["Price"].tolist() == [610, 620, 630]
    assert [notice.kind for notice in found.notices] == ["hidden_rows"]


def test_rows_hidden_in_another_sheet_do_not_matter(save):
    assert prices(hide(save({"Notes": [["page"], [1]], "Log": LOG}), 2, "Notes")) == [615.25]


def test_hidden_rows_of_an_old_excel_workbook(tmp_path):
    sheet = (book := xlwt.Workbook()).add_sheet("Log")
    for number, row in enumerate(LOG):
        for column, cell in enumerate(row):
            sheet.write(number, column, cell)
    sheet.row(2).hidden = True
    book.save(path := tmp_path / "log.xls")
    with pytest.raises(SteelcastError, match="1, the first in row 3"):
        prices(path)
    assert prices(path, hidden_rows="skip") == [617]


def test_hidden_rows_of_a_binary_workbook(tmp_path):
    texts = b"".join(struct.pack("<I", 3) + text.encode("utf-16-le") for text in ("id1", "Log"))
    rows = [struct.pack("<IIHBB13x", n, 0, 300, 0, flags) for n, flags in enumerate((0x20, 0x10))]
    with zipfile.ZipFile(path := tmp_path / "log.xlsb", "w") as archive:
        archive.writestr("xl/workbook.bin", b"\x9c\x01\x1c" + bytes(8) + texts)
        archive.writestr("xl/_rels/workbook.bin.rels", '<a><b Id="id1" Target="s/1.bin"/></a>')
        archive.writestr("xl/s/1.bin", b"".join(b"\x00\x19" + row for row in rows))
    assert hidden_in_xlsb(path.read_bytes()) == {"Log": [2]}


def test_hidden_rows_of_an_open_document(tmp_path):
    rows = '<t:table-row t:number-rows-repeated="2"/><t:table-row t:visibility="filter"/>'
    space = "urn:oasis:names:tc:opendocument:xmlns:table:1.0"
    with zipfile.ZipFile(path := tmp_path / "log.ods", "w") as archive:
        archive.writestr("content.xml", f'<t:table xmlns:t="{space}" t:name="Log">{rows}</t:table>')
    assert inspected(path.read_bytes()).hidden == {"Log": [3]}


@pytest.mark.parametrize("address", ["Z1048576", "XFD1048576", "XFD900"])
def test_a_stray_cell_costs_one_cell(save, address):
    book = load_workbook(path := save(MONTHLY))
    book.active[address] = "x"
    book.save(path)
    (sheet,) = load_sheets(path, ReadOptions())
    assert sheet.cells.size < 200
    assert (sheet.cells[-1, -1], sheet.lines[-1]) == ("x", book.active[address].row)
    assert prices(path) == [610, 620, 630]


def test_currencies_that_only_the_cells_formats_show_are_kept_apart(save):
    book = load_workbook(path := save(LOG))
    for row in range(2, 6):
        book.active.cell(row, 2).number_format = "[$$-409]0.00" if row == 3 else "0.00 [$€-407]"
    book.save(path)
    with pytest.raises(SteelcastError, match=r"row 3.*--where currency=EUR"):
        prices(path)
    assert prices(path, where={"currency": "EUR"}) == [617]
