"""Weights for one origin, learnt from the members' out-of-sample errors.

Everything is in changes from the origin's price, pooled over the first twelve horizons and
weighted by the inverse variance that each error was expected to have.
"""

import numpy as np

from steelcast.arrays import Floats
from steelcast.engine.track_record import TrackRecord
from steelcast.estimators.grg import grg_weights
from steelcast.estimators.wls import recency_weights, wls
from steelcast.sample import HORIZONS
from steelcast_schemas.model import Combination

PUBLISHED = "combined"
CONSTANT = "constant"
"""Stands among the members in a table of weights, for an intercept."""
WITH_CONSTANT = "wls_unconstrained"
COMBINATIONS = (
    "grg_constrained",
    "grg_unconstrained",
    "wls_constrained",
    "wls_unconstrained",
    "equal",
    PUBLISHED,
)
_FEWEST_ORIGINS = 24
_POOLED_HORIZONS = 12
_RECENCY_HALF_LIFE = 60
# Fitted weights cut the squared error of n origins by about this over n, through luck alone.
_LUCK = 20
# Even this costs a little accuracy, but without it the choice of combination would rarely matter.
_LEAST_TRUST = 0.05


def rolling_weights(record: TrackRecord, standing: Floats, learnt: Combination) -> Floats:
    """Shape (combinations, members + 1). The last column is a constant for each month ahead.

    `standing` holds the members' weights before any evidence, and 0 for those left out. The
    published weights move from these towards the `learnt` ones as far as the record warrants.
    """
    present = standing > 0
    equal, prior = present / present.sum(), standing / standing.sum()
    weights = np.zeros((len(COMBINATIONS), len(standing) + 1))
    weights[:-1, :-1], weights[-1, :-1] = equal, prior
    past = record.forecasts[:, :_POOLED_HORIZONS, np.flatnonzero(present)]
    outcomes = record.outcomes[:, :_POOLED_HORIZONS]
    made = ~np.isnan(past)
    rows, columns = np.nonzero(~np.isnan(outcomes) & made.any(axis=2))
    origins = len(np.unique(rows))
    if origins < min(_FEWEST_ORIGINS, len(past)):
        return weights

    # Where a member had no forecast, it is credited with the others' mean: neither merit nor fault.
    past, made, ahead = past[rows, columns], made[rows, columns], HORIZONS[columns]
    others = past.sum(axis=1, where=made) / made.sum(axis=1)
    forecasts = np.where(made, past, others[:, None]) / ahead[:, None]
    actual = outcomes[rows, columns] / ahead
    precision = (ahead / record.scales[rows, columns]) ** 2
    precision /= precision.mean()
    recent = precision * recency_weights((len(outcomes) - rows).astype(float), _RECENCY_HALF_LIFE)
    for row, constrained in enumerate((True, False)):
        grg = grg_weights(forecasts, actual, constrained=constrained, sample_weight=precision)
        regression = wls(forecasts, actual, constrained=constrained, sample_weight=recent)
        weights[row, :-1][present], weights[2 + row, :-1][present] = grg, regression.weights
        weights[2 + row, -1] = regression.constant

    # Slopes that were fitted beside a constant mean nothing without it, so the two move together.
    start, fitted = weights[-1].copy(), weights[COMBINATIONS.index(learnt)]
    before, after = (
        precision @ (actual - forecasts @ w[:-1][present] - w[-1]) ** 2 for w in (start, fitted)
    )
    luck = before * _LUCK / origins
    trust = 1 - luck / (before - after) if before - after > luck else 0.0
    weights[-1] += max(trust, _LEAST_TRUST) * (fitted - start)
    return weights


def combine(changes: Floats, weights: Floats) -> Floats:
    """Members' changes (24, members) into combinations' changes (24, combinations)."""
    return np.column_stack([np.nan_to_num(changes), HORIZONS]) @ weights.T
