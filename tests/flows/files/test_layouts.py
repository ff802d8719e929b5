from datetime import date

import pytest

from steelcast.reading.series import ColumnNeededError
from steelcast_flows.files.reader import read_series, read_table
from steelcast_schemas.errors import SteelcastError

EXPECTED = {"2020-01": 950.5, "2020-02": 1010.25, "2020-03": 990.0}
HEADER, ROWS = "month,steel,ore\n", "2020-01,950.5,90\n2020-02,1010.25,91\n2020-03,990,92\n"
CLEAN = HEADER + ROWS

AS_SAVED = {
    "titles": f"Steel prices\nJanuary 2020\n\n{CLEAN}",
    "export details": f"Exported,2020-04-02\nRows:,3\nBy,someone\n{CLEAN}",
    "dated title": f"2020-04-02,Price report\n{CLEAN}",
    "units row": f"{HEADER},USD/t,USD/t\n{ROWS}",
    "group row": f",Prices,\n{CLEAN}",
    "blank after header": f"{HEADER}\n\n{ROWS}",
    "notes": f"{CLEAN}\nSource: a mill, 2020\n* provisional\n2020-04-02,revised by the mill\n",
    "total": f"{CLEAN}Total,2950.75,273\nAverage,983.58,91\n",
    "unlabelled total": f"{CLEAN},2950.75,273\n",
    "page break": CLEAN.replace("2020-03", f"\n{HEADER}2020-03"),
    "subtotal": CLEAN.replace("2020-03", "Ara toplam,1960.75,181\n2020-03"),
    "second table": f"{CLEAN}\nScrap\nmonth,scrap,coal\n2020-04,300,70\n2020-05,310,71\n",
    "empty rows and columns": "".join(f",{line},,\n,,,\n" for line in CLEAN.splitlines()),
    "months to come": f"{CLEAN}2020-04,,\n2020-05,,\n",
    "junk elsewhere": CLEAN.replace(",91", ",ask Purchasing").replace(",92", ",#REF!"),
    "remark past the header": CLEAN.replace(",91", ",91,revised"),
    "unit in the name": CLEAN.replace("steel", " STEEL (USD/t) "),
    "dates last": "ore,steel,month\n90,950.5,2020-01\n91,1010.25,2020-02\n92,990,2020-03",
    "old Mac": CLEAN.replace("\n", "\r"),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";").replace(".", ","),
    "aligned with spaces": CLEAN.replace(",", "    "),
    "markdown": "|month|steel|\n|---|---|\n|2020-01|950.5|\n|2020-02|1010.25|\n|2020-03|990|",
    "whole lines quoted": "".join(f'"{line}"\n' for line in CLEAN.splitlines()),
    "all in one column": [[line] for line in CLEAN.splitlines()],
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "Unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "web page named xls": "<html><table><tr><td colspan=3>Prices</td></tr>"
    + "".join(f"<tr><td>{line.replace(',', '</td><td>')}</td></tr>" for line in CLEAN.split()),
    "cover sheet": {
        "About": [["Prices"], ["Updated", date(2020, 4, 2), 1]],
        "Data": [line.split(",") for line in CLEAN.split()],
        "Scrap": [["month", "scrap"], ["2020-01", 1], ["2020-02", 2], ["2020-03", 3]],
    },
    "dates across": "Prices\nproduct,unit,Jan-20,Feb-20,Mar-20,Total\n"
    "ore,USD/t,90,91,92,273\nsteel,USD/t,950.5,1010.25,990,2950.75\nSource: a mill",
    "years above months": ",2019,2020,,\n,Dec,Jan,Feb,Mar\nsteel,,950.5,1010.25,990\nore,1,2,3,4",
    "pivot table": "Row Labels,steel\n2020,983.58\nQtr1,983.58\nJan,950.5\nFeb,1010.25\nMar,990\n"
    "Grand Total,983.58",
    "year with the first month": "month,steel\n2020 Jan,950.5\nFeb,1010.25\nMar,990",
    "year, quarter and month": "Year,Quarter,Month,steel\n2020,1,1,950.5\n2020,1,2,1010.25\n"
    "2020,1,3,990",
    "a block for each year": "2019,Jan,Feb,Mar\nore,1,2,3\n\n2020,Jan,Feb,Mar\nore,4,5,6\n"
    "steel,950.5,1010.25,990",
    "label beside its first year": "Sector,Year,Jan,Feb,Mar\nore,2019,1,2,3\n,2020,4,5,6\n"
    "steel,2019,,,\n,2020,950.5,1010.25,990",
    "long": "month,product,price\n2020-01,Steel,950.5\n2020-01,Ore,90\n2020-02,Steel,1010.25\n"
    "2020-02,Ore,91\n2020-03,Steel,990\n2020-03,Ore,92",
}

