"""The fit of a price on its drivers' delayed moves, against known answers and dense algebra."""

import numpy as np
import pytest

from steelcast.estimators.following import _residuals, fit_following

MONTHS = 36
ALL = np.ones(MONTHS, dtype=bool)


def walks(seed=0, months=120, columns=4):
    return np.random.default_rng(seed).normal(0, 0.04, (months, columns)).cumsum(axis=0)


@pytest.mark.parametrize(("wait", "span"), [(0, 1), (2, 1), (1, 3), (1, 12)])
def test_an_exact_follower_is_found_with_its_slope_and_delay(wait, span):
    x = walks()
    y = 0.6 * np.mean([np.roll(x[:, 2], wait + back) for back in range(span)], axis=0)[-MONTHS:]
    fit = fit_following(y, ALL, x)
    expected = np.zeros_like(fit.responses)
    expected[wait : wait + span, 2] = 0.6 / span
    assert fit.responses == pytest.approx(expected, abs=1e-6)
    assert fit.closeness == pytest.approx(1)
    assert fit.noise < 1e-6


def test_months_without_a_price_are_skipped_and_then_filled_from_the_driver():
    x, observed = walks(), np.arange(MONTHS) % 5 != 2
    true = x[-MONTHS - 1 : -1, 0]
    y = np.where(observed, true, 99.0)
    assert fit_following(y, observed, x).underlying(y, observed, x) == pytest.approx(true, abs=1e-6)


def test_a_price_that_moves_against_a_driver_does_not_follow_it():
    x = walks(columns=1)
    assert fit_following(-x[-MONTHS:, 0], ALL, x).responses[0, 0] < 0.05


def test_a_driver_that_never_moves_gets_no_weight():
    x = walks() * [1, 1, 1, 0]
    assert fit_following(walks(1)[-MONTHS:, 0], ALL, x).shares[3] == 0


def test_noise_is_measured_and_mostly_removed():
    errors, sizes = [], []
    for seed in range(60):
        x = walks(seed)
        true = 0.2 * x[-MONTHS:, 0] + 0.2 * walks(100 + seed)[-MONTHS:, 0]
        y = true + np.random.default_rng(200 + seed).normal(0, 0.03, MONTHS)
        fit = fit_following(y, ALL, x)
        sizes.append(fit.noise)
        errors.append(fit.underlying(y, ALL, x)[-1] - true[-1])
    assert np.median(sizes) == pytest.approx(0.03, rel=0.25)
    assert np.std(errors) < 0.8 * 0.03


def test_a_random_walk_is_taken_at_its_word():
    ends = []
    for y in walks(months=MONTHS, columns=30).T:
        none = np.empty((MONTHS, 0))
        ends.append(fit_following(y, ALL, none).underlying(y, ALL, none)[-1] - y[-1])
    assert np.abs(ends).mean() < 0.003


def test_the_split_into_noise_is_that_of_generalised_least_squares():
    gaps, ratio = np.array([1, 1, 3, 1, 2, 1]), 2.0
    steps = np.random.default_rng(0).normal(size=len(gaps))
    difference = np.diff(np.eye(len(gaps) + 1), axis=0)
    inverse = np.linalg.inv(np.diag(gaps) + ratio * difference @ difference.T)
    centred = steps - gaps * (gaps @ inverse @ steps) / (gaps @ inverse @ gaps)
    split = _residuals(steps, gaps, ratio)
    assert split.noise == pytest.approx(ratio * difference.T @ inverse @ centred)
    assert split.variance == pytest.approx(centred @ inverse @ centred / len(steps))
