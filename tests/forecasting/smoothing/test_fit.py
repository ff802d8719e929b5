from itertools import product

import numpy as np
import pytest
from scipy.optimize import minimize

from steelcast.smoothing.fit import fit_damped_trend, fit_many
from steelcast.smoothing.model import DampedTrend, State
from steelcast.smoothing.process import TrendProcess
from steelcast_schemas.errors import SteelcastError

QUARTERS = (6.0, -2.0, -5.0, 1.0)


def simulated(seed, n=60, season=(0.0,), gamma=0.0):
    process = TrendProcess(0.85, (0.6, 0.25, gamma), 2.0)
    return process.simulate(State(300, 1, season), n, seed=seed)[0]


def smooth(y, start, alpha, beta, phi, gamma=0.0):
    """The recursions as published, one value at a time."""
    level, slope, season, errors = start.level, start.slope, list(start.season), []
    for value in y:
        error = value - (level + phi * slope + season[0])
        level, slope = level + phi * slope + alpha * error, phi * slope + alpha * beta * error
        season = [*season[1:], season[0] + gamma * error]
        errors.append(error)
    return np.array(errors), State(level, slope, tuple(season))


@pytest.mark.parametrize(
    ("parameters", "method", "name"),
    [
        ((0.5, 0.5, 0.5), 1, "Damped trend"),
        ((1, 1, 0.5), 1, "Damped trend"),
        ((1, 0.5, 1), 2, "Linear trend"),
        ((0.5, 0, 0.5), 3, "SES with damped drift"),
        ((0.5, 0, 1), 4, "SES with drift"),
        ((0.5, 0.7, 0), 5, "SES"),
        ((1, 0, 0.5), 6, "Random walk with damped drift"),
        ((1, 0, 1), 7, "Random walk with drift"),
        ((1, 0, 0), 8, "Random walk"),
        ((0, 0.7, 0.5), 9, "Modified exponential trend"),
        ((0, 0, 1), 10, "Straight line"),
        ((0, 0, 0), 11, "Simple average"),
    ],
)
def test_bounds_identify_the_method(parameters, method, name):
    model = DampedTrend(*parameters)
    assert (model.method, model.name) == (method, name)


@pytest.mark.parametrize("phi", [0.0, 0.8, 1.0])
def test_forecasts_and_run_length_match_their_closed_forms(phi):
    model, h = DampedTrend(0.5, 0.5, phi), np.arange(1, 25)
    total = h if phi == 1 else phi * (1 - phi**h) / (1 - phi)
    np.testing.assert_allclose(model.forecast(State(100, 2), 24), 100 + 2 * total)
    assert model.run_length == pytest.approx({0: 0, 0.8: 4, 1: np.inf}[phi])


@pytest.mark.parametrize(("initial", "points"), [("local", 5), ("global", 60)])
def test_initial_values_are_a_least_squares_line(initial, points):
    y = simulated(0)
    slope, level = np.polyfit(np.arange(1, points + 1), y[:points], 1)
    assert fit_damped_trend(y, initial).initial[:2] == pytest.approx((level, slope))


@pytest.mark.parametrize("season", [(0.0,), (3.0, -3.0), QUARTERS])
def test_errors_states_and_forecasts_match_the_recursions_and_the_arima_form(season):
    y = simulated(1, 83, season, gamma=0.3 * (len(season) > 1))
    fit = fit_damped_trend(y, season=len(season))
    errors, state = smooth(y, fit.initial, **vars(fit.model))
    assert (fit.model.gamma > 0) == (len(season) > 1)
    np.testing.assert_allclose(fit.errors, errors, atol=1e-8)
    np.testing.assert_allclose(np.hstack(fit.state), np.hstack(state), atol=1e-8)
    np.testing.assert_allclose(fit.forecast(15), fit.arima.forecast(y, fit.errors, 15))


def test_the_arima_coefficients_are_the_published_ones():
    fit = fit_damped_trend(simulated(2, 200))
    alpha, beta, phi = fit.model.alpha, fit.model.beta, fit.model.phi
    assert fit.arima.theta == pytest.approx(
        (1 + phi - alpha * (1 + phi * beta), -phi * (1 - alpha))
    )


@pytest.mark.parametrize(("variance", "season"), list(product(["constant", "relative"], [None, 4])))
def test_the_optimum_is_as_good_as_many_quasi_newton_starts(variance, season):
    gaps = []
    for seed in range(5):
        y = simulated(seed, 40, QUARTERS if season else (0.0,))
        fit = fit_damped_trend(y, season=season, variance=variance)

        def loss(parameters, y=y, start=fit.initial):
            errors = smooth(y.tolist(), start, *map(float, parameters))[0]
            size = y - errors if variance == "relative" else np.ones(1)
            return np.log(np.mean((errors / size) ** 2)) + np.log(size**2).mean()

        starts = np.random.default_rng(seed).random((6, 4 if season else 3))
        oracle = min(minimize(loss, start, bounds=[(0, 1)] * len(start)).fun for start in starts)
        gaps.append(loss(vars(fit.model).values()) - oracle)
    assert max(gaps) < 1e-4


@pytest.mark.parametrize(("variance", "sigma"), [("constant", 2.0), ("relative", 0.005)])
def test_simulated_parameters_are_recovered(variance, sigma):
    process = TrendProcess(0.85, (0.6, 0.24, 0.2), sigma, variance=variance)
    y = process.simulate(State(1000, 0, QUARTERS), 4000)[0]
    fit = fit_damped_trend(y, season=4, variance=variance)
    assert tuple(vars(fit.model).values()) == pytest.approx((0.6, 0.4, 0.85, 0.2), abs=0.06)
    assert fit.sigma == pytest.approx(sigma, rel=0.04)


@pytest.mark.parametrize("n", [5, 24, 400])
@pytest.mark.parametrize("initial", ["local", "global"])
@pytest.mark.parametrize(("start", "step", "method"), [(0, 0, 11), (7.1, 0, 11), (7.1, 0.3, 10)])
def test_constant_and_linear_series_get_the_simplest_method(n, initial, start, step, method):
    line = start + step * np.arange(n + 6.0)
    fit = fit_damped_trend(line[:n], initial)
    assert fit.model.method == method
    np.testing.assert_allclose(fit.forecast(6), line[n:], atol=1e-8)


def test_a_line_with_a_season_is_continued_exactly():
    y = 50 + 0.5 * np.arange(31) + np.resize(QUARTERS, 31)
    np.testing.assert_allclose(fit_damped_trend(y[:22], season=4).forecast(9), y[22:])


def test_a_fit_depends_neither_on_its_batch_nor_on_the_units():
    series = [simulated(seed, 30 + seed % 3) for seed in range(20)]
    for y, together in zip(series, fit_many(series), strict=True):
        alone = fit_damped_trend(y)
        assert (alone.model, alone.state) == (together.model, together.state)
        for unit in (1e-9, 1e9):
            rescaled = fit_damped_trend(unit * y).forecast(6) / unit
            np.testing.assert_allclose(rescaled, alone.forecast(6), rtol=1e-4)


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        ([1, 2, 3, 4], {}, "has 4 values and needs 5"),
        (range(20), {"season": 12}, "needs 24"),
        ([1, 2, np.nan, 4, 5], {}, "missing"),
        (range(9), {"variance": "relative"}, "zero or less"),
        (range(9), {"initial": "globl"}, "Did you mean 'global'"),
        (range(9), {"season": 0}, "period from 2"),
    ],
)
def test_bad_input_is_refused(y, options, message):
    with pytest.raises(SteelcastError, match=message):
        fit_damped_trend(np.array(y), **options)
