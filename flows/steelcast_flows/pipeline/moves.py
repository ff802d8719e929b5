"""What moved a forecast since it was issued: it is made again with one thing changed at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from steelcast.data.vintages import as_known
from steelcast.engine.combination import PUBLISHED
from steelcast.engine.refitting import Cache
from steelcast.fitted import FittedForecast
from steelcast_flows.store.days import carried
from steelcast_flows.store.inputs import ArchiveInputs
from steelcast_flows.store.ledger import Moves
from steelcast_schemas.model import ModelSettings


@dataclass(frozen=True, eq=False)
class Baseline:
    """The issued forecast that an update is compared with."""

    inputs: ArchiveInputs
    forecast: pd.DataFrame
    same_method: bool
    """Whether the code and the model's settings are still those that issued it."""


def what_moved(
    issued: Baseline,
    inputs: ArchiveInputs,
    forecast: pd.DataFrame,
    settings: ModelSettings,
    cache: Cache,
) -> Moves:
    """By cause and horizon. They add up to the change, in the months that both forecasts have."""
    *earlier, (last, _) = _steps(issued, inputs)
    tables = {
        cause: FittedForecast.of(step.history(), settings, cache, evidence_months=0).forecast
        for cause, step in earlier
    } | {last: forecast}
    paths = [
        table.loc[table["model"] == PUBLISHED, "forecast"].to_numpy()
        for table in (issued.forecast, *tables.values())
    ]
    shared = min(map(len, paths))
    return dict(
        zip(tables, np.diff([path[:shared] for path in paths], axis=0).tolist(), strict=True)
    )


def _steps(issued: Baseline, now: ArchiveInputs) -> Iterator[tuple[str, ArchiveInputs]]:
    """Each cause that applies, with the inputs after it."""
    then = issued.inputs
    if not issued.same_method:
        yield "method", then
    step = replace(then, observations=then.visible(), as_of=now.as_of, quotes=now.quotes)
    if then.exchange and now.exchange and then.exchange.name == now.exchange.name:
        step = replace(step, exchange=replace(then.exchange, quotes=now.exchange.quotes))
    newer = now.newer_than(then) or ["quotes"]  # Quotes that came and went leave the days passed.
    if "quotes" in newer:
        # The old curve must not drop out for its age, or its whole part would count as a move.
        yield "quotes", replace(step, curve=carried(then.curve, to=now.curve))
    if "curve" in newer:
        yield "curve", replace(step, curve=now.curve)
    if then.exchange != now.exchange or not _same_months(then, now):
        yield "drivers", now


def _same_months(then: ArchiveInputs, now: ArchiveInputs) -> bool:
    before, after = as_known(then.visible(), then.as_of).align(as_known(now.visible(), now.as_of))
    return bool(np.allclose(before, after, rtol=1e-12, atol=0, equal_nan=True))
