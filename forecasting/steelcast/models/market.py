"""The target and its relevant drivers, cleared of season and drift and put on one scale."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np

from steelcast.arrays import Floats, Ints
from steelcast.estimators.decomposition import Pattern, find_pattern
from steelcast.models.news import News, news_of
from steelcast.sample import HORIZONS, Sample

# Joint models cost the fourth power of their size, and gain nothing from a crowd of drivers.
_MOST_DRIVERS = 8
_QUARTER = 3
_LEADS = (0, 2, 4)
# Squared correlations of overlapping quarterly changes reach about this, over n, by chance.
_CHANCE = 9.0
# Spikes and slumps end. Of a price's distance from its mean beyond this many standard deviations,
# this share is expected to close by each horizon: 45% within a year.
ORDINARY_RANGE = 1.5
REVERSION = 0.8 * np.tanh(HORIZONS / 19)


@dataclass(frozen=True, eq=False)
class Market:
    """How to read a sample as columns: the target first, then the drivers in `columns`."""

    columns: Ints
    pattern: Pattern
    scale: Floats
    """Each column's standard deviation of monthly change."""
    relevance: Floats
    """How far column j moves with or ahead of column i, beyond chance: a signed correlation."""
    anchoring: float
    """How much of the reversion applies: a price in a trend has no mean to return to."""
    news: News

    @classmethod
    def of(cls, sample: Sample) -> Self:
        strength = np.abs(relevance(sample.series[:, :1], sample.x)[0])
        columns = np.sort(np.argsort(-strength, kind="stable")[:_MOST_DRIVERS])
        columns = columns[strength[columns] > 0]
        series = sample.series[:, [0, *(columns + 1)]]
        pattern = find_pattern(series, sample.origin)
        scale = step_sizes(series)
        links = relevance(series, series)
        return cls(columns, pattern, scale, links, 1 - sample.trendiness, news_of(sample))

    def past(self, sample: Sample) -> Floats:
        """Shape (n, 1 + drivers)."""
        series = sample.series[:, [0, *(self.columns + 1)]]
        return self.pattern.removed_from(series, sample.origin) / self.scale

    def departures(
        self, sample: Sample, driver_paths: Floats, expected: Floats | float = 0.0
    ) -> Floats:
        """Shape (24, drivers): how far values known ahead, and a scenario, take the drivers from
        the changes that a member `expected`."""
        usual, season = (
            np.zeros(driver_paths.shape),
            self.pattern.relative_to(sample.origin, HORIZONS),
        )
        usual[:, self.columns] = season[:, 1:] + expected * self.scale[1:]
        departures = driver_paths - sample.driver_paths + sample.beyond(usual)
        return departures[:, self.columns] / self.scale[1:]

    def complete(self, sample: Sample, changes: Floats) -> Floats:
        """A member's changes on the model's scale, with season, drift, reversion and news added."""
        price = self.past(sample)[:, 0]
        gap, ordinary = price[-1] - price.mean(), ORDINARY_RANGE * price.std()
        changes = changes - self.anchoring * REVERSION * (gap - np.clip(gap, -ordinary, ordinary))
        season = self.pattern.relative_to(sample.origin, HORIZONS)[:, 0]
        return changes * self.scale[0] + season + self.news.changes(sample)


def step_sizes(series: Floats) -> Floats:
    """Each column's standard deviation of monthly change, and never zero."""
    spread = np.diff(series, axis=0).std(axis=0)
    return np.maximum(spread, 1e-6 * np.abs(series).max(axis=0) + 1e-12)


def relevance(followers: Floats, leaders: Floats) -> Floats:
    follow, lead = _standard_quarterly_changes(followers), _standard_quarterly_changes(leaders)
    count = len(follow)
    by_lead = np.array([follow[months:].T @ lead[: count - months] / count for months in _LEADS])
    best = np.take_along_axis(by_lead, np.abs(by_lead).argmax(axis=0)[None], axis=0)[0]
    return np.sign(best) * np.sqrt(np.maximum(best**2 - _CHANCE / count, 0))


def _standard_quarterly_changes(series: Floats) -> Floats:
    changes = series[_QUARTER:] - series[:-_QUARTER]
    changes = changes - changes.mean(axis=0)
    return changes / (changes.std(axis=0) + 1e-6 * np.abs(series).max(axis=0) + 1e-12)


# Several members ask for the same sample's market in turn.
market_of = lru_cache(maxsize=2)(Market.of)
