"""The random coefficient process that has a given damped trend as its best linear forecast.

Write `A[t] b[t-1] = phi b[t-1] + u[t]`. Then u is white noise, uncorrelated with e, of variance
`phi g2^2 sigma^2`, and with S(B) = 1 + B + ... + B^(m-1):

    (1 - phi B) (1 - B^m) y[t] = theta(B; g1, g2, g3) e[t] + S(B) u[t]

The smoother's errors already contain u, so the process needs smaller gains and a smaller sigma:
those that give this moving average the smoother's autocovariances.
"""

from typing import NamedTuple

import numpy as np

from steelcast.arrays import Floats
from steelcast.smoothing.arima import ArimaForm
from steelcast.smoothing.model import DampedTrend, Variance
from steelcast.smoothing.process import TrendProcess

_FREQUENCIES = np.pi * (np.arange(1024) + 0.5) / 1024  # midpoints miss every unit root


class Match(NamedTuple):
    """`mismatch` is the root mean squared gap between the log spectra; zero if they are equal."""

    process: TrendProcess
    mismatch: float


def match_random_coefficient(
    model: DampedTrend, sigma: float, period: int = 1, variance: Variance = "constant"
) -> Match:
    """The process with the autocovariances of `model`, or the nearest if none has them.

    They are matched through their Fourier transform, in logs, because the slope shows only in
    differences between the autocovariances that are far smaller than they are.
    """
    from scipy.optimize import least_squares

    phi = model.phi
    if model.beta * model.alpha * phi * (1 - phi) == 0:  # no error in the slope is ever dropped
        return Match(TrendProcess(phi, model.gains, sigma, True, variance), 0.0)

    waves = np.exp(1j * np.outer(_FREQUENCIES, np.arange(1, period + 2)))
    restarts = phi * np.abs(waves[:, :period].sum(axis=1)) ** 2

    def spectrum(gains: tuple[float, float, float]) -> Floats:
        # With `@`, BLAS starts threads for this small product, which costs twenty times the work.
        moving_average = np.einsum("fl,l", waves, ArimaForm.of(phi, gains, period).theta)
        return np.abs(1 - moving_average) ** 2

    def as_gains(free: Floats) -> tuple[float, float, float]:
        return free.item(0), abs(free.item(1)), free.item(2) if model.gamma else 0.0

    wanted = spectrum(model.gains)

    def log_ratio(free: Floats) -> Floats:
        return np.asarray(np.log(wanted / (spectrum(as_gains(free)) + restarts * free[1] ** 2)))

    def shape_gap(free: Floats) -> Floats:
        ratio = log_ratio(free)
        return np.asarray(ratio - ratio.mean())

    start = np.array(model.gains if model.gamma else model.gains[:2])
    free = least_squares(shape_gap, start, method="lm", xtol=1e-12, ftol=1e-12).x
    ratio = log_ratio(free)
    shrunk = sigma * float(np.exp(ratio.mean() / 2))
    return Match(TrendProcess(phi, as_gains(free), shrunk, True, variance), float(ratio.std()))
