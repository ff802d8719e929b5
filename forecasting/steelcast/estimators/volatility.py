"""How much a price has been moving."""

from functools import cache

import numpy as np

from steelcast.arrays import Floats

_RECENT_HALF_LIFE = 3
_LONG_RUN_HALF_LIFE = 240
_SIZE_STEP = 120


def volatility(series: Floats, long_run_share: float | Floats = 0.5) -> Floats:
    """For each row of `series` (n, k), the root mean square monthly change up to that month."""
    squares = np.diff(series, axis=0) ** 2
    recent, long_run = smoothed(squares, _RECENT_HALF_LIFE), smoothed(squares, _LONG_RUN_HALF_LIFE)
    variance = recent + long_run_share * (long_run - recent)
    return np.sqrt(np.concatenate([variance[:1], variance]))


def smoothed(series: Floats, half_life: float) -> Floats:
    """For each row, the exponentially weighted mean of the rows up to it."""
    # Sizes come in steps, so that few matrices are ever built.
    size = _SIZE_STEP * (1 + len(series) // _SIZE_STEP)
    return _smoother(half_life, size)[: len(series), : len(series)] @ series


@cache
def _smoother(half_life: float, size: int) -> Floats:
    """Row t holds the weights of an exponentially weighted mean of the months up to t."""
    age = np.subtract.outer(np.arange(size), np.arange(size))
    weights = np.tril(0.5 ** (np.abs(age) / half_life))
    return weights / weights.sum(axis=1, keepdims=True)
