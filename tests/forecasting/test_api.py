"""`forecast` and `backtest` on pandas tables."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import steelcast
from steelcast.engine.combination import COMBINATIONS
from steelcast.models.ann import Ann
from steelcast.models.registry import MEMBERS
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.tables import FORECASTS, validate
from tests.support.markets import DRIVERS, ENDS, market, priced

TABLE = market(52)


@pytest.fixture(scope="module")
def forecast():
    return steelcast.forecast(TABLE, "steel", DRIVERS)


def test_every_model_has_twelve_months(forecast):
    validate(forecast, FORECASTS)
    assert list(forecast) == list(FORECASTS.columns)
    assert forecast["model"].unique().tolist() == [*MEMBERS, *COMBINATIONS]
    months = forecast.loc[forecast["model"] == "combined", "month"]
    assert months.tolist() == list(pd.period_range("2020-01", "2020-12", freq="M"))


def test_equal_is_the_members_mean_on_the_log_scale(forecast):
    logs = np.log(forecast.pivot_table("forecast", "horizon", "model"))
    assert logs["equal"].to_numpy() == pytest.approx(logs[list(MEMBERS)].mean(axis="columns"))


@pytest.mark.parametrize(
    "table",
    [
        TABLE.to_timestamp(),
        TABLE.to_timestamp(how="end").tz_localize("Europe/Istanbul"),
        TABLE.reset_index().astype({"month": str}),
        TABLE.iloc[::-1, ::-1],
        TABLE.astype("Float64"),
    ],
)
def test_the_form_of_the_table_does_not_matter(table, forecast):
    assert_frame_equal(steelcast.forecast(table, "Steel", DRIVERS), forecast)


def test_the_order_of_drivers_and_members_does_not_matter(forecast):
    backwards = steelcast.forecast(TABLE, "steel", DRIVERS[::-1], members=list(MEMBERS)[::-1])
    assert_frame_equal(backwards, forecast, rtol=1e-6)


def test_a_shorter_horizon_is_the_start_of_a_longer_one(forecast):
    one = steelcast.forecast(TABLE, "steel", DRIVERS, horizon=1)
    assert_frame_equal(one, forecast[forecast["horizon"] == 1].reset_index(drop=True))


def test_two_years_are_enough_for_the_members_that_can_do_with_them():
    short = steelcast.forecast(market(24), "steel", DRIVERS)
    assert {"arima_tf", "damped_trend", "combined"} <= set(short["model"])
    assert "ann" not in set(short["model"])
    assert "ann was left out: it needs 48 months of history." in short.attrs["notices"]


def test_a_failing_member_is_named_and_left_out(monkeypatch):
    monkeypatch.setattr(Ann, "train", lambda *_: 1 / 0)
    failed = steelcast.forecast(TABLE, "steel", DRIVERS)
    others = steelcast.forecast(TABLE, "steel", DRIVERS, members=list(MEMBERS.keys() - {"ann"}))
    assert_frame_equal(failed, others)
    assert failed.attrs["notices"] == ("ann was left out: ZeroDivisionError: division by zero.",)


def test_a_price_that_never_moved_still_gets_a_range():
    ends = steelcast.forecast(priced([500] * 60), "steel", DRIVERS)[ENDS]
    assert ends["forecast"].to_numpy() == pytest.approx(500)
    assert (ends["hi80"] > ends["lo80"]).all()


def test_a_spread_may_be_negative_without_logs():
    spread = TABLE.assign(steel=TABLE["steel"] - TABLE["steel"].iloc[-1] - 5)
    rows = steelcast.forecast(spread, "steel", DRIVERS, transform="none")
    assert (rows.loc[rows["model"] == "no_change", "forecast"] == -5).all()


def test_drivers_that_lead_the_price_are_worth_having():
    scores = steelcast.accuracy(steelcast.backtest(market(200), "steel", DRIVERS, horizon=3))
    mape = scores.set_index("model")["mape"]
    assert mape["combined"] < 0.75 * mape[["no_change", "damped_trend"]].min()


def combined(table, drivers=()):
    return steelcast.forecast(table, "steel", drivers).query("model == 'combined'")


def test_a_frozen_price_that_steps_is_expected_to_stay():
    rows = combined(priced([700] * 59 + [770]))
    assert rows["forecast"].to_numpy() == pytest.approx(770, rel=0.005)
    assert (rows["lo80"] < 760).all()
    assert (rows["hi80"] > 780).all()


def test_a_young_driver_costs_no_history():
    young = TABLE.assign(noise=np.append([np.nan] * 22, np.random.default_rng(0).uniform(1, 2, 30)))
    rows = steelcast.forecast(young, "steel", [*DRIVERS, "noise"])
    assert set(MEMBERS) <= set(rows["model"])
    assert rows.attrs["notices"] == (
        "noise begins in 2017-07, and counts as unchanged before that.",
    )


def test_a_long_gap_does_not_pass_for_a_calm():
    whole = priced(100 * np.exp(np.random.default_rng(0).normal(0, 0.03, 100).cumsum()))
    gappy = whole.drop(whole.index[-37:-1])
    with_gap, without = (
        np.log(r["hi80"] / r["lo80"]).iloc[0] for r in map(combined, (gappy, whole))
    )
    assert with_gap > 0.75 * without


def test_a_quarterly_price_is_judged_at_any_horizon():
    rows = steelcast.backtest(market(180).iloc[2::3], "steel", horizon=16, members="no_change")
    assert steelcast.skill(rows).origins == 60 - 23 - 6


def test_a_target_that_ends_early_is_pointed_out():
    table = TABLE.assign(steel=TABLE["steel"].loc[:"2019-06"])
    notices = steelcast.forecast(table, "steel", "coal", members="no_change").attrs["notices"]
    assert "steel ends in 2019-06" in notices[0]
    assert "run to 2019-12" in notices[0]


def changed(value):
    table = TABLE.astype(object)
    table.iloc[30, 0] = value
    return table


@pytest.mark.parametrize(
    ("table", "arguments", "message"),
    [
        (TABLE, {"target": "stel"}, "'steel'"),
        (TABLE, {"drivers": ["steel"]}, "named twice"),
        (pd.concat([TABLE, TABLE.tail(1)]), {}, "2019-12 has more than one value"),
        (changed("call"), {}, "'call' in column 'steel', row 30"),
        (changed(0), {}, "2018-03 is 0, which has no logarithm"),
        (changed(np.inf), {}, "'inf' .* is not a number"),
        (TABLE.head(23), {}, "for 23 months and a forecast needs 24"),
        (TABLE.reset_index(drop=True), {}, "No column holds dates"),
        (TABLE, {"horizon": 25}, "horizon"),
        (TABLE, {"horizn": 3}, "'horizon'"),
        (TABLE, {"members": ["arima"]}, "'arima_tf'"),
        (TABLE.head(30), {"members": ["ann"]}, "needs 48 months"),
        (TABLE, {"drivers": ["coal"], "delays": {"coal": -25}}, "Cannot delay"),
        (TABLE, {"drivers": ["coal"], "delays": {"coal": 1.5}}, "whole number"),
        (TABLE, {"first_origin": "2030-01"}, "from 2017-08 to 2019-12"),
        (TABLE, {"first_origin": "soon"}, "YYYY-MM"),
    ],
)
def test_bad_input_names_its_cause(table, arguments, message):
    with pytest.raises(SteelcastError, match=message):
        steelcast.backtest(table, **{"target": "steel"} | arguments)


def test_an_error_in_python_names_the_keyword_and_not_the_command_lines_option():
    table = pd.DataFrame({"Year": 2024, "Period": range(1, 13), "steel": 600.0})
    with pytest.raises(SteelcastError, match="`fiscal_start` 4") as raised:
        steelcast.fit(table, "steel")
    assert "--" not in str(raised.value)
