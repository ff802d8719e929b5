import gzip
import zipfile

import pytest

from steelcast.reading import limits
from steelcast_flows.files import workbook_xml
from steelcast_flows.files.reader import read_table
from steelcast_schemas.errors import SteelcastError

CLEAN = "month,steel,ore\n2020-01,950.5,90\n2020-02,1010.25,91\n2020-03,990,92\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "It is empty"),
        ("month,steel\n", "holds no numbers"),
        ("steel,ore\n950,90\n960,91\n", "No column holds dates.*--date-column"),
        (CLEAN.replace("steel", "steal"), "no column 'steel'. Did you mean 'steal'"),
        (CLEAN.replace("ore", "steel"), r"more than one column: 2 'steel \(1\)', 3 'steel \(2\)'"),
        (CLEAN.replace("1010.25", "1,010.25"), "line 3 has 4 fields, but the header has 3"),
        ("month,steel,note\n2020-01,950,a\n2020-02,1,010,b\n2020-03,990,c", "line 3 has 4 fields"),
        ("month,steel\n2020-01,950,5\n2020-02,960,5", "line 2 has 3 fields"),
        (CLEAN.replace(",91", ',"91'), "Line 3 has a quote that is never closed"),
        (CLEAN.replace("2020-02", ""), "no date in line 3"),
        ("month,steel,ore\n2020-01,,90\n2020-02,.,91", "'steel' has no values"),
        ("year,Jan,Feb,Mar\n2019,1,2,3\n202O,4,5,6", "'202O' in line 3 is not a year"),
        ("<!DOCTYPE html><p>Too many requests", "web page"),
        ('{"observations": []}', "JSON"),
        (gzip.compress(CLEAN.encode(), mtime=0), "Unpack it"),
        (b"PK\x03\x04 cut short", "cannot be opened as a workbook"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "cannot be opened as a workbook"),
        (bytes(range(256)), "--encoding"),
        ("," * limits.MOST_COLUMNS, "limit of 20,000 columns"),
        ("1\n" * (limits.MOST_ROWS + 1), "limit of 2,000,000 rows"),
        ("," * 10_000 + "\n" * 10_000, "limit of 30,000,000 cells"),
    ],
    ids=lambda value: repr(value[:30]),
)
def test_one_line_names_the_file_and_the_cause(save, content, message):
    path = save(content)
    with pytest.raises(SteelcastError, match=message) as raised:
        read_table(path, columns=["steel"])
    assert str(raised.value).startswith(f"{path.name}: ")
    assert "\n" not in str(raised.value)


def test_a_missing_file_or_a_folder(tmp_path):
    for path in (tmp_path / "absent.csv", tmp_path):
        with pytest.raises(SteelcastError, match="Give the path of a file"):
            read_table(path)


def test_a_large_file_is_refused_by_its_size(tmp_path):
    with (path := tmp_path / "large.csv").open("wb") as file:
        file.truncate(limits.MOST_BYTES + 1)
    with pytest.raises(SteelcastError, match="limit of 200,000,000 bytes"):
        read_table(path)


def test_a_workbook_is_refused_by_its_unpacked_size(save, monkeypatch):
    monkeypatch.setattr(workbook_xml, "MOST_UNPACKED_BYTES", 100_000)
    path = save([line.split(",") for line in CLEAN.split()])
    assert len(read_table(path).table) == 3
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", " " * 100_000)
    with pytest.raises(SteelcastError, match="bytes unpacked"):
        read_table(path)
