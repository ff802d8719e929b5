"""Intervals from a model's own past errors, scaled by the volatility of their day and of today.

Ten years of overlapping errors hold few independent ones. So each horizon's conformal quantile is
averaged with its neighbours', and shrunk: the 80% one towards a figure that is typical of metal
prices and is widened while there are few errors, and the 95% one, which a single boom can fill,
towards a typical multiple of the 80% one.

Nor do ten years show the shape of the errors, so that comes from many prices. Over a year they
mostly rise further than they fall, and a general rise lifts even a price that has always been calm.
"""

import numpy as np

from steelcast.arrays import Floats
from steelcast.engine.track_record import TrackRecord
from steelcast.sample import HORIZONS
from steelcast_schemas.model import Transform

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
# The lean is nothing at one month, and is whole at twelve.
_LEAN = (np.log(HORIZONS)[:, None] / np.log(12)) ** 1.5
# Ranges reach this share of their half-width downwards, or more if the price's own falls ask it.
_FALL = 0.6
_FALL_LEVEL = np.array([0.9])
# A price with a narrower 80% range than an ordinary one has this much of the gap, in logs, added
# to the top of its ranges.
_CATCHING = 0.35
_ORDINARY = 0.05 * HORIZONS[:, None] ** 0.66


def reaches(record: TrackRecord, scale: Floats, transform: Transform) -> Floats:
    """Shape (24, ends, models): from the forecast to itself, lo80, hi80, lo95 and hi95.

    What is not in logs may be no price, and keeps even ranges.
    """
    inner, outer = half_widths(record, scale)
    inner, lean = np.maximum(inner, 1e-12), _LEAN * (transform == "log")
    (own,), _ = _pooled_quantiles(_overshoots(record), _FALL_LEVEL)
    fall = np.clip(own * scale[:, None] / inner, _FALL**lean, _FALL**-lean)
    rise = np.maximum(_ORDINARY / inner, 1) ** (_CATCHING * lean)
    return np.stack([0 * inner, -fall * inner, rise * inner, -fall * outer, rise * outer], axis=1)


def half_widths(record: TrackRecord, scale: Floats) -> Floats:
    """Shape (2, 24, models): half an even 80% and 95% interval, on the model's scale."""
    pooled, seen = _pooled_quantiles(np.abs(_overshoots(record)), _LEVELS)
    trust = seen / (seen + _HALF_BELIEVED[:, None])
    typical = _TYPICAL_INNER * (1 + _CAUTION * 0.5 ** (seen / _CAUTION_HALVES_AT))
    own = np.where(seen > 0, np.maximum(pooled[0], _NARROWEST * typical), typical)
    doubt = np.exp(_DOUBT / np.sqrt(seen + 1))
    inner = np.clip(typical + trust[0] * (own - typical), own / doubt, own * doubt)
    outer = _TYPICAL_OUTER_OVER_INNER * inner
    outer = outer + trust[1] * (pooled[1] - outer)
    return np.array([inner, outer]) * scale[:, None]


def _overshoots(record: TrackRecord) -> Floats:
    return (record.forecasts - record.outcomes[..., None]) / record.scales[..., None]


def _pooled_quantiles(errors: Floats, levels: Floats) -> tuple[Floats, Floats]:
    """Shape (levels, 24, models), and the number of errors that each model has made."""
    errors = np.sort(errors, axis=0)
    counts = np.count_nonzero(~np.isnan(errors), axis=0)
    ranks = np.minimum(np.ceil((counts + 1) * levels[:, None, None]).astype(int), counts)
    quantiles = np.nan_to_num(np.take_along_axis(errors, ranks - 1, axis=0))
    quantiles = np.minimum(quantiles, _LARGEST_ERROR)
    pooled = _NEIGHBOURS @ (quantiles * counts) / np.maximum(_NEIGHBOURS @ counts, 1e-9)
    return pooled, counts.max(axis=0)
