"""A rolling-origin backtest: the walk over a range of origins, and what comes of it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import pandas as pd
from threadpoolctl import threadpool_limits

from steelcast.data.history import History
from steelcast.engine.combination import (
    PUBLISHED,
)
from steelcast.engine.currency import Currency, in_local_currency
from steelcast.engine.dollars import in_dollars
from steelcast.engine.failures import failure_notices
from steelcast.engine.head_start import Start, head_start_notices
from steelcast.engine.origins import MIN_MONTHS_WITH_REFERENCES, wanted_origins
from steelcast.engine.refitting import Cache
from steelcast.engine.steps import Steps
from steelcast.engine.walk import Walk, members_of
from steelcast.models.member import Fitted
from steelcast.sample import Sample
from steelcast_schemas.model import ModelSettings
from steelcast_schemas.notices import Notice

Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class Backtest:
    table: pd.DataFrame
    """The forecast table: a row for each model, origin and horizon."""
    weights: pd.DataFrame
    """`origin, model, horizon, member, weight`. The member `constant` is an intercept."""
    failures: pd.DataFrame
    """`origin, member, kind, reason` for each member that had no forecast. The kind is a
    `FailureKind`, and the reason a `Notice`."""
    notices: tuple[Notice, ...]
    fitted: Mapping[str, Fitted] = field(default_factory=dict)
    """The members' fits at the last origin, if they were asked for."""
    currency: Currency | None = None
    """For a price in a local currency, the two forecasts whose product `table` is."""
    start: Start | None = None
    """How the last origin's quotes and curve moved its forecasts."""
    beyond: pd.DataFrame | None = None
    """The published rows after the horizon, which spare a longer plan a second walk."""
    about_data: tuple[Notice, ...] = ()
    """The `notices` without those of members that were left out."""


def run_backtest(
    history: History,
    settings: ModelSettings,
    first_origin: pd.Period | None = None,
    last_origin: pd.Period | None = None,
    cache: Cache | None = None,
    progress: Progress | None = None,
    *,
    keep_fits: bool = False,
) -> Backtest:
    """Forecast from every origin in the range, each as it would have been made at the time.

    Intervals need a window of the combinations' errors, and each of those needs a window of the
    members', so the work starts two windows early. That is why the range changes no number.
    """
    wanted = wanted_origins(history, first_origin, last_origin)
    start = wanted[0] - 2 * settings.window
    origins = [
        o for o in list(history.times)[MIN_MONTHS_WITH_REFERENCES - 1 :] if start <= o <= wanted[-1]
    ]
    walk = Walk(replace(history, restated=in_dollars), settings, cache, start, wanted[-1])
    # The matrices are small: more threads would only spin, and could change the rounding.
    with threadpool_limits(1):
        for done, origin in enumerate(origins, start=1):
            walk.refit(origin)
            if origin >= wanted[0] - settings.window:
                walk.recombine(origin, publish=origin >= wanted[0])
            if progress:
                progress(done, len(origins))
        fitted = walk.fits(wanted[-1]) if keep_fits else {}
    return _result(walk, history, fitted)


def check_history(history: History, settings: ModelSettings) -> None:
    """Raise what a forecast from the newest origin would raise about its input, fitting nothing."""
    members_of(settings)
    wanted_origins(history, None, None)
    Sample.of(history.snapshot(history.origins[-1]), settings.transform)


def _result(walk: Walk, history: History, fitted: Mapping[str, Fitted]) -> Backtest:
    failures, table, last = walk.failure_table(), walk.forecast_table(), max(walk.published)
    wanted = table["horizon"] <= walk.settings.horizon
    beyond: pd.DataFrame | None = table[~wanted & (table["model"] == PUBLISHED)]
    table, currency = table[wanted].reset_index(drop=True), None
    if history.exchange is not None:
        table, currency = in_local_currency(table, history, history.exchange, walk.settings)
        beyond = None
    start = walk.stage.starts[last - walk.start] if walk.stage else None
    # As the user has it: the walk's own snapshots may be in dollars.
    snapshot = history.snapshot(pd.Period(ordinal=last, freq="M"))
    about_data = (
        *map(Notice.of, history.notices),
        *snapshot.notices,
        *head_start_notices(snapshot.head_start, start),
        *(currency.notices if currency else ()),
        *Steps.on_the_day(*walk.refitter.known(last)).notices,
    )
    notices = (*about_data, *failure_notices(failures))
    return Backtest(
        table, walk.weight_table(), failures, notices, fitted, currency, start, beyond, about_data
    )
