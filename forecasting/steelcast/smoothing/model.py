"""The damped trend's parameters and state, and the eleven methods that it contains."""

from dataclasses import dataclass
from math import inf
from typing import Literal, NamedTuple

import numpy as np

from steelcast.arrays import Floats
from steelcast_schemas.errors import SteelcastError

Variance = Literal["constant", "relative"]

METHOD_NAMES = {
    1: "Damped trend",
    2: "Linear trend",
    3: "SES with damped drift",
    4: "SES with drift",
    5: "SES",
    6: "Random walk with damped drift",
    7: "Random walk with drift",
    8: "Random walk",
    9: "Modified exponential trend",
    10: "Straight line",
    11: "Simple average",
}


class State(NamedTuple):
    """`season` has one additive term a period, beginning with the next period's."""

    level: float
    slope: float
    season: tuple[float, ...] = (0.0,)


@dataclass(frozen=True)
class DampedTrend:
    """Gardner and McKenzie's damped trend, with e[t] the actual less its one-step forecast:

    y[t] = l[t-1] + phi b[t-1] + s[t-m] + e[t]
    l[t] = l[t-1] + phi b[t-1] + alpha e[t]
    b[t] = phi b[t-1] + alpha beta e[t]
    s[t] = s[t-m] + gamma e[t]
    """

    alpha: float
    beta: float
    phi: float
    gamma: float = 0.0

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not 0 <= value <= 1:
                raise SteelcastError(f"{name} is {value}. Give a value from 0 to 1.")

    @property
    def gains(self) -> tuple[float, float, float]:
        """The share of an error that goes into the level, the slope and the season."""
        return self.alpha, self.alpha * self.beta, self.gamma

    @property
    def method(self) -> int:
        """The number, 1 to 11, of the special case that the parameters on a bound identify."""
        damping = {1.0: 1, 0.0: 2}.get(self.phi, 0)
        if self.alpha * self.beta * self.phi > 0:
            return 1 + damping
        return {1.0: 6, 0.0: 9}.get(self.alpha, 3) + damping

    @property
    def name(self) -> str:
        """The method's name. SES is simple exponential smoothing."""
        return METHOD_NAMES[self.method]

    @property
    def run_length(self) -> float:
        """The further periods that today's slope is expected to last, `phi / (1 - phi)`."""
        return self.phi / (1 - self.phi) if self.phi < 1 else inf

    def forecast(self, state: State, horizon: int) -> Floats:
        """`l + (phi + phi^2 + ... + phi^h) b + s` for h = 1 to `horizon`."""
        damped = np.cumsum(self.phi ** np.arange(1, horizon + 1, dtype=float))
        return np.asarray(state.level + damped * state.slope + np.resize(state.season, horizon))
