"""Daily prices, purchases and curves: the forecast starts from what its day knows."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

import steelcast
from steelcast.decisions import contributions
from steelcast.models.naive import NAIVE
from steelcast_schemas.errors import SteelcastError
from tests.support.markets import at

pytestmark = pytest.mark.filterwarnings("ignore::steelcast.SteelcastWarning")

QUICK = {"members": ["no_change", "random_walk_drift", "error_correction"]}
ENDS = ["forecast", "lo80", "hi80", "lo95", "hi95"]
AHEAD = [f"M{month:02}" for month in range(1, 16)]


def walk(end="2019-05-20", start="2016-01-01", seed=0):
    days = pd.bdate_range(start, end, name="date")
    steps = np.random.default_rng(seed).normal(0, 0.008, len(days))
    return pd.DataFrame({"steel": 800 * np.exp(steps.cumsum())}, days)


def jumped(table, factor=1.2):
    return table.mul(np.where(table.index >= "2019-05-01", factor, 1), axis="index")


def curve_of(table, slope=0.01):
    return pd.DataFrame(np.outer(table["steel"], np.exp(slope * np.arange(15))), table.index, AHEAD)


def strip_of(price, slope=0.01, first="2019-05"):
    months = pd.period_range(first, periods=15, freq="M").astype(str)
    return pd.DataFrame({"delivery": months, "price": price * np.exp(slope * np.arange(15))})


def invoices(*latest):
    past = walk("2019-04-30").iloc[::3].assign(tonnes=20.0)
    past["steel"] *= np.exp(np.random.default_rng(1).normal(0, 0.02, len(past)))
    usual = past.loc["2019-04", "steel"].mean()
    days = pd.bdate_range("2019-05-02", periods=len(latest), freq="2B", name="date")
    new = pd.DataFrame({"steel": usual * np.array(latest), "tonnes": 20.0}, days)
    return pd.concat([past, new]), usual


def fit(table, **keywords):
    return steelcast.fit(table, "steel", **QUICK | keywords)


def rows(outlook, model="combined"):
    return outlook.forecast[outlook.forecast["model"] == model].set_index("horizon")


def kinds(outlook):
    return {notice.kind: notice for notice in outlook.notices}


@cache
def with_curve():
    table = jumped(walk())
    scrap = table["steel"].shift(-20).ffill() / 2
    return fit(table.assign(scrap=scrap), drivers=["scrap"], curve=curve_of(table))


def test_the_running_month_is_its_quotes_so_far_and_later_ones_start_from_the_last():
    table = jumped(walk())
    outlook, may = fit(table), table.loc["2019-05", "steel"]
    assert outlook.origin == pd.Period("2019-04")
    expected = (may.sum() + 9 * may.iloc[-1]) / (len(may) + 9)
    assert rows(outlook)["forecast"][1] == pytest.approx(expected, rel=3e-4)
    assert rows(outlook, "latest_quote")["forecast"][2:].to_numpy() == pytest.approx(may.iloc[-1])
    assert rows(outlook)["forecast"][2] == pytest.approx(may.iloc[-1], rel=0.005)
    april = table.loc["2019-04", "steel"].mean()
    assert rows(outlook, "no_change")["forecast"][1] == pytest.approx(april)


def test_the_range_narrows_as_the_month_fills_and_never_closes():
    table = walk("2019-05-27")
    first = [rows(fit(table, day=day)).loc[1] for day in (0, 8, 17, 27)]
    widths = [row["hi80"] - row["lo80"] for row in first]
    assert widths == sorted(widths, reverse=True)
    assert 0 < widths[-1] < widths[0] / 8


def test_the_first_month_holds_its_coverage():
    table = steelcast.backtest(walk(start="2004-01-01"), "steel", members=["no_change"], day=12)
    scores = steelcast.accuracy(table[table["horizon"] == 1]).set_index("model")
    assert 74 <= scores["coverage80"]["combined"] <= 88
    assert scores["mape"]["combined"] < scores["mape"]["no_change"] / 2


def test_past_origins_stand_where_the_file_ends():
    outlook = fit(walk("2019-05-14"))
    assert {outlook.history.date_of(origin).day for origin in outlook.history.origins} == {14}
    earlier = fit(walk("2019-02-14")).forecast
    then = at(outlook.backtest.table, "2019-01")
    np.testing.assert_allclose(then[ENDS], earlier[ENDS])


@pytest.mark.parametrize("unit", [1.0, 0.6])
def test_scrambling_what_is_dated_after_the_day_changes_nothing(unit):
    table = walk()
    curve = unit * curve_of(table)

    def scrambled(frame):
        noise = np.random.default_rng(2).uniform(0.8, 1.25, frame.shape)
        return frame.mask(np.outer(frame.index > "2018-11-12", noise[0] > 0), frame * noise)

    asked = {"day": 12, "last_origin": "2018-10", **QUICK}
    honest = steelcast.backtest(table, "steel", curve=curve, **asked)
    other = steelcast.backtest(scrambled(table), "steel", curve=scrambled(curve), **asked)
    assert {"curve", "latest_quote"} <= set(honest["model"])
    pd.testing.assert_frame_equal(honest.drop(columns="actual"), other.drop(columns="actual"))


def test_where_a_backtest_starts_changes_no_number():
    table = walk(start="2014-01-01")
    asked = {"curve": curve_of(table), "window": 24, **QUICK}
    whole = at(steelcast.backtest(table, "steel", **asked), "2019-04")
    late = steelcast.backtest(table, "steel", first_origin="2019-04", **asked)
    np.testing.assert_array_equal(whole[ENDS], late[ENDS])


def test_weekly_quotes_count_the_weeks_to_come():
    table = jumped(walk("2019-05-10")).resample("W-FRI").last()
    first, last = table["steel"].iloc[-2:]
    assert rows(fit(table))["forecast"][1] == pytest.approx((first + 4 * last) / 5, rel=1e-3)


def test_a_slip_in_the_latest_quote_does_not_set_the_level():
    table = walk()
    table.iloc[-1] *= 10
    outlook = fit(table)
    assert rows(outlook)["forecast"][3] == pytest.approx(table["steel"].iloc[-2], rel=0.01)
    assert rows(outlook)["forecast"][1] == pytest.approx(table["steel"].iloc[-2], rel=0.05)
    assert kinds(outlook)["odd_quote"].severity == "serious"


@pytest.mark.parametrize(
    ("latest", "low", "high"),
    [((1.4,), 0.98, 1.05), ((1, 1, 1, 1.4), 0.98, 1.02), ((1.2, 1.21, 1.19, 1.2), 1.17, 1.22)],
)
def test_many_invoices_move_the_level_and_one_does_not(latest, low, high):
    log, usual = invoices(*latest)
    assert low < rows(fit(log, weight="tonnes"))["forecast"][2] / usual < high


def test_a_log_without_a_running_month_is_forecast_as_its_months_are():
    log, _ = invoices()
    outlook = fit(log, weight="tonnes")
    np.testing.assert_allclose(
        outlook.forecast[ENDS], fit(outlook.prices.to_frame()).forecast[ENDS]
    )


def test_the_price_s_own_curve_is_a_member_and_a_rival():
    outlook = with_curve()
    expected = curve_of(jumped(walk())).iloc[-1, :12].to_numpy()
    assert rows(outlook, "curve")["forecast"].to_numpy() == pytest.approx(expected)
    assert outlook.weights["curve"][12] > 0.3
    assert outlook.weights.sum(axis="columns").to_numpy() == pytest.approx(1)
    assert rows(outlook)["forecast"][12] > 1.04 * expected[0]


def test_a_curve_that_has_been_wrong_loses_weight():
    table = walk(start="2009-01-01")
    wrong = fit(table, curve=curve_of(table, 0.04), members=["no_change"])
    assert wrong.backtest.start.curve_weight < 0.4


def test_predictions_parts_and_budgets_have_the_same_head_start():
    outlook = with_curve()
    published = rows(outlook)["forecast"].to_numpy()
    assert outlook.predict()["combined"].to_numpy() == pytest.approx(published)
    parts = contributions.by_member(outlook).sum(axis="columns").to_numpy()
    assert parts == pytest.approx(published - outlook.prices.iloc[-1])
    may = outlook.budget("2019-05:2019-05").summary.iloc[0]
    assert may[ENDS].to_numpy(float) == pytest.approx(rows(outlook).loc[1, ENDS], rel=1e-3)


def test_a_scenario_counts_in_full_but_not_in_the_days_that_are_over():
    outlook = with_curve()
    monthly = outlook.prices.to_frame().assign(scrap=outlook.snapshot.drivers[:, 0])

    def effect(fitted):
        moved = fitted.predict(future_drivers={"scrap": 1.2 * fitted.driver_paths()["scrap"]})
        return np.log(moved / fitted.predict())["combined"].to_numpy()

    ours, usual = effect(outlook), effect(fit(monthly, drivers=["scrap"]))
    assert usual[-1] > 0.01
    assert ours[1:] == pytest.approx(usual[1:])
    assert ours[0] == pytest.approx(usual[0] * 9 / 23, rel=0.05)


def test_a_related_curve_gives_its_changes_and_never_its_level():
    daily = walk(start="2014-01-01")
    monthly = (60 * daily[:"2019-04-30"] ** 0.5).resample("MS").mean()
    outlook = fit(monthly, curve=curve_of(daily, 0.02))
    path = np.log(rows(outlook, "curve")["forecast"])
    assert path[12] - path[2] == pytest.approx(0.5 * 0.2, rel=0.05)
    assert path[1] == pytest.approx(np.log(60 * daily["steel"].iloc[-1] ** 0.5), abs=0.003)
    other_unit = fit(monthly, curve=curve_of(daily, 0.02) / 907)
    np.testing.assert_allclose(other_unit.forecast[ENDS], outlook.forecast[ENDS], rtol=1e-6)
    assert outlook.predict()["combined"].to_numpy() == pytest.approx(rows(outlook)["forecast"])


@pytest.mark.parametrize("dated", [False, True])
def test_one_day_s_strip_is_used_at_the_newest_origin_only(dated):
    table = walk()
    strip = strip_of(table["steel"].iloc[-1])
    outlook = fit(table, curve=strip.assign(date="2019-05-20") if dated else strip)
    backtest = outlook.backtest.table
    assert set(backtest.loc[backtest["model"] == "curve", "origin"]) == {outlook.origin}
    assert rows(outlook)["forecast"][12] == pytest.approx(strip["price"][11], rel=0.03)
    assert outlook.skill.benchmark != "curve"


@pytest.mark.parametrize("old", [curve_of(walk("2019-03-29")), strip_of(800, first="2019-01")])
def test_a_stale_curve_is_left_out_with_a_warning(old):
    outlook = fit(walk(), curve=old)
    assert rows(outlook, "curve").empty
    assert kinds(outlook)["curve_stale"].severity == "serious"


def test_skill_is_not_claimed_for_what_the_quote_alone_knew():
    table = steelcast.backtest(
        walk(start="2008-01-01"), "steel", members=["no_change"], horizon=2, day=20
    )
    ours, stale, drift = (table["model"] == name for name in ("combined", *NAIVE))
    table.loc[drift, "forecast"] = table.loc[stale, "forecast"].to_numpy()
    skill = steelcast.skill(table)
    assert (skill.benchmark, skill.label) == ("latest_quote", "No better")
    assert steelcast.skill(table[table["model"] != "latest_quote"]).verdict == "better"

    # Halfway back to last month's mean: better than that mean, and worse than the quote.
    halfway = (table.loc[ours, "forecast"] + table.loc[stale, "forecast"].to_numpy()) / 2
    table.loc[ours, "forecast"] = halfway
    assert "losing" in set(steelcast.drift(table)["kind"])


def test_a_day_that_no_month_has_is_refused():
    with pytest.raises(SteelcastError, match="`day` is a day of the month"):
        fit(walk(), day=32)


@pytest.mark.parametrize("rate", [{}, {"exchange_rate": "fx"}])
def test_a_price_in_steps_is_settled_only_while_its_quotes_hold(rate):
    table = walk()
    table = table.groupby(table.index.to_period("Q")).transform("first")
    table["fx"] = 1.01 ** (table.index.year * 12 + table.index.month - 24000)
    held, price = fit(table, **rate), table["steel"].iloc[-1]
    np.testing.assert_allclose(rows(held).loc[:2, ENDS], price)
    table.loc["2019-05-10":, "steel"] *= 1.15
    raised = fit(table, **rate)
    june = rows(raised).loc[2]
    assert june["forecast"] == pytest.approx(1.15 * price, rel=0.03)
    assert june["lo80"] < june["hi80"] and "stepped_price" not in kinds(raised)
    np.testing.assert_allclose(raised.predict()["combined"], rows(raised)["forecast"])


def test_a_daily_driver_that_is_read_ahead_is_known_only_up_to_the_day():
    def forecast_with(first_changed):
        table = walk().assign(scrap=walk()["steel"] / 2 + walk(seed=1)["steel"] / 20)
        table.loc[first_changed:, "scrap"] *= 1.2
        origins = {"first_origin": "2019-02", "last_origin": "2019-02"}
        asked = {"delays": {"scrap": -1}, "day": 12, **origins, **QUICK}
        return steelcast.backtest(table, "steel", ["scrap"], **asked)

    plain = forecast_with("2020-01-01")
    assert forecast_with("2019-03-13").equals(plain)
    assert not forecast_with("2019-03-12").equals(plain)


def test_one_invoice_does_not_stand_for_an_assumed_step():
    def added(*latest):
        outlook = fit(invoices(*latest)[0], weight="tonnes", assume="+25% from 2019-05")
        used = rows(outlook.under())["forecast"]
        return used[3] / rows(outlook)["forecast"][3]

    assert added(1.25) == pytest.approx(1.25) and added(1.25, 1.25, 1.25) == 1