EXPORTS = {
    "FRED API": "realtime_start,realtime_end,date,value\n2024-05-01,2024-05-01,2020-01-01,950.5\n"
    "2024-05-01,2024-05-01,2020-02-01,1010.25\n2024-05-01,2024-05-01,2020-03-01,990",
    "FRED workbook": [
        *(["FRED Graph Observations"], ["Federal Reserve Economic Data"], []),
        *(["ABC", "An index, Monthly"], [], ["Frequency: Monthly"], ["observation_date", "ABC"]),
        *([date(2020, n, 1), value] for n, value in enumerate(EXPECTED.values(), 1)),
    ],
    "EVDS": "Tarih,TP_A_B,UNIXTIME\n2020-1,950.5,1577826000\n2020-2,1010.25,1580504400\n"
    "2020-3,990,1583010000\n\nSeri Açıklamaları\nTP.A.B,Endeks (2003=100)",
    "BLS list": "Series ID,Year,Period,Label,Value\nX,2020,M01,2020 Jan,950.5\n"
    "X,2020,M02,2020 Feb,1010.25\nX,2020,M03,2020 Mar,990(P)",
    "BLS flat file": "series_id\tyear\tperiod\tvalue\tfootnote_codes\nX\t2019\tM13\t900\t\n"
    "X\t2020\tM01\t950.5\t\nX\t2020\tM02\t1010.25\t\nX\t2020\tM03\t990\tP",
    "BLS table": [
        *(["PPI Commodity Data"], ["Series Id:", "X"], ["Base Date:", 198206]),
        *(["Years:", "2019 to 2020"], [], ["Year", "Jan", "Feb", "Mar", "Apr", "Annual"]),
        *([2019], [2020, 950.5, 1010.25, 990, None, 983.6]),
    ],
    "months down, years across": "Ay;2019;2020\nOcak;;950,5\nŞubat;;1.010,25\nMart;;990\nOrt.;;9",
    "Eurostat SDMX": "DATAFLOW,LAST UPDATE,freq,geo,TIME_PERIOD,OBS_VALUE,OBS_FLAG,UNIT_MULT\n"
    + "".join(f"E:X(1.0),04/05/24 11:00:00,M,TR,{m},{v},p,0\n" for m, v in EXPECTED.items()),
    "Eurostat TSV": "freq,unit,geo\\TIME_PERIOD\t2019-12 \t2020-01 \t2020-02 \t2020-03 \n"
    "M,I21,TR\t: \t950.5 \t1010.25 e\t990 p",
    "Eurostat workbook": [
        *(["Data extracted on 04/05/2024 11:00:00"], ["Last updated:", "03/05/2024 11:00"], []),
        *(["TIME", "2020-01", None, "2020-02", None, "2020-03", None], ["GEO (Labels)"]),
        *(["Türkiye", 950.5, None, 1010.25, "e", 990, "p"], [], [":", "not available"]),
    ],
    "IMF": "Country Name,Country Code,Indicator Name,Attribute,2020,2020Q1,2020M1,2020M2,2020M3,"
    "Base Year\nWorld,1,Steel,Value,9,8,950.5,1010.25,990,2010=100",
    "World Bank DataBank": "Series Name,Series Code,2020M01 [2020M01],2020M02 [2020M02],"
    "2020M03 [2020M03]\nSteel,S,950.5,1010.25,990\n,,,,\nLast Updated: 04/05/2024,,,,",
    "investing.com": '\ufeff"Date","Price","Open","High","Low","Vol.","Change %"\n'
    '"03/01/2020","990.00","1","2","3","1.2K","-2.00%"\n"02/01/2020","1,010.25","1","2","3","",'
    '"6.29%"\n"01/01/2020","950.50","1","2","3","0.05K","0.00%"',
    "investing.com in Turkish": '"Tarih","Şimdi","Açılış","Yüksek"\n"01.03.2020","990,00","1","2"\n'
    '"01.02.2020","1.010,25","1","2"\n"01.01.2020","950,50","1","2"',
    "Yahoo": "Date,Open,High,Low,Close,Adj Close,Volume\n2019-12-01,null,null,null,null,null,null\n"
    + "".join(f"{m}-01,1,2,3,{v},4,43831\n" for m, v in EXPECTED.items()),
    "yfinance": "Price,Close,High,Low\nTicker,HRC=F,HRC=F,HRC=F\nDate,,,\n"
    + "".join(f"{m}-01 00:00:00-05:00,{v},2,3\n" for m, v in EXPECTED.items()),
    "Trading Economics": "Country,Category,DateTime,Value,Frequency,LastUpdate\n"
    "C,Steel,1/31/2020 12:00:00 AM,950.5,Monthly,2/7/2020 1:30:00 PM\n"
    "C,Steel,2/29/2020 12:00:00 AM,1010.25,Monthly,3/6/2020 1:30:00 PM\n"
    "C,Steel,3/31/2020 12:00:00 AM,990,Monthly,4/3/2020 1:30:00 PM",
    "IndexMundi": "Month\tPrice\tChange\nJan 2020\t950.50\t-\nFeb 2020\t1,010.25\t6.29 %\n"
    "Mar 2020\t990.00\t-2.00 %",
    "TUIK database": "|||Endeks|\nAna metal|2020|01-Ocak|950.5|\n||02-Şubat|1010.25|\n"
    "||03-Mart|990|",
    "ABS": [
        *([None, "Steel"], ["Collection Month", 1], ["Series Start", date(2020, 1, 1)]),
        *(["No. Obs", 3], ["Series ID", "A1X"]),
        *([date(2020, n, 1), value] for n, value in enumerate(EXPECTED.values(), 1)),
    ],
    "no header": "2020-01,950.5\n2020-02,1010.25\n2020-03,990",
    "row numbers": ",month,0\n0,2020-01,950.5\n1,2020-02,1010.25\n2,2020-03,990",
}


