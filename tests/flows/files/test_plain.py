import numpy as np
import pandas as pd
import pytest

from steelcast_flows.export.tables import write_table, write_tables
from steelcast_flows.files.reader import read_forecasts, read_plain
from steelcast_schemas.errors import SteelcastError

EXPECTED = {"actual": [1.5, 2.5, 3.5], "a": [1, 2, 3], "b": [2004, 2005, 2006]}
ROWS = ["1.5,1,2004", "2.5,2,2005", "3.5,3,2006"]
CLEAN = "\n".join(["actual,a,b", *ROWS])


def led_by(name, cells, rows=ROWS):
    return "\n".join([f"{name},actual,a,b", *map(",".join, zip(cells, rows, strict=True))])


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        f"Forecasts\nRows:,3\n\n{CLEAN}\nTotal,6,6015\nSource: a study, 2024",
        CLEAN.replace(",", ";").replace(".", ","),
        led_by("month", ["2020-01", "2020-02", "2020-03"]),
        led_by("when", ["202001", "202002", "202003"]),
        led_by("date", ["03/02/2024", "07/05/2024", "01/11/2024"]),
        led_by("date", ["Mar-20", "Feb-20", "Jan-20"], ROWS[::-1]),
        led_by("date", ["2031-01-05", "2031-01-06", "2031-01-07"]),
        led_by("year", ["2001", "2002", "2003"]),
        led_by("period", ["1", "2", "3"]),
        led_by("", ["0", "1", "2"]),
        led_by("note", ["good", "", "late"]),
    ],
)
def test_only_the_columns_of_numbers_are_read(save, content):
    assert read_plain(save(content)).table.to_dict("list") == EXPECTED


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ("1,2,3\n5.5,6,7\n8,9,4", ["1", "2", "3"]),
        ("actual,2\n5.5,6\n8,9", ["actual", "2"]),
        ("5.5,6\n8,9", ["column 1", "column 2"]),
        ("hot rolled\n5.5\n8", ["hot rolled"]),
        ("price\n5,5\n8", ["price"]),
    ],
)
def test_headers_of_tables_without_dates(save, content, names):
    table = read_plain(save(content)).table
    assert list(table.columns) == names
    assert table.iloc[:, 0].tolist() == [5.5, 8]


def test_many_columns_of_different_lengths(tmp_path):
    random = np.random.default_rng(0)
    columns = {
        f"N{n}": pd.Series(random.uniform(1000, 60000, random.integers(5, 30)).round(n % 3))
        for n in range(10_000)
    }
    write_table(table := pd.DataFrame(columns), path := tmp_path / "wide.csv")
    pd.testing.assert_frame_equal(read_plain(path).table, table, check_exact=True)


@pytest.mark.parametrize("dated", [False, True])
def test_text_among_the_numbers_is_named(save, dated):
    content = led_by("month", ["2020-01", "2020-02", "2020-03"]) if dated else CLEAN
    path = save(content.replace("2005", "late"))
    with pytest.raises(SteelcastError, match="'late' in column 'b', line 3"):
        read_plain(path)
    assert list(read_plain(path, columns=["A"]).table) == ["a"]


@pytest.fixture
def forecasts():
    origins = pd.period_range("2020-01", periods=14, freq="M").repeat(2)
    horizons = np.tile([1, 2], 14)
    price = np.random.default_rng(0).uniform(900, 1100, 28)
    table = {"target": "=1+1<script>", "model": "combined", "origin": origins, "horizon": horizons}
    table |= {"month": origins + horizons, "forecast": price, "lo80": price - 1, "hi80": price + 1}
    return pd.DataFrame({**table, "actual": [*price[1:], np.nan]})


@pytest.mark.parametrize("name", ["backtest.csv", "backtest.xlsx"])
def test_forecasts_come_back_as_they_were_written(forecasts, tmp_path, name):
    others = pd.DataFrame({"model": list("abc"), "mape": [1.0, 2.0, 3.0]})
    path, *_ = write_tables({"backtest": forecasts, "accuracy": others}, tmp_path / name)
    pd.testing.assert_frame_equal(read_forecasts(path), forecasts, rtol=1e-14)


@pytest.mark.parametrize("form", ["%b-%y", "%d.%m.%Y", "%m/%d/%Y"])
def test_forecasts_saved_again_by_a_spreadsheet(forecasts, save, form):
    months = {
        name: forecasts[name].dt.to_timestamp().dt.strftime(form) for name in ("origin", "month")
    }
    saved = forecasts.assign(**months).to_csv(index=False, sep=";", decimal=",")
    pd.testing.assert_frame_equal(read_forecasts(save(saved)), forecasts)


def test_another_table_is_not_taken_for_forecasts(save):
    with pytest.raises(SteelcastError, match=r"lacks the columns .*origin, horizon"):
        read_forecasts(save(CLEAN))


def test_rows_are_indexed_by_their_dates(save):
    table = read_plain(save(led_by("month", ["2020-04", "2020-02", "2020-01"]))).table
    assert table["a"].rename(str).to_dict() == {
        "2020-01-01 00:00:00": 3,
        "2020-02-01 00:00:00": 2,
        "2020-04-01 00:00:00": 1,
    }


def test_dates_that_cannot_be_read_are_mentioned(save):
    found = read_plain(save(led_by("month", ["2020-03", "2020-O2", "2020-01"])))
    assert found.table["a"].tolist() == [1, 2, 3]
    assert "file's order" in found.notices[0]


def test_a_forecast_with_no_model_is_named(save):
    content = "target,model,origin,horizon,month,forecast,actual\nsteel,,2020-01,1,2020-02,1.5,2"
    with pytest.raises(SteelcastError, match="model in line 2"):
        read_forecasts(save(content))
