import numpy as np
import pandas as pd
import pytest

from steelcast_flows.files.reader import read_series
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.reading import ReadOptions

DAYS = [f"2024-{month:02}-{day:02}" for month in (1, 2, 3) for day in (6, 17, 29)]
STEADY = dict.fromkeys(["2024-01", "2024-02", "2024-03"], 820)


def log(*more, header="Date,Tonnes,Price", row="20,820"):
    return "\n".join([header, *(f"{day},{row}" for day in DAYS), *more])


def market(seed, months=24):
    """Purchases of one grade in a moving market, from suppliers whose prices differ a little."""
    random = np.random.default_rng(seed)
    days = pd.date_range("2022-01-01", periods=30 * months)
    level = 800 * np.exp(np.cumsum(random.normal(0.001, 0.01, len(days))))
    rows = np.sort(random.choice(len(days), 6 * months))
    supplier = random.integers(4, size=len(rows))
    price = level[rows] * (1 + 0.03 * supplier) * random.normal(1, 0.02, len(rows))
    return pd.DataFrame(
        {
            "Date": days[rows],
            "Invoice": [f"F-{row}" for row in rows],
            "Supplier": [f"Mill {'ABCD'[n]}" for n in supplier],
            "Remark": random.choice(["", "urgent", "by rail"], len(rows)),
            "Tonnes": random.integers(5, 90, len(rows)).astype(float),
            "Price": price.round(2),
        }
    )


@pytest.mark.parametrize("seed", range(20))
def test_a_months_price_lies_among_the_prices_paid_in_it(read, seed):
    random, paid = np.random.default_rng(seed), market(seed, 12)
    odd = paid.sample(40, random_state=seed)
    odd["Tonnes"] *= random.choice([-4, -1, -0.3, 0, np.nan, 1], len(odd))
    credit = np.where(odd["Tonnes"] > 0, -1, 1)
    odd["Price"] *= credit * random.choice([0, 0.6, 1, 1, 5], len(odd))
    content = pd.concat([paid, odd]).sample(frac=1, random_state=seed).to_csv(index=False)
    found = pd.Series(read(content, "Price", weight="Tonnes"))
    bounds = paid.groupby(paid["Date"].dt.strftime("%Y-%m"))["Price"].agg(["min", "max"])
    assert len(found) >= 9
    assert found.between(*(bounds.loc[found.index] + [-1e-9, 1e-9]).T.to_numpy()).all()


@pytest.mark.parametrize("options", [{"weight": "Tonnes"}, {"average": True}, {}])
@pytest.mark.parametrize("line", ["-55,760", "55-,760", "55,760-", "-5,-760", "20,0", "0,-3000"])
def test_what_is_no_purchase_is_left_out_and_named(read, line, options):
    assert read(log(f"2024-02-20,{line}"), "Price", **options) == STEADY
    assert "left out: 1, the first in line 11" in read.notices


def test_a_reversed_invoice_is_undone(read):
    content = log("2024-02-20,20,8200", "2024-02-21,-20,8200")
    assert read(content, "Price", weight="Tonnes") == STEADY
    assert "typo" not in read.notices


def test_a_log_of_credits_is_refused(read):
    with pytest.raises(SteelcastError, match="as positive numbers"):
        read(log("2024-02-20,20,760", row="20,-820"), "Price", weight="Tonnes")


@pytest.mark.parametrize(("price", "weight"), [(8200, "t"), (82, "t"), (1820, "t"), (8200, None)])
def test_a_slip_is_named_by_its_row(save, price, weight):
    path = save(log(f"2024-02-20,1,{price}", header="Date,t,Price"))
    notices = read_series(path, ReadOptions(weight=weight)).notices
    (slip,) = (notice for notice in notices if notice.kind == "slip")
    assert (slip.severity, slip.subject) == ("serious", "Price")
    assert (slip.values["place"], slip.values["month"]) == ("line 11", "2024-02")
    assert str(price) not in slip.without_prices()


def test_a_rate_keeps_its_zeros_and_its_sign(read):
    rates = [0.02, 0.01, 0, 0.3, 0.02, 0.01, -0.02, 0.01, 0.04]
    found = read("\n".join(["Date,Rate", *map("{},{}".format, DAYS, rates)]))
    assert list(found.values()) == pytest.approx([0.01, 0.11, 0.01])
    assert "typo" not in read.notices


