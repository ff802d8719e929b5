"""What the network and the trees share: a few scale-free signals in, later changes out.

A few hundred overlapping rows cannot teach a flexible model much. So the drivers are pooled into
one index, outcomes are clipped, the season and drift are left to `Market`, and a rise is taken to
mirror a fall.
"""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from steelcast.arrays import Floats
from steelcast.estimators.volatility import volatility
from steelcast.models.market import Market, market_of
from steelcast.models.member import Member
from steelcast.sample import HORIZONS, Sample

LEADS = np.array([1, 3, 6, 12])
"""The horizons that are learnt. Those between are interpolated, and later ones stay level."""
_WARM_UP = 6
_LARGEST_OUTCOME = 2.0
# A change over h months is measured in units of h to this power, so that all are of a size.
_SPAN_POWER = 0.8


class Predictor(Protocol):
    def predict(self, inputs: Floats) -> Floats:
        """Shape (n, signals) to (n, leads)."""


@dataclass(frozen=True, eq=False)
class LearnerFit:
    market: Market
    predictor: Predictor

    def forecast(self, sample: Sample, driver_paths: Floats) -> Floats:
        signals, unit = _signals(self.market, self.market.past(sample))
        rise, fall = self.predictor.predict(np.array([signals[-1], -signals[-1]]))
        changes = (rise - fall) / 2 * unit[-1] * LEADS**_SPAN_POWER
        return self.market.complete(sample, np.interp(HORIZONS, LEADS, changes))


class Learner(Member):
    """Trained each quarter. In between, the trained model reads the newest signals."""

    uses_drivers = True
    min_months = 48
    tune_every = 3

    @abstractmethod
    def train(self, signals: Floats, outcomes: Floats, seed: int) -> Predictor:
        """`outcomes` is (n, leads), NaN where it is not yet known."""

    def tune(self, sample: Sample, seed: int) -> LearnerFit:
        market = market_of(sample)
        past = market.past(sample)
        signals, unit = _signals(market, past)
        price = np.append(past[:, 0], np.full(LEADS.max(), np.nan))
        later = price[np.arange(len(past))[:, None] + LEADS] - past[:, :1]
        outcomes = later / unit[:, None] / LEADS**_SPAN_POWER
        outcomes = outcomes.clip(-_LARGEST_OUTCOME, _LARGEST_OUTCOME)
        return LearnerFit(market, self.train(signals[_WARM_UP:-1], outcomes[_WARM_UP:-1], seed))

    def fit(self, sample: Sample, tuning: LearnerFit) -> LearnerFit:
        return tuning


def _signals(market: Market, past: Floats) -> tuple[Floats, Floats]:
    """Momentum of the price and of the drivers' index, and the price's volatility."""
    shares = market.relevance[0, 1:] ** 3
    index = past[:, 1:] @ shares / (np.abs(shares).sum() or 1.0)
    pair = np.column_stack([past[:, 0], index])
    noise = np.maximum(volatility(pair), 0.1)
    rows = np.arange(len(pair))
    momentum = [(pair - pair[np.maximum(rows - span, 0)]) / span**_SPAN_POWER for span in (1, 3)]
    return np.hstack([change / noise for change in momentum]), noise[:, 0]
