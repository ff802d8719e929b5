import numpy as np
import pytest

from steelcast.estimators.exchange import RateForecasts


def walk(drift, months=240, seed=0, noise=0.02):
    return np.exp(np.cumsum(drift + noise * np.random.default_rng(seed).standard_normal(months)))


def test_a_sliding_currency_is_expected_to_go_on_sliding():
    in_a_year = RateForecasts.of(walk(0.02)).changes[36:, 11]
    assert in_a_year.mean() == pytest.approx(0.24, abs=0.03)


def test_a_wandering_currency_is_forecast_about_as_well_as_by_no_change():
    ours, naive = [], []
    for seed in range(20):
        rates = walk(0, seed=seed)
        actual = np.log(rates[48:] / rates[36:-12])
        ours.append(np.abs(actual - RateForecasts.of(rates).changes[36:-12, 11]).mean())
        naive.append(np.abs(actual).mean())
    assert np.mean(ours) < 1.03 * np.mean(naive)


def test_the_slide_ends_when_the_currency_is_stabilised():
    rates = walk(0.03)
    assert RateForecasts.of(np.append(rates, [rates[-1]] * 48)).changes[-1, 11] < 0.04


def test_a_pegged_rate_stays_put_within_a_narrow_range():
    expected = RateForecasts.of(np.full(60, 3.75))
    assert not expected.changes.any()
    assert 0 < expected.half_widths[-1, 0, 11] < 0.01


def test_no_row_depends_on_later_rates():
    whole, part = RateForecasts.of(walk(0.01)), RateForecasts.of(walk(0.01)[:100])
    np.testing.assert_allclose(whole.changes[:100], part.changes)
    np.testing.assert_allclose(whole.half_widths[:100], part.half_widths)
