"""Fitting a transfer function model of a given form, and using the result."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from steelcast.arrays import Floats
from steelcast.estimators.polynomials import divide, multiply
from steelcast.estimators.transfer.equations import (
    Equations,
    Polynomials,
    Sample,
    seasonal_polynomial,
)
from steelcast.estimators.transfer.least_squares import Estimate, begin, improve, solve_normal
from steelcast.estimators.transfer.specification import SEASON, Specification
from steelcast_schemas.errors import SteelcastError

SPARE_OBSERVATIONS = 3
_TOLERANCE = 1e-7  # under a hundredth of a standard error, on 400 months
_MOST_STEPS = 40


class LjungBox(NamedTuple):
    """A small p-value says that the residuals are still autocorrelated."""

    statistic: float
    lags: int
    df: int
    p_value: float


@dataclass(frozen=True, eq=False)
class TransferFit:
    """A fitted model. `Specification` gives its equation and signs.

    Methods that take `y` and `x` apply the same coefficients to other data, which must begin at
    the same month as the fit sample and may end anywhere.
    """

    specification: Specification
    estimate: Estimate

    @property
    def residuals(self) -> Floats:
        """Actual less fitted, for the observations after `specification.lead_in`."""
        return self.estimate.errors

    @property
    def sigma(self) -> float:
        """The standard deviation of the one-step error."""
        return float(np.sqrt(self.estimate.sse / self._degrees_of_freedom))

    @property
    def _degrees_of_freedom(self) -> int:
        return len(self.residuals) - self.specification.unknowns

    def fitted(self, y: Floats | None = None, x: Floats | None = None) -> Floats:
        """One-step forecasts of y (n,), NaN for the first `specification.lead_in`."""
        y, x = self._data(y, x)
        unknown = np.full(self.specification.lead_in, np.nan)
        return np.asarray(y - np.concatenate([unknown, self._errors(y, x)]))

    def forecast(self, future: Floats, y: Floats | None = None, x: Floats | None = None) -> Floats:
        """Forecasts (h,) of the months after y, in which the drivers take `future` (h, k)."""
        y, x = self._data(y, x)
        polynomials = self.estimate.polynomials
        # Guess no change, then take away the effect of the shocks that this guess would need.
        guess = np.full(len(future), y[-1], dtype=float)
        errors = self._errors(np.concatenate([y, guess]), np.concatenate([x, future]))
        effect = multiply(errors[len(errors) - len(future) :], polynomials["ma"])
        effect = divide(divide(effect, polynomials["ar"]), seasonal_polynomial(polynomials))
        for _ in range(self.specification.d):
            effect = effect.cumsum()
        return np.asarray(guess - effect)

    def coefficients(self, names: Sequence[str]) -> pd.DataFrame:
        """One row a coefficient: `variable, term, lag, coefficient, se, t, p`.

        `names` are those of x's columns; the other rows have the variable `noise`. A numerator's
        lag includes the delay. Standard errors are Gauss-Newton's, and p is two-sided.
        """
        from scipy.special import stdtr

        jacobian = self.estimate.jacobian()
        inverse = solve_normal(jacobian @ jacobian.T, np.eye(len(jacobian)))
        values = np.concatenate([self.estimate.linear, *self.estimate.polynomials.values()])
        table = pd.DataFrame(self._labels(names), columns=["variable", "term", "lag"])
        table["coefficient"] = values
        varies = jacobian.any(axis=1)  # a constant driver says nothing of its coefficient
        table["se"] = np.where(varies, self.sigma * np.sqrt(inverse.diagonal()), np.nan)
        table["t"] = table["coefficient"] / table["se"]
        table["p"] = 2 * stdtr(self._degrees_of_freedom, -table["t"].abs())
        table = table[table["term"] != "start"]
        by_variable = np.argsort(table["variable"].factorize()[0], kind="stable")
        return table.iloc[by_variable].reset_index(drop=True)

    def ljung_box(self) -> LjungBox:
        """`Q = n (n+2) sum r[k]^2 / (n-k)`, against chi-squared on `lags` less the ARMA terms.

        It uses 24 lags, or a fifth of a short sample. An exact fit gives NaN.
        """
        from scipy.special import chdtrc

        form, n = self.specification, len(self.residuals)
        arma = form.p + form.q + form.seasonal
        lags = min(max(min(2 * SEASON, n // 5), arma + 3), n - 1)
        centred = self.residuals - self.residuals.mean()
        statistic = np.nan
        if centred.var() > self.estimate.equations.sample.least_variance:
            each = np.arange(1, lags + 1)
            r = np.array([centred[k:] @ centred[:-k] for k in each]) / (centred @ centred)
            statistic = float(n * (n + 2) * np.sum(r**2 / (n - each)))
        return LjungBox(statistic, lags, lags - arma, float(chdtrc(lags - arma, statistic)))

    def _data(self, y: Floats | None, x: Floats | None) -> tuple[Floats, Floats]:
        sample = self.estimate.equations.sample
        return (sample.y if y is None else y), (sample.x if x is None else x)

    def _errors(self, y: Floats, x: Floats) -> Floats:
        equations = Equations(Sample(y, x), self.specification, self.specification.lead_in)
        return equations.errors(self.estimate.polynomials, self.estimate.linear)

    def _labels(self, names: Sequence[str]) -> list[tuple[str, str, int]]:
        """In the order of the Jacobian's rows."""
        form = self.specification
        linear = [("noise", "constant", 0)] * form.constant
        rest = [("noise", "ar", lag + 1) for lag in range(form.p)]
        rest += [("noise", "ma", lag + 1) for lag in range(form.q)]
        rest += [("noise", "seasonal ar", SEASON)] * form.seasonal
        for column, delay, numerator, denominator in form.inputs:
            linear += [(names[column], "numerator", delay + lag) for lag in range(numerator + 1)]
            linear += [(names[column], "start", 0)] * denominator
            rest += [(names[column], "denominator", lag + 1) for lag in range(denominator)]
        return linear + rest


def fit_transfer(
    y: Floats, x: Floats, specification: Specification, start: TransferFit | None = None
) -> TransferFit:
    """Fit by conditional least squares to a target y (n,) and drivers x (n, k).

    `start` is an earlier fit, of any form, whose polynomials are the first guess.
    """
    return fit_sample(Sample(y, x), specification, start.estimate.partials if start else {})


def fit_sample(sample: Sample, specification: Specification, start: Polynomials) -> TransferFit:
    """`fit_transfer` on a checked sample, starting from partial autocorrelations."""
    require_history(sample, specification.lead_in + specification.unknowns)
    equations = Equations(sample, specification, specification.lead_in)
    return TransferFit(specification, improve(begin(equations, start), _TOLERANCE, _MOST_STEPS))


def require_history(sample: Sample, consumed: int) -> None:
    """Refuse a sample that lags and coefficients would use up."""
    if len(sample.y) < (needed := consumed + SPARE_OBSERVATIONS):
        raise SteelcastError(
            f"This transfer function needs {needed} months and has {len(sample.y)}. "
            "Give a longer history, or fix lower orders, shorter delays or fewer drivers."
        )
