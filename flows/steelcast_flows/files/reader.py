"""From a file to a table."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import pandas as pd

from steelcast_schemas.names import resolve
from steelcast_schemas.reading import ReadOptions


@dataclass(frozen=True)
class MonthlyFile:
    table: pd.DataFrame
    notices: tuple[str, ...] = ()
    quarterly: frozenset[str] = frozenset()


@dataclass(frozen=True)
class PlainFile:
    table: pd.DataFrame
    notices: tuple[str, ...] = ()


def _numeric(frame: pd.DataFrame, columns: Sequence[str] | None) -> pd.DataFrame:
    if columns is None:
        return frame.select_dtypes("number").astype(float)
    return frame[[resolve(name, frame.columns) for name in columns]].astype(float)


def read_table(
    path: Path,
    options: ReadOptions | None = None,
    columns: Sequence[str] | None = None,
    today: date | None = None,
) -> MonthlyFile:
    frame = pd.read_csv(path, index_col=0, na_values=["."], float_precision="round_trip")
    months = pd.DatetimeIndex(pd.to_datetime(frame.index)).to_period("M")
    table = _numeric(frame, columns).set_axis(months).sort_index()
    quarterly = all(table.index.month % 3 == 1)  # type: ignore[attr-defined]
    table = table.shift(2 * quarterly, freq="M")
    calendar = pd.period_range(table.index[0], table.index[-1], name="month")
    return MonthlyFile(table.reindex(calendar), (), frozenset(table.columns if quarterly else ()))


def read_series(
    path: Path,
    options: ReadOptions | None = None,
    column: str | None = None,
    today: date | None = None,
) -> MonthlyFile:
    return read_table(path, options, None if column is None else [column], today)


def read_plain(
    path: Path, options: ReadOptions | None = None, columns: Sequence[str] | None = None
) -> PlainFile:
    return PlainFile(_numeric(pd.read_csv(path, float_precision="round_trip"), columns))


def read_forecasts(path: Path, options: ReadOptions | None = None) -> pd.DataFrame:
    frame = pd.read_csv(path, float_precision="round_trip")
    return frame.astype({"origin": "period[M]", "month": "period[M]"})
