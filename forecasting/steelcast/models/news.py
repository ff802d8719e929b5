"""What the drivers' newest surprises add to a forecast, when an early indicator is among them.

Each surprise says little, so a member that weighs the drivers one by one shrinks them all away.
Here they are pooled into one index. Each driver is read at its newest value, however late or early
that is, and its past is shifted likewise, so the index learns with the head start that it has now.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np

from steelcast.arrays import Floats
from steelcast.estimators.volatility import smoothed
from steelcast.sample import HORIZONS, Sample

# The index learns from the price's next quarter. Its effect builds up a month longer, and stays.
_QUARTER = 3
_EFFECT = (np.minimum(HORIZONS, _QUARTER + 1) / _QUARTER) ** 0.7
# Half-lives in months: of a surprise, of the price's own trend, and of what is usual.
_FRESH, _TREND, _USUAL_FOR_PRICE, _USUAL_FOR_DRIVER = 0.5, 4, 12, 60
_LARGEST_SURPRISE, _LARGEST_OUTCOME = 2.5, 6.0
_FEWEST_MONTHS, _MOST_MONTHS = 36, 240
# The squared correlation of n overlapping quarters reaches about this over n by chance.
_CHANCE = 4.0
# The most of the fitted effect that is believed. The members have found some of it already, and a
# strong link they find whole. A list price, which moves less than this in a month, heeds no news.
_BELIEVED, _RESTLESS = 0.8, 0.02
_TINY = 1e-12


@dataclass(frozen=True, eq=False)
class News:
    coefficients: Floats | None = None
    """For the columns of `_signals`: the next quarter's change, in monthly moves of the price."""

    @classmethod
    def of(cls, sample: Sample) -> Self:
        if not _has_indicator(sample) or len(sample.y) < _FEWEST_MONTHS:
            return cls()
        signals, unit = _signals(sample)
        rows = np.flatnonzero(sample.observed[:-_QUARTER] & sample.observed[_QUARTER:])
        rows = rows[-_MOST_MONTHS:]
        if len(rows) < _FEWEST_MONTHS - _QUARTER:
            return cls()
        later = (sample.y[rows + _QUARTER] - sample.y[rows]) / unit[rows]
        both = np.column_stack([signals[rows], later.clip(-_LARGEST_OUTCOME, _LARGEST_OUTCOME)])
        own, rest = np.hsplit(both, [signals.shape[1] - sample.x.shape[1]])
        # Only what the price's own momentum has not yet shown is news.
        shown = np.linalg.lstsq(own, rest)[0]
        surprises, outcome = np.hsplit(rest - own @ shown, [-1])
        sizes = np.linalg.norm(surprises, axis=0) * np.linalg.norm(outcome) + _TINY
        links = outcome[:, 0] @ surprises / sizes
        weights = np.sign(links) * np.sqrt(np.maximum(links**2 - _CHANCE / len(rows), 0))
        index = surprises @ weights
        cross = index @ outcome[:, 0]
        slope = cross / (index @ index + _TINY)
        explained = slope * cross / (np.square(outcome).sum() + _TINY)
        calm = 1 / (1 + (sample.following.volatility / _RESTLESS) ** 2)
        weights *= _BELIEVED * (1 - explained) * (1 - calm) * slope
        return cls(np.append(-shown[:, :-1] @ weights, weights))

    def changes(self, sample: Sample) -> Floats:
        """What to add to a member's 24 changes, on the model's scale."""
        if self.coefficients is None:
            return np.zeros(len(HORIZONS))
        signals, unit = _signals(sample)
        return float(signals[-1] @ self.coefficients * unit[-1]) * _EFFECT


news_of = lru_cache(maxsize=2)(News.of)


def _has_indicator(sample: Sample) -> bool:
    """A driver that is published ahead, or a balance of answers, which swings about zero."""
    signed = (sample.whole_x < 0).any(axis=0) & (sample.whole_x > 0).any(axis=0) & ~sample.logged
    return bool(signed.any() or (sample.leads > 0).any())


# Every member asks for the same sample's signals in turn.
@lru_cache(maxsize=2)
def _signals(sample: Sample) -> tuple[Floats, Floats]:
    """For each month: 1, the price's momentum and the drivers' surprises; and its usual move."""
    steps = np.diff(sample.y, prepend=sample.y[0])
    unit = np.sqrt(smoothed(steps**2, _USUAL_FOR_PRICE)) + 1e-4 * sample.y_unit
    momentum = [smoothed(steps, half_life) / unit for half_life in (_FRESH, _TREND)]
    return np.column_stack([np.ones(len(unit)), *momentum, _surprises(sample)]), unit


def _surprises(sample: Sample) -> Floats:
    """Shape (n, k): how unusual the newest moves that each month would have known were."""
    levels = np.vstack([sample.whole_x, sample.driver_paths[:_QUARTER]])
    steps = np.diff(levels, axis=0, prepend=levels[:1])
    # Before a driver began it only repeats its first value, which says nothing of its moves.
    begun = np.logical_or.accumulate(steps != 0, axis=0)
    seen = smoothed(begun.astype(float), _USUAL_FOR_DRIVER) + _TINY
    fresh = smoothed(steps - smoothed(steps, _USUAL_FOR_DRIVER) / seen, _FRESH)
    usual = np.sqrt(smoothed(fresh**2, _USUAL_FOR_DRIVER) / seen)
    floor = 1e-9 * np.abs(levels).max(axis=0) + _TINY
    surprises = (fresh / (usual + floor)).clip(-_LARGEST_SURPRISE, _LARGEST_SURPRISE)
    months = np.arange(len(sample.whole_x))[-len(sample.y) :, None]
    return np.take_along_axis(surprises, (months + sample.leads.clip(max=_QUARTER)).clip(0), axis=0)
