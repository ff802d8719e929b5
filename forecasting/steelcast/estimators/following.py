"""How a price follows its drivers, and how much of it is only the noise of a few invoices.

    y[t] = b (s * x)[t] + u[t] + e[t],    u a random walk with drift, e independent noise

x is one driver and s one shape of delay. A few years of prices cannot fit more than that, so every
pair of driver and shape is fitted alone, and the fits are averaged by how well they do. Months
without a price are skipped, not filled in.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.linalg.lapack import dptsv

from steelcast.arrays import Floats, Ints, Mask

LAGS = 13
"""A driver's move arrives within this many months, its own included."""
FITTED_MONTHS = 120
# A move arrives evenly over some months, after a wait: (wait, months).
_DELAYS = ((0, 1), (1, 1), (2, 1), (3, 1), (0, 3), (1, 3), (2, 3), (0, 6), (1, 9), (1, 12))
_SHAPES = np.array(
    [np.pad(np.ones(span) / span, (wait, LAGS - wait - span)) for wait, span in _DELAYS]
)
_USUAL_SLOPE, _SLOPE_DOUBT, _STEEPEST = 0.8, 0.35, 2.0
_USUAL_DRIFT = 0.002
# A fit's weight is its squared error to the power of minus this times the root of the months.
# The likelihood itself would trust the winner too much.
_SHARPNESS = 0.6
# The noise's variance over that of a step of u, and the log odds against there being any.
_NOISE_RATIOS = np.array([0.0, 0.3, 1.0, 3.0, 10.0, 30.0])
_NOISE_DOUBT = 3.0
_TINY = 1e-18


@dataclass(frozen=True, eq=False)
class Following:
    responses: Floats
    """Shape (LAGS, k): the part of a driver's move that reaches the price after each delay."""
    shares: Floats
    """Shape (k,): each driver's weight in the average."""
    closeness: float
    """The share of the price's squared changes that the drivers explain."""
    noise_ratio: float
    noise: float
    """The standard deviation of e."""
    volatility: float
    """The standard deviation of the monthly change, without the noise."""

    def followed(self, x: Floats) -> Floats:
        """The path that drivers `x` (n, k) give the price, up to a constant. Shape (n,)."""
        return np.tensordot(_lagged(x), self.responses[::-1].T, 2)

    def underlying(self, y: Floats, observed: Mask, x: Floats) -> Floats:
        """The price without its noise, and in months that had none. `x` may begin earlier."""
        followed, rows = self.followed(x[-len(y) - LAGS :])[-len(y) :], _rows(observed)
        rest = (y - followed)[rows]
        if self.noise_ratio:
            rest = rest - _residuals(np.diff(rest), np.diff(rows), self.noise_ratio).noise
        return followed + np.interp(np.arange(len(y)), rows, rest)


class _Fit(NamedTuple):
    slopes: Floats
    """For each pair of driver and shape, its slope times its weight."""
    weights: Floats
    closeness: float


class _Residuals(NamedTuple):
    noise: Floats
    variance: float
    """Of a step of u."""
    log_likelihood: float


def fit_following(y: Floats, observed: Mask, x: Floats) -> Following:
    """`y` is (n,). `x` is (n or more, k) and ends with it. Both are in logs or relative units."""
    y, observed = y[-FITTED_MONTHS:], observed[-FITTED_MONTHS:]
    rows = _rows(observed)
    candidates = (_lagged(x[-len(y) - LAGS :])[-len(y) :] @ _SHAPES[:, ::-1].T).reshape(len(y), -1)
    gaps, steps, leads = np.diff(rows), np.diff(y[rows]), np.diff(candidates[rows], axis=0)

    def under(ratio: float) -> tuple[_Fit, _Residuals]:
        fit = _average_fit(steps, leads, gaps, ratio)
        return fit, _residuals(steps - leads @ fit.slopes, gaps, ratio)

    ratio, (fit, residuals) = 0.0, under(0.0)
    rest = steps - leads @ fit.slopes
    rest = rest / gaps - rest.sum() / gaps.sum()
    # Noise shows as changes that are taken back at once. Without them there is none to measure.
    if rest[1:] @ rest[:-1] < -_TINY:
        noisy = [under(each)[1].log_likelihood - _NOISE_DOUBT for each in _NOISE_RATIOS[1:]]
        odds = np.array([residuals.log_likelihood, *noisy])
        share = np.average(_NOISE_RATIOS / (1 + _NOISE_RATIOS), weights=np.exp(odds - odds.max()))
        ratio = float(share / (1 - share))
        fit, residuals = under(ratio)
    by_driver = x.shape[1], len(_SHAPES)
    return Following(
        responses=(fit.slopes.reshape(by_driver) @ _SHAPES).T,
        shares=fit.weights.reshape(by_driver).sum(axis=1),
        closeness=fit.closeness,
        noise_ratio=ratio,
        noise=float(np.sqrt(ratio * residuals.variance)),
        volatility=float(np.sqrt(residuals.variance + np.diff(candidates @ fit.slopes).var())),
    )


