"""The best damped trend parameters in the closed unit box, for a batch of equally long series."""

from functools import cache
from itertools import product

import numpy as np

from steelcast.arrays import Floats, Ints
from steelcast.smoothing.arima import ErrorFilter
from steelcast.smoothing.model import Variance
from steelcast.smoothing.newton import minimise

# The surface has several minima, told apart mostly by phi and by whether beta is zero. Newton's
# method starts from the best grid point of each of these regions: (betas, phis).
_REGIONS = (
    ((0.0,), (0.0, 1.0, 0.5, 0.8, 0.92, 0.98)),
    ((0.3, 1.0), (0.15, 0.4, 0.65)),
    ((0.05, 0.2, 0.8), (0.87, 0.98)),
)
_ALPHAS = (0.0, 0.05, 0.2, 0.45, 0.75, 1.0)
_GAMMAS = (0.0, 0.3)
_SNAP = 0.001
_BLOCK = 2**15  # values filtered in one call, few enough to stay in the processor's cache


def best_parameters(y: Floats, errors: ErrorFilter, variance: Variance) -> Floats:
    """Alpha, beta, phi and, with a season, gamma for each row of y: (series, 3 or 4)."""
    loss = _Loss(y, errors, variance)
    grid = _grid(seasonal=errors.period > 1)
    regions, _, k = grid.shape
    series = np.arange(len(y))
    everywhere = np.broadcast_to(grid.reshape(-1, k), (len(y), grid.size // k, k))
    on_grid = loss(series, everywhere).reshape(len(y), regions, -1)
    points, values = minimise(
        lambda problems, at: loss(problems // regions, at),
        grid[np.arange(regions), on_grid.argmin(axis=2)].reshape(-1, k),
        on_grid.min(axis=2).ravel(),
    )
    # In a tie the first point wins, which the grid's order makes the simplest method.
    winner = values.reshape(-1, regions).round(9).argmin(axis=1)
    best: Floats = points.reshape(-1, regions, k)[series, winner]
    best[best < _SNAP], best[best > 1 - _SNAP] = 0, 1
    best[(best[:, 0] == 0) | (best[:, 2] == 0), 1] = 0  # beta then has no effect
    return best


@cache
def _grid(seasonal: bool) -> Floats:
    """(regions, points, parameters)"""
    gammas = [_GAMMAS] if seasonal else []
    return np.array([list(product(_ALPHAS, betas, phis, *gammas)) for betas, phis in _REGIONS])


class _Loss:
    """The log mean squared error, which is minus the Gaussian log likelihood up to constants.

    With relative errors e / mu, the likelihood also holds the mean of 2 log mu.
    """

    def __init__(self, y: Floats, errors: ErrorFilter, variance: Variance) -> None:
        self.y, self.filter, self.relative = y, errors, variance == "relative"
        size = np.ones(len(y)) if self.relative else np.abs(y).max(axis=1)
        # Errors below this are rounding, and must not make one exact fit beat another.
        self.least = y.shape[1] * np.maximum(1e-11 * size, 1e-150) ** 2

    def __call__(self, series: Ints, points: Floats) -> Floats:
        values = np.empty(points.shape[:2])
        across = max(_BLOCK // self.y.shape[1], 1)
        down = max(across // points.shape[1], 1)
        with np.errstate(all="ignore"):  # part of the seasonal box is explosive
            for i, j in product(range(0, len(series), down), range(0, points.shape[1], across)):
                block = slice(i, i + down), slice(j, j + across)
                values[block] = self._block(series[block[0]], points[block])
        return np.where(np.isnan(values), np.inf, values)

    def _block(self, series: Ints, points: Floats) -> Floats:
        errors = self.filter.errors(series, points)
        spread = 0.0
        if self.relative:
            means = self.y[series, None] - errors
            errors, spread = errors / means, 2 * np.log(np.abs(means)).mean(axis=2)
        squares = np.einsum("spn,spn->sp", errors, errors)
        return np.asarray(np.log(np.maximum(squares, self.least[series, None])) + spread)
