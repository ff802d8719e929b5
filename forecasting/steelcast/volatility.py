"""How much a price has been moving lately."""

import numpy as np

from steelcast.arrays import Floats

_HALF_LIFE = 6
_LONG_RUN_SHARE = 0.4
_LONG_RUN_MONTHS = 120
# Keeps a price that has never moved from dividing by zero.
_FLOOR = 1e-9


def volatility(y: Floats) -> float:
    """The typical absolute monthly change: the recent one, pulled towards the long-run one."""
    moves = np.abs(np.diff(y[-_LONG_RUN_MONTHS:]))
    recent = np.average(moves, weights=0.5 ** (np.arange(len(moves))[::-1] / _HALF_LIFE))
    return max(float((1 - _LONG_RUN_SHARE) * recent + _LONG_RUN_SHARE * moves.mean()), _FLOOR)