def test_totals_are_known_by_their_name(read):
    content = log(header="Date,Tonnes,Net amount", row="20,16400")
    for options in ({}, {"weight": "Tonnes"}):
        with pytest.raises(SteelcastError, match="--totals"):
            read(content, "Net amount", **options)
    assert read(content, weight="Tonnes", totals=True) == STEADY
    assert read(content, weight="Tonnes", totals=False)["2024-01"] == 16400
    with pytest.raises(SteelcastError, match="--weight"):
        read(content, "Net amount", totals=True)


def test_totals_are_known_by_growing_with_the_tonnes(read):
    paid = market(1)
    content = paid.assign(EUR=paid["Price"] * paid["Tonnes"]).to_csv(index=False)
    with pytest.raises(SteelcastError, match="--totals"):
        read(content, "EUR", weight="Tonnes")
    right = pytest.approx(read(content, "Price", weight="Tonnes"))
    assert read(content, "EUR", weight="Tonnes", totals=True) == right
    assert read(content, "Price", weight="Tonnes", totals=True) == right
    assert read(content.replace("Price", "Amount"), "Amount", weight="Tonnes") == right


@pytest.mark.parametrize(
    ("column", "usual", "other"),
    [("Currency", "USD", "EUR"), ("Währg", "EUR", "CHF"), ("Birim", "TON", "KG"), ("per", 1, 100)],
)
@pytest.mark.parametrize("day", ["2024-02-20", "2023-12-20"])
def test_measures_are_never_mixed_however_close_the_prices(read, column, usual, other, day):
    content = log(f"{day},20,825,{other}", header=f"Date,t,Price,{column}", row=f"20,820,{usual}")
    with pytest.raises(SteelcastError, match=f"mixes prices in .*--where '{column}={usual}'"):
        read(content, "Price", weight="t")
    assert read(content, "Price", weight="t", where={column: str(usual)}) == STEADY


def test_a_monthly_table_does_not_change_currency(read):
    with pytest.raises(SteelcastError, match="--where"):
        read("month,price,currency\n2024-01,800,USD\n2024-02,760,EUR")


def test_two_spellings_are_one_currency(read):
    content = log("2024-02-20,180,920,TL", header="Date,t,Price,Döviz", row="20,820,TRY")
    for where in ({}, {"Döviz": "TRY"}):
        assert read(content, "Price", weight="t", where=where)["2024-02"] == 895


@pytest.mark.parametrize(("other", "where"), [("€790/t", "currency=USD"), ("$744/st", "unit=t")])
def test_measures_in_the_cells_can_be_chosen(read, other, where):
    content = log(f"2024-02-20,20,{other}", row="20,$820/t")
    with pytest.raises(SteelcastError, match=f"--where {where}"):
        read(content, weight="Tonnes")
    assert read(content, weight="Tonnes", where=dict([where.split("=")])) == STEADY


@pytest.mark.parametrize("seed", range(10))
def test_suppliers_invoices_and_grades_of_one_price_are_averaged(read, seed):
    paid = market(seed).assign(Grade=["S235JR", "S235J0"] * 72)
    assert len(read(paid.to_csv(index=False), "Price", weight="Tonnes")) >= 22


@pytest.mark.parametrize(
    ("column", "grades", "premium"),
    [
        ("Grade", ["DC01", "DC04"], 1.07),
        ("Material No", [40017, 40018], 1.2),
        ("X", ["p", "q"], 1.3),
    ],
)
@pytest.mark.parametrize("in_turn", [False, True])
def test_grades_that_differ_in_price_are_refused(read, column, grades, premium, in_turn):
    paid = market(3)
    dear = paid["Date"].dt.month % 3 == 0 if in_turn else paid.index % 3 == 0
    paid[column] = np.where(dear, grades[1], grades[0])
    paid.loc[dear, "Price"] *= premium + 0.1 * in_turn
    paid["Description"] = np.where(dear, "deep drawing", "plain")
    content = paid.to_csv(index=False)
    with pytest.raises(SteelcastError, match=r"move with the mix.*--where.*--mix"):
        read(paid.drop(columns="Description").to_csv(index=False), "Price", weight="Tonnes")
    one = read(content, "Price", weight="Tonnes", where={column: str(grades[0])})
    alone = read(paid[~dear].to_csv(index=False), "Price", weight="Tonnes")
    assert one["2022-02"] == alone["2022-02"]
    assert len(read(content, "Price", weight="Tonnes", mix=(column,))) >= 22


