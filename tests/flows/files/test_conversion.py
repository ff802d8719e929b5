"""Logs in several currencies and units. All figures are made up."""

import pytest

from steelcast_flows.files.reader import read_series
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.reading import ReadOptions


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def months(header, *rows, column="Price", **options):
        (tmp_path / "log.csv").write_text("\n".join([header, *rows]), "utf-8")
        given = ReadOptions.parse({"weight": "Qty", "last_month_complete": True, **options})
        found = read_series(tmp_path / "log.csv", given, column)
        tonnes = found.bought[found.table.columns[0]]["quantity"]
        return pytest.approx((found.table.iloc[0, 0], tonnes.iloc[0]), rel=1e-9)

    return months


HEADER = "Date,Qty,Price,Currency,Rate"
OWN = {"rate_column": "Rate"}


@pytest.mark.parametrize(
    ("rows", "currency", "price"),
    [
        (["10,1000,USD,1", "30,1000,EUR,1.1"], "USD", 1075),
        (["10,1000,USD,", "30,1000,€,0.8"], "USD", 1187.5),
        (["10,1000,USD,40", "30,44000,TL,1"], "TRY", 43000),
        (["10,1000,USD,40", "30,44000,TL,1"], "USD", 1075),
        (["10,1000,USD,40", "30,44000,TRY,40"], "USD", 1075),
        (["10,1000,USD,40", "30,1000,EUR,44", "40,43000,TRY,1"], "USD", 1075),
    ],
    ids=["multiplied", "divided", "to the books'", "from the books'", "on every row", "crossed"],
)
def test_the_logs_own_rate_converts_whichever_way_it_is_quoted(read, rows, currency, price):
    dated = [f"2024-01-{10 + day},{row}" for day, row in enumerate(rows)]
    tonnes = sum(int(row.split(",")[0]) for row in rows)
    assert read(HEADER, *dated, in_currency=currency, **OWN) == (price, tonnes)


ROWS = ("2024-01-10,10,1000,USD,", "2024-01-20,30,1000,EUR,")


def test_rates_come_from_a_number_or_a_file(read, tmp_path):
    assert read(HEADER, *ROWS, in_currency="USD", rates={"EUR": 1.1}) == (1075, 40)
    days = [f"2024-01-{day},{1.1 if day <= 20 else 2},40" for day in range(15, 26)]
    (tmp_path / "fx.csv").write_text("\n".join(["Date,EUR,TRY", *days]))
    assert read(HEADER, *ROWS, in_currency="USD", rates={"EUR": "fx.csv"}) == (1075, 40)


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (ROWS, OWN, "no rate from EUR to USD for line 3.*--rates EUR=FILE"),
        (ROWS, {"rates": {"EUR": {"2023-06": 1.1}}}, "no rate from EUR to USD"),
        ([ROWS[0], "2024-01-20,30,1000,EUR,1.01"], OWN, "either way.*--divide-by-rate"),
        ([*ROWS, "2024-01-25,5,990,,"], {"rates": {"EUR": 1.1}}, "line 4 has no currency"),
    ],
)
def test_a_missing_or_unclear_rate_is_refused(read, rows, options, message):
    with pytest.raises(SteelcastError, match=message):
        read(HEADER, *rows, in_currency="USD", **options)


POUND = 0.45359237


@pytest.mark.parametrize(
    ("header", "rows", "tonnes"),
    [
        ("Qty,UoM,Price", ["10,t,1000", "5000,kg,1"], 15),
        ("Qty,Unit,Price", [f"10,short ton,{2000 * POUND}", f"100,cwt,{100 * POUND}"], 30 * POUND),
        ("Qty,UoM,Price,Price unit", ["10,t,1000,t", f"2000,lb,{100 * POUND},cwt"], 10 + 2 * POUND),
        ("Qty,UoM,Price,Per", ["2000,KG,100,100", "3000,KG,1000,1000"], 5),
        ("Qty,Price", ["10 t,1000 EUR/t", "5000 kg,1 EUR/kg"], 15),
        ("Qty (t),Price,Unit", ["10,1000,USD/t", f"5,{POUND},USD/lb"], 15),
        ("Qty (kg),Price (EUR/kg)", ["1500,1", "2500,1"], 4),
    ],
)
def test_each_unit_becomes_tonnes(read, header, rows, tonnes):
    dated = [f"2024-01-{20 + day},{row}" for day, row in enumerate(rows)]
    assert read(f"Date,{header}", *dated, per_tonne=True) == (1000, tonnes)


