"""The demo's made-up market. It is read only where the settings name it."""

from collections.abc import Sequence

import pandas as pd

from steelcast.data.simulation import simulated_market
from steelcast_flows.sources.results import Download, Outcome
from steelcast_flows.sources.source import Context, read_each
from steelcast_schemas.names import resolve
from steelcast_schemas.series import SimulatedSeries

# Fixed, so that a later run adds months and withdraws none.
_FIRST_MONTH = pd.Period("2008-01", "M")


def read(wanted: Sequence[SimulatedSeries], context: Context) -> list[Outcome]:
    last_month = pd.Period(context.today, "M") - 1
    months = last_month.ordinal - _FIRST_MONTH.ordinal + 1

    def simulate(series: SimulatedSeries) -> Download:
        market = simulated_market(last_month, months, series.seed)
        return Download(market[resolve(series.column, market.columns, "simulated column")])

    return read_each(simulate, wanted)
