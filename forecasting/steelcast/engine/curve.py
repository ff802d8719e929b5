"""A forward curve as a forecast of the target: by its prices if it is the target's own, and
otherwise by its changes, as the target has followed them."""

from dataclasses import dataclass

import numpy as np

from steelcast.arrays import Floats
from steelcast.data.head_start import Strip
from steelcast.data.snapshot import Snapshot
from steelcast.estimators.following import fit_following
from steelcast.sample import HORIZONS, Sample, moved, to_model_scale
from steelcast_schemas.model import Transform
from steelcast_schemas.notices import Notice

# The curve is the target's own if their prices were this close in the months compared. One day's
# strip can only be held against the latest price, which is further off.
_SAME_OVER_MONTHS, _SAME_ON_A_DAY = 0.025, 0.04
_MONTHS_COMPARED, _FEWEST_COMPARED = 12, 3
_FEWEST_TO_FIT = 12
_USUAL_SLOPE = 0.8

_OWN = Notice("own_curve", "The curve matches this price, and is taken at face value.", "routine")
_RELATED = (
    "The curve's level differs from this price's, so only its changes are used: {slope:.0%} of "
    "each, as the price has followed them."
)
_RELATED_WITHOUT_RECORD = (
    "The curve's level differs from this price's, so only its changes are used: {slope:.0%} of "
    "each, for want of a record."
)


@dataclass(frozen=True, eq=False)
class CurvePath:
    changes: Floats
    """For 24 months, from the origin's price. After its last delivery the curve is flat."""
    own: bool
    notice: Notice


def curve_path(
    strip: Strip,
    snapshot: Snapshot,
    sample: Sample,
    level: float,
    heard: float,
    transform: Transform,
) -> CurvePath:
    """`level` is the target's latest price as a change, of which the share `heard` is believed."""
    listed = np.flatnonzero(~np.isnan(strip.prices))
    ahead = np.interp(HORIZONS - 1, listed, strip.prices[listed])
    nearest = strip.nearest[-len(sample.y) :]
    prices, observed = snapshot.target[-len(nearest) :], snapshot.observed[-len(nearest) :]
    both = np.flatnonzero(observed & ~np.isnan(nearest))
    today = float(moved(prices[-1], np.array(level), transform))
    if len(both) >= _FEWEST_COMPARED:
        recent = both[-_MONTHS_COMPARED:]
        own = np.median(np.abs(prices[recent] / nearest[recent] - 1)) < _SAME_OVER_MONTHS
    else:
        own = abs(today / ahead[0] - 1) < _SAME_ON_A_DAY
    if own:
        # A curve that is some days old has moved with the quote since.
        ahead = ahead * (today / strip.quote if heard and strip.quote and today > 0 else 1)
        return CurvePath(to_model_scale(ahead, transform) - sample.y[-1], True, _OWN)

    # In the target's units, so that a slope of 1 is the same change in percent.
    whole = np.append(nearest, ahead)
    seen = np.flatnonzero(~np.isnan(whole))
    whole = np.interp(np.arange(len(whole)), seen, whole[seen])
    x = to_model_scale(whole * abs(prices[-1]) / whole[len(nearest) - 1], transform)
    if len(both) < _FEWEST_TO_FIT:
        path, slope, words = _USUAL_SLOPE * x, _USUAL_SLOPE, _RELATED_WITHOUT_RECORD
    else:
        months = slice(both[0], len(nearest))
        y = sample.y[-len(nearest) :]
        following = fit_following(y[months], observed[months], x[months, None])
        path, slope, words = following.followed(x[:, None]), following.responses.sum(), _RELATED
    changes = path[len(nearest) :] - path[len(nearest) - 1]
    return CurvePath(changes, False, Notice("related_curve", words, slope=float(slope)))
