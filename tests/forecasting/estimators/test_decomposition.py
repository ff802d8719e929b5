import numpy as np
import pytest

from steelcast.estimators.decomposition import find_pattern, trendiness

NOISE = np.random.default_rng(0).normal(0, 0.01, (240, 40))


def test_a_clear_season_and_drift_are_recovered():
    season = 0.05 * np.cos(2 * np.pi * np.arange(12) / 12)
    months = np.arange(5, 245)
    series = (season[months % 12] + 0.01 * months)[:, None] + NOISE[:, :1].cumsum(axis=0) / 5
    pattern = find_pattern(series, origin=244)
    assert pattern.drift[0] == pytest.approx(0.01, abs=0.001)
    assert pattern.season[:, 0] - pattern.season.mean() == pytest.approx(season, abs=0.005)


def test_random_walks_get_little_of_either():
    pattern = find_pattern(NOISE.cumsum(axis=0), origin=239)
    assert (pattern.drift == 0).mean() > 0.9
    assert np.abs(pattern.season - pattern.season.mean(axis=0)).mean() < 0.0015


def test_only_a_trend_that_still_goes_on_counts():
    assert trendiness((NOISE[:, 0] + 0.01).cumsum()) == 1
    assert trendiness((NOISE[:, 0] + np.repeat([0.02, 0], [100, 140])).cumsum()) < 0.5
    assert np.mean([trendiness(walk) for walk in NOISE.cumsum(axis=0).T]) < 0.15
    assert trendiness(np.ones(30)) == 0
