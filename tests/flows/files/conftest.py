"""Every file in these tests is synthetic, though many copy the layout of a publisher's export."""

from datetime import date

import pytest
from openpyxl import Workbook

from steelcast_flows.files.reader import read_series
from steelcast_schemas.reading import ReadOptions

TODAY = date(2025, 6, 15)


@pytest.fixture
def save(tmp_path):
    """Write text or bytes as a CSV file, and rows or {sheet: rows} as a workbook."""

    def write(content, merged=()):
        if isinstance(content, str | bytes):
            path = tmp_path / "prices.csv"
            path.write_bytes(content.encode() if isinstance(content, str) else content)
            return path
        book = Workbook()
        book.remove(book.active)
        for name, rows in (content if isinstance(content, dict) else {"Sheet1": content}).items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
            for cells in merged:
                sheet.merge_cells(cells)
        book.save(path := tmp_path / "prices.xlsx")
        return path

    return write


@pytest.fixture
def read(save):
    """Read one column of the content as {month: value}, with the notices in `read.notices`."""

    def run(content, column=None, today=TODAY, merged=(), **options):
        found = read_series(save(content, merged), ReadOptions(**options), column, today)
        run.notices = " ".join(found.notices)
        return {str(month): value for month, value in found.table.iloc[:, 0].dropna().items()}

    return run
