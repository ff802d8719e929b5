"""Forecasts of a simulated market, made once a process, and hand-built forecast tables."""

from functools import cache

import numpy as np
import pandas as pd
from scipy.special import ndtri

from steelcast.api import history_of
from steelcast.data.simulation import simulated_market
from steelcast.decisions.paths import QUANTILES
from steelcast.outlook import make_outlook
from steelcast_schemas.model import ModelSettings

ORIGIN = pd.Period("2024-05", "M")
HOSTILE = "=1+1<script>alert(1)</script>"
DRIVERS = ("iron_ore", "scrap")
MEMBERS = ("arima_tf", "damped_trend", "no_change")


def market(months=100):
    return simulated_market(ORIGIN, months)


def outlook_of(table, target="steel", drivers=DRIVERS, **settings):
    settings = ModelSettings.parse({"members": MEMBERS, **settings})
    return make_outlook(history_of(table, target, drivers), settings)


@cache
def simulated_outlook(transform="log"):
    return outlook_of(market(), transform=transform)


def normal_forecasts(prices, spreads):
    """No-change forecasts from every month of `prices`, with normal errors of these spreads."""
    horizon = np.tile(np.arange(1, len(spreads) + 1), len(prices))
    origin = prices.index.repeat(len(spreads))
    centre, spread = prices[origin].to_numpy(), np.asarray(spreads)[horizon - 1]
    return pd.DataFrame(
        {
            "model": "combined",
            "origin": origin,
            "horizon": horizon,
            "month": origin + horizon,
            **{end: centre + ndtri(level) * spread for end, level in QUANTILES.items()},
            "actual": prices.reindex(origin + horizon).to_numpy(),
        }
    )
