"""Weights for one origin, learnt from the members' out-of-sample errors."""

import numpy as np

from steelcast.arrays import Floats, Mask
from steelcast.combination.grg import grg_weights
from steelcast.combination.wls import wls
from steelcast.sample import HORIZONS
from steelcast.track_record import TrackRecord
from steelcast_schemas.model import ModelSettings

PUBLISHED = "combined"
COMBINATIONS = (
    "grg_constrained",
    "grg_unconstrained",
    "wls_constrained",
    "wls_unconstrained",
    "equal",
    PUBLISHED,
)
_FEWEST_ORIGINS = 24
_RECENCY_HALF_LIFE = 60
_POOLED_HORIZONS = 12


def rolling_weights(record: TrackRecord, present: Mask, settings: ModelSettings) -> Floats:
    """Shape (combinations, members + 1); the last column is a constant, per month ahead."""
    equal = np.append(present / present.sum(), 0.0)
    weights = dict.fromkeys(COMBINATIONS, equal)
    scored = int((~np.isnan(record.outcomes[:, 0])).sum())
    if scored >= _FEWEST_ORIGINS:
        for name, fitted in _fit(record, present).items():
            weights[name] = np.zeros(len(equal))
            weights[name][np.append(present, True)] = fitted
    weights[PUBLISHED] = 0.5 * weights[settings.combination] + 0.5 * equal
    return np.array(list(weights.values()))


def combine(changes: Floats, weights: Floats) -> Floats:
    """Members' changes (24, members) into combinations' changes (24, combinations)."""
    return np.column_stack([np.nan_to_num(changes), HORIZONS]) @ weights.T


def _fit(record: TrackRecord, present: Mask) -> dict[str, Floats]:
    past = record.forecasts[:, :_POOLED_HORIZONS, present]
    outcomes = record.outcomes[:, :_POOLED_HORIZONS]
    rows, columns = np.nonzero(~np.isnan(outcomes) & ~np.isnan(past).all(axis=2))
    ahead = HORIZONS[columns]
    forecasts, actual = past[rows, columns] / ahead[:, None], outcomes[rows, columns] / ahead
    forecasts = np.where(np.isnan(forecasts), np.nanmean(forecasts, axis=1)[:, None], forecasts)
    precision = ahead / record.volatility[rows] ** 2
    precision /= precision.mean()
    recent = precision * 0.5 ** ((len(past) - rows) / _RECENCY_HALF_LIFE)
    fitted = {}
    for kind, constrained in (("constrained", True), ("unconstrained", False)):
        weights = grg_weights(forecasts, actual, constrained=constrained, sample_weight=precision)
        fitted[f"grg_{kind}"] = np.append(weights, 0.0)
        regression = wls(forecasts, actual, constrained=constrained, sample_weight=recent)
        fitted[f"wls_{kind}"] = np.append(regression.weights, regression.constant)
    return fitted
