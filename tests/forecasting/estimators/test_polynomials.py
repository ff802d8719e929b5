import numpy as np
import pytest
from scipy.signal import lfilter

from steelcast.estimators.polynomials import divide, divide_each, from_partials, lagged, multiply


@pytest.mark.parametrize("length", [1, 2, 50])
def test_filters_agree_with_scipy(length):
    values = np.random.default_rng(0).normal(size=(4, length))
    coefficients, polynomial = [0.5, 0.0, -0.2], [1, -0.5, 0, 0.2]
    np.testing.assert_allclose(multiply(values, coefficients), lfilter(polynomial, [1], values))
    np.testing.assert_allclose(divide(values, coefficients), lfilter([1], polynomial, values))
    np.testing.assert_allclose(lagged(values, 3), lfilter([0, 0, 0, 1], [1], values))


@pytest.mark.parametrize("neighbour", [0.9, 1e6])
def test_a_row_is_untouched_by_its_neighbour_even_if_that_overflows(neighbour):
    values = np.random.default_rng(1).normal(size=(2, 200))
    quotient = divide_each(values, np.array([[neighbour, -0.1], [0.5, 0.2]]))
    np.testing.assert_allclose(quotient[1], lfilter([1], [1, -0.5, -0.2], values[1]))


def test_partials_inside_the_box_give_stable_polynomials():
    for partials in np.random.default_rng(2).uniform(-0.99, 0.99, size=(100, 4)):
        assert np.abs(np.roots([1, *np.negative(from_partials(partials))])).max() < 1
