"""Markets with normal errors, on which a plan's figures have closed forms."""

import numpy as np
import pandas as pd

from steelcast.decisions.plan.costing import cost_plan
from steelcast.decisions.plan.market import Market
from steelcast_schemas.model import ModelSettings
from steelcast_schemas.plan import PlanSettings
from tests.support.outlooks import normal_forecasts

MARCH = pd.Period("2026-03", "M")
SPREAD = 10.0
"""Of each month's step."""


def steps(months=150, seed=0):
    return np.random.default_rng(seed).standard_normal(months)


def walk(name="steel", moves=None, last=(900.0,), end=MARCH, spread=SPREAD, **labels):
    """A random walk that ends in the prices `last`, forecast as one for a year."""
    path = spread * np.cumsum(steps() if moves is None else moves)
    values = np.append(path[:-1] - path[-1] + last[0], last)
    prices = pd.Series(values, index=pd.period_range(end=end, periods=len(values)))
    table = normal_forecasts(prices, spread * np.sqrt(np.arange(1, 16)))
    return Market(name, prices, table, ModelSettings(transform="none", window=360), **labels)


def costed(lines, *markets, actuals=None, **keys):
    """Unless it says otherwise, a line buys one tonne of steel a month."""
    lines = {name: {"target": "steel", "tonnes": 1, **line} for name, line in lines.items()}
    settings = PlanSettings.parse({"period": "2026Q2", "lines": lines, **keys})
    return cost_plan(settings, {one.name: one for one in markets or [walk()]}, actuals)


def row(result, line="total", period="all"):
    return result.table.set_index(["line", "period"]).loc[line, period]
