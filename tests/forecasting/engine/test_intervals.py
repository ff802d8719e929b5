"""Intervals keep their promise on simulated prices."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtri

import steelcast
from steelcast.engine.intervals import half_widths, reaches
from steelcast.engine.track_record import TrackRecord
from tests.support.markets import ENDS, priced


def published(log_prices, **settings):
    table = priced(100 * np.exp(log_prices))
    rows = steelcast.backtest(table, "steel", members=["no_change"], window=60, **settings)
    return rows[rows["model"] == "combined"]


@pytest.mark.parametrize(("momentum", "tails"), [(0.0, 100), (0.5, 5)])
def test_coverage_is_near_the_stated_level(momentum, tails):
    shocks = np.random.default_rng(0).standard_t(tails, (6, 240)) * 0.03
    for month in range(1, 240):
        shocks[:, month] += momentum * shocks[:, month - 1]
    rows = pd.concat(published(path, first_origin="2005-01") for path in shocks.cumsum(axis=1))
    scores = steelcast.accuracy(rows).iloc[0]
    assert 74 <= scores["coverage80"] <= 89
    assert 92 <= scores["coverage95"] <= 99.7


def test_intervals_nest_and_stay_positive_through_a_crash():
    path = np.random.default_rng(1).normal(0, 0.02, 80)
    path[50:53] = -1.5
    ends = published(path.cumsum(), horizon=24)[ENDS].to_numpy()
    assert (ends[:, 0] > 0).all()
    assert (np.diff(ends) > 0).all()


def test_a_storm_widens_them_and_a_calm_narrows_them_again():
    sizes = np.repeat([0.01, 0.08, 0.01], [80, 6, 30])
    rows = published((sizes * np.resize([1, -1], len(sizes))).cumsum()).query("horizon == 1")
    calm, storm, after = np.log(rows["hi80"] / rows["lo80"]).iloc[[-37, -31, -1]]
    assert storm > 3 * calm
    assert after < storm / 2


def widths(errors):
    """Half widths at one month, after these errors at every horizon."""
    outcomes = np.tile(np.asarray(errors, float)[:, None], 24)
    record = TrackRecord(np.zeros((*outcomes.shape, 1)), outcomes, np.ones_like(outcomes))
    return half_widths(record, np.ones(24))[:, 0, 0]


def test_they_follow_the_models_own_errors_and_are_wide_without_any():
    errors = np.random.default_rng(2).normal(size=120)
    small, usual, large = (widths(size * errors) for size in (0.3, 1, 2))
    assert (small < usual).all()
    assert (usual < large).all()
    assert usual[0] == pytest.approx(1.28, abs=0.15)
    assert (widths([np.nan] * 120) > 1.4 * usual).all()


@pytest.mark.parametrize("size", [0.15, 3])
def test_errors_far_from_the_typical_size_are_believed(size):
    errors = size * np.random.default_rng(3).normal(size=120)
    assert widths(errors)[0] == pytest.approx(np.quantile(abs(errors), 0.8), rel=0.35)


def up_over_down(errors, volatility, transform="log"):
    """How much further the 80% interval reaches up than down, at one month and at twelve."""
    outcomes = np.tile(errors[:, None], 24)
    record = TrackRecord(np.zeros((*outcomes.shape, 1)), outcomes, np.ones_like(outcomes))
    ends = reaches(record, volatility * np.arange(1, 25) ** 0.66, transform)[[0, 11], :, 0]
    return -ends[:, 2] / ends[:, 1]


def test_a_year_ahead_they_lean_upwards_unless_the_price_has_fallen_as_far_as_it_rose():
    even = ndtri((np.arange(120) + 0.5) / 120)
    rising = np.where(even < 0, even / 3, even)
    assert up_over_down(rising, 0.08) == pytest.approx([1, 1 / 0.6])
    assert up_over_down(even, 0.08) == pytest.approx([1, 1], abs=0.1)
    assert up_over_down(rising, 0.08, "none") == pytest.approx([1, 1])


def test_a_calm_price_is_given_room_for_a_general_rise():
    assert up_over_down(ndtri((np.arange(120) + 0.5) / 120), 0.005) == pytest.approx(
        [1, 2], rel=0.1
    )
