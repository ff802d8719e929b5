"""A vector error correction model under a Minnesota prior.

    dz[t+1] = A0 dz[t] + A1 dz[t-1] + P (z[t] - mean z) + e[t+1]

z holds the target and its drivers, so the drivers are forecast too. The prior shrinks every
coefficient towards a random walk, and a driver's the harder the less it moves with the series
being explained. Fits to several spans of history are averaged.
"""

from dataclasses import dataclass

import numpy as np
from pydantic import NonNegativeFloat

from steelcast.arrays import Floats
from steelcast.estimators.volatility import volatility
from steelcast.models.market import Market, market_of
from steelcast.models.member import Member, Spans
from steelcast.models.priors import PRIORS
from steelcast.sample import HORIZONS, Sample

# Prior standard deviations for the last change, the one before it, and the level: a series' own,
# and another's that is perfectly correlated with it.
_OWN_PRIOR = np.array([0.25, 0.15, 0.008])
_CROSS_PRIOR = np.array([0.5, 0.25, 0.008])
_SAME_MONTH_PRIOR = 0.3


@dataclass(frozen=True, eq=False)
class System:
    """The fitted equations of k series. The first is the one that a scenario asks about."""

    coefficients: Floats
    """Shape (spans, k, 3k): for each equation, A0, A1 and P side by side."""
    means: Floats
    same_month: Floats
    """Shape (spans, k - 1): how the target answers a driver's surprise within the month."""

    def changes(self, past: Floats) -> Floats:
        """Shape (24, k): where each series goes from the end of `past`."""
        k = past.shape[1]
        state = _states(past[-3:] - self.means[:, None])[:, -1, :, None]
        change, step = self.coefficients, np.zeros((len(self.means), 3 * k, 3 * k))
        step[:, :k], step[:, k : 2 * k, :k] = change, np.eye(k)
        step[:, 2 * k :] = change + np.eye(k, 3 * k, 2 * k)
        states = [state]
        for _ in HORIZONS:
            states.append(step @ states[-1])
        levels = np.array(states)[:, :, 2 * k :, 0].mean(axis=1)
        return levels[1:] - levels[0]

    def response(self, departures: Floats) -> Floats:
        """The target's answer when the drivers are made to depart from their baseline."""
        if not departures.any():
            return np.zeros(len(HORIZONS))
        levels = np.zeros((len(self.means), 3 + len(HORIZONS), 1 + departures.shape[1]))
        levels[:, 3:, 1:] = departures
        for now in 2 + HORIZONS:
            expected = np.matvec(self.coefficients, _states(levels[:, now - 3 : now])[:, -1])
            surprise = levels[:, now, 1:] - levels[:, now - 1, 1:] - expected[:, 1:]
            change = expected[:, 0] + np.vecdot(self.same_month, surprise)
            levels[:, now, 0] = levels[:, now - 1, 0] + change
        return levels[:, 3:, 0].mean(axis=0)


@dataclass(frozen=True, eq=False)
class ErrorCorrectionFit:
    market: Market
    system: System

    def forecast(self, sample: Sample, driver_paths: Floats) -> Floats:
        changes = self.system.changes(self.market.past(sample))
        response = self.system.response(
            self.market.departures(sample, driver_paths, changes[:, 1:])
        )
        return self.market.complete(sample, changes[:, 0] + response)


@dataclass(frozen=True, kw_only=True)
class ErrorCorrection(Member):
    name = "error_correction"
    standing = PRIORS[name]
    uses_drivers = True
    min_months = 18

    spans: Spans = (80, 120, 180)
    own_freedom: NonNegativeFloat = 1.0
    """Multiplies the prior's deviations for a series' own past. At 0 that past is ignored."""
    cross_freedom: NonNegativeFloat = 1.0
    """The same for the other series' past."""

    def fit(self, sample: Sample, tuning: None) -> ErrorCorrectionFit:
        market = market_of(sample)
        freedoms = self.own_freedom, self.cross_freedom
        system = fit_system(market.past(sample), market.relevance, self.spans, *freedoms)
        return ErrorCorrectionFit(market, system)


def fit_system(
    past: Floats,
    relevance: Floats,
    spans: Spans,
    own_freedom: float = 1.0,
    cross_freedom: float = 1.0,
) -> System:
    """`past` is (n, k), in units of each series' monthly change."""
    closeness = np.abs(relevance) * (1 - np.eye(past.shape[1]))
    noise = volatility(past)
    priors = own_freedom * _OWN_PRIOR, cross_freedom * _CROSS_PRIOR
    fits = [_fit_span(past[-span:], noise[-span:], closeness, *priors) for span in spans]
    return System(*map(np.array, zip(*fits, strict=True)))


def _fit_span(
    levels: Floats, noise: Floats, closeness: Floats, own_prior: Floats, cross_prior: Floats
) -> tuple[Floats, Floats, Floats]:
    mean, changes = levels.mean(axis=0), np.diff(levels, axis=0)
    spread = np.maximum(changes.std(axis=0), 0.1)
    states, outcomes = _states(levels - mean)[:-1], changes[2:]
    own, cross = np.eye(len(mean)), closeness * spread[:, None] / spread
    prior = (own_prior[:, None] * own[:, None] + cross_prior[:, None] * cross[:, None]).reshape(
        len(mean), -1
    )
    weights = 1 / np.maximum(noise[2:-1], 0.1 * spread)
    weights /= weights.mean(axis=0) * spread**2
    coefficients = _posterior(states, outcomes, weights, prior)
    errors = outcomes - states @ coefficients.T
    prior = _SAME_MONTH_PRIOR * closeness[:1, 1:] * spread[0] / spread[1:]
    return coefficients, mean, _posterior(errors[:, 1:], errors[:, :1], weights[:, :1], prior)[0]


def _posterior(inputs: Floats, outcomes: Floats, precision: Floats, prior: Floats) -> Floats:
    """For each column of `outcomes`, the coefficients under normal priors of these deviations."""
    scaled = inputs * prior[:, None]
    weighted = scaled.mT * precision.T[:, None]
    gram = weighted @ scaled + np.eye(inputs.shape[1])
    return prior * np.linalg.solve(gram, weighted @ outcomes.T[..., None])[..., 0]


def _states(levels: Floats) -> Floats:
    """For each month from the third: its change, the change before, and its level."""
    changes = np.diff(levels, axis=-2)
    return np.concatenate([changes[..., 1:, :], changes[..., :-1, :], levels[..., 2:, :]], axis=-1)
