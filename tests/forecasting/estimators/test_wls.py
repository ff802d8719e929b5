import numpy as np
import pytest

from steelcast.estimators.wls import (
    inverse_variance_weights,
    recency_weights,
    wls,
    wls_inference,
)
from tests.support.r_reference import R

ACTUAL = np.array(R["table"]["actual"])
FORECASTS = np.column_stack([R["table"]["a"], R["table"]["b"]])
RECENCY = recency_weights(np.arange(60.0)[::-1], half_life=24)


def test_unconstrained_table_equals_r():
    found = wls_inference(FORECASTS, ACTUAL, constrained=False, sample_weight=RECENCY)
    np.testing.assert_allclose(np.column_stack(found), R["wls"]["unconstrained"], rtol=1e-8)


def test_constrained_table_equals_r_on_the_substituted_regression():
    found = wls_inference(FORECASTS, ACTUAL, constrained=True, sample_weight=RECENCY)
    np.testing.assert_allclose(np.column_stack(found)[:1], R["wls"]["constrained"], rtol=1e-8)
    assert found.coefficient.sum() == pytest.approx(1)
    assert found.standard_error[1] == pytest.approx(found.standard_error[0])


@pytest.mark.parametrize("constrained", [True, False])
def test_twins_share_a_weight_and_have_no_standard_error(constrained):
    twins = FORECASTS[:, [0, 1, 0]]
    first, second = wls(FORECASTS, ACTUAL, constrained=constrained).weights
    shared = wls(twins, ACTUAL, constrained=constrained).weights
    assert shared == pytest.approx([first / 2, second, first / 2])
    assert np.isnan(wls_inference(twins, ACTUAL, constrained=constrained).standard_error).all()


def test_one_member_and_constant_members_are_ordinary_cases():
    assert wls(FORECASTS[:, :1], ACTUAL, constrained=True).weights == pytest.approx([1])
    flat = np.full((60, 2), 500.0)
    assert wls(flat, ACTUAL, constrained=False).predict(flat) == pytest.approx(ACTUAL.mean())


def test_inverse_variance_weights_follow_the_true_variance():
    rng = np.random.default_rng(0)
    actual = np.linspace(100, 200, 4000)
    spread = np.exp(actual / 100)
    forecasts = actual[:, None] + spread[:, None] * rng.normal(size=(4000, 2))
    weights = inverse_variance_weights(forecasts, actual)
    assert weights[0] / weights[-1] == pytest.approx(np.exp(2), rel=0.25)
