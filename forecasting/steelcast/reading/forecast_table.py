"""The long table of forecasts that `backtest` writes, read back."""

import numpy as np
import pandas as pd

from steelcast.reading.date_columns import DateColumn
from steelcast.reading.date_order import read_dates
from steelcast.reading.headers import find_column, matches
from steelcast.reading.rows import dated_rows, rows_where
from steelcast.reading.series import Series, values_of
from steelcast.reading.sheet import text_of
from steelcast.reading.table import Table
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice
from steelcast_schemas.reading import ReadOptions

_LABELS = ("target", "model")
_MONTHS = ("origin", "month")
_INTERVALS = ("lo80", "hi80", "lo95", "hi95")
_COLUMNS = (*_LABELS, "origin", "horizon", "month", "forecast", *_INTERVALS, "actual")


def forecast_columns(table: Table) -> dict[str, int]:
    """Where each column is. Those of the intervals may be absent."""
    present = [name for name in _COLUMNS if matches(name, table.headings)]
    if absent := [name for name in _COLUMNS if name not in (*present, *_INTERVALS)]:
        raise SteelcastError(
            f"It lacks the column{'s' * (len(absent) > 1)} {', '.join(absent)}. "
            "Give a table written by `steelcast backtest --out`."
        )
    return {name: find_column(name, table.headings) for name in present}


def forecast_table(table: Table, options: ReadOptions, notices: list[Notice]) -> pd.DataFrame:
    at = forecast_columns(table)
    table, _ = dated_rows(table, DateColumn(at["origin"]), [at["forecast"]], options, notices)
    table = table.take(rows_where(table, options.where, notices))
    found: dict[str, object] = {}
    for name, position in at.items():
        cells = table.body.cells[:, position]
        if name in _LABELS:
            found[name] = [text_of(cell) for cell in cells]
        elif name in _MONTHS:
            months = read_dates(cells, options.date_order, table.body.place).months
            found[name] = pd.PeriodIndex.from_ordinals(months.astype(np.int64), freq="M")
        else:
            found[name] = values_of(table, [Series(name, position)], options, notices)[:, 0]
    frame = pd.DataFrame(found)
    for name, invalid in (
        ("model", frame["model"] == ""),
        ("horizon", frame["horizon"] % 1 != 0),
        ("month", frame["month"].isna()),
    ):
        if invalid.any():
            place = table.body.place(int(invalid.to_numpy().argmax()))
            raise SteelcastError(f"The {name} in {place} is missing or not valid. Correct it.")
    return frame.astype({"horizon": int})