@pytest.mark.parametrize("kind", AS_SAVED)
def test_a_file_as_people_save_it_reads_like_the_clean_one(read, kind):
    assert read(AS_SAVED[kind], "steel") == EXPECTED


@pytest.mark.parametrize("kind", EXPORTS)
def test_a_publishers_layout_needs_no_option(read, kind):
    assert read(EXPORTS[kind]) == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-8", "windows-1254", "utf-16"])
def test_turkish_names_in_any_case_and_encoding(read, encoding):
    content = "AY;İÇ PİYASA SICAK SAC\nŞubat 2020;1,5\nAğustos 2020;2,5".encode(encoding)
    assert read(content, "iç_piyasa sıcak sac") == {"2020-02": 1.5, "2020-08": 2.5}


def test_a_stated_encoding_is_obeyed(read):
    content = "месяц,сталь\n2020-01,1\n2020-02,2".encode("windows-1251")
    assert read(content, "Сталь", encoding="windows-1251") == {"2020-01": 1, "2020-02": 2}
    with pytest.raises(SteelcastError, match=r"Line 1 is not utf-8 text.*--encoding"):
        read(content, encoding="utf-8")


def test_columns_come_in_the_order_asked_under_the_files_spelling(save):
    table = read_table(save(CLEAN.replace("2020-02", "2019-11")), columns=["ORE", "Steel"]).table
    assert list(table.columns) == ["ore", "steel"]
    assert list(table.index.astype(str)) == ["2019-11", "2019-12", "2020-01", "2020-02", "2020-03"]
    assert table["ore"].isna().tolist() == [False, True, False, True, False]


def test_grades_as_column_names(read):
    assert read("Prices\n\nmonth,304,316\n" + ROWS, "304") == EXPECTED


