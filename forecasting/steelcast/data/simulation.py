"""A simulated steel market, for the demo, examples and tests. None of it is real."""

import numpy as np
import pandas as pd

from steelcast.arrays import Floats

# The market always starts here, so that asking for a later month never rewrites an earlier one.
_FIRST_MONTH = pd.Period("1990-01", "M")


def simulated_market(last_month: pd.Period | str, months: int = 240, seed: int = 0) -> pd.DataFrame:
    """Up to `months` rows in which steel follows ore, coal and scrap costs two months behind."""
    index = pd.period_range(_FIRST_MONTH, last_month, freq="M", name="month")
    shocks = np.random.default_rng(seed).standard_normal((len(index), 7)).T
    cycle = _persist(_persist(shocks[0], 0.5), 0.9)
    inflation = 0.002 * np.arange(len(index))
    ore = inflation + 0.020 * cycle + 0.040 * _persist(shocks[1], 0.96)
    coal = inflation + 0.012 * cycle + 0.045 * _persist(shocks[2], 0.96)
    scrap = inflation + 0.025 * cycle + 0.030 * _persist(shocks[3], 0.92)
    cost = np.concatenate([[0.0, 0.0], 0.4 * ore + 0.2 * coal + 0.4 * scrap])[: len(index)]
    steel = _persist(0.6 * cost, 0.4) + 0.013 * _persist(shocks[4], 0.9)
    columns = {
        "steel": 330 * np.exp(steel),
        "iron_ore": 48 * np.exp(ore),
        "coal": 80 * np.exp(coal),
        "scrap": 160 * np.exp(scrap),
        "capacity": 76 + 0.9 * cycle + 0.6 * shocks[5],
        "production": 100 * np.exp(0.1 * inflation + 0.01 * cycle + 0.008 * shocks[6]),
    }
    return pd.DataFrame(columns, index=index).round(2).tail(months)


def _persist(shocks: Floats, persistence: float) -> Floats:
    """A first-order autoregression driven by `shocks`."""
    values = shocks.copy()
    for month in range(1, len(values)):
        values[month] += persistence * values[month - 1]
    return values
