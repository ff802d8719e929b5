"""The damped trend member. The estimator is `steelcast.smoothing`."""

from dataclasses import dataclass

from steelcast.arrays import Floats
from steelcast.models.member import Member
from steelcast.sample import HORIZONS, Sample
from steelcast.smoothing.fit import DampedFit, fit_damped_trend


@dataclass(frozen=True)
class DampedTrendFit:
    fit: DampedFit

    def forecast(self, sample: Sample, driver_paths: Floats) -> Floats:
        return self.fit.forecast(len(HORIZONS)) - float(sample.y[-1])


class DampedTrend(Member):
    name = "damped_trend"
    standing = (0.1, 0.1)

    def fit(self, sample: Sample, tuning: None) -> DampedTrendFit:
        return DampedTrendFit(fit_damped_trend(sample.y, initial="global"))
