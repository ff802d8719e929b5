"""Intervals from a model's own past errors, scaled by the volatility of their day and of today.

Ten years of overlapping errors hold few independent ones. So each horizon's conformal quantile is
averaged with its neighbours', and shrunk: the 80% one towards a figure that is typical of metal
prices and is widened while there are few errors, and the 95% one, which a single boom can fill,
towards a typical multiple of the 80% one.
"""

import numpy as np

from steelcast.arrays import Floats
from steelcast.engine.track_record import TrackRecord
from steelcast.sample import HORIZONS

_LEVELS = np.array([0.80, 0.95])
_TYPICAL_INNER = 1.17
_TYPICAL_OUTER_OVER_INNER = 1.9
# The number of errors at which each quantile is half believed.
_HALF_BELIEVED = np.array([120, 480])
# The log of a quantile of n errors is wrong by at most this over the root of n. Shrinking stops
# there, so that a model far better or worse than is typical gets the intervals that it has earned.
_DOUBT = 3.0
_NARROWEST = 0.1
_CAUTION = 0.6
_CAUTION_HALVES_AT = 12
# The first move of a long-frozen price is a huge multiple of its volatility, and says no more
# about the next one than a merely large multiple would.
_LARGEST_ERROR = 5.0
_NEIGHBOURS = np.exp(-0.5 * np.log(HORIZONS[:, None] / HORIZONS) ** 2) / HORIZONS


def half_widths(record: TrackRecord, scale: Floats) -> Floats:
    """Shape (2, 24, models): half the 80% and the 95% interval, on the model's scale."""
    errors = np.abs(record.forecasts - record.outcomes[..., None]) / record.scales[..., None]
    errors = np.sort(errors, axis=0)
    counts = np.count_nonzero(~np.isnan(errors), axis=0)
    ranks = np.minimum(np.ceil((counts + 1) * _LEVELS[:, None, None]).astype(int), counts)
    quantiles = np.nan_to_num(np.take_along_axis(errors, ranks - 1, axis=0))
    quantiles = np.minimum(quantiles, _LARGEST_ERROR)
    pooled = _NEIGHBOURS @ (quantiles * counts) / np.maximum(_NEIGHBOURS @ counts, 1e-9)
    seen = counts.max(axis=0)
    trust = seen / (seen + _HALF_BELIEVED[:, None])
    typical = _TYPICAL_INNER * (1 + _CAUTION * 0.5 ** (seen / _CAUTION_HALVES_AT))
    own = np.where(seen > 0, np.maximum(pooled[0], _NARROWEST * typical), typical)
    doubt = np.exp(_DOUBT / np.sqrt(seen + 1))
    inner = np.clip(typical + trust[0] * (own - typical), own / doubt, own * doubt)
    outer = _TYPICAL_OUTER_OVER_INNER * inner
    outer = outer + trust[1] * (pooled[1] - outer)
    return np.array([inner, outer]) * scale[:, None]
