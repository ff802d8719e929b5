"""The random processes whose best linear forecast is the damped trend, and their simulation."""

from collections import deque
from dataclasses import dataclass
from typing import Literal

import numpy as np

from steelcast.arrays import Floats
from steelcast.smoothing.arima import ArimaForm
from steelcast.smoothing.model import State, Variance

Form = Literal["state_space", "arima"]


class Paths:
    """The states of many paths, which advance together."""

    def __init__(self, state: State, count: int) -> None:
        self.level, self.slope = np.full(count, state.level), np.full(count, state.slope)
        self.season = deque(np.full(count, term) for term in state.season)

    def expected(self, kept: Floats | float) -> Floats:
        """The next value without its error, if the share `kept` of the slope survives."""
        return np.asarray(self.level + kept * self.slope + self.season[0])

    def advance(self, kept: Floats | float, gains: tuple[float, ...], errors: Floats) -> None:
        """Move one period on."""
        level_gain, slope_gain, season_gain = gains
        self.level = self.level + kept * self.slope + level_gain * errors
        self.slope = kept * self.slope + slope_gain * errors
        self.season.append(self.season.popleft() + season_gain * errors)


@dataclass(frozen=True)
class TrendProcess:
    """McKenzie and Gardner's single source of error models, with `gains` g1, g2 and g3:

        y[t] = mu[t] + e[t],   mu[t] = l[t-1] + A[t] b[t-1] + s[t-m]
        l[t] = l[t-1] + A[t] b[t-1] + g1 e[t]
        b[t] = A[t] b[t-1] + g2 e[t]
        s[t] = s[t-m] + g3 e[t]

    A[t] is phi, or with a `random_coefficient` an independent draw: 1 with probability phi, else
    0. e[t] is normal with standard deviation sigma, or `sigma mu[t]` if the variance is relative.

    In ARIMA form the adjusted series `y[t] - s[t-m]` follows `ArimaForm` with A[t] for phi: with
    a random coefficient, an ARIMA(0,2,2) step with probability phi and otherwise ARIMA(0,1,1).
    """

    phi: float
    gains: tuple[float, float, float]
    sigma: float
    random_coefficient: bool = False
    variance: Variance = "constant"

    @property
    def regimes(self) -> list[tuple[float, ArimaForm]]:
        """The probability of each ARIMA step that the seasonally adjusted series can take."""
        chances = [(self.phi, 1.0), (1 - self.phi, 0.0)]
        return [
            (chance, ArimaForm.of(kept, (*self.gains[:2], 0.0)))
            for chance, kept in (chances if self.random_coefficient else [(1.0, self.phi)])
        ]

    def simulate(
        self,
        state: State,
        periods: int,
        paths: int = 1,
        *,
        seed: int = 0,
        form: Form = "state_space",
    ) -> Floats:
        """Values (paths, periods) that follow `state`. Both forms give a seed the same paths."""
        run = {"state_space": self.run, "arima": self._run_arima}[form]
        return run(Paths(state, paths), periods, np.random.default_rng(seed))

    def run(self, paths: Paths, periods: int, generator: np.random.Generator) -> Floats:
        """Advance `paths` in state space form, and return their values (paths, periods)."""
        values = np.empty((periods, len(paths.level)))
        for t in range(periods):
            kept = self._draw_coefficients(generator, len(paths.level))
            means = paths.expected(kept)
            errors = self._draw_errors(generator, means)
            values[t] = means + errors
            paths.advance(kept, self.gains, errors)
        return values.T

    def _run_arima(self, start: Paths, periods: int, generator: np.random.Generator) -> Floats:
        count, season = len(start.level), start.season
        # Two values without error, one slope apart, stand for the state.
        adjusted, errors = np.array([start.level - start.slope, start.level]), np.zeros((2, count))
        steps = [step for _, step in self.regimes]
        values = np.empty((periods, count))
        for t in range(periods):
            kept = self._draw_coefficients(generator, count)
            trend = np.select(
                [kept == step.phi for step in steps],
                [step.predict(adjusted, errors) for step in steps],
            )
            error = self._draw_errors(generator, trend + season[0])
            values[t] = trend + season[0] + error
            adjusted, errors = np.array([adjusted[1], trend + error]), np.array([errors[1], error])
            season.append(season.popleft() + self.gains[2] * error)
        return values.T

    def _draw_coefficients(self, generator: np.random.Generator, count: int) -> Floats:
        if self.random_coefficient:
            return (generator.random(count) < self.phi).astype(float)
        return np.full(count, self.phi)

    def _draw_errors(self, generator: np.random.Generator, means: Floats) -> Floats:
        errors = generator.normal(0, self.sigma, len(means))
        return errors * means if self.variance == "relative" else errors
