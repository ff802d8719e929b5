import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from steelcast_schemas.errors import SteelcastError


def table(*values, delimiter=";"):
    rows = [f'2020-{n:02}{delimiter}"{value}"' for n, value in enumerate(values, 1)]
    return "\n".join([f"month{delimiter}price", *rows])


@pytest.mark.parametrize(
    ("written", "value"),
    [
        *[(text, 1234.5) for text in ("1234.5", "1234,5", "1,234.5", "1.234,5", "1 234,50")],
        *[(text, 1234.5) for text in ("1\xa0234,5", "1\u202f234.5", "1'234.50", "1.2345E+03")],
        *[(text, 1234.5) for text in ("$1,234.50", "1.234,50 €", "₺1.234,50", "1.234,50 TL")],
        *[(text, 1234.5) for text in ("USD 1234.5", "US$ 1,234.50/t", "1234,5 TL/ton", "+1234.5")],
        *[
            (text, 1234.5)
            for text in ("1234.5 p", "1234.5(P)", "1234.5*", "１２３４.５", "'1234.5")
        ],
        *[(text, -12.5) for text in ("-12,5", "−12.5", "(12.5)", "12,5-", "-$12.50", "($12.50)")],
        *[(text, 12.5) for text in ("12.5%", "%12,5")],
        ("1.234.567", 1234567),
        ("12,34,567.5", 1234567.5),
        ("1.25K", 1250),
        ("0,125", 0.125),
        ("950,-", 950),
    ],
)
def test_ways_of_writing_a_number(read, written, value):
    assert list(read(table(written, written)).values()) == [value, value]


@pytest.mark.parametrize(
    "marker",
    ["", ".", "..", "…", "-", "NA", "n/a", "N.A.", "#N/A", "NaN", "null", "ND", ":", ": c"],
)
def test_a_missing_marker_is_never_zero(read, marker):
    assert read(table("1,5", marker, "2,5")) == {"2020-01": 1.5, "2020-03": 2.5}


@pytest.mark.parametrize("text", ["tbd", "about 950", "950-970", "inf", "1e999", "#REF!", "9.5.0"])
def test_text_among_prices_is_named(read, text):
    with pytest.raises(SteelcastError) as raised:
        read(table("940.5", text, "960.5"))
    assert f"'{text}' in column 'price', line 3, is not a number" in str(raised.value)
    assert len(read(table("940.5", text, "960.5"), missing=(text,))) == 2


def test_workbook_errors(read):
    rows = [["month", "price"], ["2020-01", 1.5], ["2020-02", "#N/A"], ["2020-03", "2,5"]]
    assert read(rows) == {"2020-01": 1.5, "2020-03": 2.5}
    with pytest.raises(SteelcastError, match=r"'#DIV/0!' in column 'price', row 5"):
        read([*rows, ["2020-04", "#DIV/0!"]])


@pytest.mark.parametrize(
    ("content", "point", "comma"),
    [
        (table("18.500", "19.250"), 18.5, 18500),
        (table("18.500", "19.250", delimiter="\t"), 18.5, 18500),
        (table("21.705", "22.314", delimiter="\t"), 21.705, 21705),
        (table("1,234", "1,250"), 1234, 1.234),
        (table("1,234", "1,250", delimiter=","), 1234, 1.234),
    ],
)
def test_two_readings_are_refused_until_the_option_settles_them(read, content, point, comma):
    with pytest.raises(SteelcastError, match=r"line 2, could be .*--decimal"):
        read(content)
    assert read(content, decimal=".")["2020-01"] == point
    assert read(content, decimal=",")["2020-01"] == comma


@pytest.mark.parametrize(
    ("content", "first"),
    [
        (table("1.234", "1.240,5"), 1234),
        (table("1.234", "1.24"), 1.234),
        (table("1.020", "980"), 1020),
        (table("1,020", "980", delimiter=","), 1020),
        (table("1.020", "1"), 1.02),
        (table("1.234", "1.250", delimiter=","), 1.234),
        (table("$1,234", "$1,250", delimiter=","), 1234),
        ("month;price;rate\n2020-01;18.500;5,91\n2020-02;19.250;6,05", 18500),
    ],
)
def test_the_column_and_then_the_table_settle_the_mark(read, content, first):
    assert read(content, "price")["2020-01"] == first


def test_a_point_taken_on_trust_is_mentioned(read):
    assert read(table("18.500", "19.250", delimiter=","))["2020-01"] == 18.5
    assert "was read as 18.5, not 18500" in read.notices


def test_a_cell_with_the_other_mark_is_named(read):
    with pytest.raises(SteelcastError, match=r"'950,5' in column 'price', line 2, does not use"):
        read(table("950,5", "951.5", "952.5"))


def test_two_currencies_in_a_column_are_refused(read):
    with pytest.raises(SteelcastError, match=r"'€900' .* currency of '\$950'"):
        read(table("$950", "USD 940", "€900"))


@settings(
    max_examples=30,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.lists(st.floats(-1e12, 1e12), min_size=2, max_size=12))
def test_no_digit_is_lost(read, values):
    assert list(read(table(*map(repr, values), delimiter=",")).values()) == values
