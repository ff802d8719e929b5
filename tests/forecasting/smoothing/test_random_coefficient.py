from itertools import product

import numpy as np
import pytest
from scipy.signal import lfilter
from statsmodels.tsa.arima_process import arma_acovf

from steelcast.smoothing.fit import fit_damped_trend, fit_many
from steelcast.smoothing.model import DampedTrend, State
from steelcast.smoothing.paths import fitted_process, simulate_future, simulated_intervals
from steelcast.smoothing.process import TrendProcess
from steelcast.smoothing.random_coefficient import match_random_coefficient

SEASONS = [(0.0,), (6.0, -2.0, -5.0, 1.0)]
VERSIONS = list(product([False, True], ["constant", "relative"], SEASONS))


def version(random, variance, season):
    sigma = 0.002 if variance == "relative" else 2.0
    gains = 0.6, 0.3, 0.2 * (len(season) > 1)
    return TrendProcess(0.8, gains, sigma, random, variance), State(1000, 0.5, season)


@pytest.mark.parametrize(("random", "variance", "season"), VERSIONS)
def test_state_space_and_arima_forms_give_the_same_paths(random, variance, season):
    process, state = version(random, variance, season)
    paths = process.simulate(state, 60, 5, seed=1)
    np.testing.assert_allclose(process.simulate(state, 60, 5, seed=1, form="arima"), paths)
    assert not np.allclose(process.simulate(state, 60, 5, seed=2), paths)


def test_the_two_regimes_are_arima_022_and_arima_011():
    (kept, linear), (ended, level) = TrendProcess(0.8, (0.6, 0.3, 0), 1, True).regimes
    assert (kept, *linear.ar, *linear.theta) == pytest.approx((0.8, 2, -1, 1.1, -0.4))
    assert (ended, *level.ar, *level.theta) == pytest.approx((0.2, 1, 0, 0.4, 0))


def test_a_slope_lasts_for_the_expected_run_length():
    climbs = TrendProcess(0.8, (0, 0, 0), 0, True).simulate(State(0, 1), 80, 20_000)[:, -1]
    assert climbs.mean() == pytest.approx(DampedTrend(0, 0, 0.8).run_length, rel=0.03)


@pytest.mark.parametrize(("alpha", "beta", "phi"), [(0.7, 0.5, 0.8), (1, 1, 0.5), (0.4, 0.3, 0.9)])
def test_the_matched_process_has_the_arima_autocovariances(alpha, beta, phi):
    process, mismatch = match_random_coefficient(DampedTrend(alpha, beta, phi), sigma=2.0)
    changes = np.diff(process.simulate(State(0, 0), 500, 2000))[:, 100:]
    found = [np.mean(changes[:, lag:] * changes[:, : changes.shape[1] - lag]) for lag in range(6)]
    theta = [1, -(1 + phi - alpha - phi * alpha * beta), phi * (1 - alpha)]
    expected = arma_acovf([1, -phi], theta, nobs=6, sigma2=4.0)
    np.testing.assert_allclose(found, expected, atol=0.015 * expected[0])
    assert mismatch < 1e-8
    assert process.sigma < 2


def test_a_smoother_that_no_such_process_matches_is_flagged():
    assert match_random_coefficient(DampedTrend(0.1, 1, 0.98), 1.0).mismatch > 0.05


def test_fitting_recovers_the_gains_of_a_random_coefficient_series():
    process, state = version(True, "constant", (0.0,))
    found = fitted_process(fit_damped_trend(process.simulate(state, 20_000)[0]), True).process
    assert (found.phi, *found.gains) == pytest.approx((0.8, *process.gains), abs=0.03)
    assert found.sigma == pytest.approx(2, rel=0.03)


@pytest.mark.parametrize("random", [False, True])
def test_futures_have_the_forecasts_mean_and_the_arima_variance(random):
    process, state = version(random, "constant", (0.0,))
    fits = fit_many(process.simulate(state, 400, 400))
    ratios = []
    for seed, fit in enumerate(fits):
        futures = simulate_future(fit, fitted_process(fit, random).process, 12, 300, seed=seed)
        ar, ma = ([1, *np.negative(side)] for side in (fit.arima.ar, fit.arima.theta))
        variance = fit.sigma**2 * np.cumsum(lfilter(ma, ar, np.eye(12)[0]) ** 2)
        assert np.abs((futures.mean(axis=0) - fit.forecast(12)) / futures.std(axis=0)).max() < 0.3
        ratios.append(futures.var(axis=0) / variance)
    np.testing.assert_allclose(np.mean(ratios, axis=0), 1, atol=0.08)


@pytest.mark.parametrize(("random", "variance", "season"), [*VERSIONS[::4], *VERSIONS[3::4]])
def test_intervals_cover_as_stated(random, variance, season):
    process, state = version(random, variance, season)
    series = process.simulate(state, 312, 700, seed=3)
    fits = fit_many(series[:, :300], season=len(season), variance=variance)
    inside = []
    for seed, (fit, actual) in enumerate(zip(fits, series[:, 300:], strict=True)):
        b = simulated_intervals(fit, fitted_process(fit, random).process, 12, 300, seed=seed)
        inside.append([(b[f"lo{p}"] < actual) & (actual < b[f"hi{p}"]) for p in (80, 95)])
    eighty, ninety_five = np.mean(inside, axis=(0, 2))
    assert 0.75 < eighty < 0.85
    assert 0.915 < ninety_five < 0.98
