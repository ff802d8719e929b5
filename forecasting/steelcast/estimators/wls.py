"""Combination weights by weighted least squares (Granger and Ramanathan's regressions)."""

from typing import NamedTuple

import numpy as np

from steelcast.arrays import Floats

# Members that differ by less than this share of their size differ by rounding alone.
_COLLINEAR = 1e-10


class WlsFit(NamedTuple):
    """The combination `constant + forecasts @ weights`."""

    weights: Floats
    constant: float

    def predict(self, forecasts: Floats) -> Floats:
        return self.constant + forecasts @ self.weights


class Inference(NamedTuple):
    """One entry for each coefficient; p is two-sided."""

    coefficient: Floats
    standard_error: Floats
    t: Floats
    p: Floats


def wls(
    forecasts: Floats, actual: Floats, *, constrained: bool, sample_weight: Floats | None = None
) -> WlsFit:
    """Minimise sum(s * (actual - c - forecasts @ w)^2), for (n, k) forecasts and (n,) weights s.

    Unconstrained, c and w are free. Constrained, c is zero and w sums to one, but may be
    negative. Where collinear members leave a choice, w is the one nearest to equal weights.
    """
    return _solve(forecasts, actual, constrained, _shares(actual, sample_weight))[0]


def wls_inference(
    forecasts: Floats, actual: Floats, *, constrained: bool, sample_weight: Floats | None = None
) -> Inference:
    """The coefficients of `wls`, the constant first if there is one, with classical t tests.

    The errors are taken to be independent, with variance proportional to 1 / s. Collinear
    members have no standard errors, as their weights are not identified.
    """
    from scipy.special import stdtr

    shares = _shares(actual, sample_weight)
    fit, root = _solve(forecasts, actual, constrained, shares)
    coefficients, variances = fit.weights, (root**2).sum(axis=1)
    rank = root.shape[1] + (not constrained)
    if not constrained:
        coefficients = np.r_[fit.constant, fit.weights]
        variances = np.r_[1 + ((shares @ forecasts @ root) ** 2).sum(), variances]
    freedom = np.count_nonzero(shares) - rank
    identified = freedom > 0 and rank == len(coefficients) - constrained
    noise = shares @ (actual - fit.predict(forecasts)) ** 2 / freedom if identified else np.nan
    errors = np.sqrt(noise * variances)
    t = coefficients / np.where(errors > 0, errors, np.nan)
    return Inference(coefficients, errors, t, 2 * stdtr(freedom, -np.abs(t)))


def recency_weights(age: Floats, half_life: float) -> Floats:
    """Observation weights that halve with every `half_life` of age."""
    return np.exp2(-age / half_life)


def inverse_variance_weights(forecasts: Floats, actual: Floats) -> Floats:
    """Observation weights 1 / variance, by feasible generalised least squares.

    The log of the members' mean squared error is regressed on their mean forecast, so that
    months count for less at the price levels where errors tend to be larger.
    """
    squared = ((forecasts - actual[:, None]) ** 2).mean(axis=1)
    if not squared.any():
        return np.ones(len(actual))
    # The offset keeps a near-exact forecast from dominating the logs.
    log_variance = np.log(squared + 0.02 * squared.mean())
    level = forecasts.mean(axis=1, keepdims=True)
    fitted = wls(level, log_variance, constrained=False).predict(level)
    return np.exp(float(fitted.min()) - fitted)


def _shares(actual: Floats, sample_weight: Floats | None) -> Floats:
    weights = np.ones(len(actual)) if sample_weight is None else sample_weight
    return weights / float(weights.sum())


def _solve(
    forecasts: Floats, actual: Floats, constrained: bool, shares: Floats
) -> tuple[WlsFit, Floats]:
    """The fit, and R such that the weights' covariance is proportional to R @ R.T."""
    equal = np.full(forecasts.shape[1], 1 / forecasts.shape[1])
    average = forecasts @ equal
    # Centring across members imposes the sum; centring over time absorbs the constant.
    design = forecasts - (average[:, None] if constrained else shares @ forecasts)
    scale = np.sqrt(shares)
    left, singular, right = np.linalg.svd(design * scale[:, None], full_matrices=False)
    kept = singular > _COLLINEAR * np.abs(forecasts).max()
    root = right[kept].T / singular[kept]
    missed = actual - average
    if not constrained:
        missed = missed - shares @ missed
    change = root @ ((missed * scale) @ left)[kept]
    if constrained:
        return WlsFit(equal + change - change.mean(), 0.0), root
    weights = equal + change
    return WlsFit(weights, float(shares @ (actual - forecasts @ weights))), root
