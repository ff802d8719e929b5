"""How the drivers that a scenario leaves out move with those that it names.

Ore seldom rises alone. Each other driver's six-month changes are regressed on the named ones',
with a ridge, and the slopes are applied to the scenario's departures from the baseline.
"""

import numpy as np
import pandas as pd

from steelcast.arrays import Floats, Mask
from steelcast.sample import Sample

_SPAN = 6
# The ridge counts as this many months in which the drivers were unrelated.
_PRIOR_MONTHS = 24


def with_the_others(named: pd.DataFrame, baseline: pd.DataFrame, sample: Sample) -> pd.DataFrame:
    """`baseline` (month by driver) with the `named` paths put in, and the rest following them."""
    given = baseline.columns.get_indexer(named.columns)
    logged = sample.logged[given]
    departures = _scaled(named.to_numpy(), logged) - _scaled(baseline.to_numpy()[:, given], logged)
    changes = sample.x[_SPAN:] - sample.x[:-_SPAN]
    moves = departures @ slopes(changes[:, given], changes)
    moves[sample.known_ahead[: len(moves)]] = 0
    factors = np.exp(moves, out=np.ones_like(moves), where=sample.logged)
    paths = baseline * factors + np.where(sample.logged, 0, moves)
    paths[named.columns] = named
    return paths


def slopes(x: Floats, y: Floats) -> Floats:
    """Shape (j, k): ridge slopes of y (n, k) on x (n, j), whatever the units of either."""
    if len(x) == 0:
        return np.zeros((x.shape[1], y.shape[1]))
    centred = x - x.mean(axis=0)
    # A driver that has moved only by rounding explains nothing.
    size = np.linalg.norm(centred, axis=0)
    size = np.where(size > 1e-9 * np.linalg.norm(x, axis=0), size, np.inf)
    unit = centred / size
    ridge = _PRIOR_MONTHS / len(x) * np.eye(x.shape[1])
    return np.linalg.solve(unit.T @ unit + ridge, unit.T @ y) / size[:, None]


def _scaled(values: Floats, logged: Mask) -> Floats:
    # A path that reaches zero is refused when it is forecast.
    return np.log(values, out=values.copy(), where=logged & (values > 0))
