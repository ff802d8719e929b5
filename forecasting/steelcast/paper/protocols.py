"""What the fitted components say in sample, and about the holdout with and without hindsight.

Both holdout protocols use the same coefficients and the same past prices. `hindsight` is given
the drivers as they turned out. `honest` sees the origin's snapshot, and holds each driver there.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from steelcast.arrays import Floats
from steelcast.data.history import History
from steelcast.data.snapshot import Snapshot
from steelcast.paper.components import COMPONENTS, Components

PROTOCOLS = ("hindsight", "honest")


def in_sample(components: Components) -> pd.DataFrame:
    """The months that both components fit, leaving out those whose price was filled in."""
    snapshot = components.snapshot
    months = snapshot.months
    table = pd.DataFrame({"origin": snapshot.origin, "month": months, "actual": snapshot.target})
    table["no_change"] = table["actual"].shift()
    table[list(COMPONENTS)] = components.fitted()
    return table[snapshot.observed].dropna()


def holdout_origins(history: History, holdout: int, ahead: int | None) -> pd.DataFrame:
    """The origin of each held-out month: the fit sample's end, or `ahead` months before it."""
    known = history.origins
    months = pd.period_range(end=known[-1], periods=holdout, freq="M")
    latest = [max(month - (ahead or holdout), months[0] - 1) for month in months]
    origins = [known[known <= month][-1] for month in latest]
    return pd.DataFrame({"origin": origins, "month": months})


def honest(components: Components, history: History, plan: pd.DataFrame) -> pd.DataFrame:
    def held(snapshot: Snapshot, steps: int) -> Floats:
        return np.pad(snapshot.drivers, ((0, steps), (0, 0)), mode="edge")

    return _forecast(components, history, plan, held)


def hindsight(
    components: Components, history: History, plan: pd.DataFrame, realised: Snapshot
) -> pd.DataFrame:
    def foreseen(snapshot: Snapshot, steps: int) -> Floats:
        return realised.drivers[: len(snapshot.target) + steps]

    return _forecast(components, history, plan, foreseen)


def _forecast(
    components: Components,
    history: History,
    plan: pd.DataFrame,
    drivers: Callable[[Snapshot, int], Floats],
) -> pd.DataFrame:
    rows = []
    for origin, month in zip(plan["origin"], plan["month"], strict=True):
        snapshot, steps = history.snapshot(origin), (month - origin).n
        path = components.forecast(snapshot.target, drivers(snapshot, steps))
        rows.append((snapshot.target[-1], *path[-1]))
    forecasts = pd.DataFrame(rows, columns=["no_change", *COMPONENTS])
    return plan.assign(actual=history.prices()[plan["month"]].to_numpy()).join(forecasts)
