"""The one check of a table of forecasts, in pandas or polars, as returned or as read from CSV."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from steelcast.data.vintages import ordinals
from steelcast.engine.combination import PUBLISHED
from steelcast.engine.steps import SAME_PRICE
from steelcast.reading.date_order import read_dates
from steelcast_schemas.errors import SteelcastError

INTERVALS = ("lo80", "hi80", "lo95", "hi95")

_MONTH = pd.PeriodDtype("M")
_REMEDY = "Give a table as `backtest` returns or writes it."


def as_pandas(table: Any) -> pd.DataFrame:
    if not isinstance(table, pd.DataFrame):
        if not hasattr(table, "to_pandas"):
            raise SteelcastError(f"Give a pandas or polars table, not a {type(table).__name__}.")
        table = table.to_pandas()
    named: pd.DataFrame = table.rename(columns=str)
    if named.columns.has_duplicates:
        raise SteelcastError("Two columns have the same name. Rename one of them.")
    return named


def checked_forecasts(given: Any, needed: Collection[str] = ()) -> pd.DataFrame:
    """The table with typed columns, among them `target, model, forecast, actual` and the `needed`.

    Any two of `origin`, `horizon` and `month` give the third. Our own tables need no conversion.
    """
    table = as_pandas(given)
    table = table.reset_index(drop=any(name in (None, *table) for name in table.index.names))
    for name, default in (("target", "target"), ("model", PUBLISHED)):
        table[name] = table[name].astype("string").fillna(default) if name in table else default
        table[name] = table[name].astype(str)
    for name in table.columns.intersection(["horizon", "forecast", "actual", *INTERVALS]):
        table[name] = numbers(table[name])
    for name in table.columns.intersection(["origin", "month"]):
        table[name] = _months(table[name])
    _complete_dates(table)
    if missing := [name for name in (*needed, "forecast", "actual") if name not in table]:
        raise SteelcastError(f"The table has no column {', '.join(missing)}. {_REMEDY}")
    return table


def held_as_settled(table: pd.DataFrame) -> "pd.Series[bool]":
    """The rows that had no range and came true, as a contract's do. They are no test of a range."""
    ends = table.reindex(columns=["lo80", "hi80"])
    held = (table["actual"] - table["forecast"]).abs() <= SAME_PRICE * table["forecast"].abs()
    return held & (ends["lo80"] == ends["hi80"])


def numbers(column: pd.Series) -> "pd.Series[float]":
    values = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)
    if len(bad := column[column.notna().to_numpy() & ~np.isfinite(values)]):
        raise SteelcastError(
            f"Column '{column.name}' holds '{bad.iloc[0]}', which is not a finite number. "
            "Correct it or leave the cell empty."
        )
    return pd.Series(values, column.index)


def _months(column: pd.Series) -> pd.Series:
    months = column
    if column.dtype != _MONTH:
        cells = column.astype(str).fillna("").to_numpy(object)
        days = read_dates(cells, None, lambda row: f"row {row + 1} of '{column.name}'").days
        months = pd.Series(days, column.index).dt.to_period("M")
    if len(bad := column[months.isna()]):
        raise SteelcastError(
            f"Column '{column.name}' holds '{bad.iloc[0]}', which is not a month. {_REMEDY}"
        )
    return months


def _complete_dates(table: pd.DataFrame) -> None:
    if "origin" in table and "month" in table:
        origins, months = (ordinals(pd.Index(table[name])) for name in ("origin", "month"))
        table["horizon"] = months - origins
    if "horizon" not in table:
        return
    if not (table["horizon"] % 1 == 0).all() or (table["horizon"] < 1).any():
        raise SteelcastError(f"A forecast's month is not after its origin. {_REMEDY}")
    table["horizon"] = table["horizon"].astype(int)
    for known, other, sign in (("origin", "month", 1), ("month", "origin", -1)):
        if known in table and other not in table:
            table[other] = table[known] + sign * table["horizon"]


def require_distinct(table: pd.DataFrame) -> None:
    if (twice := table.duplicated(["target", "model", "origin", "horizon"])).any():
        row = table[twice].iloc[0]
        raise SteelcastError(
            f"{row['model']} has two forecasts of {row['month']} from {row['origin']}. Keep one."
        )


def require_one_target(table: pd.DataFrame) -> None:
    if table["target"].nunique() > 1:
        raise SteelcastError(
            "The table holds several targets. Keep the rows of one target, as with "
            "--where target=NAME."
        )
