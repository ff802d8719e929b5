"""Layouts in which a careless reader gives a price the wrong month, or none."""

from datetime import date

import pandas as pd
import pytest

from steelcast_schemas.errors import SteelcastError

NAMES = pd.date_range("2021-01", periods=12, freq="MS").strftime("%b").tolist()


def lines(*rows):
    return "\n".join(",".join(map(str, row)) for row in rows)


@pytest.mark.parametrize("titles", [("Date", "Date"), ("날짜", "날짜"), ("Date", "As of")])
@pytest.mark.parametrize("options", [{}, {"date_column": "1"}])
def test_a_table_beside_another_keeps_its_own_dates(read, titles, options):
    days = pd.bdate_range("2022-01", "2022-03-31").strftime("%Y%m%d")
    weeks = pd.date_range("2022-01", "2022-03-31", freq="W-THU")
    right = [(f"{week:%Y%m%d}", 800 + week.month) for week in weeks] + [("", "")] * len(days)
    rows = [(day, 90, *beside) for day, beside in zip(days, right, strict=False)]
    found = read(lines((titles[0], "ore", titles[1], "bar"), *rows), "bar", **options)
    assert found == {"2022-01": 801, "2022-02": 802, "2022-03": 803}


def test_local_midnights_in_utc_begin_their_month(read):
    starts = pd.date_range("2022-02", periods=4, freq="MS", tz="Europe/Berlin").tz_convert("UTC")
    found = read(lines(("date", "price"), *((day.isoformat(), 7) for day in starts)))
    assert list(found) == ["2022-02", "2022-03", "2022-04", "2022-05"]
    assert "UTC" in read.notices


@pytest.mark.parametrize("time", ["T23:59:59Z", "T12:00:00Z", " 17:00", "T21:00:00+03:00"])
def test_other_times_at_a_month_s_end_stay_in_it(read, time):
    found = read(f"date,price\n2022-01-31{time},1\n2022-02-28{time},2\n2022-03-31{time},3")
    assert found == {"2022-01": 1, "2022-02": 2, "2022-03": 3}


def test_one_date_that_a_spreadsheet_swapped_is_named(read):
    rows = [["Date", "Price"], ["01/31/2022", 1], ["02/28/2022", 2], ["03/31/2022", 3]]
    with pytest.raises(SteelcastError, match=r"row 5 .* swapped"):
        read([*rows, [date(2022, 11, 4), 4]])
    assert read([*rows, [date(2022, 4, 11), 4]])["2022-04"] == 4


APRIL_TO_MARCH = NAMES[3:] + NAMES[:3]


@pytest.mark.parametrize(
    "content",
    [
        lines(("Year", "Period", "Price"), *((2021, n, n) for n in range(1, 13))),
        lines(("Fiscal year", "Month", "Price"), *((2021, n, n) for n in range(1, 13))),
        lines(("Fiscal period", "Price"), *((202100 + n, n) for n in range(1, 13))),
        lines(("Year", "Month", "Price"), *((2021, m, n) for n, m in enumerate(APRIL_TO_MARCH, 1))),
        lines(("Year", "Month", "Price"), *((2021, (n + 2) % 12 + 1, n) for n in range(1, 13))),
        lines(("Year", *APRIL_TO_MARCH), (2021, *range(1, 13))),
    ],
)
def test_a_fiscal_year_is_asked_about_and_then_put_on_the_calendar(read, content):
    with pytest.raises(SteelcastError, match="--fiscal-start"):
        read(content)
    for by_end, first in ((False, "2021-04"), (True, "2020-04")):
        months = pd.period_range(first, periods=12, freq="M").astype(str)
        found = read(content, fiscal_start=4, fiscal_named_by_end=by_end)
        assert found == dict(zip(months, range(1, 13), strict=True))
        assert f"from {first}" in read.notices


def test_a_sheet_for_each_year_is_joined_but_not_one_for_each_grade(read):
    def sheet(year, months):
        return [["Month", "Price"], *([f"{year}-{n:02}", year - 1500 + n] for n in months)]

    found = read({"new": sheet(2022, [1]), "old": sheet(2021, range(1, 13))})
    assert (len(found), found["2021-12"], found["2022-01"]) == (13, 533, 523)
    with pytest.raises(SteelcastError, match="--sheet"):
        read({"S235": sheet(2021, range(1, 7)), "S355": sheet(2021, range(6, 13))})


