"""The season and the long-run drift of a series, each kept only as far as the data support it."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from steelcast.arrays import Floats, Ints

_SEASON_MONTHS = 240
_FEWEST_SEASON_MONTHS = 48
_HARMONICS = np.arange(1, 7)
_NEIGHBOURS = np.array([0, -4, -3, -2, -1, 1, 2, 3, 4])
_SEASON_DOUBT = 1.0
_DRIFT_DOUBT = 4.0
_DRIFT_LAGS = 12
_TREND_MONTHS = 120


@dataclass(frozen=True)
class Pattern:
    """What each of k series does by the calendar alone."""

    season: Floats
    """Shape (12, k): the level of each calendar month, January first."""
    drift: Floats
    """Shape (k,): the change per month."""

    def relative_to(self, origin: int, offsets: Ints) -> Floats:
        """Shape (len(offsets), k): the pattern that many months after the origin, less its own."""
        season = self.season[(origin + offsets) % 12] - self.season[origin % 12]
        return season + offsets[:, None] * self.drift

    def removed_from(self, series: Floats, origin: int) -> Floats:
        """`series` (n, k) without the pattern, and unchanged at the origin, where it ends."""
        return series - self.relative_to(origin, np.arange(1 - len(series), 1))


def find_pattern(series: Floats, origin: int) -> Pattern:
    """`series` is (n, k) and ends at the origin."""
    changes = np.diff(series, axis=0)
    mean = changes.mean(axis=0)
    drift = _survives(mean**2, _DRIFT_DOUBT * _variance_of_mean(changes)) * mean
    return Pattern(_season(changes[-_SEASON_MONTHS:], origin), drift)


def _season(changes: Floats, origin: int) -> Floats:
    """Each yearly harmonic, shrunk by the power at the frequencies beside it, which is noise."""
    if len(changes) < _FEWEST_SEASON_MONTHS:
        return np.zeros((12, changes.shape[1]))
    centred = changes - changes.mean(axis=0)
    limit = 2 * centred.std(axis=0)
    centred = centred.clip(-limit, limit)
    waves = _waves(len(changes)) @ (centred - centred.mean(axis=0))
    power = np.abs(waves) ** 2
    kept = _survives(power[:, 0], _SEASON_DOUBT * power[:, 1:].mean(axis=1)) * waves[:, 0]
    kept[-1] /= 2
    months = np.arange(12) - origin % 12
    return (np.exp(2j * np.pi * np.outer(months, _HARMONICS) / 12) @ kept).real.cumsum(axis=0)


@lru_cache(maxsize=2)
def _waves(months: int) -> np.ndarray:
    frequencies = _HARMONICS[:, None] / 12 + _NEIGHBOURS / months
    return np.exp(-2j * np.pi * frequencies[..., None] * np.arange(1 - months, 1)) * 2 / months


def trendiness(series: Floats) -> Floats:
    """0 for a price that wanders, and 1 for one that inflation carries away from its past.

    It rises as the drift goes from one standard error to two, in the whole history and in the
    last ten years alike. `series` is (n,) or (n, k).
    """
    changes = np.diff(series, axis=0).reshape(len(series) - 1, -1)
    whole, lately = (
        np.abs(span.mean(axis=0)) / np.sqrt(_variance_of_mean(span) + 1e-300)
        for span in (changes, changes[-_TREND_MONTHS:])
    )
    return np.clip(np.minimum(whole, lately) - 1, 0, 1).reshape(series.shape[1:])


def _variance_of_mean(changes: Floats) -> Floats:
    """Newey and West's estimate, but no less than if the changes were independent."""
    count = len(changes)
    lags = min(_DRIFT_LAGS, count // 4)
    padding = np.zeros((lags, changes.shape[1]))
    totals = np.concatenate([padding, changes - changes.mean(axis=0), padding]).cumsum(axis=0)
    long_run = ((totals[lags:] - totals[:-lags]) ** 2).sum(axis=0) / lags / count
    return np.maximum(long_run, changes.var(axis=0)) / count


def _survives(signal: Floats, noise: Floats) -> Floats:
    """The positive-part James-Stein factor, `1 - noise / signal`."""
    return 1 - np.divide(noise, signal, out=np.ones_like(signal), where=signal > noise)
