"""The two forecasts that any claim of skill must beat."""

import numpy as np

from steelcast.models.member import FixedPath, Member
from steelcast.sample import HORIZONS, Sample


class NoChange(Member):
    name = "no_change"
    standing = (0.2, 0.1)

    def fit(self, sample: Sample, tuning: None) -> FixedPath:
        return FixedPath(np.zeros(len(HORIZONS)))


class RandomWalkDrift(Member):
    """The average monthly change goes on."""

    name = "random_walk_drift"
    standing = (0.1, 4.4)

    def fit(self, sample: Sample, tuning: None) -> FixedPath:
        return FixedPath(HORIZONS * (sample.y[-1] - sample.y[0]) / (len(sample.y) - 1))


NAIVE = (NoChange.name, RandomWalkDrift.name)
