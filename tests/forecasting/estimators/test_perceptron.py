import numpy as np
import pytest
from scipy.optimize import approx_fprime

from steelcast.estimators.perceptron import error_gradient


def test_the_gradient_is_that_of_the_weighted_squared_error():
    random = np.random.default_rng(0)
    x, y, row_weight = random.normal(size=(4, 9)), random.normal(size=(2, 9)), random.random((2, 9))
    weights = random.normal(size=2 * 3 * 4 + 2 * 2 * 3)

    def layers(flat):
        return flat[:24].reshape(2, 3, 4), flat[24:].reshape(2, 2, 3)

    def loss(flat):
        outputs = [outer @ np.tanh(inner @ x) for inner, outer in zip(*layers(flat), strict=True)]
        return sum((row_weight * (output - y) ** 2).sum() for output in outputs) / 2

    inner, outer = layers(weights)
    gradient = error_gradient(inner.reshape(6, 4), outer, x, y, row_weight)
    assert gradient == pytest.approx(approx_fprime(weights, loss, 1e-7), abs=1e-4)
