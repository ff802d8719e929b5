"""A transfer function model's one-step errors on a sample, and their derivatives.

Given the polynomials phi, theta, Phi and delta, the errors are linear in everything else: the
constant, the numerators and the state in which each denominator starts.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from steelcast.arrays import Floats
from steelcast.estimators.polynomials import divide, lagged, multiply
from steelcast.estimators.transfer.specification import SEASON, Specification
from steelcast_schemas.errors import SteelcastError

# Keyed by "ar", "ma", "seasonal", and by a driver's column for its denominator.
Polynomials = Mapping[str | int, Sequence[float]]


def degrees(specification: Specification) -> dict[str | int, int]:
    """The degree of each polynomial, in the order in which their coefficients are stacked."""
    return {
        "ar": specification.p,
        "ma": specification.q,
        "seasonal": int(specification.seasonal),
        **{term.column: term.denominator for term in specification.inputs if term.denominator},
    }


class Sample:
    """A target y (n,) and its drivers x (n, k), checked once and differenced on demand."""

    def __init__(self, y: Floats, x: Floats) -> None:
        self.y, self.x = np.array(y, dtype=float), np.array(x, dtype=float)
        if self.y.ndim != 1 or self.x.ndim != 2 or len(self.x) != len(self.y):
            raise SteelcastError(
                f"The target has shape {self.y.shape} and the drivers {self.x.shape}. "
                "Give one row of drivers for each value of the target."
            )
        series = np.vstack([self.y, self.x.T])
        if not np.isfinite(series).all():
            raise SteelcastError("The target or a driver has missing values. Fill them first.")
        self._differenced = [np.ascontiguousarray(series)]
        # Errors below this are rounding, and must not make one exact fit beat another.
        self.least_variance = max(1e-9 * float(np.abs(self.y).max(initial=0)), 1e-100) ** 2

    def differenced(self, d: int) -> Floats:
        """The target, then each driver, as rows: (1 + k, n), of which the first d are void."""
        while len(self._differenced) <= d:
            self._differenced.append(multiply(self._differenced[-1], [1.0]))
        return self._differenced[d]


class Equations:
    """The errors from observation `first` on, conditional on the observations before it."""

    def __init__(self, sample: Sample, specification: Specification, first: int) -> None:
        self.sample, self.specification = sample, specification
        series = sample.differenced(specification.d)
        start, end = first - specification.p, series.shape[1]
        rows = [series[0, start:]]
        if specification.constant:
            rows.append(np.ones(end - start))
        self._rational: dict[str | int, slice] = {}
        for column, delay, numerator, denominator in specification.inputs:
            top = len(rows)
            lags = range(delay, delay + numerator + 1)
            rows += [series[1 + column, start - lag : end - lag] for lag in lags]
            if denominator:
                # Pulses stand for the driver's unseen past, which would otherwise bias delta.
                rows += list(np.eye(denominator, end - start))
                self._rational[column] = slice(top, len(rows))
        self._rows = np.array(rows)

    def terms(self, polynomials: Polynomials) -> Floats:
        """The differenced target, then each linear term, as rows."""
        terms = self._rows.copy() if self._rational else self._rows
        for column, rows in self._rational.items():
            terms[rows] = divide(terms[rows], polynomials[column])
        return terms

    def whiten(self, noise: Floats, polynomials: Polynomials) -> Floats:
        """`phi(B) (1 - Phi B^12) / theta(B)` of each row, which loses its first p values."""
        return _whiten_after_ar(self._apply_ar(noise, polynomials), polynomials)

    def errors(self, polynomials: Polynomials, linear: Floats) -> Floats:
        """The one-step errors a[t]."""
        terms = self.terms(polynomials)
        return self.whiten(terms[0] - linear @ terms[1:], polynomials)

    def slopes(
        self, polynomials: Polynomials, linear: Floats, terms: Floats, errors: Floats
    ) -> list[Floats]:
        """Minus the derivative of the errors by each polynomial coefficient."""
        p = self.specification.p
        noise = terms[0] - linear @ terms[1:]
        slopes = [_whiten_after_ar(noise[p - lag : -lag], polynomials) for lag in range(1, p + 1)]
        if ma := polynomials["ma"]:
            echo = -divide(errors, ma)
            slopes += [lagged(echo, lag) for lag in range(1, len(ma) + 1)]
        if polynomials["seasonal"]:
            slopes.append(lagged(divide(self._apply_ar(noise, polynomials), ma), SEASON))
        for column, rows in self._rational.items():
            delta = polynomials[column]
            echo = divide(linear[rows.start - 1 : rows.stop - 1] @ terms[rows], delta)
            slopes += [self.whiten(lagged(echo, i + 1), polynomials) for i in range(len(delta))]
        return slopes

    def _apply_ar(self, noise: Floats, polynomials: Polynomials) -> Floats:
        p = self.specification.p
        return multiply(noise, polynomials["ar"])[..., p:] if p else noise


def seasonal_polynomial(polynomials: Polynomials) -> list[float]:
    """`1 - Phi B^12` as a polynomial in B."""
    return [0.0] * (SEASON - 1) + [*seasonal] if (seasonal := polynomials["seasonal"]) else []


def _whiten_after_ar(values: Floats, polynomials: Polynomials) -> Floats:
    if seasonal := seasonal_polynomial(polynomials):
        values = multiply(values, seasonal)
    return divide(values, polynomials["ma"])
