"""The drivers' own forecast, made from all of their past and without the target.

It depends on the drivers alone, so targets that have the same drivers share one fit.
"""

import hashlib
from dataclasses import dataclass

import numpy as np

from steelcast.arrays import Floats, Ints
from steelcast.estimators.decomposition import Pattern, find_pattern, trendiness
from steelcast.models.error_correction import System, fit_system
from steelcast.models.market import ORDINARY_RANGE, REVERSION, relevance, step_sizes
from steelcast.sample import HORIZONS, Sample

# A joint model costs the fourth power of its size.
_MOST_REFERENCES = 12
_SPANS = (240,)
_CROSS_FREEDOM = 0.6
# A forecast refits at up to 360 origins, in order. Fewer would be forgotten before the next target.
_REMEMBERED = 800
_fits: dict[bytes, "_Joint"] = {}


@dataclass(frozen=True, eq=False)
class _Joint:
    pattern: Pattern
    scale: Floats
    system: System
    ordinary: Floats
    """Shape (2, k): the least and the greatest level from which no return is expected."""
    anchoring: Floats

    def changes(self, levels: Floats, origin: int) -> Floats:
        past = self.pattern.removed_from(levels[-3:], origin) / self.scale
        excess = past[-1] - past[-1].clip(*self.ordinary)
        changes = self.system.changes(past) - np.outer(REVERSION, self.anchoring * excess)
        return changes * self.scale + self.pattern.relative_to(origin, HORIZONS)


@dataclass(frozen=True, eq=False)
class References:
    columns: Ints
    joint: _Joint | None

    def changes(self, levels: Floats, origin: int) -> Floats:
        """Shape (24, k). A driver that is too short to be a reference stays where it is."""
        changes = np.zeros((len(HORIZONS), levels.shape[1]))
        if self.joint:
            changes[:, self.columns] = self.joint.changes(levels[:, self.columns], origin)
        return changes


def fit_references(sample: Sample, months_ago: int = 0) -> References:
    """A joint model of the long drivers: if there are too many, of those most closely followed."""
    ranked = np.argsort(-sample.following.shares, kind="stable")
    columns = np.sort(ranked[sample.references[ranked]][:_MOST_REFERENCES])
    if not len(columns):
        return References(columns, None)
    levels = np.ascontiguousarray(sample.relative_x()[: -months_ago or None, columns])
    origin = sample.origin - months_ago
    key = hashlib.sha256(repr((origin, levels.shape)).encode() + levels.tobytes()).digest()
    if (joint := _fits.get(key)) is None:
        if len(_fits) >= _REMEMBERED:
            _fits.clear()
        joint = _fits[key] = _fit_joint(levels, origin)
    return References(columns, joint)


def _fit_joint(levels: Floats, origin: int) -> _Joint:
    pattern, scale = find_pattern(levels, origin), step_sizes(levels)
    past = pattern.removed_from(levels, origin) / scale
    system = fit_system(past, relevance(levels, levels), _SPANS, cross_freedom=_CROSS_FREEDOM)
    # Before a driver began it only repeats its first value, which says nothing of its range.
    begun = np.logical_or.accumulate(levels != levels[0], axis=0)
    begun[-1] = True
    mean, spread = past.mean(axis=0, where=begun), past.std(axis=0, where=begun)
    ordinary = mean + np.outer([-ORDINARY_RANGE, ORDINARY_RANGE], spread)
    return _Joint(pattern, scale, system, ordinary, 1 - trendiness(levels))