def test_merged_headers_are_listed_and_can_be_chosen(read):
    rows = [
        ["Year", "Month", "Flat", None, "Long", None],
        [None, None, "Index", "Change", "Index", "Change"],
        *([2020, n, 1, 2, value, 4] for n, value in enumerate(EXPECTED.values(), 1)),
    ]
    merged = ["A1:A2", "B1:B2", "C1:D1", "E1:F1", "A3:A5"]
    with pytest.raises(ColumnNeededError) as raised:
        read(rows, merged=merged)
    assert raised.value.choices[6] == "Long / Change"
    with pytest.raises(SteelcastError, match="3 'Flat / Index', 5 'Long / Index'"):
        read(rows, "index", merged=merged)
    for name in ("Long / Index", "long index", "5"):
        assert read(rows, name, merged=merged) == EXPECTED


def test_blocks_of_years_and_months_are_columns(read):
    block = ",Ocak,Şubat,Mart\n,January,February,March\n2020,{}\n\n"
    content = f"Index\n{block.format('950.5,1010.25,990')}Change\n{block.format('1,2,3')}"
    assert read(content) == EXPECTED
    assert "'Change'" in read.notices
    assert list(read(content, "change").values()) == [1, 2, 3]


def test_where_picks_a_series_when_dates_run_across(read):
    content = "unit,geo\\TIME_PERIOD\t2020-01\t2020-02\t2020-03\n"
    content += "I21,DE\t1\t2\t3\nPCH,TR\t4\t5\t6\nI21,TR\t950.5\t1010.25\t990"
    assert read(content, where={"geo": "tr", "unit": "I21"}) == EXPECTED


def test_world_bank_indicators_have_years_across(read):
    content = (
        "Last Updated Date,2024-06-28\n\nCountry Name,Country Code,2020,2021,2022\n"
        "Turkiye,TUR,1.5,2.5,\nWorld,WLD,3.5,4.5,5.5"
    )
    assert read(content, "Türkiye") == {"2020-12": 1.5, "2021-12": 2.5}
    assert read(content, where={"country code": "WLD"})["2022-12"] == 5.5


@pytest.mark.parametrize(("title", "gap"), [("Date", ""), ("Scrap date", ",")])
def test_tables_side_by_side_keep_their_own_dates(save, title, gap):
    content = f"Date,steel,{gap}{title},scrap\n" + "".join(
        f"2020-0{n},{n},{gap}2020-0{n + 1},{10 * n}\n" for n in (1, 2, 3)
    )
    table = read_table(save(content), columns=["scrap", "steel"]).table
    assert table.fillna(0).to_numpy().tolist() == [[0, 1], [10, 2], [20, 3], [30, 0]]


def test_sheets_that_all_fit_need_the_option(read):
    rows = [line.split(",") for line in CLEAN.split()]
    book = {"Sıcak": rows, "Soğuk": [*rows[:3], ["2020-03", 7, 8]]}
    with pytest.raises(SteelcastError, match=r"'Sıcak', 'Soğuk' .*--sheet"):
        read(book, "steel")
    assert read(book, "steel", sheet="SICAK") == EXPECTED
    assert read(book, "steel", sheet="2")["2020-03"] == 7
    with pytest.raises(SteelcastError, match=r"no sheet 'Sogul'. Did you mean 'Soğuk'"):
        read(book, "steel", sheet="Sogul")


def test_header_row_picks_a_second_table(read):
    content = AS_SAVED["second table"]
    read(content, "steel")
    assert "--header-row 7" in read.notices
    assert read(content, "scrap", header_row=7) == {"2020-04": 300, "2020-05": 310}


@pytest.mark.parametrize(
    ("name", "column", "month", "value"),
    [
        ("evds_cpi.xlsx", "TP.FG.J0", "2020-01", 446.45),
        ("tuik_cpi.xls", None, "2020-01", 446.45),
        ("tuik_industrial_production.xls", "total industry seasonal index", "2020-01", 86.0358),
        ("world_bank_pink_sheet.xlsx", "Iron ore, cfr spot", "2026-02", 98.84),
        ("fred_old_header.csv", None, "1990-01", 14.05),
    ],
)
def test_real_downloads_give_their_check_values(real_data, name, column, month, value):
    table = read_series(real_data / "downloads" / name, column=column, today=date.max).table
    assert table.loc[month].item() == pytest.approx(value, abs=5e-5)
