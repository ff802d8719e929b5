import sys

import pandas as pd
import pytest

from benchmarks import table
from benchmarks.protocol import read_metals
from tests.support.services import serve


@pytest.fixture
def fred(monkeypatch):
    with serve() as services:
        for variable, value in services.env.items():
            monkeypatch.setenv(variable, value)
        yield services.fred


@pytest.fixture
def build(fred, monkeypatch, tmp_path):
    def main(*options):
        monkeypatch.setattr(sys, "argv", ["table", str(tmp_path / "metals.csv"), *options])
        table.main()
        return tmp_path / "metals.csv"

    return main


def test_each_id_fills_its_column_over_the_fixed_range(fred, build, capsys):
    months = pd.period_range("1990-01", "2026-08", freq="M")
    for number, code in enumerate(table.FRED_IDS.values()):
        fred.add(code, pd.Series(number + 0.123456, months[26:] if code == "PPICMM" else months))
    metals = read_metals(build())
    assert metals.index.equals(pd.period_range("1992-01", "2026-05", freq="M"))
    assert metals.loc["2023-11"].tolist() == pytest.approx([n + 0.1235 for n in range(11)])
    assert set(metals.columns[metals.loc["2023-12"].isna()]) == {"steel_pipe", "copper_shapes"}
    assert capsys.readouterr().err == "nonferrous lacks 2 months, from 1992-01.\n"


def test_without_every_series_nothing_is_written(build, tmp_path):
    with pytest.raises(SystemExit, match=r"cold_rolled: .*WPU101707\.csv"):
        build("--from-files", str(tmp_path))
    assert not (tmp_path / "metals.csv").exists()


def test_the_measured_table_is_rebuilt_from_freds_files(build, real_data, tmp_path):
    measured = read_metals(real_data / "us_metals.csv")
    for name, code in table.FRED_IDS.items():
        if (saved := real_data / "fred" / f"{code}.csv").exists():
            (tmp_path / saved.name).symlink_to(saved)
        else:
            measured[name].dropna().to_csv(tmp_path / saved.name)
    pd.testing.assert_frame_equal(read_metals(build("--from-files", str(tmp_path))), measured)
