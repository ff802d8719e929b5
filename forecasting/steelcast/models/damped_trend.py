"""The damped trend member. The estimator is `steelcast.smoothing`."""

from dataclasses import dataclass
from typing import Literal

from steelcast.arrays import Floats
from steelcast.models.member import Member
from steelcast.models.priors import PRIORS
from steelcast.sample import HORIZONS, Sample
from steelcast.smoothing.fit import DampedFit, fit_damped_trend


@dataclass(frozen=True)
class DampedTrendFit:
    fit: DampedFit

    def forecast(self, sample: Sample, driver_paths: Floats) -> Floats:
        return self.fit.forecast(len(HORIZONS)) - float(sample.y[-1])


@dataclass(frozen=True, kw_only=True)
class DampedTrend(Member):
    name = "damped_trend"
    standing = PRIORS[name]

    initial: Literal["local", "global"] = "global"
    """The first level and slope are a line through the first five months, or through all."""

    def fit(self, sample: Sample, tuning: None) -> DampedTrendFit:
        return DampedTrendFit(fit_damped_trend(sample.y, initial=self.initial))
