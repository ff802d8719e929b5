"""The transfer function member. The estimator is `steelcast.transfer`."""

from dataclasses import dataclass

import numpy as np

from steelcast.arrays import Floats
from steelcast.models.member import Member
from steelcast.sample import Sample
from steelcast.transfer.fit import TransferFit, fit_transfer
from steelcast.transfer.search import search_transfer
from steelcast_schemas.transfer import TransferSettings

# A driver's value in the month being forecast is unknown, so only earlier ones can help.
_SEARCH = TransferSettings(min_delay=1)
_FORMS = 1
_SPAN = 360


@dataclass(frozen=True)
class ArimaTfFit:
    fits: list[TransferFit]

    def forecast(self, sample: Sample, driver_paths: Floats) -> Floats:
        y, x = _data(sample)
        return np.mean([fit.forecast(driver_paths, y, x) for fit in self.fits], axis=0) - y[-1]


class ArimaTf(Member):
    """Orders, delays and drivers are chosen each January; coefficients are refitted monthly."""

    name = "arima_tf"
    uses_drivers = True
    min_months = 24
    tune_every = 12

    def tune(self, sample: Sample, seed: int) -> list[TransferFit]:
        names = [str(column) for column in range(sample.x.shape[1])]
        return [found.fit for found in search_transfer(*_data(sample), names, _SEARCH, _FORMS)]

    def fit(self, sample: Sample, tuning: list[TransferFit]) -> ArimaTfFit:
        y, x = _data(sample)
        return ArimaTfFit([fit_transfer(y, x, start.specification, start) for start in tuning])


def _data(sample: Sample) -> tuple[Floats, Floats]:
    return sample.y[-len(sample.x) :][-_SPAN:], sample.x[-_SPAN:]
