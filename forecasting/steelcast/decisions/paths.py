"""Joint price paths whose margins are the published monthly intervals.

Each month's distribution passes through that month's forecast and interval ends. A Student t
copula ties the months together: its correlations come from the published forecast's own past
errors, and its tails are as heavy as the intervals'. The paths are then close to elliptical, so
averaging months narrows their range. Heavy-tailed months under a Gaussian copula would each bring
their own outliers, and a quarter could be less certain than any of its months.
"""

from functools import cache

import numpy as np
import pandas as pd
from scipy.special import chdtri, ndtri, stdtrit

from steelcast.arrays import Floats, Mask
from steelcast.engine.combination import PUBLISHED
from steelcast.engine.steps import SAME_PRICE
from steelcast.sample import to_model_scale
from steelcast_schemas.model import ModelSettings

QUANTILES = {"lo95": 0.025, "lo80": 0.1, "forecast": 0.5, "hi80": 0.9, "hi95": 0.975}
PATHS = 10_000
_LEVELS = (np.arange(PATHS) + 0.5) / PATHS
_KNOTS = np.array(list(QUANTILES.values()))
# Degrees of freedom, from as good as normal to the heaviest tails.
_FREEDOMS = np.geomspace(1000, 1, 100)
# Overlapping errors say little, so a random walk's correlations count for this many origins.
_PRIOR_ORIGINS = 24


def joint_paths(
    table: pd.DataFrame,
    origin: pd.Period,
    last: pd.Period,
    settings: ModelSettings,
    shocks: Floats | None = None,
) -> pd.DataFrame:
    """Equally likely paths of `combined` from `origin` to `last`: a row a path, a column a month.

    `table` is a backtest of one target that includes `origin`. Outcomes after it are not used.
    `shocks` (PATHS // 2, months ahead) are each month's independent standard normal news.
    """
    published = table[(table["model"] == PUBLISHED) & (table["month"] <= last)]
    forecast = published[published["origin"] == origin].sort_values("horizon")
    correlation = error_correlation(_known_errors(published, origin, len(forecast), settings))

    ends = forecast[list(QUANTILES)].to_numpy()
    knots = to_model_scale(ends, settings.transform)
    freedom = _freedom(knots)
    scores, at, turbulence = _student(freedom)
    if shocks is None:
        shocks = np.random.default_rng(settings.seed).standard_normal((PATHS // 2, len(forecast)))
    draws = shocks * turbulence[:, None]
    draws = np.vstack([draws, -draws]) @ np.linalg.cholesky(correlation).T

    # The draws only order each month's quantiles, which leaves no sampling error in the margins.
    values = np.empty_like(draws)
    for month, order in enumerate(draws.T.argsort()):
        values[order, month] = _quantiles(knots[month], scores, at)
    prices = np.exp(values) if settings.transform == "log" else values
    settled = ends[:, 0] == ends[:, -1]
    prices[:, settled] = ends[settled, 0]
    months = pd.PeriodIndex(forecast["month"])
    for month in np.flatnonzero(_held_over(ends, months, published, origin))[::-1]:
        prices[:, month] = prices[:, month + 1]
    return pd.DataFrame(prices, columns=months)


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


def _held_over(
    ends: Floats, months: pd.PeriodIndex, published: pd.DataFrame, origin: pd.Period
) -> Mask:
    """Which months share one price with the next, as in a contract that is set each quarter.

    Their forecasts and ranges are the same, and the price did not move between them last year.
    """
    same = np.asarray((ends[:-1] == ends[1:]).all(axis=1))
    if same.any():
        past = published[published["origin"] == published["month"] - 1].set_index("month")["actual"]
        year = past.reindex(pd.period_range(end=origin, periods=13))
        moved = pd.PeriodIndex(year.index)[year.diff().abs() > SAME_PRICE * year.abs()]
        same &= ~months[1:].month.isin(moved.month)
    return same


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


def _freedom(knots: Floats) -> float:
    """That of the t whose 95% range is as many times its 80% range as in any of the months."""
    outer, inner = knots[:, -1] - knots[:, 0], knots[:, -2] - knots[:, 1]
    ratio = np.divide(outer, inner, out=np.ones_like(outer), where=inner > 0).max()
    ratios = stdtrit(_FREEDOMS, _KNOTS[-1]) / stdtrit(_FREEDOMS, _KNOTS[-2])
    return float(_FREEDOMS[np.abs(ratios - ratio).argmin()])


@cache
def _student(freedom: float) -> tuple[Floats, Floats, Floats]:
    """The scores of the paths and of the knots, and the factor that all of a path's months share.

    Nothing was measured beyond the 95% range, and a t's far tail would be absurd as a log price.
    So from there the scores go on at their last slope, as a normal's do.
    """
    normal, within = ndtri(_LEVELS), _LEVELS.clip(_KNOTS[0], _KNOTS[-1])
    near_end = _KNOTS[-1] - np.array([1e-4, 0])
    slope = np.diff(stdtrit(freedom, near_end)) / np.diff(ndtri(near_end))
    scores = stdtrit(freedom, within) + slope * (normal - ndtri(within))
    turbulence = np.sqrt(freedom / chdtri(freedom, _LEVELS.reshape(-1, 2).mean(axis=1)))
    return scores, stdtrit(freedom, _KNOTS), turbulence


def _quantiles(knots: Floats, scores: Floats, at: Floats) -> Floats:
    """A value for each path, rising linearly in its score between the knots and beyond them."""
    piece = np.clip(np.searchsorted(at, scores) - 1, 0, len(at) - 2)
    slopes = np.diff(knots) / np.diff(at)
    return np.asarray(knots[piece] + slopes[piece] * (scores - at[piece]))
