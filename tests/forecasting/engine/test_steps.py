from functools import cache

import numpy as np
import pandas as pd
import pytest

from steelcast.data.history import History
from steelcast.decisions.averages import assess_budget
from steelcast.decisions.contributions import by_member
from steelcast.decisions.paths import joint_paths
from steelcast.engine.steps import Steps
from steelcast.evaluation.accuracy import accuracy
from steelcast.fitted import FittedForecast
from steelcast.monitoring.replay import drift
from steelcast.sample import Sample
from steelcast_schemas.model import ModelSettings

ENDS = ["forecast", "lo80", "hi80", "lo95", "hi95"]


def contract(length=3, first_reset=1, end="2024-04", months=52, seed=0):
    """A price that is set to a market's mean over the period before, beside that market."""
    index = pd.period_range(end=end, periods=months + 2 * length, freq="M")
    moves = np.random.default_rng(seed).normal(0, 0.04, len(index))
    market = pd.Series(600 * np.exp(moves.cumsum()), index)
    set_to = market.rolling(length).mean().shift().round(1)
    price = set_to.where((index.month - first_reset) % length == 0).ffill()
    return pd.DataFrame({"price": price, "market": market}).tail(months)


def steps_of(prices):
    history = History.from_table(prices.to_frame("price"), "price")
    return Steps.of(Sample.of(history.snapshot(history.origins[-1]), "log"))


def fitted(table, **settings):
    history = History.from_table(table, "price", list(table.columns[1:]))
    return FittedForecast.of(history, ModelSettings(members=["damped_trend"], **settings))


def published(outlook):
    return outlook.forecast.query("model == 'combined'").set_index("month")[ENDS]


@cache
def quarterly():
    return fitted(contract())


@pytest.mark.parametrize(
    ("length", "first_reset", "wait"), [(3, 1, 3), (3, 2, 1), (3, 3, 2), (6, 3, 5), (12, 1, 9)]
)
def test_the_calendar_is_found_whichever_month_it_starts_in(length, first_reset, wait):
    steps = steps_of(contract(length, first_reset)["price"])
    assert (steps.length, steps.wait, steps.stray) == (length, wait, None)


def test_gaps_rounding_and_a_reset_without_a_change_do_not_hide_the_calendar():
    prices = contract()["price"].copy()
    prices["2023-07":"2023-09"] = prices["2023-06"]
    prices.iloc[[5, 12, 30, 31, -4]] = np.nan
    steps = steps_of(prices * (1 + 1e-15 * (np.arange(len(prices)) % 2)))
    assert (steps.length, steps.wait, steps.stray) == (3, 3, None)


def test_a_price_that_stands_still_by_chance_has_no_calendar():
    draws, index = np.random.default_rng(0), contract().index
    for chance in np.repeat([0, 0.05, 0.15, 0.33, 0.6], 10):
        moves = draws.normal(0, 0.04, len(index)) * (draws.random(len(index)) < chance)
        assert steps_of(pd.Series(600 * np.exp(moves.cumsum()), index)).length == 1


def test_one_value_a_quarter_does_not_show_that_the_price_held_in_between():
    assert steps_of(contract()["price"].iloc[::3].reindex(contract().index)).length == 1


def test_the_price_holds_without_a_range_until_its_reset_and_is_flat_between_later_ones():
    forecast = published(quarterly())
    assert (forecast[:"2024-06"] == contract()["price"].iloc[-1]).all(axis=None)
    later = forecast["2024-07":]
    assert (later.groupby(later.index.asfreq("Q")).nunique() == 1).all(axis=None)
    assert (later["lo80"] < later["forecast"]).all()
    assert later["hi80"].nunique() == 4
    (notice,) = (one for one in quarterly().notices if one.kind == "stepped_price")
    assert "settled to the end of 2024-06" in notice


