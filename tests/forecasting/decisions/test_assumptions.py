from functools import cache

import numpy as np
import pandas as pd
import pytest

import steelcast
from steelcast import Money, SteelcastError
from steelcast.decisions.money import FORECAST_COLUMNS
from steelcast_schemas.knowledge import parse_assumptions
from tests.support.outlooks import market, simulated_outlook


@cache
def fitted(*assume):
    """From May 2024."""
    quick = {"members": ["no_change", "damped_trend"], "horizon": 6, "window": 12}
    return steelcast.fit(market(30), "steel", assume=assume, **quick)


def rows(outlook, model):
    table = outlook.forecast
    return table.loc[table["model"] == model, FORECAST_COLUMNS].to_numpy()


@pytest.mark.parametrize(
    ("assume", "scale", "shift"),
    [
        (["+25% from 2024-08"], [1, 1, 1.25, 1.25, 1.25, 1.25], 0),
        (["-60 from 2024-07 until 2024-08"], 1, [0, -60, -60, 0, 0, 0]),
        (["+10% from 2024-10", "+50 from 2024-09"], [1, 1, 1, 1, 1.1, 1.1], [0, 0, 0, 50, 55, 55]),
        (["+21% from 2024-06 over 2"], [1.1, *[1.21] * 5], 0),
        (["+25% from 2024-02 until 2024-08"], [1, 1, 1, 0.8, 0.8, 0.8], 0),
        (["+9% from 2024-07", "2024-06:2024-07 = 700"], [0, 0, *[1.09] * 4], [700, 700, *[0] * 4]),
    ],
)
def test_the_forecast_and_its_ranges_move_and_the_model_does_not(assume, scale, shift):
    outlook, plain = fitted(*assume), fitted()
    expected = rows(plain, "combined").T * scale + np.array(shift)
    np.testing.assert_allclose(rows(outlook, "assumed").T, expected)
    pd.testing.assert_frame_equal(outlook.backtest.table, plain.backtest.table)
    assert "assumed" in repr(outlook)


def test_what_has_passed_is_not_added_again():
    outlook = fitted("+25% from 2024-05", "2024-04 = 1", "+5 from 2030-01")
    pd.testing.assert_frame_equal(outlook.forecast, fitted().forecast)
    kinds = [notice.kind for notice in outlook.notices if notice.kind.startswith("assumption")]
    assert kinds == ["assumption_passed", "assumption_passed", "assumption_later"]


def test_a_budget_follows_the_assumptions_path_by_path():
    plain = fitted().budget("2024-08:2024-08").averages
    result = fitted("+25% from 2024-08", "2024-06:2024-07 = 700").budget("2024-06:2024-08")
    np.testing.assert_allclose(np.sort(result.averages), np.sort(1400 + 1.25 * plain) / 3, 1e-3)
    assert "+25.0%" in result.summary["assumptions"].item()


def test_an_assumption_beyond_the_horizon_reaches_a_longer_budget():
    ours, plain = (one.budget("2025Q1") for one in (fitted("+25% from 2025-01"), fitted()))
    np.testing.assert_allclose(ours.averages, 1.25 * plain.averages)
    assert "assumption_later" not in {notice.kind for notice in ours.notices}


def test_a_scenarios_amounts_are_in_the_money_of_the_results():
    money = Money(rate=40)
    result = fitted("2024-06 = 700").budget(
        "2024-06:2024-07", scenario="2024-07 = 30000", money=money
    )
    np.testing.assert_allclose(result.averages, 29000)
    assert "28,000" in result.summary["assumptions"].item()


def test_a_scenario_moves_drivers_and_the_price_and_feeds_a_budget():
    outlook, ore = simulated_outlook(), {"iron_ore": "+20%"}
    both = {**ore, "Steel": ["+10% from 2024-06"]}
    table = outlook.scenario({"ore": ore, "both": both}).table
    wide = table.pivot(index="month", columns="scenario", values="forecast")
    np.testing.assert_allclose(wide["both"], 1.1 * wide["ore"])
    months = outlook.budget("2024Q4", scenario={"Both": both}).months
    np.testing.assert_allclose(months["forecast"], wide["both"][months["month"]])


def test_a_scenario_does_not_repeat_a_standing_step():
    table = fitted("+25% from 2024-08").scenario({"again": "+25% from 2024-08"}).table
    assert not table["difference"].any()


def test_a_price_in_another_unit_is_doubted_and_none_is_refused():
    with pytest.warns(steelcast.SteelcastWarning, match="Check its unit"):
        fitted("2024-06 = 30000")
    with pytest.raises(SteelcastError, match="to zero in 2024-07"):
        fitted("-5000 from 2024-07")


@pytest.mark.parametrize(
    "text",
    [
        "+25%",
        "25% from 2027-03",
        "+5 from 2027-13",
        "-100% from 2027-01",
        "2027-01 = 1,050",
        "+5 from 2027-03 until 2027-01",
        "2027-01:2027-03 = 900, 2027-03 = 950",
    ],
)
def test_a_slip_is_refused(text):
    with pytest.raises(SteelcastError):
        parse_assumptions(text)


def test_a_step_that_the_latest_quote_holds_is_not_added_again():
    days = pd.bdate_range("2022-01-01", "2024-06-14")
    walk = np.random.default_rng(0).normal(0, 0.01, len(days)).cumsum()
    quotes = pd.DataFrame({"date": days, "steel": 700 * np.exp(walk)})
    steps = ["+25% from 2024-06", "+10% from 2024-07"]
    outlook = steelcast.fit(quotes, "steel", members="no_change", horizon=2, assume=steps)
    assert str(outlook.origin) == "2024-05"
    np.testing.assert_allclose(rows(outlook, "assumed").T, rows(outlook, "combined").T * [1, 1.1])


def test_a_dated_step_on_another_name_says_what_the_price_is_called():
    with pytest.raises(SteelcastError, match="called 'steel'"):
        fitted().scenario({"slip": {"stel": "+5% from 2024-07"}})
