"""Futures and forward curves, as people save them."""

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from steelcast_flows.cli.app import app
from steelcast_flows.files.reader import read_curve
from steelcast_schemas.errors import SteelcastError

DAY = "2024-11-20"
STRIP = [("2024-11", 700), ("2024-12", 710.5), ("2025-01", 720)]


def read(tmp_path, text, **keywords):
    path = tmp_path / "curve.csv"
    path.write_text(text.replace("|", "\n"), encoding="utf-8")
    curve = read_curve(path, **keywords)
    days = None if curve.days is None else sorted(set(map(str, curve.days)))
    months = map(str, curve.months.astype("datetime64[M]"))
    return days, list(zip(months, curve.prices, strict=True))


@pytest.mark.parametrize(
    "text",
    [
        "date,M01,M02,M03|2024-11-20,700,710.5,720",
        "Scrap futures||Tarih;M1;M2;M3;M4|20.11.2024;700;710,5;720;|Source: a broker",
        ",M,M+1,M+2|2024-11-20,700,710.5,720",
        "date,M0,M1,M2,Volume|2024-11-20,700,710.5,720,55",
        "date,Oct-24,Nov-24,Dec-24,Jan-25|2024-11-20,,700,710.5,720",
        "date,delivery,price|2024-11-20,2024-11,700|2024-11-20,2024-12,710.5|2024-11-20,2025-01,720",
        "a,b,c|2024-11-29,2024-11-20,700|2024-12-31,2024-11-20,710.5|2025-01-31,2024-11-20,720",
        "date,tenor,price|2024-11-20,M01,700|2024-11-20,M02,710.5|2024-11-20,M03,720",
        "Trade date,Contract,Open,Settle,Prior Settle,Volume|11/20/2024,HRCX24,1,700,2,3|"
        "11/20/2024,HRCZ24,1,710.5,2,3|11/20/2024,HRCF25,1,720,2,3",
    ],
)
def test_a_dated_curve(tmp_path, text):
    assert read(tmp_path, text) == ([DAY], STRIP)


@pytest.mark.parametrize(
    "text",
    [
        "month,price|2024-11,700|2024-12,710.5|2025-01,720",
        "2024-11,700|2024-12,710.5|2025-01,720",
        "Month,Last,Settle|NOV 24,1,700|DEC 24,1,710.5|JAN 25,1,720|Total,,",
        "Vade;Fiyat|Kasım 2024;700|Aralık 2024;710,5|Ocak 2025;720",
        "delivery,price|202411,700|202412,710.5|202501,720",
        "Nov 2024,Dec 2024,Jan 2025|700,710.5,720",
    ],
)
def test_a_strip_without_a_date(tmp_path, text):
    assert read(tmp_path, text) == (None, STRIP)


def test_a_quarter_stands_for_its_months_that_have_no_price(tmp_path):
    _, prices = read(tmp_path, "month,price|2024-12,700|2025-01,710|Q1 2025,720")
    assert prices == [("2024-12", 700), ("2025-01", 710), ("2025-02", 720), ("2025-03", 720)]


def test_a_row_for_a_whole_month_is_known_at_its_end(tmp_path):
    assert read(tmp_path, "month,M01,M02|2024-11,700,710")[0] == ["2024-11-30"]


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        ("month,bid,ask|2024-11,700,705|2024-12,710,715", "--curve-column"),
        ("M01,M02|700,710", "Add a column of dates"),
        ("date,M01,M02|01/02/2024,700,710", "--date-order"),
        ("month,grade,price|2024-11,HRC,700|2024-11,CRC,900", "one product's curve"),
        ("date,price|2024-11-18,700|2024-11-19,701|2024-11-20,702", "It is no curve"),
        ("name,price|a,700|b,701", "It is no curve"),
    ],
)
def test_a_doubtful_curve_is_refused_with_what_settles_it(tmp_path, text, remedy):
    with pytest.raises(SteelcastError, match=remedy):
        read(tmp_path, text)


def test_the_column_of_prices_can_be_named(tmp_path):
    text = "month,bid,ask|2024-11,700,705|2024-12,710,715"
    assert read(tmp_path, text, column="ask")[1] == [("2024-11", 705), ("2024-12", 715)]


def test_one_file_is_both_the_prices_and_their_curve(tmp_path):
    days = pd.bdate_range("2022-06-01", DAY, name="date")
    prices = 700 * np.exp(np.random.default_rng(0).normal(0, 0.01, len(days)).cumsum())
    prices *= 777 / prices[-1]
    file, page = tmp_path / "futures.csv", tmp_path / "page.html"
    pd.DataFrame(np.outer(prices, [1, 1.02, 1.04]), days, ["M01", "M02", "M03"]).to_csv(file)
    asked = ["forecast", file, "--target", "M01", "--curve", file, "--models", "no_change"]
    result = CliRunner().invoke(app, [*map(str, asked), "--report", str(page)])
    assert result.exit_code == 0, result.output
    text = page.read_text(encoding="utf-8")
    assert "from 777 on 20 Nov 2024 to 8" in text
    assert "Latest quote" in text
    assert "Curve" in text
