"""Joint paths of several prices and rates, each of which keeps its own published ranges.

A market's paths grow from a standard normal shock for each month ahead. Markets are tied by
correlating the shocks of one calendar month. One price often follows another by a few months, so
two may agree little over a month and closely over a year. The mix of shocks that moves the
average of all the months therefore gets the correlation of past errors in such averages, and the
rest gets that of errors one month ahead.
"""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from scipy.special import ndtri

from steelcast.arrays import Floats
from steelcast.data.vintages import ordinals
from steelcast.decisions.paths import PATHS, joint_paths
from steelcast.decisions.plan.market import Market
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice

Track = Callable[[pd.Period], Floats]
"""A month's value on each path. One that is certain is a single value, which broadcasts."""

# Overlapping errors say little, so the prices' own co-movement counts for this many origins.
_PRIOR_ORIGINS = 24
# With no past in common, prices count as fairly close: independence would understate the risk.
_GUESS, _GUESS_ORIGINS = 0.5, 1


def track_of(market: Market, last: pd.Period, shocks: Floats | None = None) -> Track:
    """The market's known prices, and then its paths up to `last`."""
    values = {month: np.array([price]) for month, price in market.prices.items()}
    if last > market.origin:
        paths = joint_paths(market.table, market.origin, last, market.settings, shocks)
        values |= dict(zip(paths.columns, paths.to_numpy().T.copy(), strict=True))

    def track(month: pd.Period) -> Floats:
        if month not in values:
            words = (
                "The value of '{subject}' in {month} is needed, but it begins in {first}. "
                "Start the period later, or add earlier values."
            )
            first = market.prices.index[0]
            raise SteelcastError(
                Notice("before_the_prices", words, subject=market.name, month=month, first=first)
            )
        return values[month]

    return track


def joint_tracks(markets: Sequence[Market], last: pd.Period) -> list[Track]:
    """A track for each market, in order. Path i of one goes with path i of every other."""
    ahead = [max(last.ordinal - market.origin.ordinal, 0) for market in markets]
    span = max(ahead)
    if len(markets) == 1 or not span:
        return [track_of(market, last) for market in markets]
    far = correlation(markets, min(months for months in ahead if months))
    random = np.random.default_rng(markets[0].settings.seed)
    shocks = random.standard_normal((len(markets), PATHS // 2, span))
    # A month's shock moves every month from it on.
    lasting = np.arange(span, 0, -1.0)
    lasting /= np.linalg.norm(lasting)
    along = (shocks @ lasting)[..., None] * lasting
    shocks = np.tensordot(_root(far), along, 1) + np.tensordot(
        _root(correlation(markets, 1)), shocks - along, 1
    )
    return [
        track_of(market, last, own[:, span - months :])
        for market, own, months in zip(markets, shocks, ahead, strict=True)
    ]


def correlation(markets: Sequence[Market], months: int) -> Floats:
    """Between the markets' errors in the average of the `months` after a common origin."""
    of_errors, origins = _agreement([_errors(market, months) for market in markets])
    of_moves, moves = _agreement([_moves(market, months) for market in markets])
    prior = np.minimum(moves, _PRIOR_ORIGINS)
    blend = origins * of_errors + prior * of_moves + _GUESS_ORIGINS * _GUESS
    blend /= origins + prior + _GUESS_ORIGINS
    np.fill_diagonal(blend, 1.0)
    root = _root(blend)
    return np.asarray(root @ root.T)


def _errors(market: Market, months: int) -> pd.Series:
    """By origin, those whose every outcome is known and within the window."""
    table = market.table
    origins, horizons = ordinals(pd.Index(table["origin"])), table["horizon"].to_numpy()
    age = market.origin.ordinal - origins
    rows = (horizons <= months) & (age >= months) & (age <= market.settings.window)
    misses = _relative(table["actual"].to_numpy()[rows], table["forecast"].to_numpy()[rows])
    return pd.Series(misses).groupby(origins[rows]).sum(min_count=months)


def _moves(market: Market, months: int) -> pd.Series:
    """By origin, how far the average of the next months was from the origin's price."""
    prices = market.prices.tail(market.settings.window + months)
    after = prices.rolling(months).mean().shift(-months)
    moves = pd.Series(_relative(after.to_numpy(), prices.to_numpy()), ordinals(prices.index))
    # A steady rise, as under inflation, is no shared risk.
    return moves - moves.median() if moves.notna().any() else moves


def _relative(new: Floats, old: Floats) -> Floats:
    size = np.abs(new) + np.abs(old)
    return np.asarray((new - old) / np.where(size > 0, size, 1))


def _agreement(series: Sequence[pd.Series]) -> tuple[Floats, Floats]:
    """Correlations about zero, and the number of origins behind each.

    Values become normal scores by the rank of their size, so that no single boom decides.
    """
    table = pd.concat(series, axis="columns", ignore_index=True).astype(float)
    ranks = (table.abs().rank() - 0.5) / table.count()
    scores = np.nan_to_num(np.sign(table.to_numpy()) * ndtri(0.5 + 0.5 * ranks.to_numpy()))
    present = table.notna().to_numpy(float)
    squares = (scores**2).T @ present
    size = np.sqrt(squares * squares.T)
    return scores.T @ scores / np.where(size > 0, size, np.inf), present.T @ present


def _root(correlations: Floats) -> Floats:
    """R with rows of length 1, whose R R' is these correlations, mended if they conflict."""
    values, vectors = np.linalg.eigh(correlations)
    root = (vectors * np.sqrt(values.clip(0))) @ vectors.T
    return np.asarray(root / np.linalg.norm(root, axis=1, keepdims=True))