def test_totals_are_converted_too(read):
    rows = ["2024-01-10,10,t,10000,USD,1", "2024-01-20,30000,kg,30000,EUR,1.1"]
    options = {"totals": True, "per_tonne": True, "in_currency": "USD", **OWN}
    assert read("Date,Qty,UoM,Amount,Currency,Rate", *rows, column="Amount", **options) == (
        1075,
        40,
    )


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (["10,t,1000,USD", "4,PCS,90,USD"], {"per_tonne": True}, "'PCS' in line 3 is not a weight"),
        (["10,t,1000,USD", "4,t,900,EUR"], {"per_tonne": True}, "mixes prices in 'USD', 'EUR'"),
        (["10,t,1000,USD", "4,kg,1,USD"], {"in_currency": "USD"}, "mixes prices in 't', 'kg'"),
    ],
)
def test_what_is_not_converted_is_still_refused(read, rows, options, message):
    dated = [f"2024-01-{20 + day},{row}" for day, row in enumerate(rows)]
    with pytest.raises(SteelcastError, match=message):
        read("Date,Qty,UoM,Price,Currency", *dated, **options)


def test_rates_against_a_currency_in_which_nothing_was_bought_are_crossed(read):
    rows = "2024-01-10,10,1000,USD,40", "2024-01-11,30,1000,EUR,44"
    assert read(HEADER, *rows, in_currency="USD", **OWN) == (1075, 40)


def test_a_column_that_cannot_hold_exchange_rates_is_refused(read):
    rows = "2024-01-10,10,900,USD,1", "2024-01-11,30,1200,CAD,1200"
    with pytest.raises(SteelcastError, match="which cannot be"):
        read(HEADER, *rows, in_currency="USD", **OWN)


def test_a_bare_dollar_sign_yields_to_the_column_of_currencies(read):
    rows = "2024-01-10,10,$1000,USD,", "2024-01-11,30,$1400,CAD,0.75"
    assert read(HEADER, *rows, in_currency="USD", **OWN) == (1037.5, 40)


@pytest.mark.parametrize("column", ["Price", "Price in LC"])
def test_the_books_currency_is_told_from_the_invoices(read, column):
    header = "Date,Qty,Local Currency,Price,Price in LC,Currency,Rate"
    rows = "2024-01-10,10,EUR,1000,1000,EUR,1", "2024-01-11,30,EUR,1000,800,USD,1.25"
    assert read(header, *rows, column=column, in_currency="EUR", **OWN) == (850, 40)


@pytest.mark.parametrize("totals", [False, True])
def test_prices_that_are_converted_already_are_not_converted_again(read, totals):
    rows = [
        f"2024-0{month}-{tonnes},{tonnes},{price * (tonnes if totals else 1)},{rest}"
        for month in range(1, 9)
        for tonnes, price, rest in ((10, 30000, "TL,1"), (25, 30500, "USD,32"))
    ]
    with pytest.raises(SteelcastError, match="in one currency already"):
        read(HEADER, *rows, in_currency="TRY", totals=totals, **OWN)


def test_a_ton_beside_pounds_is_the_short_one(read):
    rows = "2024-01-10,10,900,TON", "2024-01-11,200,45,CWT"
    found = read("Date,Qty,Price,UOM", *rows, per_tonne=True)
    assert found == (900 / 0.90718474, 20 * 0.90718474)


def test_saps_piece_is_no_short_ton(read):
    with pytest.raises(SteelcastError, match="'ST' in line 3 is not a weight"):
        read("Date,Qty,Price,Unit", "2024-01-10,10,900,TO", "2024-01-11,20,45,ST", per_tonne=True)
