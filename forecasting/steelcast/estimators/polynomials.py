"""Filtering by lag polynomials, along the last axis and with zeros before the first value.

A polynomial is given by its `coefficients` c in Box and Jenkins' sign convention,
`1 - c[0] B - c[1] B^2 - ...`, where B is the backshift operator.
"""

from collections.abc import Sequence

import numpy as np

# Division by a lag polynomial is a banded triangular solve. LAPACK does it faster than
# scipy.signal.lfilter, whose import alone costs a third of a second.
from scipy.linalg.lapack import dtbtrs

from steelcast.arrays import Floats

Coefficients = Sequence[float] | Floats


def lagged(values: Floats, lag: int) -> Floats:
    """`B^lag values`."""
    shifted = np.zeros(values.shape)
    shifted[..., lag:] = values[..., : max(values.shape[-1] - lag, 0)]
    return shifted


def multiply(values: Floats, coefficients: Coefficients) -> Floats:
    """`c(B) values`."""
    product = values.copy()
    for lag, coefficient in enumerate(coefficients, 1):
        if coefficient:
            product[..., lag:] -= coefficient * values[..., :-lag]
    return product


def divide(values: Floats, coefficients: Coefficients) -> Floats:
    """`values / c(B)`, for values of shape (n,) or (rows, n)."""
    if not len(coefficients) or not values.size:
        return values
    band = np.empty((values.shape[-1], len(coefficients) + 1))
    for lag, coefficient in enumerate(coefficients, 1):
        band[:, -1 - lag] = -coefficient
    return _solve_banded(band, values)


def divide_each(values: Floats, coefficients: Floats) -> Floats:
    """Divide each row of `values` (rows, n) by its own row of `coefficients` (rows, order)."""
    order = coefficients.shape[1]
    band = np.empty((*values.shape, order + 1))
    for lag in range(1, order + 1):
        band[:, :, -1 - lag] = -coefficients[:, lag - 1, None]
        band[:, :lag, -1 - lag] = 0  # laid end to end, no row may reach into the one before
    quotient = _solve_banded(band.reshape(-1, order + 1), values.ravel())
    if not np.isfinite(quotient[-1]):  # an overflow does cross over, since 0 * inf is NaN
        return np.array([divide(*row) for row in zip(values, coefficients, strict=True)])
    return quotient.reshape(values.shape)


def _solve_banded(band: Floats, values: Floats) -> Floats:
    solution: Floats = dtbtrs(band.T, values.T, "U", "T", "U")[0]
    return solution.T


def from_partials(partials: Sequence[float]) -> list[float]:
    """Coefficients from partial autocorrelations, by the Durbin-Levinson recursion.

    The roots lie outside the unit circle exactly when every partial is inside (-1, 1).
    """
    coefficients: list[float] = []
    for partial in partials:
        mirrored = zip(coefficients, reversed(coefficients), strict=True)
        coefficients = [*(c - partial * mirror for c, mirror in mirrored), partial]
    return coefficients


def partials_jacobian(partials: Sequence[float]) -> Floats:
    """Row i is the derivative of `from_partials` by partial i, in which it is linear."""

    def with_each(value: float) -> list[list[float]]:
        return [
            from_partials([*partials[:i], value, *partials[i + 1 :]]) for i in range(len(partials))
        ]

    return np.subtract(with_each(1.0), with_each(0.0))
