"""Forecasts and backtests of pandas tables."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from steelcast.data.history import History
from steelcast.data.monthly_table import monthly_table, parse_month
from steelcast.engine.backtesting import run_backtest
from steelcast.outlook import make_outlook
from steelcast_schemas.model import ModelSettings
from steelcast_schemas.names import as_names, resolve


def forecast(
    table: pd.DataFrame,
    target: str,
    drivers: Sequence[str] = (),
    *,
    delays: Mapping[str, int] | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """Forecast `target` from its last month, with every member and combination.

    `table` has a row a month, dated by its index or by a column. `delays` gives the months by
    which a driver is published late, and `settings` are the fields of `ModelSettings`.
    What was filled in or left out is told in the result's `attrs["notices"]`.
    """
    history = history_of(table, target, drivers, delays)
    outlook = make_outlook(history, ModelSettings.parse(settings))
    return _with_notices(outlook.forecast, outlook.notices)


def backtest(
    table: pd.DataFrame,
    target: str,
    drivers: Sequence[str] = (),
    *,
    first_origin: pd.Period | str | None = None,
    last_origin: pd.Period | str | None = None,
    delays: Mapping[str, int] | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """What `forecast` would have said at each origin, beside what then happened."""
    history = history_of(table, target, drivers, delays)
    first, last = parse_month(first_origin), parse_month(last_origin)
    result = run_backtest(history, ModelSettings.parse(settings), first, last)
    return _with_notices(result.table, result.notices)


def history_of(
    table: pd.DataFrame,
    target: str,
    drivers: Sequence[str] = (),
    delays: Mapping[str, int] | None = None,
) -> History:
    monthly = monthly_table(pd.DataFrame(table), [target, *as_names(drivers)])
    names = list(monthly.columns)
    late = {resolve(name, names[1:], "driver"): months for name, months in (delays or {}).items()}
    return History.from_table(monthly, names[0], names[1:], late)


def _with_notices(table: pd.DataFrame, notices: tuple[str, ...]) -> pd.DataFrame:
    table.attrs["notices"] = notices
    return table
