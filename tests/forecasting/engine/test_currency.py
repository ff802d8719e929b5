import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy.stats import multivariate_t, t

import steelcast
from steelcast.api import history_of
from steelcast.decisions import contributions
from steelcast.engine.currency import forecast_rate, multiply
from steelcast_schemas.errors import SteelcastError
from tests.support.currencies import QUICK, fit_in_lira, in_lira
from tests.support.markets import ENDS

TABLE = in_lira()
ORIGIN = TABLE.index[-1]


def rows(table, model="combined"):
    return table[table["model"] == model].reset_index(drop=True)


def kinds(outlook):
    return {notice.kind: notice for notice in outlook.notices}


@pytest.fixture(scope="module")
def outlook():
    return fit_in_lira(TABLE)


@pytest.mark.parametrize("transform", ["log", "none"])
def test_the_forecast_is_the_dollar_prices_times_the_rates(transform):
    outlook = fit_in_lira(TABLE, transform=transform)
    dollars = steelcast.forecast(TABLE, "steel", ["scrap"], transform=transform, **QUICK)
    rate = forecast_rate(history_of(TABLE, "fx"), 12, TABLE.index[-1:])
    expected = rows(dollars)["forecast"] * rate["forecast"]
    np.testing.assert_allclose(rows(outlook.forecast)["forecast"], expected, rtol=1e-5)
    assert rate["forecast"].iloc[-1] > 1.1 * TABLE["fx"].iloc[-1]
    assert (np.diff(outlook.backtest.table[ENDS]) > 0).all()


def test_the_fitted_models_give_the_tables_numbers(outlook):
    for model, prices in outlook.predict().items():
        np.testing.assert_allclose(prices, rows(outlook.forecast, model)["forecast"])


@pytest.mark.parametrize("model", ["no_change", "random_walk_drift"])
def test_the_naive_forecasts_and_the_outcomes_are_those_of_the_local_price(outlook, model):
    plain = steelcast.backtest(TABLE, "lira", members="no_change")
    columns = ["origin", "month", "forecast", "actual"]
    ours = rows(outlook.backtest.table, model)
    plain = rows(plain[plain["origin"].isin(ours["origin"])], model)
    assert_frame_equal(ours[columns], plain[columns])


@pytest.mark.parametrize("correlation", [-0.7, 0.0, 0.5])
def test_the_ranges_are_those_of_multiplied_joint_paths(correlation):
    levels, scales = [0.5, 0.1, 0.9, 0.025, 0.975], np.array([0.15, 0.08])
    shape = np.outer(scales, scales) * [[1, correlation], [correlation, 1]]
    paths = [700, 40] * np.exp(multivariate_t(shape=shape, df=4, seed=0).rvs(200_000))
    dollars, rate = np.array([[700], [40]]) * np.exp(scales[:, None] * t(4).ppf(levels))
    ends, share = multiply(dollars[None], rate[None], np.array([correlation]), "log")
    np.testing.assert_allclose(ends[0], np.quantile(paths.prod(axis=1), levels), rtol=0.006)
    assert share[0] == pytest.approx(0.08**2 / (0.15**2 + 0.08**2))


def reach(outlook):
    published = rows(outlook.forecast)
    return np.log(published["hi80"] / published["lo80"]).to_numpy()


def test_the_range_includes_the_rates_risk_and_says_how_much(outlook):
    assert (reach(outlook) > reach(outlook.in_dollars)).all()
    share = kinds(outlook)["exchange_risk"].values["share"]
    assert 0.1 < share == outlook.rate_forecast["share"].iloc[-1] < 0.9
    assert not {"rate_hardly_followed", "rate_upside_down"} & kinds(outlook).keys()


def test_a_price_that_ignores_the_rate_gets_less_than_the_dollar_prices_range():
    table = in_lira(drift=0, noise=0.05)
    table["lira"] = table["steel"] ** 0.2
    outlook = fit_in_lira(table)
    narrowing = reach(outlook) / reach(outlook.in_dollars)
    assert narrowing[0] < 0.6 and narrowing.max() < 1
    assert "rate_hardly_followed" in kinds(outlook)


