"""The two forecasts that any claim of skill must beat."""

from dataclasses import dataclass

import numpy as np

from steelcast.models.member import FixedPath, Member
from steelcast.models.priors import PRIORS
from steelcast.sample import HORIZONS, Sample

_FEWEST_MOVES = 8


@dataclass(frozen=True, kw_only=True)
class NoChange(Member):
    name = "no_change"
    standing = PRIORS[name]

    def fit(self, sample: Sample, tuning: None) -> FixedPath:
        return FixedPath(np.zeros(len(HORIZONS)))

    def prior_weight(self, sample: Sample) -> float:
        """Nearly all of it for a price that has hardly ever moved: there is nothing to learn."""
        shortfall = max(1 - np.count_nonzero(np.diff(sample.y)) / _FEWEST_MOVES, 0)
        return super().prior_weight(sample) + 1000 * float(shortfall) ** 4


@dataclass(frozen=True, kw_only=True)
class RandomWalkDrift(Member):
    """The average monthly change goes on."""

    name = "random_walk_drift"
    standing = PRIORS[name]

    def fit(self, sample: Sample, tuning: None) -> FixedPath:
        return FixedPath(HORIZONS * (sample.y[-1] - sample.y[0]) / (len(sample.y) - 1))


NAIVE = (NoChange.name, RandomWalkDrift.name)
LATEST_QUOTE, CURVE = OF_THE_DAY = ("latest_quote", "curve")
"""The naive forecasts of someone who has daily prices or a forward curve."""
