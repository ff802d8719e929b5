"""Where an exchange rate goes, and how far it may stray.

Most rates wander, and nothing beats no change. A currency with high inflation slides for years.
So the last few years' drift goes on only as far as a drift has stood out from the noise in the long
run, and never far beyond the last year's, so that it ends when the currency is stabilised.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from steelcast.arrays import Floats
from steelcast_schemas.model import MAX_HORIZON

_AHEAD = np.arange(1, MAX_HORIZON + 1)
_EVIDENCE_HALF_LIFE, _DRIFT_HALF_LIFE, _YEAR_HALF_LIFE = 120, 36, 12
_VOLATILITY_HALF_LIVES = (6, 60)
# A drift of this many standard errors is half believed.
_HALF_BELIEVED = 2.0
_MOST_OVER_LAST_YEAR = 1.5
# Monthly averages of a random walk carry this share of one month's surprise into the next.
_CARRY_OVER = 0.25
_ERROR_GROWTH = 0.63
# Half of the 80% and the 95% range, in monthly surprises. Devaluations make the tails heavy.
_WIDTHS = np.array([1.1, 2.0])
_LEAST_VOLATILITY = 0.001


@dataclass(frozen=True, eq=False)
class RateForecasts:
    """Row t is what was expected in month t, from the months up to it. All is in logs."""

    changes: Floats
    """Shape (n, 24): from that month's rate."""
    half_widths: Floats
    """Shape (n, 2, 24): of the 80% and the 95% range."""

    @classmethod
    def of(cls, rates: Floats) -> Self:
        steps = np.diff(np.log(rates))
        drift = np.append(0, _drift(steps))
        surprises = np.append(0, steps - drift[:-1])
        squares = surprises[1:] ** 2
        variance = np.mean([_mean(squares, one) for one in _VOLATILITY_HALF_LIVES], axis=0)
        volatility = np.sqrt(np.append(0, variance)).clip(_LEAST_VOLATILITY)
        return cls(
            drift[:, None] * _AHEAD + _CARRY_OVER * surprises[:, None],
            volatility[:, None, None] * _WIDTHS[:, None] * _AHEAD**_ERROR_GROWTH,
        )


def _drift(steps: Floats) -> Floats:
    mean = _mean(steps, _EVIDENCE_HALF_LIFE)
    decay = 0.5 ** (np.arange(len(steps)) / _EVIDENCE_HALF_LIFE)
    months = decay.cumsum() ** 2 / (decay**2).cumsum()
    variance = (_mean(steps**2, _EVIDENCE_HALF_LIFE) - mean**2).clip(_LEAST_VOLATILITY**2)
    evidence = ((months - 1) * mean**2 / variance / _HALF_BELIEVED**2) ** 2
    lasting = _mean(steps, _DRIFT_HALF_LIFE) * evidence / (1 + evidence)
    limit = _MOST_OVER_LAST_YEAR * _mean(steps, _YEAR_HALF_LIFE)
    return np.asarray(np.median([0 * mean, lasting, limit], axis=0))


def _mean(values: Floats, half_life: float) -> Floats:
    return pd.Series(values, dtype=float).ewm(halflife=half_life).mean().to_numpy()