def test_a_contract_in_lira_holds_until_its_reset_and_then_catches_up():
    table = in_lira().iloc[:-2].copy()
    table["lira"] = table["lira"].where(table.index.month % 3 == 1).ffill()
    outlook = fit_in_lira(table)
    published, rate = rows(outlook.forecast), outlook.rate_path
    np.testing.assert_allclose(published.loc[:1, ENDS], table["lira"].iloc[-1])
    dollars = rows(outlook.in_dollars.forecast)["forecast"]
    np.testing.assert_allclose(published["forecast"][2:5], dollars[2] * rate.iloc[2])
    np.testing.assert_allclose(outlook.predict()["combined"], published["forecast"])


def test_an_own_path_replaces_the_rates_forecast_but_not_the_backtests(outlook):
    now = TABLE["fx"].iloc[-1]
    own = fit_in_lira(TABLE, rate_path={str(ORIGIN + 4): 1.4 * now})
    path = now * np.minimum(1 + 0.1 * np.arange(1, 13), 1.4)
    dollars = rows(outlook.in_dollars.forecast)["forecast"]
    np.testing.assert_allclose(rows(own.forecast)["forecast"], dollars * path)
    assert {"assumed_rate", "rate_path_ends"} <= kinds(own).keys()
    assert_frame_equal(*(one.backtest.table.query("origin < @ORIGIN") for one in (own, outlook)))
    budget = own.budget(f"{ORIGIN + 5}:{ORIGIN + 5}").summary["forecast"].iloc[0]
    assert budget == pytest.approx(dollars[4] * 1.4 * now, rel=1e-3)


@pytest.mark.filterwarnings("ignore::steelcast.SteelcastWarning")
@pytest.mark.parametrize(
    ("months", "kind"), [(slice(-20, None), "rate_too_young"), (slice(-14), "rate_too_old")]
)
def test_without_a_usable_rate_the_forecast_is_plain_and_says_so(months, kind):
    table = TABLE.assign(fx=TABLE["fx"].iloc[months])
    outlook, plain = fit_in_lira(table), steelcast.forecast(table, "lira", ["scrap"], **QUICK)
    assert kinds(outlook)[kind].severity == "serious" and outlook.rate_path is None
    expected = rows(plain)["forecast"]
    np.testing.assert_allclose(rows(outlook.forecast)["forecast"], expected, rtol=0.05)


def test_a_late_rate_is_carried_on_at_its_pace():
    table = in_lira(noise=0)
    late = fit_in_lira(table.assign(fx=table["fx"].iloc[:-2]))
    np.testing.assert_allclose(late.in_dollars.prices, table["steel"])


def test_prices_from_before_the_rate_began_are_left_out():
    late = fit_in_lira(TABLE.assign(fx=TABLE["fx"].iloc[-40:]))
    np.testing.assert_allclose(late.in_dollars.prices, TABLE["steel"].iloc[-40:])
    assert "rate_begins_late" in kinds(late)


def test_a_rate_that_is_upside_down_is_noticed():
    with pytest.warns(steelcast.SteelcastWarning, match="your currency for one dollar"):
        fit_in_lira(TABLE.assign(fx=1 / TABLE["fx"]))


def test_the_rate_is_no_driver_even_if_it_is_listed_as_one(outlook):
    both = steelcast.forecast(TABLE, "lira", ["FX", "scrap"], exchange_rate="fx", **QUICK)
    assert_frame_equal(both, outlook.forecast)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"exchange_rate": "fxx"}, "Did you mean 'fx'"),
        ({"exchange_rate": "lira"}, "is the price"),
        ({"exchange_rate": 41.5}, "names a column"),
        ({"exchange_rate": "signed"}, "above zero"),
        ({"rate_path": {"2020-06": 9.0}}, "`exchange_rate`"),
        ({"exchange_rate": "fx", "rate_path": {"2020-06": 0.0}}, "above zero"),
        ({"exchange_rate": "fx", "rate_path": pd.Series({"2020-06": 0.05})}, "same unit"),
    ],
)
def test_bad_input_is_refused(keywords, message):
    table = TABLE.assign(signed=TABLE["fx"] - TABLE["fx"].median())
    with pytest.raises(SteelcastError, match=message):
        steelcast.forecast(table, "lira", members="no_change", **keywords)


def test_every_trial_of_an_experiment_has_the_rate_and_none_counts_it_as_a_driver():
    vary = {"drivers": [["coal"]]}
    result = steelcast.experiment(TABLE, "lira", vary=vary, exchange_rate="fx", members="no_change")
    assert [(one.drivers, one.history.exchange.name) for one in result.trials] == [
        ((), "fx"),
        (("coal",), "fx"),
    ]


