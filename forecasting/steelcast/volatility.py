"""How much a price has been moving lately."""

from functools import cache

import numpy as np

from steelcast.arrays import Floats
from steelcast.sample import LONGEST

_HALF_LIFE = 6
_LONG_RUN_HALF_LIFE = 60
_LONG_RUN_SHARE = 0.4
# Keeps a price that has never moved from dividing by zero.
_FLOOR = 1e-9


def volatility(series: Floats) -> Floats:
    """For each month, the typical absolute monthly change: recent, pulled towards the long run."""
    moves = np.abs(np.diff(series, axis=0))
    recent, long_run = smoothed(moves, _HALF_LIFE), smoothed(moves, _LONG_RUN_HALF_LIFE)
    typical = (1 - _LONG_RUN_SHARE) * recent + _LONG_RUN_SHARE * long_run
    return np.concatenate([typical[:1], typical]) + _FLOOR


def smoothed(series: Floats, half_life: float) -> Floats:
    """For each month, the exponentially weighted mean of the months up to it."""
    return _smoother(half_life)[: len(series), : len(series)] @ series


@cache
def _smoother(half_life: float) -> Floats:
    age = np.subtract.outer(np.arange(LONGEST), np.arange(LONGEST))
    weights = np.tril(0.5 ** (np.abs(age) / half_life))
    return weights / weights.sum(axis=1, keepdims=True)