def test_a_cover_with_several_dates_is_passed_over(read):
    cover = [["Tab", "Series", "Last"], ["Bar", 1, "3/31/2022"], ["Made", None, "4/20/2022"]]
    cover += [["Next", None, "5/20/2022"]]
    prices = [["Date", "Bar"], *([date(2022, n, 1), 800 + n] for n in (1, 2, 3))]
    assert read({"About": cover, "Bar": prices})["2022-02"] == 802


def test_either_of_two_grids_with_years_across_is_read(read):
    def grid(title, base):
        return [(title, 2021, 2022), *((m, base + n, base + 50 + n) for n, m in enumerate(NAMES))]

    content = lines(*grid("List", 900), ("", "", ""), *grid("Extra", 100))
    assert (read(content, "List")["2022-02"], read(content, "Extra")["2021-12"]) == (951, 111)


@pytest.mark.parametrize(
    "headings", [["IX%m%Y"], ["%Y-%m_value", "%Y-%m_flag"], ["Price %b %Y"], ["p_%Y_%m"]]
)
def test_months_with_a_common_prefix_or_suffix_are_months(read, headings):
    months = pd.date_range("2021-11", periods=3, freq="MS")
    top = [month.strftime(heading) for month in months for heading in headings]
    rows = [
        [name, *(cell for n in range(3) for cell in (base + n, "e")[: len(headings)])]
        for name, base in (("bar", 10), ("wire", 20))
    ]
    found = read(lines(["item", *top], *rows), "wire")
    assert found == {"2021-11": 20, "2021-12": 21, "2022-01": 22}


def test_a_date_may_be_called_missing(read):
    content = "Date,Price\n01/31/2022,5\n00/00/0000,9\n02/28/2022,6"
    assert read(content, missing=("00/00/0000",)) == {"2022-01": 5, "2022-02": 6}
    assert "line 3" in read.notices


@pytest.mark.parametrize(
    "years", ["2022/23 2023/24", "2010-11 2011-12", "22/23 23/24", "FY23 FY24"]
)
@pytest.mark.parametrize("row", ["{month} {year},7", "{year},{month},7"])
def test_a_fiscal_years_name_is_not_taken_for_a_day_or_a_month(read, years, row):
    rows = [row.format(month=month, year=year) for year in years.split() for month in NAMES]
    with pytest.raises(SteelcastError, match=r"names a fiscal year.*--fiscal-start"):
        read("\n".join(["Year," * (row.count(",") - 1) + "Month,Price", *rows]))


def test_a_day_that_is_one_less_than_its_year_is_still_a_day(read):
    assert read("Date,Price\nMar-23-24,7\nApr-23-24,8\nMay-23-24,9")["2024-04"] == 8


def test_one_column_of_months_may_run_past_december(read):
    months = [f"{name} {year}" for year in (2022, 2023) for name in NAMES[3:] + NAMES[:3]]
    text = lines(("Month", "Price"), *zip(months, range(1, 25), strict=True))
    with pytest.raises(SteelcastError, match="--fiscal-start"):
        read(text)
    assert read(text, fiscal_start=4)["2023-01"] == 10


def test_a_close_on_a_months_last_evening_stays_in_that_month(read):
    rows = [(f"2023-{day}T21:00:00Z", 7) for day in ("01-31", "02-28", "03-31")]
    with pytest.raises(SteelcastError, match="'Month end' or 'Month start'"):
        read(lines(("Date", "Close"), *rows))
    assert min(read(lines(("Month end", "Close"), *rows))) == "2023-01"
    assert min(read(lines(("Month start", "Close"), *rows))) == "2023-02"


@pytest.mark.parametrize("lacking", ["1900-01-01", "1970-01-01"])
def test_a_databases_empty_date_does_not_begin_the_history(read, lacking):
    text = lines(("Date", "Price"), ("2024-01-01", 7), (lacking, 5), ("2024-02-01", 8))
    with pytest.raises(SteelcastError, match=f"line 3 .* --missing '{lacking}'"):
        read(text)
    assert read(text, missing=[lacking]) == {"2024-01": 7, "2024-02": 8}


def test_a_close_that_follows_new_yorks_summer_time_is_nobodys_midnight(read):
    ends = pd.date_range("2023-01-31 16:00", periods=6, freq="ME", tz="America/New_York")
    rows = [(end.isoformat(), 7) for end in ends.tz_convert("UTC")]
    assert list(read(lines(("Date", "Price"), *rows))) == ends.strftime("%Y-%m").tolist()
