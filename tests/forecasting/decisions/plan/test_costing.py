from dataclasses import replace

import pandas as pd
import pytest
from scipy.stats import norm

from steelcast.decisions.periods import months_of
from steelcast.decisions.plan.costing import cost_plan
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.plan import PlanSettings
from tests.support.plans import MARCH, SPREAD, costed, row, steps, walk

DOLLARS = walk(unit="USD/t")
RATE = walk("fx", steps(seed=3), last=(40.0,), spread=0.2)
INDEX = walk(last=(150.0, 200.0), spread=1, is_index=True)
FIXED = {"contract": {"fixed": 900}}
# Of the sum of a walk's first three months.
QUARTER = SPREAD * 14**0.5


def test_the_table_has_each_line_and_the_total_by_month_and_in_all():
    result = costed({"a": {"tonnes": [1, 2, 4]}, "b": FIXED})
    assert list(result.table)[:8] == [
        "line",
        "period",
        "tonnes",
        "cost",
        "lo80",
        "hi80",
        "lo95",
        "hi95",
    ]
    assert list(result.table["line"]) == [*"aaaabbbb", *["total"] * 4]
    assert list(result.table["period"][-4:]) == ["2026-04", "2026-05", "2026-06", "all"]
    assert list(result.table["tonnes"][-4:]) == [2, 3, 5, 10]
    assert result.total["cost"] == pytest.approx(9000, rel=1e-3)
    assert result.probability_above(result.enough) == pytest.approx(0.1, abs=1e-3)
    assert result.cumulative["hi80"].iloc[-1] == pytest.approx(result.enough)


def test_months_that_have_passed_count_as_they_were_bought():
    bought = pd.DataFrame(
        {"tonnes": [2, 0, 8], "price": [800, None, 850], "rate": [30, None, None]},
        index=pd.period_range("2026-01", "2026-03", freq="M"),
    )
    line = {"a": {"exchange_rate": "fx", **FIXED}}
    result = costed(line, DOLLARS, RATE, actuals={"a": bought}, currency="TRY", period="2026Q1")
    assert list(result.table["hi95"][:3]) == [2 * 800 * 30, 0, 8 * 850 * 40]
    assert set(result.table["status"]) == {"actual"}


def test_a_fixed_price_in_another_currency_has_only_the_rates_risk():
    result = costed({"a": {"exchange_rate": "fx", **FIXED}}, DOLLARS, RATE, currency="TRY")
    assert row(result, "a", "2026-04")["hi80"] == pytest.approx(900 * (40 + 0.2 * 1.2816), rel=1e-4)
    assert dict(result.risks[["source", "share"]].to_numpy()) == pytest.approx({"fx": 1, "a": 0})


@pytest.mark.parametrize(
    ("unit", "currency", "line", "cost"),
    [
        ("USD/t", "EUR", {"exchange_rate": [0.9, 0.8, 0.7]}, 900 * 2.4),
        ("USD/t", "EUR", {"exchange_rate": 1.25, "divide_by_rate": True}, 2700 / 1.25),
        ("TRY/t", "USD", {"exchange_rate": 40}, 2700 / 40),
        ("TRY/t", "USD", {"exchange_rate": 0.025}, 2700 / 40),
        ("$/t", "TRY", {"exchange_rate": 40}, 2700 * 40),
        ("EUR/kg", "", {}, 2_700_000),
        ("USD/short ton", "USD", {}, 2700 / 0.90718474),
    ],
)
def test_rates_and_units_convert_the_right_way_round(unit, currency, line, cost):
    result = costed({"a": {**line, **FIXED}}, walk(unit=unit), currency=currency)
    assert result.total["cost"] == pytest.approx(cost)


@pytest.mark.parametrize(("level", "rate"), [(1.25, 0.8), (0.8, 0.8)])
def test_a_series_of_rates_is_turned_over_by_its_size(level, rate):
    fx = replace(RATE, prices=0 * RATE.prices + level, unit="")
    line = {"a": {"exchange_rate": "fx", **FIXED}}
    result = costed(line, DOLLARS, fx, currency="EUR", period="2026Q1")
    assert result.total["cost"] == pytest.approx(2700 * rate)


def test_an_index_is_scaled_to_the_lines_price_and_pinned_settings_keep_it():
    result = costed({"a": {"price": 1000}}, INDEX, period="2026-02:2026-03")
    assert list(result.table["cost"][:2]) == [750, 1000]
    stored = PlanSettings.model_validate_json(result.settings.model_dump_json())
    later = walk(last=(150.0, 200.0, 400.0), end=MARCH + 1, spread=1, is_index=True)
    assert cost_plan(stored, {"steel": later}).total["cost"] == 1750


def choices(alternatives, **line):
    return costed({"a": {"alternatives": alternatives, **line}}).choices.set_index("alternative")


