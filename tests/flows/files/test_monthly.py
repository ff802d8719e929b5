from datetime import date

import numpy as np
import pandas as pd
import pytest

from steelcast_flows.files.reader import read_table
from steelcast_schemas.errors import SteelcastError

LOG = """Belge No;Fatura Tarihi;Kalite;Kalınlık;Miktar (ton);Birim Fiyat
45001;05.01.2024;DC01;1,5;10;600,00
45002;05.01.2024;dc01 ;1,5;30;700,00
45003;18.01.2024;S235;15;500;400,00
45004;30.01.2024;S235;15;5;sorulacak
45005;13.02.2024;DC01;1,5;20;650,00
45006;28.02.2024;S235;15;5;410,00
;Genel Toplam;;;570;
"""


def prices(days):
    return "date,price\n" + "".join(f"{day:%Y-%m-%d},{day.day}\n" for day in days)


@pytest.mark.parametrize("frequency", ["D", "B", "W-FRI", "W-MON", "SMS"])
def test_prices_within_months_are_averaged(read, frequency):
    days = pd.date_range("2023-01-01", "2024-03-31", freq=frequency)
    expected = pd.Series(days.day).groupby(days.strftime("%Y-%m")).mean().to_dict()
    assert read(prices(days[::-1])) == pytest.approx(expected)
    assert "Averaged" in read.notices


@pytest.mark.parametrize("frequency", ["D", "B", "W-FRI"])
def test_a_month_whose_prices_stop_early_is_left_out(read, frequency):
    content = prices(pd.date_range("2024-01-01", "2024-04-19", freq=frequency))
    assert max(read(content)) == "2024-03"
    assert "2024-04, which is unfinished" in read.notices
    assert max(read(content, last_month_complete=True)) == "2024-04"


def test_a_holiday_at_the_end_of_the_month_does_not_leave_it_unfinished(read):
    assert max(read(prices(pd.bdate_range("2024-01-01", "2024-03-28")))) == "2024-03"


def test_the_current_month_and_the_future_are_left_out(read):
    content = "month,price\n2024-01,1\n2024-02,2\n2024-03,3\n2024-04,tbd\n2024-05,5"
    assert read(content, today=date(2024, 3, 30)) == {"2024-01": 1, "2024-02": 2}
    assert "2 rows dated in the future" in read.notices
    assert "2024-03, which is unfinished" in read.notices
    assert max(read(content, today=date(2024, 3, 31))) == "2024-03"
    assert max(read(content, today=date.max, missing=("tbd",))) == "2024-05"


@pytest.mark.parametrize("where", [{"kalite": "DC01"}, {"KALINLIK": "1.50"}])
def test_a_purchase_log_is_weighted_and_filtered(read, where):
    found = read(LOG, "birim fiyat", weight="miktar", where=where)
    assert found == {"2024-01": (10 * 600 + 30 * 700) / 40, "2024-02": 650}


def test_an_average_over_grades_says_so(read):
    read(LOG, "birim fiyat", weight="miktar", missing=("sorulacak",), mix=("kalite",))
    assert "mix rows of every Kalite" in read.notices


def test_an_unknown_grade_gets_a_suggestion(read):
    with pytest.raises(SteelcastError, match=r"No row has kalite = 'S2355'. Did you mean 'S235'"):
        read(LOG, "birim fiyat", where={"kalite": "S2355"})


def test_returns_are_netted_and_rows_without_weight_mentioned(read):
    content = "month,price,t\n2024-01,600,10\n2024-01,900,5\n2024-01,900,-5\n2024-01,100,\n"
    assert read(content, weight="t") == {"2024-01": 600}
    assert "the first in line 4" in read.notices
    assert "the first in line 5" in read.notices


@pytest.mark.parametrize("repeat", ["2023-03-01", "2023-03-15", "2023-03"])
@pytest.mark.parametrize("months", [4, 24])
def test_a_month_repeated_in_a_monthly_table_is_refused(read, repeat, months):
    content = prices(pd.date_range("2023-01-01", periods=months, freq="MS")) + f"{repeat},3\n"
    with pytest.raises(SteelcastError, match=rf"2023-03 has more .* line 4 and line {months + 2}"):
        read(content)
    assert read(content, average=True)["2023-03"] == 2


@pytest.mark.parametrize("frequency", ["MS", "B"])
def test_several_series_in_one_column_are_not_averaged_together(read, frequency):
    days = pd.date_range("2024-01-01", "2024-03-31", freq=frequency)
    content = "date,geo,value\n" + "".join(f"{d:%F},TR,1\n{d:%F},DE,9\n" for d in days)
    with pytest.raises(SteelcastError, match="--where 'geo=TR'"):
        read(content)
    assert set(read(content, where={"geo": "DE"}).values()) == {9}


@pytest.mark.parametrize(
    ("header", "labels"), [("grade", ["304", "316"]), ("a,b", ["x,p", "x,q", "y,p", "y,q"])]
)
def test_daily_series_told_apart_by_figures_or_by_two_labels(read, header, labels):
    days = pd.bdate_range("2024-01-01", "2024-01-31")
    rows = [f"{day:%F},{label},1.5" for day in days for label in labels]
    with pytest.raises(SteelcastError, match="pick one series"):
        read("\n".join([f"date,{header},price", *rows]), "price")


def test_prices_in_two_currencies_are_not_averaged(read):
    content = "date,currency,t,price\n2024-01-05,USD,1,600\n2024-01-31,TRY,1,18000\n"
    with pytest.raises(SteelcastError, match=r"'USD', 'TRY'.*--where 'currency=USD'"):
        read(content, "price", weight="t")
    converted = content.replace("18000", "620")
    assert read(converted, "price", weight="t", mix=("currency",)) == {"2024-01": 610}
    assert read(converted.replace("price", "USD/t"), "USD/t", weight="t") == {"2024-01": 610}


def test_rows_that_lack_the_label_are_mentioned(read):
    read("month,grade,price\n2024-01,A,1\n2024-02,,2\n", where={"grade": "A"})
    assert "Rows with no 'grade' were left out: 1, the first in line 3" in read.notices


def test_a_months_total_among_its_days_is_left_out(read):
    content = prices(pd.date_range("2024-01-01", "2024-01-31")) + "Jan 2024,496\nDec 2023,7\n"
    assert read(content) == {"2023-12": 7, "2024-01": 16}


def test_a_quarterly_column_in_a_daily_table_moves_to_the_quarters_end(read):
    days = pd.date_range("2023-01-01", "2023-09-30")
    rows = [f"{day:%F},1.5,{day.month if day.is_quarter_start else ''}" for day in days]
    found = read("\n".join(["date,rate,gdp", *rows]), "gdp")
    assert found == {"2023-03": 1, "2023-06": 4, "2023-09": 7}


def test_a_zero_among_daily_prices_is_no_quote(read):
    content = prices(pd.bdate_range("2024-01-01", "2024-01-31")).replace("-01,1\n", "-01,0\n")
    assert read(content, missing=("0",)) == read(content)
    assert "is 0 were left out: 1, the first in line 2" in read.notices


def test_a_quarterly_column_among_monthly_ones_moves_to_the_quarters_end(save):
    rows = [f"2023-{n:02}-01,{n},{n if n % 3 == 1 else ''}" for n in range(1, 13)]
    found = read_table(save("\n".join(["date,steel,gdp", *rows])))
    assert found.quarterly == {"gdp"}
    np.testing.assert_array_equal(found.table["gdp"][:6], [np.nan, np.nan, 1, np.nan, np.nan, 4])
    assert found.table["steel"].tolist() == list(range(1, 13))
