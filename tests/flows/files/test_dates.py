from datetime import date, datetime

import pandas as pd
import pytest

from steelcast_schemas.errors import SteelcastError

MONTHS = pd.date_range("2019-09-01", periods=18, freq="MS")
EXPECTED = {f"{month:%Y-%m}": 500.5 + n for n, month in enumerate(MONTHS)}
TURKISH = (
    *("Ocak", "Şubat", "Mart", "Nisan", "Mayıs", "Haziran"),
    *("Temmuz", "Ağustos", "Eylül", "Ekim", "Kasım", "Aralık"),
)


def table(dates, header="when"):
    return f"{header};price\n" + "".join(f"{d};{500.5 + n}\n" for n, d in enumerate(dates))


@pytest.mark.parametrize("month_end", [False, True])
@pytest.mark.parametrize(
    "form",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y"),
        *("%d/%m/%y", "%m/%d/%y", "%y-%m-%d", "%d.%m.%y", "%Y%m%d", "%d %b %Y", "%d-%b-%y"),
        *("%b %d, %Y", "%A, %B %d, %Y", "%d%b%Y", "%Y-%b-%d", "%Y年%m月"),
        *("%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S.000Z", "%Y-%m-%d %H:%M:%S-05:00"),
        *("%m/%d/%Y %I:%M:%S %p", "%d.%m.%Y %H:%M", "%a %d %b %Y"),
        *("%Y-%m", "%Y/%m", "%m/%Y", "%m.%Y", "%Y.%m", "%Y%m", "%m/%y", "%YM%m", "%Y-M%m"),
        *("%b-%y", "%y-%b", "%b %Y", "%B %Y", "%Y %b", "%b'%y", "%b%y", "%Y-%m*", "%b %Y (p)"),
        *("%YM%m [%YM%m]", "%d%b%Y:00:00:00", "%a %b %d %Y 00:00:00 GMT+0300", "%Y %m. Ay"),
        "01.%m.%Y - %d.%m.%Y",
    ],
)
def test_every_way_of_writing_a_month(read, form, month_end):
    days = MONTHS + pd.offsets.MonthEnd(0) if month_end else MONTHS
    assert read(table(days.strftime(form))) == EXPECTED


@pytest.mark.parametrize(
    "write",
    [
        lambda d: f"{d.year}-{d.month}",
        lambda d: f"{d.month}/{d.day}/{d.year}",
        lambda d: f"{TURKISH[d.month - 1]} {d.year}",
        lambda d: f"{d.year} {TURKISH[d.month - 1].replace('i', 'İ').upper()}",
        lambda d: f"{TURKISH[d.month - 1][:3]}.{d:%y}",
        lambda d: f"15 {TURKISH[d.month - 1]} {d.year} Salı",
        lambda d: (d - pd.Timestamp("1899-12-30")).days,
        lambda d: int(d.timestamp()) * 1000,
        lambda d: float(f"{d:%Y.%m}"),
        lambda d: f"{d:%b %Y}" if d.month % 2 else f"{d:%Y-%m-%d}",
    ],
)
def test_other_spellings(read, write):
    assert read(table(map(write, MONTHS))) == EXPECTED


@pytest.mark.parametrize(
    "cell", [lambda d: d.date(), datetime.isoformat, lambda d: int(f"{d:%Y%m}")]
)
def test_workbook_dates(read, cell):
    rows = [[cell(month), 500.5 + n] for n, month in enumerate(MONTHS)]
    assert read([["Tarih", "Fiyat"], *rows[::-1]]) == EXPECTED


def test_a_regular_calendar_wins(read):
    assert list(read(table(["09/01/2023", "10/01/2023", "11/01/2023"]))) == [
        *("2023-09", "2023-10", "2023-11")
    ]
    assert read(table((MONTHS + pd.Timedelta(days=4)).strftime("%m/%d/%Y"))) == EXPECTED


def test_two_readings_are_refused_until_the_option_settles_them(read):
    content = table(["03/02/2024", "07/05/2024", "01/11/2024"])
    with pytest.raises(SteelcastError, match=r"'03/02/2024' in line 2 .*--date-order dmy"):
        read(content)
    assert list(read(content, date_order="dmy")) == ["2024-02", "2024-05", "2024-11"]
    assert list(read(content, date_order="mdy")) == ["2024-01", "2024-03", "2024-07"]


@pytest.mark.parametrize("position", [0, 5, 17])
@pytest.mark.parametrize(
    "typo", ["2020-13", "Mrch 2020", "31/02/2020", "202O-01", "Jul 2020 prelim"]
)
def test_a_mistyped_date_is_named_wherever_it_is(read, typo, position):
    dates = list(MONTHS.strftime("%Y-%m"))
    dates[position] = typo
    with pytest.raises(SteelcastError, match=rf"'{typo}' .*line {position + 2}\b"):
        read(table(dates))


def test_an_impossible_day_does_not_turn_the_column_year_first(read):
    dates = list((MONTHS + pd.offsets.MonthEnd(0)).strftime("%d/%m/%y"))
    dates[5] = "30/02/20"
    with pytest.raises(SteelcastError, match="'30/02/20' in line 7"):
        read(table(dates))


def test_mixed_orders_are_refused(read):
    with pytest.raises(SteelcastError, match="'03/25/2024' in line 4"):
        read(table(["25/01/2024", "25/02/2024", "03/25/2024"]))


def test_dates_that_a_spreadsheet_swapped_are_refused(read):
    rows = [[date(month.year, 1, month.month), 1.5] for month in MONTHS]
    with pytest.raises(SteelcastError, match="swapped day and month"):
        read([["date", "price"], *rows])


