"""The transfer function member. The estimator is `steelcast.estimators.transfer`."""

from dataclasses import dataclass

import numpy as np

from steelcast.arrays import Floats
from steelcast.estimators.decomposition import Pattern, find_pattern
from steelcast.estimators.transfer.fit import TransferFit, fit_transfer
from steelcast.estimators.transfer.search import search_transfer
from steelcast.models.member import Member
from steelcast.sample import HORIZONS, Sample
from steelcast_schemas.transfer import TransferSettings

# A driver's value in the month being forecast is unknown, so only earlier ones can help.
# Prices have a unit root; where a search finds none or two, it forecasts much worse.
_SEARCH = TransferSettings(d=1, min_delay=1, seasonal=False)
_WITHOUT_DRIVERS = _SEARCH.model_copy(update={"drivers": ()})


@dataclass(frozen=True)
class ArimaTfFit:
    """A transfer function between the series less their seasons."""

    seasons: Pattern
    fit: TransferFit

    def forecast(self, sample: Sample, driver_paths: Floats) -> Floats:
        y, x = _adjusted(sample, self.seasons)
        future = x[-1] + driver_paths - sample.driver_paths
        season = self.seasons.relative_to(sample.origin, HORIZONS)[:, 0]
        return self.fit.forecast(future, y, x) - float(y[-1]) + season


class ArimaTf(Member):
    """Orders, delays and drivers are chosen each January; coefficients are refitted monthly."""

    name = "arima_tf"
    standing = (1.2, 0.6)
    uses_drivers = True
    min_months = 24
    tune_every = 12

    def tune(self, sample: Sample, seed: int) -> ArimaTfFit:
        return _searched(sample, _SEARCH)

    def fit(self, sample: Sample, tuning: ArimaTfFit) -> ArimaTfFit:
        y, x = _adjusted(sample, tuning.seasons)
        refit = ArimaTfFit(tuning.seasons, fit_transfer(y, x, tuning.fit.specification, tuning.fit))
        # A driver's unheard-of move, through a large gain, can carry the forecast far beyond the
        # price's whole range. Such a transfer function was never tested by the data.
        runs_away = np.abs(refit.forecast(sample, sample.driver_paths)).max() > np.ptp(y)
        return _searched(sample, _WITHOUT_DRIVERS) if runs_away else refit


def _searched(sample: Sample, settings: TransferSettings) -> ArimaTfFit:
    pattern = find_pattern(sample.series, sample.origin)
    seasons = Pattern(pattern.season, np.zeros_like(pattern.drift))
    names = [str(column) for column in range(sample.x.shape[1])]
    return ArimaTfFit(seasons, search_transfer(*_adjusted(sample, seasons), names, settings))


def _adjusted(sample: Sample, pattern: Pattern) -> tuple[Floats, Floats]:
    series = pattern.removed_from(sample.series, sample.origin)
    return series[:, 0], series[:, 1:]