@pytest.fixture(scope="module")
def daily():
    """Lira prices by day up to 12 January, with each month's rate."""
    days = pd.date_range("2016-01-01", "2020-01-12")
    dollars = 700 * np.exp(np.random.default_rng(0).normal(0, 0.008, len(days)).cumsum())
    fx = TABLE["fx"].reindex(days.to_period("M")).ffill().to_numpy()
    return pd.DataFrame({"lira": dollars * fx, "fx": fx}, days)


def test_daily_quotes_in_lira_start_the_forecast_and_stay_the_naive_one(daily):
    outlook = steelcast.fit(daily, "lira", exchange_rate="fx", members="no_change")
    plain = steelcast.forecast(daily, "lira", members="no_change")
    quote, ours = rows(plain, "latest_quote")["forecast"], rows(outlook.forecast)["forecast"]
    np.testing.assert_allclose(rows(outlook.forecast, "latest_quote")["forecast"], quote)
    np.testing.assert_allclose(
        ours, quote * outlook.rate_path.to_numpy() / outlook.rate_path.iloc[0]
    )
    np.testing.assert_allclose(outlook.predict()["combined"], ours)
    (told,) = (notice for notice in outlook.backtest.notices if notice.kind == "head_start")
    assert told.values["price"] == pytest.approx(daily["lira"].iloc[-1])
    fall = outlook.scenario({"fall": {"fx": "+30%"}}).table.query("scenario == 'fall'")
    added = fall["forecast"].to_numpy() / ours - 1
    assert added[0] == pytest.approx(0.3 * 19 / 31, abs=0.01) and added[1] == pytest.approx(0.3)
    parts = contributions.by_member(outlook).sum(axis="columns")
    np.testing.assert_allclose(parts, ours - outlook.prices.iloc[-1])


@pytest.mark.parametrize("in_dollars", [False, True])
def test_a_curve_may_be_in_either_currency(daily, in_dollars):
    lira, fx = daily.iloc[-1]
    prices = lira / (fx if in_dollars else 1) * 1.01 ** np.arange(12)
    curve = pd.DataFrame({"price": prices}, pd.period_range("2020-01", periods=12, freq="M"))
    outlook = steelcast.fit(daily, "lira", exchange_rate="fx", members="no_change", curve=curve)
    expected = prices * (outlook.rate_path.to_numpy() if in_dollars else 1)
    np.testing.assert_allclose(rows(outlook.forecast, "curve")["forecast"], expected, rtol=0.03)


@pytest.mark.parametrize("rates_to", ["2020-01-12", "2019-12-31"])
def test_a_dollar_curve_keeps_a_devaluation_that_the_quotes_already_hold(daily, rates_to):
    ahead = pd.DataFrame({f"M0{n}": daily["lira"] / daily["fx"] for n in range(1, 7)})
    devalued = daily.mul(np.where(daily.index >= "2020-01-06", 1.3, 1), axis="index")
    before, after = (
        rows(steelcast.forecast(table, "lira", exchange_rate="fx", curve=ahead, **QUICK))
        for table in (one.assign(fx=one["fx"][:rates_to]) for one in (daily, devalued))
    )
    np.testing.assert_allclose(after["forecast"][1:], 1.3 * before["forecast"][1:], rtol=0.01)


def test_a_month_that_is_nearly_over_is_about_as_certain_as_without_the_rate(daily):
    shocks = np.random.default_rng(1).normal(0, 0.012, len(daily)).cumsum()
    table = daily.mul(np.exp(shocks), axis="index")[:"2019-12-25"]
    apart, plain = (
        rows(steelcast.forecast(table, "lira", members="no_change", **rate)).iloc[0]
        for rate in ({"exchange_rate": "fx"}, {})
    )
    assert 0.7 < (apart["hi80"] - apart["lo80"]) / (plain["hi80"] - plain["lo80"]) < 1.5


def test_a_devaluation_so_far_is_not_added_to_your_own_path(daily):
    devalued = daily.mul(np.where(daily.index >= "2020-01-06", 1.3, 1), axis="index")
    lira, fx = devalued.iloc[-1]
    asked = {"exchange_rate": "fx", "rate_path": {"2020-06": 1.1 * fx}, "members": "no_change"}
    ours = rows(steelcast.forecast(devalued, "lira", **asked))["forecast"]
    np.testing.assert_allclose(ours[1:6], lira * np.linspace(1.02, 1.1, 5), rtol=1e-3)
