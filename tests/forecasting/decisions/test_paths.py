import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis.extra.numpy import array_shapes, arrays
from hypothesis.strategies import floats

from steelcast.decisions.averages import average_prices, probability_above, ranges
from steelcast.decisions.paths import QUANTILES, error_correlation, joint_paths
from steelcast_schemas.model import ModelSettings
from tests.support.outlooks import ORIGIN, normal_forecasts, simulated_outlook

UNTRANSFORMED = ModelSettings(transform="none", window=360)
STEPS = np.arange(1, 13)
NEXT_YEAR = pd.Series(1.0, index=pd.period_range(ORIGIN + 1, periods=12))


def by_month(values):
    return pd.Series(values, index=pd.period_range(end=ORIGIN, periods=len(values)))


def random_walk(months, seed=0):
    return by_month(500 + np.random.default_rng(seed).standard_normal(months).cumsum())


@pytest.mark.parametrize("transform", ["log", "none"])
def test_each_month_of_the_paths_has_the_published_intervals(transform):
    outlook = simulated_outlook(transform)
    paths = joint_paths(outlook.backtest.table, ORIGIN, ORIGIN + 12, outlook.settings)
    published = outlook.forecast.query("model == 'combined'")
    for end, level in QUANTILES.items():
        np.testing.assert_allclose(paths.quantile(level), published[end], rtol=5e-4)


def test_a_random_walks_weighted_average_has_its_closed_form():
    prices = random_walk(360)
    plan = NEXT_YEAR * STEPS
    averages = average_prices(normal_forecasts(prices, np.sqrt(STEPS)), prices, plan, UNTRANSFORMED)
    shares = STEPS / STEPS.sum()
    spread = np.sqrt(shares @ np.minimum.outer(STEPS, STEPS) @ shares)
    assert averages.std() == pytest.approx(spread, rel=0.03)
    assert probability_above(averages, prices.iloc[-1] + spread) == pytest.approx(0.1587, abs=0.015)
    # Averaging the interval ends would have been a tenth too wide.
    assert ranges(averages)["hi80"] - prices.iloc[-1] < 0.95 * 1.2816 * shares @ np.sqrt(STEPS)


def test_errors_that_cancel_give_a_narrower_average_than_errors_that_last():
    noise = by_month(500 + np.random.default_rng(1).standard_normal(360))
    spreads = {
        name: average_prices(
            normal_forecasts(prices, [1] * 12), prices, NEXT_YEAR, UNTRANSFORMED
        ).std()
        for name, prices in (("noise", noise), ("walk", random_walk(360)))
    }
    # No-change errors of white noise share the origin's value: their correlation is a half.
    assert spreads["noise"] == pytest.approx(np.sqrt(0.5 + 0.5 / 12), abs=0.04)
    assert spreads["walk"] > spreads["noise"] + 0.05


def test_outcomes_after_the_origin_change_no_path():
    table, origin = normal_forecasts(random_walk(120), np.sqrt(STEPS)), ORIGIN - 30

    def paths(scrambled_from):
        actual = table["actual"].mask(table["month"] >= scrambled_from, -1e6)
        return joint_paths(table.assign(actual=actual), origin, origin + 12, UNTRANSFORMED)

    assert paths(origin + 1).equals(paths(ORIGIN + 99))
    assert not paths(origin).equals(paths(ORIGIN + 99))


def test_known_months_count_at_their_price():
    prices = by_month([100.0, 130.0])
    table = normal_forecasts(prices, [10])
    plan = pd.Series([3.0, 0.0, 1.0], index=pd.period_range(ORIGIN - 1, periods=3))
    ends = ranges(average_prices(table, prices, plan, UNTRANSFORMED))
    assert ends["forecast"] == pytest.approx(107.5)
    assert ends["hi95"] == pytest.approx(107.5 + 1.96 * 10 / 4, abs=0.01)


def test_without_past_errors_the_months_move_as_a_random_walk():
    assert error_correlation(np.empty((0, 4)))[0] == pytest.approx(np.sqrt(1 / np.arange(1, 5)))


@settings(derandomize=True, max_examples=50, deadline=None)
@given(arrays(float, array_shapes(min_dims=2, max_dims=2, max_side=24), elements=floats(-9, 9)))
def test_any_errors_give_a_valid_correlation_matrix(errors):
    correlation = error_correlation(errors)
    np.testing.assert_allclose(np.diag(correlation), 1)
    assert np.linalg.eigvalsh(correlation).min() > 0


@pytest.mark.parametrize("up_over_down", [1, 1.5, 4])
@pytest.mark.parametrize("outer_over_inner", [1.6, 1.9, 2.3, 3.0])
def test_a_quarters_range_is_no_wider_than_its_months_however_heavy_their_tails(
    outer_over_inner, up_over_down
):
    prices = random_walk(120)
    table = normal_forecasts(prices, [10] * 12)
    inner = table["hi80"] - table["forecast"]
    table["lo95"] = table["forecast"] - outer_over_inner * inner
    table["hi95"] = table["forecast"] + outer_over_inner * inner
    for end in ("hi80", "hi95"):
        table[end] += (up_over_down - 1) * (table[end] - table["forecast"])
    width = (1 + up_over_down) * inner.max()
    for quarter in range(4):
        plan = NEXT_YEAR.iloc[3 * quarter : 3 * quarter + 3]
        ends = ranges(average_prices(table, prices, plan, UNTRANSFORMED))
        assert 0.8 < (ends["hi80"] - ends["lo80"]) / width <= 1
        assert 0.8 < (ends["hi95"] - ends["lo95"]) / (outer_over_inner * width) <= 1