def test_the_next_step_makes_up_for_what_the_market_has_done_since_the_last():
    table = contract(end="2024-06")
    table.loc["2024-04":, "market"] = 1.2 * table["price"].iloc[-1]
    step = published(fitted(table))["forecast"].iloc[0] / table["price"].iloc[-1]
    assert step == pytest.approx(1.2, abs=0.01)


def test_a_scenario_reaches_the_price_only_at_its_resets():
    outlook, dearer = quarterly(), np.full(12, 1.3 * contract()["market"].iloc[-1])
    ratio = (outlook.predict(future_drivers={"market": dearer}) / outlook.predict())["combined"]
    assert list(ratio.iloc[[0, 1, 2, 5, 11]]) == pytest.approx([1, 1, 1.19, 1.3, 1.3], abs=0.01)


@pytest.mark.parametrize("combination", ["wls_constrained", "wls_unconstrained"])
def test_predictions_and_contributions_are_the_published_steps(combination):
    outlook = fitted(contract(), combination=combination, horizon=7)
    forecast = published(outlook)["forecast"]
    np.testing.assert_allclose(outlook.predict()["combined"], forecast)
    np.testing.assert_allclose(by_member(outlook).sum(axis=1) + outlook.prices.iloc[-1], forecast)


def test_settled_months_are_exact_and_a_period_is_one_price_on_every_path():
    outlook, price = quarterly(), contract()["price"].iloc[-1]
    paths = joint_paths(
        outlook.backtest.table, outlook.origin, outlook.origin + 8, outlook.settings
    )
    assert (paths.iloc[:, :2] == price).all(axis=None)
    assert (paths.iloc[:, 2:5].nunique(axis=1) == 1).all()
    assert 0.3 < paths.corr().iloc[4, 5] < 0.95
    assert assess_budget(outlook, period="2024Q2", budget=price).summary["probability"].item() == 0
    quarter = assess_budget(outlook, period="2024Q3").summary[ENDS].iloc[0]
    np.testing.assert_allclose(quarter, published(outlook).loc["2024-07"], rtol=1e-3)


def test_after_a_change_out_of_turn_no_month_is_settled_until_the_calendar_is_proved_again():
    prices = contract()["price"].copy()
    prices["2022-05":] *= 1.07
    outlook = fitted(prices[:"2022-10"].to_frame())
    widths = published(outlook).eval("hi80 / lo80 - 1")
    assert 0.01 < widths.iloc[0] < widths.iloc[1] < widths.iloc[2] / 1.5
    assert any("out of turn in 2022-05" in notice for notice in outlook.notices)
    assert steps_of(prices).stray is None


def test_a_price_that_begins_to_move_every_month_loses_its_calendar():
    table = contract()
    assert steps_of(table["price"].mask(table.index >= "2024-02", table["market"])).length == 1


def test_settled_months_count_in_coverage_and_alerts_only_if_they_did_not_hold():
    table = quarterly().backtest.table.query("model == 'combined' and horizon == 1").dropna()
    settled = table["lo80"] == table["hi80"]
    rounded = table.assign(actual=table["actual"] * (1 + 1e-14))
    assert accuracy(rounded)["coverage80"].item() == accuracy(table[~settled])["coverage80"].item()
    assert drift(rounded).empty
    broken = drift(table.assign(actual=table["actual"].mask(settled, 1.05 * table["actual"])))
    assert set(broken["kind"]) == {"bias", "coverage"}
    assert not any("inf" in message for message in broken["message"])


def test_the_page_and_the_budget_say_that_the_price_is_settled(cli, tmp_path):
    contract(months=28).to_csv(file := tmp_path / "contract.csv", index_label="month")
    question = (file, "--target", "price")
    cli("forecast", *question, "--report", page := tmp_path / "page.html")
    price = f"{contract(months=28)['price'].iloc[-1]:.0f}"
    assert f"settled at {price} to the end of Jun 2024" in page.read_text()
    assert "has been set every 3 months" in page.read_text()
    assert (
        "budget of 900: 0%"
        in cli("budget", *question, "--period", "2024Q2", "--budget", 900).stdout
    )
