"""Opening a file by what it holds, since exports are often named for another format."""

from functools import lru_cache
from pathlib import Path

from steelcast.reading.limits import MOST_BYTES, check_limit
from steelcast.reading.sheet import Sheet
from steelcast_flows.files.text import text_sheet
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice
from steelcast_schemas.reading import ReadOptions

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_OTHER_SIGNATURES = (b"%PDF", b"\x1f\x8b", b"\x89PNG", b"\xff\xd8\xff", b"PAR1", b"SQLite format")
_ABOUT_THE_FILE = {"sheet", "hidden_rows", "encoding", "delimiter"}


def load_sheets(path: Path, options: ReadOptions) -> list[Sheet]:
    """The sheets that could hold the table: one for a text file."""
    return list(_sheets_in(_bytes_of(path), options.model_dump_json(include=_ABOUT_THE_FILE)))


# Each grade of a log is a series of its own, and a large workbook takes seconds to open.
@lru_cache(maxsize=1)
def _sheets_in(data: bytes, keys: str) -> list[Sheet]:
    options = ReadOptions.model_validate_json(keys)
    if data.startswith(_WORKBOOK_SIGNATURES):
        from steelcast_flows.files.workbook import workbook_sheets

        return workbook_sheets(data, options)
    if data.startswith(_OTHER_SIGNATURES):
        template = "It is not a CSV file or a workbook. Unpack it, or export it as one."
        raise SteelcastError(Notice("not_a_table", template))
    return [text_sheet(data, options)]


def _bytes_of(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            check_limit(path.stat().st_size, MOST_BYTES, "bytes")
            # A pipe has no size, so the limit is applied to what arrives too.
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        template = "{why}. Give the path of a file you can read."
        raise SteelcastError(Notice("unreadable", template, why=error.strerror)) from None
    check_limit(len(data), MOST_BYTES, "bytes")
    return data