@pytest.mark.parametrize(
    "form",
    ["{y}Q{q}", "{y}-Q{q}", "Q{q} {y}", "{q}Q20", "Q{q}-20", "{y} {q}. Çeyrek", "{y}-{m:02}-01"],
)
def test_a_quarter_is_filed_under_its_last_month(read, form):
    dates = [form.format(y=2020, q=q, m=3 * q - 2) for q in (1, 2, 3, 4)]
    assert list(read(table(dates))) == ["2020-03", "2020-06", "2020-09", "2020-12"]
    assert "quarterly" in read.notices


@pytest.mark.parametrize(("header", "form"), [("when", "{y}-{q}"), ("Yıl;Dönem", "{y};{q}")])
def test_periods_that_count_to_four_each_year_are_quarters(read, header, form):
    dates = [form.format(y=y, q=q) for y in (2020, 2021) for q in (1, 2, 3, 4)]
    assert list(read(table(dates, header)))[2:5] == ["2020-09", "2020-12", "2021-03"]


@pytest.mark.parametrize(
    ("header", "form"),
    [("when", "%G-W%V"), ("when", "KW %V %G"), ("Week", "%G-%V"), ("Year;Week", "%G;%V")],
)
def test_a_week_belongs_to_the_month_of_its_thursday(read, header, form):
    thursdays = pd.date_range("2020-12-03", "2021-02-25", freq="W-THU")
    found = read(table(thursdays.strftime(form), header))
    assert found == {"2020-12": 502.5, "2021-01": 507, "2021-02": 511}


def test_unix_time_in_trading_hours_keeps_its_day(read):
    ends = MONTHS + pd.offsets.MonthEnd(0) + pd.Timedelta(hours=14.5)
    assert read(table((int(end.timestamp()) for end in ends), "time")) == EXPECTED


def test_months_whose_year_a_spreadsheet_took_for_a_day_are_refused(read):
    rows = [[date(2024, month.month, month.year % 100), 1.5] for month in MONTHS]
    with pytest.raises(SteelcastError, match="Jan-20 for a day"):
        read([["month", "price"], *rows])


def test_days_with_no_year_are_not_taken_for_years(read):
    with pytest.raises(SteelcastError, match=r"'05-Jan' in line 2 .*days with no year"):
        read(table(pd.date_range("2024-01-05", periods=12, freq="W-FRI").strftime("%d-%b")))
    assert read(table(sorted(MONTHS.strftime("%b-%y")))).keys() == EXPECTED.keys()


@pytest.mark.parametrize(
    "content",
    [
        "Year,Nov,Dec,Jan,Feb\n2020,1,2,3,4\n2021,5,6,7,8",
        "Fiscal year,Month,price\n2020,Nov,1\n2020,Dec,2\n2020,Jan,3",
    ],
)
def test_fiscal_years_are_not_taken_for_calendar_years(read, content):
    with pytest.raises(SteelcastError, match="calendar"):
        read(content)


def test_a_year_is_filed_under_december(read):
    assert list(read(table([2020, 2021, 2022], "year"))) == ["2020-12", "2021-12", "2022-12"]
    assert "yearly" in read.notices


def test_yearly_and_quarterly_figures_among_months_are_left_out(read):
    content = table(["2020", "2020 Q1", "2020 JAN", "2020 FEB", "2020 MAR"])
    assert read(content) == {"2020-01": 502.5, "2020-02": 503.5, "2020-03": 504.5}
    assert "Left out 2 figures" in read.notices


@pytest.mark.parametrize("month", ["{n}", "{n:02}", "{name}", "M{n:02}"])
@pytest.mark.parametrize("header", ["Yıl;Ay", "a;b"])
@pytest.mark.parametrize("year_once", [False, True])
def test_year_and_month_in_separate_columns(read, month, header, year_once):
    dates = [
        f"{'' if year_once and n and d.month > 1 else d.year};"
        + month.format(n=d.month, name=TURKISH[d.month - 1])
        for n, d in enumerate(MONTHS)
    ]
    assert read(table(dates, header)) == EXPECTED


def test_prices_that_look_like_years_or_day_numbers_are_prices(read):
    content = "month,lira,copper\n" + "".join(
        f"{month:%b %Y},{43000 + 37 * n},{2001 + n}\n" for n, month in enumerate(MONTHS)
    )
    assert read(content, "lira")["2019-10"] == 43037
    assert read(content, "copper")["2019-10"] == 2002


def test_two_date_columns_need_the_option(read):
    content = "Ordered,Delivered,price\n2024-01-20,2024-02-20,1\n2024-02-20,2024-03-20,2\n"
    with pytest.raises(SteelcastError, match=r"'Ordered', 'Delivered'.*--date-column"):
        read(content)
    assert read(content, date_column="delivered") == {"2024-02": 1, "2024-03": 2}
    assert read(content.replace("Ordered", "Date")) == {"2024-01": 1, "2024-02": 2}
    assert "not 'Delivered'" in read.notices


@pytest.mark.parametrize(
    ("header", "first", "second"),
    [
        ("Invoice no", "2024-011", "2024-012"),
        ("Material", "10.01.01", "10.02.03"),
        ("Due date", "2024-03-20", "2024-04-20"),
    ],
)
def test_the_invoice_date_outranks_other_columns(read, header, first, second):
    content = f"{header},Invoice date,price\n{first},2024-01-20,1\n{second},2024-02-20,2\n"
    assert read(content) == {"2024-01": 1, "2024-02": 2}


def test_a_period_that_disagrees_with_the_date_needs_the_option(read):
    content = "Year,Period,Posting date,price\n2023,10,2024-01-20,1\n2023,11,2024-02-20,2\n"
    with pytest.raises(SteelcastError, match="'Period', 'Posting date' hold different dates"):
        read(content)
