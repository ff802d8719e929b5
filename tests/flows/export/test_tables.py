import os
from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook

from steelcast_flows.export.atomic import replacing, write_text
from steelcast_flows.export.tables import write_table, write_tables
from steelcast_flows.files.reader import read_table
from steelcast_schemas.errors import SteelcastError

MONTHS = pd.period_range("2020-01", periods=3, freq="M", name="month")
FORMULAS = ["=1+1<script>alert(1)</script>", "+a", "-a", "@a", "{=1}", "https://a.test"]


def test_csv_has_months_and_every_digit(tmp_path):
    table = pd.DataFrame({"price": [1 / 3, np.nan, -2.0], "=a": ["=b", None, "c"]}, MONTHS)
    write_table(table, path := tmp_path / "new" / "out.csv")
    assert path.read_text().splitlines() == [
        *("month,price,'=a", "2020-01,0.3333333333333333,'=b", "2020-02,,", "2020-03,-2.0,c")
    ]


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.XLSX"])
def test_names_like_formulas_come_back_as_they_were(tmp_path, name):
    table = pd.DataFrame(dict.fromkeys(FORMULAS, (1.5, 2.5, 3.5)), MONTHS)
    write_table(table, tmp_path / name)
    pd.testing.assert_frame_equal(read_table(tmp_path / name).table, table)


def test_a_name_that_looks_escaped_survives_csv(tmp_path):
    write_table(pd.DataFrame({"'=a": [1.5, 2.5, 3.5]}, MONTHS), tmp_path / "out.csv")
    assert list(read_table(tmp_path / "out.csv").table) == ["'=a"]


def test_a_workbook_has_real_dates_and_numbers_and_no_formula(tmp_path):
    tables = {"a/b": pd.DataFrame({"price": [1.5, np.nan, 3]}, MONTHS)}
    tables["A:B"] = pd.DataFrame({"=name": FORMULAS})
    write_tables(tables, path := tmp_path / "out.xlsx")
    prices, names = load_workbook(path).worksheets
    assert list(prices.values)[1:3] == [(datetime(2020, 1, 1), 1.5), (datetime(2020, 2, 1), None)]
    assert prices["A2"].number_format == "yyyy-mm"
    assert [cell.value for cell in names["A"]] == ["=name", *FORMULAS]
    assert {(cell.data_type, cell.hyperlink) for cell in names["A"]} == {("s", None)}


def test_further_csv_tables_go_beside_the_first(tmp_path):
    table = pd.DataFrame({"a": [1]})
    paths = write_tables({"first": table, "../by horizon": table}, tmp_path / "out.csv")
    assert paths == [tmp_path / "out.csv", tmp_path / "out__by_horizon.csv"]
    assert set(tmp_path.iterdir()) == set(paths)


def test_a_failed_write_leaves_the_old_file(tmp_path):
    write_text(path := tmp_path / "report.html", "old")
    with pytest.raises(SteelcastError, match="No space"), replacing(path) as temporary:
        temporary.write_text("half")
        raise OSError(28, "No space left on device")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_replacing_keeps_a_link_and_the_files_permissions(tmp_path):
    write_text(path := tmp_path / "private.csv", "old")
    path.chmod(0o600)
    (link := tmp_path / "link.csv").symlink_to(path)
    write_text(link, "new")
    assert (link.is_symlink(), path.read_text(), path.stat().st_mode & 0o777) == (
        True,
        "new",
        0o600,
    )


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write_text(pipe, "through")
        assert reader.read() == "through"
