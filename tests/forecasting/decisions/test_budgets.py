import pandas as pd
import pytest

from steelcast import budget
from steelcast.decisions.averages import assess_budget, calendar_averages
from steelcast.decisions.money import Money
from steelcast.decisions.periods import months_of, purchase_plan
from steelcast_schemas.errors import SteelcastError
from tests.support.outlooks import DRIVERS, MEMBERS, ORIGIN, market, simulated_outlook


def summary(**question):
    return assess_budget(simulated_outlook(), **question).summary.iloc[0]


@pytest.mark.parametrize(
    ("period", "first", "last"),
    [
        ("next-quarter", "2024-07", "2024-09"),
        ("next-year", "2025-01", "2025-12"),
        ("2024", "2024-01", "2024-12"),
        ("2025q1", "2025-01", "2025-03"),
        ("2024-Q4", "2024-10", "2024-12"),
        ("2024-08", "2024-08", "2024-08"),
        ("2024-10:2025Q3", "2024-10", "2025-09"),
    ],
)
def test_periods(period, first, last):
    assert months_of(period, ORIGIN).equals(pd.period_range(first, last, freq="M"))


@pytest.mark.parametrize(
    ("period", "tonnes", "cause"),
    [
        ("soon", None, "not a period"),
        ("2024-13", None, "not a period"),
        ("2025:2024", None, "ends before it starts"),
        ("2026", None, "End it by 2026-05"),
        ("2024Q3", [1, 2], "2 tonnages for 3 months"),
        ("2024Q3", [1, -2, 3], "negative"),
        ("2024Q3", 0, "all zero"),
        ("2024Q3", float("nan"), "missing"),
        ("2024Q3", pd.Series({"2024-07": 1, "2024-09": 1}), "no tonnes for 2024-08"),
    ],
)
def test_a_plan_that_cannot_be_costed_is_refused(period, tonnes, cause):
    with pytest.raises(SteelcastError, match=cause):
        purchase_plan(period, tonnes, ORIGIN)


def test_tonnes_by_date_set_their_own_period():
    tonnes = pd.Series([5, 7], index=pd.to_datetime(["2024-09-30", "2024-08-31"]))
    assert purchase_plan(None, tonnes, ORIGIN).rename(str).to_dict() == {"2024-08": 7, "2024-09": 5}


def test_all_the_tonnes_in_one_month_give_that_months_interval():
    month = simulated_outlook().forecast.query("model == 'combined' and horizon == 3").iloc[0]
    row = summary(period="2024Q3", tonnes=[0, 40, 0], budget=month["hi80"])
    assert row["probability"] == pytest.approx(0.1, abs=1e-3)
    assert row["lo95"] == pytest.approx(month["lo95"], rel=1e-3)
    assert row["cost"] == pytest.approx(40 * month["forecast"], rel=1e-3)


def test_a_period_that_is_over_is_certain():
    average = simulated_outlook().prices["2024-01":"2024-03"].mean()
    assert summary(period="2024Q1", budget=average - 0.01)["probability"] == 1
    row = summary(period="2024Q1", budget=average)
    assert (row["lo95"], row["hi95"], row["probability"]) == pytest.approx((average, average, 0))


def test_own_money_scales_the_range_and_keeps_the_chance():
    latest = simulated_outlook().prices.iloc[-1]
    plain = summary(period="2024", budget=latest)
    own = assess_budget(simulated_outlook(), period="2024", budget=3000, money=Money(100, 30))
    assert own.summary["hi80"][0] == pytest.approx(plain["hi80"] * 3000 / latest)
    assert own.probability_above(3000) == own.summary["probability"][0] == plain["probability"]
    assert own.months.set_index("month")["forecast"][ORIGIN] == pytest.approx(3000)
    assert any("exchange rate risk" in notice for notice in own.notices)


@pytest.mark.parametrize("amount", [0, -1, float("nan"), float("inf")])
def test_a_price_or_rate_must_be_a_positive_number(amount):
    for field in ("price", "rate"):
        with pytest.raises(SteelcastError, match=field):
            Money(**{field: amount})


def test_a_total_given_as_the_budget_is_pointed_out():
    result = assess_budget(simulated_outlook(), period="2024Q3", tonnes=500, budget=1e6)
    assert any("not as a total" in notice for notice in result.notices)


@pytest.mark.parametrize(("period", "cause"), [("2025", "longer horizon"), ("1990", "no prices")])
def test_months_without_a_price_or_a_forecast_are_refused(period, cause):
    with pytest.raises(SteelcastError, match=cause):
        summary(period=period)


def test_the_calendar_averages_are_whole_periods_and_agree_with_the_budget():
    averages = calendar_averages(simulated_outlook()).set_index("period")
    known = {"2024Q2": 2, "2024Q3": 0, "2024Q4": 0, "2025Q1": 0, "2024": 5}
    assert averages["months_known"].to_dict() == known
    assert averages["hi80"]["2024"] == summary(period="2024")["hi80"]


def test_next_year_extends_the_horizon_and_changes_no_earlier_month():
    result = budget(market(), "steel", DRIVERS, members=MEMBERS)
    assert list(result.months["month"]) == list(pd.period_range("2025-01", "2025-12", freq="M"))
    usual = simulated_outlook().forecast.query("model == 'combined'").tail(5)
    assert list(result.months["hi80"][:5]) == pytest.approx(list(usual["hi80"]))
