"""Simulated price tables, and the engine's views of them."""

import numpy as np
import pandas as pd

from steelcast.api import history_of
from steelcast.data.simulation import simulated_market
from steelcast.sample import Sample

DRIVERS = ["iron_ore", "coal", "scrap"]
ENDS = ["lo95", "lo80", "forecast", "hi80", "hi95"]


def market(months=120, seed=0):
    return simulated_market("2019-12", months, seed)


def priced(values):
    """The simulated market with these steel prices."""
    return market(len(values)).assign(steel=np.asarray(values, float))


def sample_of(table, drivers=DRIVERS, transform="log"):
    history = history_of(table, "steel", drivers)
    return Sample.of(history.snapshot(history.origins[-1]), transform)


def archive_of(table, delay_days=15):
    """Observations, each known `delay_days` after its month's end."""
    rows = table.rename_axis(index="period", columns="series").stack().dropna()
    rows = rows.rename("value").reset_index()
    ends = rows["period"].dt.to_timestamp(how="end").dt.normalize()
    return rows.assign(known_at=ends + pd.Timedelta(days=delay_days), assumed=False)


def at(table, origin):
    return table[table["origin"] == pd.Period(origin, "M")].reset_index(drop=True)
