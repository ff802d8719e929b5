import numpy as np
import pytest

from steelcast.engine.combination import COMBINATIONS, rolling_weights
from steelcast.engine.track_record import TrackRecord

STANDING = np.array([1.0, 2.0, 1.0])


def record_of(truth, noise, origins=120):
    random = np.random.default_rng(0)
    forecasts = random.normal(size=(120, 24, 3))
    outcomes = forecasts @ truth + noise * random.normal(size=(120, 24))
    outcomes[: 120 - origins] = np.nan
    return TrackRecord(forecasts, outcomes, np.ones_like(outcomes))


def weights_of(record, standing=STANDING):
    weights = rolling_weights(record, standing, "grg_constrained")
    return dict(zip(COMBINATIONS, weights[:, :-1], strict=True))


def test_every_fitted_combination_finds_an_exact_mixture():
    weights = weights_of(record_of([0.7, 0.0, 0.3], noise=0))
    for name in COMBINATIONS[:4]:
        assert weights[name] == pytest.approx([0.7, 0.0, 0.3], abs=1e-6)
    assert weights["equal"] == pytest.approx([1 / 3] * 3)


def test_the_published_weights_follow_strong_evidence_and_resist_weak():
    strong, weak = (weights_of(record_of([1, 0, 0], noise))["combined"] for noise in (0.1, 10))
    assert strong[0] > 0.8
    assert weak == pytest.approx(STANDING / 4, abs=0.1)
    assert strong.sum() == pytest.approx(1) == weak.sum()


def test_too_few_errors_leave_the_prior_weights():
    weights = weights_of(record_of([1, 0, 0], noise=0, origins=23))
    assert weights["combined"].tolist() == [0.25, 0.5, 0.25]


def test_a_member_that_is_left_out_gets_nothing_and_a_lone_one_everything():
    weights = weights_of(record_of([1, 0, 0], noise=0.1), np.array([0, 2.0, 0]))
    assert not any(row[[0, 2]].any() for row in weights.values())
    assert weights["combined"][1] == pytest.approx(1)


def test_the_record_holds_only_outcomes_known_at_the_origin():
    record = TrackRecord.of(np.zeros((3, 24, 1)), np.ones((3, 24)), np.array([1.0, 2, 4, 8, 16]))
    expected = [[2, 6, 14, np.nan], [4, 12, np.nan, np.nan], [8, np.nan, np.nan, np.nan]]
    np.testing.assert_array_equal(record.outcomes[:, :4], expected)
    assert np.isnan(record.outcomes[:, 4:]).all()
