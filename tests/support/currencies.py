"""The simulated market, priced in a currency that slides against the dollar."""

import numpy as np

import steelcast
from tests.support.markets import market

QUICK = {"members": ["no_change", "pass_through"]}


def in_lira(months=60, drift=0.02, noise=0.025):
    table = market(months)
    fx = 3 * np.exp(np.cumsum(drift + noise * np.random.default_rng(5).standard_normal(months)))
    return table.assign(fx=fx, lira=table["steel"] * fx)


def fit_in_lira(table, **keywords):
    return steelcast.fit(table, "lira", ["scrap"], exchange_rate="fx", **QUICK, **keywords)
