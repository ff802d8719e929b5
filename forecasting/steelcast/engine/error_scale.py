"""How large an error to expect, from how much the price and what it follows have been moving."""

import numpy as np

from steelcast.arrays import Floats
from steelcast.estimators.volatility import volatility
from steelcast.sample import HORIZONS, Sample
from steelcast_schemas.model import Transform

# A calm or a storm fades, so the long run counts for more at a year than at a month.
_LONG_RUN_SHARE = np.interp(np.log(HORIZONS), np.log([1, 12]), [0.2, 0.7])
# Prices have momentum: errors grow faster than a random walk's square root.
_ERROR_GROWTH = 0.66
_UNREST_LIMITS = (0.25, 4.0)
# Even a price that has never moved can, by about this share of itself in a month.
_LEAST_VOLATILITY = 0.002


def error_scale(sample: Sample, transform: Transform) -> Floats:
    """Shape (24,): the unit in which errors from the sample's origin are measured."""
    # Filled months would pass for calm ones, so a gap counts as one step of its own length.
    rows = np.union1d([0], np.flatnonzero(sample.observed))
    steps = np.diff(sample.y[rows]) / np.diff(rows) ** _ERROR_GROWTH
    monthly = volatility(np.append(0, steps).cumsum()[:, None], _LONG_RUN_SHARE)[-1]
    level = 1.0 if transform == "log" else float(abs(sample.y[-1]) or np.abs(sample.y).max() or 1.0)
    # Noise is in every step twice. It is in every error twice too, but does not pile up.
    noise, moves = 2 * sample.following.noise**2, sample.following.volatility**2
    piled = HORIZONS ** (2 * _ERROR_GROWTH)
    unrest = 1 + _LONG_RUN_SHARE * (_unrest(sample) - 1)
    scale = monthly * np.sqrt((moves * unrest * piled + noise) / (moves + noise))
    return np.maximum(scale, _LEAST_VOLATILITY * level * np.sqrt(piled))


def _unrest(sample: Sample) -> float:
    """How much more the followed drivers have moved in all their past than in the target's."""
    if len(sample.whole_x) == len(sample.y):
        return 1.0
    squares = np.diff(sample.following.followed(sample.relative_x())) ** 2
    whole, lately = squares.mean(), squares[1 - len(sample.y) :].mean()
    return float(np.clip(np.sqrt(whole / lately), *_UNREST_LIMITS)) if lately else 1.0
