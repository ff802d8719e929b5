"""Joint price paths whose margins are the published monthly intervals.

A Gaussian copula ties the months together. Its correlations come from the published forecast's
own past errors; each month's distribution passes through that month's forecast and interval ends.
"""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from steelcast.arrays import Floats
from steelcast.engine.combination import PUBLISHED
from steelcast.sample import to_model_scale
from steelcast_schemas.model import ModelSettings

QUANTILES = {"lo95": 0.025, "lo80": 0.1, "forecast": 0.5, "hi80": 0.9, "hi95": 0.975}
PATHS = 10_000
_SCORES = ndtri((np.arange(PATHS) + 0.5) / PATHS)
# Overlapping errors say little, so a random walk's correlations count for this many origins.
_PRIOR_ORIGINS = 24


def joint_paths(
    table: pd.DataFrame, origin: pd.Period, last: pd.Period, settings: ModelSettings
) -> pd.DataFrame:
    """Equally likely paths of `combined` from `origin` to `last`: a row a path, a column a month.

    `table` is a backtest of one target that includes `origin`. Outcomes after it are not used.
    """
    published = table[(table["model"] == PUBLISHED) & (table["month"] <= last)]
    forecast = published[published["origin"] == origin].sort_values("horizon")
    correlation = error_correlation(_known_errors(published, origin, len(forecast), settings))

    draws = np.random.default_rng(settings.seed).standard_normal((PATHS // 2, len(forecast)))
    draws = np.vstack([draws, -draws]) @ np.linalg.cholesky(correlation).T

    # The draws only order each month's quantiles, which leaves no sampling error in the margins.
    values = np.empty_like(draws)
    knots = to_model_scale(forecast[list(QUANTILES)].to_numpy(), settings.transform)
    for month, order in enumerate(draws.T.argsort()):
        values[order, month] = _quantiles(knots[month])
    prices = np.exp(values) if settings.transform == "log" else values
    return pd.DataFrame(prices, columns=pd.PeriodIndex(forecast["month"]))


def error_correlation(errors: Floats) -> Floats:
    """Correlations (H x H) between horizons, from errors (origins x H), perhaps of no origin.

    Errors become normal scores by the rank of their size, so that no single boom decides. They
    are not centred: a lasting bias moves all months together too. The result is shrunk towards
    a random walk's sqrt(min(h, k) / max(h, k)), which also keeps it positive definite.
    """
    origins, horizons = errors.shape
    ranks = np.abs(errors).argsort(axis=0, kind="stable").argsort(axis=0)
    scores = np.sign(errors) * ndtri(0.5 + 0.5 * (ranks + 0.5) / max(origins, 1))
    steps = np.arange(1, horizons + 1)
    random_walk = np.sqrt(np.minimum.outer(steps, steps) / np.maximum.outer(steps, steps))
    moments = scores.T @ scores + _PRIOR_ORIGINS * random_walk
    spread = np.sqrt(np.diag(moments))
    return np.asarray(moments / np.outer(spread, spread))


def _known_errors(
    published: pd.DataFrame, origin: pd.Period, horizons: int, settings: ModelSettings
) -> Floats:
    """Errors of the origins in the window whose every outcome was known at `origin`."""
    months = published["month"]
    known = published[(months > origin - settings.window) & (months <= origin)]
    actual, forecast = to_model_scale(
        known[["actual", "forecast"]].to_numpy().T, settings.transform
    )
    errors = known.assign(error=actual - forecast).pivot(
        index="origin", columns="horizon", values="error"
    )
    return errors.reindex(columns=range(1, horizons + 1)).dropna().to_numpy(dtype=float)


def _quantiles(knots: Floats) -> Floats:
    """A value for each path, rising linearly in normal scores between the knots and beyond them."""
    at = ndtri(np.array(list(QUANTILES.values())))
    piece = np.clip(np.searchsorted(at, _SCORES) - 1, 0, len(at) - 2)
    slopes = np.diff(knots) / np.diff(at)
    return np.asarray(knots[piece] + slopes[piece] * (_SCORES - at[piece]))
