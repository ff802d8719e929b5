"""The member that borrows: from the long drivers that the price follows, and from other prices.

The forecast is the price's underlying level plus a few signals, each times a constant. A short
history could not teach those constants, so they were learnt once across many prices, by
`python -m benchmarks.ablation`.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from steelcast.arrays import Floats
from steelcast.estimators.following import FITTED_MONTHS, LAGS, Following
from steelcast.models.member import Member
from steelcast.models.news import News, news_of
from steelcast.models.priors import PRIORS
from steelcast.models.references import References, fit_references
from steelcast.sample import HORIZONS, Sample


class Signals(NamedTuple):
    references: Floats
    """What the drivers' own forecast passes on to the price."""
    ratchet: Floats
    """A list price rises with its costs more readily than it falls with them."""
    reversion: Floats
    """A market price returns towards its mean of the last three years."""
    momentum: Floats
    """A list price that has quickened or slowed in the last year stays so."""


CONSTANTS = {"references": 0.85, "ratchet": 1.0, "reversion": 0.25, "momentum": 0.2}
# A price that moves this much in a month is half a list price and half a market price.
_LIST_PRICE_VOLATILITY = 0.02
_MEAN_MONTHS = 36
_DRIFT_MONTHS = 100
# A monthly drift that is beyond the ordinary by some standard errors is a trend, which has no
# mean to return to. One that has lasted is inflation, and goes on.
_ORDINARY_DRIFT, _DRIFT_DOUBT, _HALF_A_TREND, _LASTING_MONTHS = 0.004, 3.0, 0.001, 30
# What was learnt for one year ahead goes on at half the pace in the second.
_YEARS = np.minimum(HORIZONS / 12, (1 + HORIZONS / 12) / 2)
# The prior weight doubles at this many months, with noise of this share of the monthly variance,
# or for a price that is a list price by this much.
_SHORT_MONTHS, _NOISY, _LISTED = 130, 0.025, 0.4


@dataclass(frozen=True, eq=False)
class BorrowedFit:
    following: Following
    references: References
    units: Floats
    news: News

    def forecast(self, sample: Sample, driver_paths: Floats) -> Floats:
        settled, signals = self.parts(sample, driver_paths)
        shares = settled + np.dot([*CONSTANTS.values()], signals)
        return sample.y_unit * shares + self.news.changes(sample)

    def parts(self, sample: Sample, driver_paths: Floats) -> tuple[Floats, Signals]:
        """The change that takes no constant, and the signals, as shares of the price.

        The former is the end of last month's noise, what has yet to arrive of the drivers' past
        moves and of a scenario's, and the drift.
        """
        y, x = sample.y / sample.y_unit, sample.relative_x(self.units)
        price = self.following.underlying(y, sample.observed, x)
        arriving = self._passed_on(x, np.zeros(driver_paths.shape))
        moves = self.references.changes(x, sample.origin)
        expected = self._passed_on(x, moves + sample.beyond(moves * self.units) / self.units)
        supposed = self._passed_on(x, (driver_paths - sample.driver_paths) / self.units)

        months, listed = len(y) - 1, _listed(self.following)
        drift, fitted = (price[-1] - price[0]) / months, min(len(y), FITTED_MONTHS)
        followed = self.following.followed(x[-fitted - LAGS :])[-fitted:]
        explained = np.diff(followed).mean()
        doubt = _DRIFT_DOUBT * self.following.volatility / np.sqrt(months)
        stable = 1 / (1 + (max(abs(drift) - _ORDINARY_DRIFT - doubt, 0) / _HALF_A_TREND) ** 2)
        inflating = (1 - stable) / (1 + (_LASTING_MONTHS / months) ** 2)
        believed = listed / (1 + (1 - listed) * _DRIFT_MONTHS / months)
        lasting = (believed + (1 - believed) * inflating) * (drift - explained) * HORIZONS
        # The drivers' part of the return to the mean takes as long to arrive as their other moves.
        gaps = x[-min(len(y), _MEAN_MONTHS) :].mean(axis=0) - x[-1]
        rest = (price[-fitted:] - followed)[-_MEAN_MONTHS:]
        returning = self._passed_on(x, np.outer(_YEARS, gaps)) - arriving
        # A price that is tied to its drivers by a formula has no ways of its own.
        own_ways = listed * (1 - self.following.closeness**4)
        return price[-1] - y[-1] + supposed + lasting, Signals(
            references=expected - arriving,
            ratchet=stable * own_ways * np.abs(expected),
            reversion=stable * (1 - listed) * (returning + (rest.mean() - rest[-1]) * _YEARS),
            momentum=own_ways * 12 * (np.diff(price[-13:]).mean() - drift) * _YEARS,
        )

    def _passed_on(self, x: Floats, changes: Floats) -> Floats:
        """The price's change, if the drivers go on from their past `x` by `changes` (24, k)."""
        path = self.following.followed(np.vstack([x[-LAGS:], x[-1] + changes]))
        return path[-len(HORIZONS) :] - path[-len(HORIZONS) - 1]


@dataclass(frozen=True, kw_only=True)
class Borrowed(Member):
    name = "borrowed"
    standing = PRIORS[name]
    uses_drivers = True

    def fit(self, sample: Sample, tuning: None) -> BorrowedFit:
        return BorrowedFit(
            sample.following, fit_references(sample), sample.x_units, news_of(sample)
        )

    def prior_weight(self, sample: Sample) -> float:
        """More where the other members do badly: on short, noisy and list prices."""
        noise = (sample.following.noise / sample.following.volatility) ** 2
        brevity = (_SHORT_MONTHS / len(sample.y)) ** 3
        listed = (_listed(sample.following) / _LISTED) ** 3
        return super().prior_weight(sample) * (1 + brevity + noise / _NOISY + listed)


def _listed(following: Following) -> float:
    """1 for a list price, which moves little, and 0 for a market price."""
    return 1 / (1 + (following.volatility / _LIST_PRICE_VOLATILITY) ** 2)
