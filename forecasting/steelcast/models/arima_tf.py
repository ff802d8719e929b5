"""The transfer function member. The estimator is `steelcast.estimators.transfer`."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from pydantic import Field

from steelcast.arrays import Floats
from steelcast.estimators.decomposition import Pattern, find_pattern
from steelcast.estimators.transfer.fit import TransferFit, fit_transfer
from steelcast.estimators.transfer.search import search_transfer
from steelcast.models.member import Member
from steelcast.models.priors import PRIORS
from steelcast.sample import HORIZONS, Sample
from steelcast_schemas.notices import Notice
from steelcast_schemas.transfer import Criterion, TransferSettings

_DROPPED = Notice(
    "drivers_dropped",
    "{member} dropped its drivers: their latest moves would have carried its forecast beyond "
    "anything that the price has done. Check the drivers' newest values.",
    member="",
)
_NONE_CHOSEN = Notice(
    "no_driver_chosen",
    "{member} found no driver that helps it, and uses none.",
    "routine",
    member="",
)


@dataclass(frozen=True)
class ArimaTfFit:
    """A transfer function between the series less their seasons."""

    seasons: Pattern
    fit: TransferFit
    notices: tuple[Notice, ...] = ()

    def forecast(self, sample: Sample, driver_paths: Floats) -> Floats:
        y, x = _adjusted(sample, self.seasons)
        season = self.seasons.relative_to(sample.origin, HORIZONS)
        future = x[-1] + driver_paths - sample.driver_paths + sample.beyond(season[:, 1:])
        return self.fit.forecast(future, y, x) - float(y[-1]) + season[:, 0]


@dataclass(frozen=True, kw_only=True)
class ArimaTf(Member):
    """Orders, delays and drivers are chosen each January; coefficients are refitted monthly."""

    name = "arima_tf"
    standing = PRIORS[name]
    uses_drivers = True
    min_months = 24
    tune_every = 12

    max_delay: Annotated[int, Field(ge=1, le=12)] = 6
    """The longest delay of a driver that the search tries, in months."""
    criterion: Criterion = "bic"
    """What the search minimises."""

    def tune(self, sample: Sample, seed: int) -> ArimaTfFit:
        return self._searched(sample)

    def fit(self, sample: Sample, tuning: ArimaTfFit) -> ArimaTfFit:
        y, x = _adjusted(sample, tuning.seasons)
        refit = ArimaTfFit(tuning.seasons, fit_transfer(y, x, tuning.fit.specification, tuning.fit))
        # A driver's unheard-of move, through a large gain, can carry the forecast far beyond the
        # price's whole range. Such a transfer function was never tested by the data.
        runs_away = np.abs(refit.forecast(sample, sample.driver_paths)).max() > np.ptp(y)
        fit = self._searched(sample, drivers=()) if runs_away else refit
        if fit.fit.specification.inputs or not sample.x.shape[1]:
            return fit
        notice = _DROPPED if refit.fit.specification.inputs else _NONE_CHOSEN
        return replace(fit, notices=(notice.but(member=self.label),))

    def _searched(self, sample: Sample, drivers: tuple[()] | None = None) -> ArimaTfFit:
        # A driver's value in the month being forecast is unknown, so only earlier ones can help.
        # Prices have a unit root; where a search finds none or two, it forecasts much worse.
        settings = TransferSettings.parse(
            {
                "d": 1,
                "min_delay": 1,
                "seasonal": False,
                "drivers": drivers,
                "max_delay": self.max_delay,
                "criterion": self.criterion,
            }
        )
        pattern = find_pattern(sample.series, sample.origin)
        seasons = Pattern(pattern.season, np.zeros_like(pattern.drift))
        names = [str(column) for column in range(sample.x.shape[1])]
        return ArimaTfFit(seasons, search_transfer(*_adjusted(sample, seasons), names, settings))


def _adjusted(sample: Sample, pattern: Pattern) -> tuple[Floats, Floats]:
    series = pattern.removed_from(sample.series, sample.origin)
    return series[:, 0], series[:, 1:]
