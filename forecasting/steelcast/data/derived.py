"""Series computed from others, with a vintage for every date on which an input changed.

Each vintage is computed from the inputs as they stood that day. So a value is known only when all
that it is made of is, and nothing published later rescales it.
"""

from collections.abc import Callable, Mapping
from graphlib import TopologicalSorter

import numpy as np
import pandas as pd

from steelcast.arrays import Floats
from steelcast.data.vintages import Vintages, as_months, ordinals
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice
from steelcast_schemas.series import DerivedSeries, Series

_CHAIN_BASE = 100.0


def add_derived(observations: pd.DataFrame, series: Mapping[str, Series]) -> pd.DataFrame:
    """`observations` with the rows of each derived series in `series`, in place of any it had."""
    recipes = {name: one for name, one in series.items() if isinstance(one, DerivedSeries)}
    order = TopologicalSorter({name: recipe.inputs for name, recipe in recipes.items()})
    for name in order.static_order():
        if recipe := recipes.get(name):
            observations = observations[observations["series"] != name]
            inputs = [observations[observations["series"] == one] for one in recipe.inputs]
            if all(len(rows) for rows in inputs):
                derived = _derive(name, recipe, inputs)
                observations = pd.concat([observations, derived], ignore_index=True)
    return observations


def _derive(name: str, recipe: DerivedSeries, inputs: list[pd.DataFrame]) -> pd.DataFrame:
    rows = pd.concat(inputs)
    months = ordinals(rows["period"])
    first, last = int(months.min()), int(months.max())
    if recipe.operation == "splice" and not inputs[0]["period"].isin(inputs[1]["period"]).any():
        words = (
            "'{subject}' cannot be spliced: {old} and {new} have no month in common. "
            "Extend one of them until they overlap."
        )
        old, new = recipe.inputs
        raise SteelcastError(Notice("no_overlap", words, subject=name, old=old, new=new))
    vintages = [Vintages.from_observations(one) for one in inputs]
    assumed = rows.groupby(rows["known_at"].dt.normalize())["assumed"].any()
    days = assumed.index.to_numpy("datetime64[D]").astype(np.int64)

    changed, values = [], []
    before = np.full(last - first + 1, np.nan)
    for day in days.tolist():
        with np.errstate(all="ignore"):
            known = (one.at(day, first, last) for one in vintages)
            now = recipe.scale * _OPERATIONS[recipe.operation](*known)
        now[np.isinf(now)] = np.nan
        changed.append(np.flatnonzero((now != before) & ~(np.isnan(now) & np.isnan(before))))
        values.append(now[changed[-1]])
        before = now
    counts = [len(months) for months in changed]
    return pd.DataFrame(
        {
            "series": name,
            "period": as_months(first + np.concatenate(changed)),
            "value": np.concatenate(values),
            "known_at": assumed.index.repeat(counts),
            "assumed": assumed.to_numpy().repeat(counts),
        }
    )


def _chain(growth: Floats) -> Floats:
    """level[t] = level[t-1] (1 + growth[t] / 100), from 100 in the period before the first.

    The level ends at a missing rate, because nothing after it can be placed.
    """
    months = np.flatnonzero(~np.isnan(growth))
    steps = np.diff(months)
    if len(steps):
        months = months[: 1 + np.cumprod(steps == steps.min()).sum()]
    level = np.full(len(growth), np.nan)
    level[months] = _CHAIN_BASE * np.cumprod(1 + growth[months] / 100)
    return level


def _splice(old: Floats, new: Floats) -> Floats:
    """`old`, continued past its end by new[t] old[m] / new[m], m being their last common month.

    The result stays on the old base, so the new series' arrival changes no earlier value.
    """
    spliced = old.copy()
    if len(common := np.flatnonzero(np.isfinite(old / new))):
        link, after = common[-1], np.flatnonzero(~np.isnan(old))[-1] + 1
        spliced[after:] = new[after:] * (old[link] / new[link])
    return spliced


_OPERATIONS: dict[str, Callable[..., Floats]] = {
    "ratio": np.divide,
    "product": np.multiply,
    "chain": _chain,
    "splice": _splice,
    "inverse": np.reciprocal,
}