def test_fixing_against_floating_has_its_closed_form():
    rows = choices({"all": {"fixed": 895}, "half": {"fixed": 895, "share": 0.5}})
    assert list(rows["saving"]) == pytest.approx([15, 7.5], abs=0.01)
    assert list(rows["break_even"]) == pytest.approx([900, 900], abs=0.01)
    assert list(rows["regret"]) == pytest.approx([norm.cdf(-15 / QUARTER)] * 2, abs=0.02)
    assert rows["bad_case"]["all"] == pytest.approx(15 + norm.ppf(0.1) * QUARTER, abs=3)
    assert rows["enough"]["all"] == pytest.approx(3 * 895)


def test_only_a_difference_beyond_the_forecasts_error_gets_a_verdict():
    rows = choices({str(price): {"fixed": price} for price in (850, 895, 950)})
    assert list(rows["verdict"]) == ["cheaper", "unclear", "dearer"]
    assert choices({"floating": {}}, contract={"fixed": 950})["verdict"].item() == "cheaper"


def test_nothing_can_be_signed_for_the_past_and_buying_ahead_pays_its_carry():
    line = {"alternatives": {"fix": {"fixed": 890}, "ahead": {"carry": 4}}}
    result = costed({"a": line}, period="2026-01:2026-06")
    assert list(result.choices["saving"]) == pytest.approx([30, -12], abs=0.01)


@pytest.mark.parametrize(
    ("line", "keys", "words"),
    [
        ({"tones": 1}, {}, "unknown key 'tones'. Did you mean 'tonnes'"),
        ({"contract": {"untill": "2026-05"}}, {}, "Did you mean 'until'"),
        ({"target": "stel"}, {}, "forecast of 'stel'. Did you mean 'steel'"),
        (
            {},
            {"currency": "EUR"},
            "is in USD and the plan in EUR. Give the line an `exchange_rate`",
        ),
        ({"exchange_rate": 2}, {"currency": "USD"}, "is already in USD"),
        ({"exchange_rate": 0}, {"currency": "EUR"}, "exchange rate of 0"),
        ({"currency": "EUR"}, {}, "is in EUR, but 'steel' is in USD"),
        ({"target": "index"}, {}, "an index and not a price"),
        ({"target": "index", "contract": {"fixed": 9, "share": 0.5}}, {}, "an index and not a"),
        ({"tonnes": [1, 2]}, {}, "lists 2 numbers as `tonnes`, but the plan has 3 months"),
        ({"tonnes": {"2026-04": 1, "2026-06": 1}}, {}, "no `tonnes` for 2026-05"),
        ({"tonnes": [1, -2, 3]}, {}, "-2 is not an amount"),
        ({"contract": {"from": "2026-06", "until": "2026-05"}}, {}, r"ends \(2026-05\) before it"),
        ({"contract": {"fixed": 9, "cap": 9}}, {}, "a fixed price has no `cap`"),
        ({"alternatives": {"old": {"until": "2026-01"}}}, {}, "covers no tonnes"),
        ({}, {"period": "2028"}, "End it by 2028-03"),
        ({}, {"period": "1990"}, "'steel' in 1990-01 is needed"),
    ],
)
def test_bad_input_gets_one_clear_message(line, keys, words):
    with pytest.raises(SteelcastError, match=words):
        costed({"a": line}, DOLLARS, walk("index", is_index=True), **keys)


def test_a_price_or_a_budget_in_the_wrong_unit_is_doubted():
    result = costed({"a": {"contract": {"fixed": 45}, "tonnes": 500}}, DOLLARS, budget=900)
    serious = {notice.kind for notice in result.notices if notice.severity == "serious"}
    assert serious == {"contract_far_from_price", "budget_far_from_cost"}


@pytest.mark.parametrize(
    ("period", "start", "first", "last"),
    [
        ("next-12-months", 1, "2026-04", "2027-03"),
        ("this-year", 1, "2026-01", "2026-12"),
        ("this-year", 10, "2025-10", "2026-09"),
        ("next-year", 4, "2026-04", "2027-03"),
        ("next-year", 7, "2026-07", "2027-06"),
        ("next-quarter", 2, "2026-05", "2026-07"),
        ("FY2026/27", 7, "2026-07", "2027-06"),
        ("2026", 7, "2026-01", "2026-12"),
    ],
)
def test_periods_follow_the_financial_year(period, start, first, last):
    assert months_of(period, MARCH, start).equals(pd.period_range(first, last, freq="M"))


@pytest.mark.parametrize(("period", "start"), [("FY2027", 4), ("2026/27", 1), ("2026/28", 4)])
def test_an_unclear_financial_year_is_refused(period, start):
    with pytest.raises(SteelcastError, match="financial year"):
        months_of(period, MARCH, start)
