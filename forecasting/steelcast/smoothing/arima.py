"""The damped trend's reduced form: ARIMA(1,1,2), or ARIMA(1,0,m+1)(0,1,0)[m] with a season."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from steelcast.arrays import Floats, Ints
from steelcast.estimators.polynomials import divide_each, multiply


def moving_average(
    phi: Floats, level_gain: Floats, slope_gain: Floats, season_gain: Floats, period: int
) -> Floats:
    """The coefficients (..., m + 1) of theta(B), for parameters of one shape (...).

    With S(B) = 1 + B + ... + B^(m-1), and g1, g2, g3 the gains of level, slope and season:

        theta(B) = (1 - phi B) (1 - (1 - g3) B^m + g1 B S(B)) + phi g2 B S(B)
    """
    theta = np.empty((*phi.shape, period + 1))
    theta[..., :period] = (phi * (level_gain - slope_gain) - level_gain)[..., None]
    theta[..., 0] += phi * (1 - level_gain)
    theta[..., period - 1] += 1 - season_gain
    theta[..., period] = phi * (level_gain + season_gain - 1)
    return theta


@dataclass(frozen=True)
class ArimaForm:
    """`(1 - phi B) (1 - B^m) y[t] = (1 - t1 B - t2 B^2 - ...) e[t]`, with `theta` = (t1, t2, ...).

    Without a season m is 1, `t1 = 1 + phi - alpha - phi alpha beta` and `t2 = -phi (1 - alpha)`.
    """

    phi: float
    theta: tuple[float, ...]

    @classmethod
    def of(cls, phi: float, gains: tuple[float, float, float], period: int = 1) -> Self:
        """The reduced form of the state space model with these gains."""
        phis, level, slope, season = np.array([phi, *gains], dtype=float)[:, None]
        return cls(phi, tuple(moving_average(phis, level, slope, season, period)[0].tolist()))

    @property
    def ar(self) -> tuple[float, ...]:
        """The whole left side, difference included, with the same signs as `theta`."""
        difference = np.zeros(len(self.theta) + 1)
        difference[[0, -2]] = 1, -1
        return tuple((-multiply(difference, [self.phi])[1:]).tolist())

    def predict(self, values: Floats, errors: Floats) -> Floats:
        """The next value, from past values and errors (time, ...), both with the latest last."""
        recent = slice(None, -len(self.theta) - 1, -1)
        return np.asarray(np.dot(self.ar, values[recent]) - np.dot(self.theta, errors[recent]))

    def forecast(self, values: Floats, errors: Floats, horizon: int) -> Floats:
        """Forecasts (horizon,) from a series and its one-step errors."""
        for _ in range(horizon):
            values, errors = np.append(values, self.predict(values, errors)), np.append(errors, 0)
        return values[len(values) - horizon :]


class ErrorFilter:
    """One-step errors of equally long series y (series, n), for many parameter values at once.

    The reduced form makes the recursion a linear filter. The initial level and season come off
    the data, and the initial slope enters as the differences before the first value.
    """

    def __init__(self, y: Floats, level: Floats, slope: Floats, season: Floats) -> None:
        self.period = period = season.shape[1]
        centred = y - level[:, None] - season[:, np.arange(y.shape[1]) % period]
        self.differences = multiply(centred, [0.0] * (period - 1) + [1.0])
        self.previous = np.zeros(y.shape)
        self.previous[:, 1:] = self.differences[:, :-1]
        self.previous[:, :period] += slope[:, None]

    def errors(self, series: Ints, points: Floats) -> Floats:
        """Errors (s, p, n) of the s chosen series, each at p points (alpha, beta, phi[, gamma])."""
        alpha, beta, phi = points[..., 0], points[..., 1], points[..., 2]
        gamma = points[..., 3] if self.period > 1 else np.zeros(())
        theta = moving_average(phi, alpha, alpha * beta, gamma, self.period)
        left = phi[..., None] * self.previous[series, None]
        np.subtract(self.differences[series, None], left, out=left)
        rows = divide_each(left.reshape(phi.size, -1), theta.reshape(phi.size, -1))
        return rows.reshape(left.shape)