def _average_fit(steps: Floats, leads: Floats, gaps: Ints, ratio: float) -> _Fit:
    """Generalised least squares of `steps` on each column of `leads`, under the slope's prior."""
    both = np.column_stack([leads, steps])
    # A drift of ordinary size is all of a steady price's change, and none of a restless one's.
    stiffness = np.var(steps / gaps) / _USUAL_DRIFT**2
    weighted = _solve(both, gaps, ratio, stiffness)[0]
    squares, cross = np.vecdot(both.T, weighted.T), steps @ weighted[:, :-1]
    spread, total = squares[:-1], squares[-1] + _TINY
    moves = spread > _TINY
    if not moves.any():
        return _Fit(np.zeros(len(spread)), np.zeros(len(spread)), 0.0)
    pull = np.maximum(total - cross**2 / (spread + _TINY), _TINY) / len(steps) / _SLOPE_DOUBT**2
    slopes = np.clip((cross + pull * _USUAL_SLOPE) / (spread + pull), 0, _STEEPEST)
    errors = np.maximum(total - 2 * slopes * cross + slopes**2 * spread, _TINY)
    errors = np.where(moves, errors, np.inf)
    weights = (errors.min() / errors) ** (_SHARPNESS * np.sqrt(len(steps)))
    weights /= weights.sum()
    left = np.append(-weights * slopes, 1.0)
    closeness = 1 - (both @ left) @ (weighted @ left) / total
    return _Fit(weights * slopes, weights, float(np.clip(closeness, 0, 1)) if steps.any() else 0.0)


def _residuals(steps: Floats, gaps: Ints, ratio: float) -> _Residuals:
    """Split `steps` into noise, a random walk and a drift."""
    solved, log_determinant = _solve(steps[:, None], gaps, ratio, stiffness=0.0)
    weighted = solved[:, 0]
    variance = max(float(steps @ weighted), _TINY) / len(steps)
    fit = len(steps) * np.log(variance) + log_determinant
    return _Residuals(-ratio * np.diff([0, *weighted, 0]), variance, -fit / 2)


def _solve(columns: Floats, gaps: Ints, ratio: float, stiffness: float) -> tuple[Floats, float]:
    """Divide by the steps' covariance, and give its log determinant up to a constant.

    It is tridiagonal but for the drift, whose prior counts as `stiffness` months without any.
    """
    beside = np.full(max(len(gaps) - 1, 1), -ratio)
    pivots, _, solved, _ = dptsv(gaps + 2.0 * ratio, beside, np.column_stack([columns, gaps]))
    cross = gaps @ solved
    precision = cross[-1] + stiffness
    without_drift = solved[:, :-1] - np.outer(solved[:, -1], cross[:-1] / precision)
    return without_drift, float(np.log(pivots).sum() + np.log(precision))


def _lagged(x: Floats) -> Floats:
    """Shape (n, k, LAGS), oldest first. Before its first row, `x` counts as unchanged."""
    return sliding_window_view(np.vstack([x[:1].repeat(LAGS - 1, axis=0), x]), LAGS, axis=0)


def _rows(observed: Mask) -> Ints:
    """The months with a price. The first counts too, so that there is always a step."""
    return np.flatnonzero(np.append(True, observed[1:]))
