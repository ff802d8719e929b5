"""Cost pass-through: the price's level on its drivers' earlier levels, with AR(2) errors.

    y[t] = c + b . x[t - delay] + u[t],    u[t] = r1 u[t-1] + r2 u[t-2] + e[t]

A price above its costs falls back as u decays. Picking one delay or one span of history is
fragile, so the fits for several of each are averaged.
"""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from steelcast.arrays import Floats, Ints
from steelcast.models.market import Market, market_of
from steelcast.models.member import Member, Spans
from steelcast.models.priors import PRIORS
from steelcast.sample import HORIZONS, Sample

_MOST_PERSISTENT = 0.99


@dataclass(frozen=True, eq=False)
class PassThroughFit:
    market: Market
    delays: Ints
    slopes: Floats
    """Shape (spans, delays, drivers + 1); the last is the constant."""
    persistence: Floats
    """Shape (spans, delays, 2)."""

    def forecast(self, sample: Sample, driver_paths: Floats) -> Floats:
        past = self.market.past(sample)
        future = past[-1, 1:] + self.market.departures(sample, driver_paths)
        costs = _delayed(np.vstack([past[-2 - self.delays.max() :, 1:], future]), self.delays)
        explained = np.matvec(costs, self.slopes)
        gaps = list(np.moveaxis(past[-2:, 0] - explained[..., :2], -1, 0))
        last, before = np.moveaxis(self.persistence, -1, 0)
        for _ in HORIZONS:
            gaps.append(last * gaps[-1] + before * gaps[-2])
        levels = explained.mean(axis=(0, 1)) + np.mean(gaps, axis=(1, 2))
        return self.market.complete(sample, levels[2:] - past[-1, 0])


@dataclass(frozen=True, kw_only=True)
class PassThrough(Member):
    name = "pass_through"
    standing = PRIORS[name]
    uses_drivers = True
    min_months = 36

    spans: Spans = (120, 180, 360)
    max_delay: Annotated[int, Field(ge=1, le=6)] = 3
    """Costs reach the price after one month, two, and so on up to this."""
    freedom: PositiveFloat = 1.0
    """The prior deviation of the slope on a driver that moves exactly as the price does."""
    rounds: PositiveInt = 2
    """Of Cochrane and Orcutt's alternation between the slopes and the errors' persistence."""

    def fit(self, sample: Sample, tuning: None) -> PassThroughFit:
        market = market_of(sample)
        past = market.past(sample)
        penalty = np.diag(np.append((self.freedom * market.relevance[0, 1:]) ** -2, 1e-9))
        delays = np.arange(1, self.max_delay + 1)
        fits = [_fit_span(past[-span:], penalty, delays, self.rounds) for span in self.spans]
        return PassThroughFit(market, delays, *map(np.array, zip(*fits, strict=True)))


def _fit_span(levels: Floats, penalty: Floats, delays: Ints, rounds: int) -> tuple[Floats, Floats]:
    """Cochrane-Orcutt rounds, for every delay at once."""
    price, costs = levels[delays.max() :, 0], _delayed(levels[:, 1:], delays)
    joint = np.dstack([costs, np.broadcast_to(price, costs.shape[:2])])
    persistence = np.tile([0.9, 0.0], (len(delays), 1))
    for _ in range(rounds):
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


def _delayed(drivers: Floats, delays: Ints) -> Floats:
    """Shape (delays, n - longest delay, drivers + 1), with a last column of ones."""
    rows = np.arange(delays.max(), len(drivers)) - delays[:, None]
    return np.column_stack([drivers, np.ones(len(drivers))])[rows]