def test_a_grade_under_a_heading_can_be_chosen(read):
    rows = [f"{day},60,3020" for day in DAYS]
    content = log("Duplex 2205,,", *rows, header="Date,Tonnes,Price\nS355,,")
    with pytest.raises(SteelcastError, match="--where 'heading=S355'"):
        read(content, weight="Tonnes")
    assert read(content, weight="Tonnes", where={"heading": "s355"}) == STEADY
    assert read(content, weight="Tonnes", where={"heading": "Duplex 2205"})["2024-01"] == 3020
    assert read(content, weight="Tonnes", mix=("heading",))["2024-01"] == 2470
    assert "typo" not in read.notices


def test_series_quoted_every_day_are_averaged_when_asked(read):
    content = log(*(f"{day},north,900" for day in DAYS), header="Date,Area,Price", row="south,740")
    assert read(content, average=True) == STEADY


def test_the_monthly_one_of_several_frequencies_is_named(read):
    content = "Item,2023,2023Q4,2023M10,2023M11,2023M12\nCoke,5,,,,\nCoke,,6,,,\nCoke,,,7,8,9"
    with pytest.raises(SteelcastError, match="Monthly values are in 4 "):
        read(content)


def test_a_file_in_another_script_is_told_of_the_encoding(read):
    content = "月份,价格\n2023年5月,4100\n2023年6月,4150\n".encode("gbk")
    with pytest.raises(SteelcastError, match="--encoding"):
        read(content)
    assert read(content, encoding="gbk") == {"2023-05": 4100, "2023-06": 4150}


@pytest.mark.parametrize("kind", ["Credit note", "Satınalma İade Faturası", "Gutschrift"])
def test_a_return_without_a_minus_is_known_by_its_type(read, kind):
    content = log(f"2024-02-20,90,760,{kind}", header="Date,t,Price,Type", row="20,820,Invoice")
    assert read(content, "Price", weight="t") == STEADY


def test_grades_in_figures_under_any_heading_are_kept_apart(read):
    content = log(
        *(f"{day},5,990,316" for day in DAYS), header="Date,t,Price,AISI", row="9,820,304"
    )
    with pytest.raises(SteelcastError, match="--where 'AISI=304'"):
        read(content, "Price", weight="t")


def test_quantities_in_two_units_can_be_chosen(read):
    content = log("2024-02-20,4000 kg,790", row="20 t,820")
    with pytest.raises(SteelcastError, match="--where unit=t"):
        read(content, weight="Tonnes")
    assert read(content, weight="Tonnes", where={"unit": "t"}) == STEADY


@pytest.mark.parametrize(("row", "measure"), [("20,€700", "currency"), ("9000 kg,900", "unit")])
def test_a_lone_marked_figure_is_not_averaged_with_bare_ones(read, row, measure):
    text = log(f"2024-02-20,{row}")
    with pytest.raises(SteelcastError, match=f"line 11, may not be in the {measure}"):
        read(text, "price", weight="tonnes")
    assert read(text, "price", weight="tonnes", where={measure: ""}) == STEADY


def test_a_mark_that_the_heading_bears_too_is_no_exception(read):
    text = log("2024-02-20,20 t,€820", header="Date,Tonnes,Price (EUR)")
    assert read(text, "price", weight="tonnes") == STEADY


def test_a_second_header_in_another_currency_is_not_joined_to_the_first(read):
    text = "Month,Price EUR\n2024-01,800\n2024-02,810\nMonth,Price USD\n2024-03,900\n2024-04,910"
    with pytest.raises(SteelcastError, match="mixes prices"):
        read(text)


def test_a_log_whose_tonnes_are_not_used_says_how_to_use_them(read):
    read(log(), "price")
    assert "--weight 'Tonnes' weights them" in read.notices
    read(log(), "price", average=True)
    assert "--weight" not in read.notices
