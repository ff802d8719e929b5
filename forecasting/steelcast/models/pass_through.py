"""Cost pass-through: the price's level on its drivers' earlier levels, with AR(2) errors.

    y[t] = c + b . x[t - delay] + u[t],    u[t] = r1 u[t-1] + r2 u[t-2] + e[t]

A price above its costs falls back as u decays. Picking one delay or one span of history is
fragile, so the fits for several of each are averaged.
"""

from dataclasses import dataclass

import numpy as np

from steelcast.arrays import Floats
from steelcast.models.market import Market, market_of
from steelcast.models.member import Member
from steelcast.sample import HORIZONS, Sample

_DELAYS = np.array([1, 2, 3])
_SPANS = (120, 180, 360)
_PRIOR = 1.0
_ROUNDS = 2
_MOST_PERSISTENT = 0.99


@dataclass(frozen=True, eq=False)
class PassThroughFit:
    market: Market
    slopes: Floats
    """Shape (spans, delays, drivers + 1); the last is the constant."""
    persistence: Floats
    """Shape (spans, delays, 2)."""

    def forecast(self, sample: Sample, driver_paths: Floats) -> Floats:
        past = self.market.past(sample)
        future = past[-1, 1:] + self.market.departures(sample, driver_paths)
        costs = _delayed(np.vstack([past[-2 - _DELAYS.max() :, 1:], future]))
        explained = np.matvec(costs, self.slopes)
        gaps = list(np.moveaxis(past[-2:, 0] - explained[..., :2], -1, 0))
        last, before = np.moveaxis(self.persistence, -1, 0)
        for _ in HORIZONS:
            gaps.append(last * gaps[-1] + before * gaps[-2])
        levels = explained.mean(axis=(0, 1)) + np.mean(gaps, axis=(1, 2))
        return self.market.complete(sample, levels[2:] - past[-1, 0])


class PassThrough(Member):
    name = "pass_through"
    standing = (3.2, 0.1)
    uses_drivers = True
    min_months = 36

    def fit(self, sample: Sample, tuning: None) -> PassThroughFit:
        market = market_of(sample)
        past = market.past(sample)
        penalty = np.diag(np.append((_PRIOR * market.relevance[0, 1:]) ** -2, 1e-9))
        fits = [_fit_span(past[-span:], penalty) for span in _SPANS]
        return PassThroughFit(market, *map(np.array, zip(*fits, strict=True)))


def _fit_span(levels: Floats, penalty: Floats) -> tuple[Floats, Floats]:
    """Cochrane-Orcutt rounds, for every delay at once."""
    price, costs = levels[_DELAYS.max() :, 0], _delayed(levels[:, 1:])
    joint = np.dstack([costs, np.broadcast_to(price, costs.shape[:2])])
    persistence = np.tile([0.9, 0.0], (len(_DELAYS), 1))
    for _ in range(_ROUNDS):
        last, before = persistence.T[..., None, None]
        whitened = joint[:, 2:] - last * joint[:, 1:-1] - before * joint[:, :-2]
        gram = whitened.mT @ whitened
        slopes = np.linalg.solve(gram[:, :-1, :-1] + penalty, gram[:, :-1, -1:])[..., 0]
        gaps = price - np.matvec(costs, slopes)
        lagged = np.stack([gaps[:, 1:-1], gaps[:, :-2]], axis=1)
        gram = lagged @ lagged.mT + 1e-6 * np.eye(2)
        persistence = np.linalg.solve(gram, lagged @ gaps[:, 2:, None])[..., 0]
        persistence[:, 1] = persistence[:, 1].clip(-0.9, 0.4)
        persistence[:, 0] = persistence[:, 0].clip(0, _MOST_PERSISTENT - persistence[:, 1])
    return slopes, persistence


def _delayed(drivers: Floats) -> Floats:
    """Shape (delays, n - longest delay, drivers + 1), with a last column of ones."""
    rows = np.arange(_DELAYS.max(), len(drivers)) - _DELAYS[:, None]
    return np.column_stack([drivers, np.ones(len(drivers))])[rows]
