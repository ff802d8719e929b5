"""Rival forecasts of one series, taken from a user's table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, cast, get_args

import numpy as np
import pandas as pd

from steelcast.arrays import Floats
from steelcast.evaluation.comparison import Loss, losses
from steelcast.evaluation.tables import (
    as_pandas,
    checked_forecasts,
    numbers,
    require_distinct,
    require_one_target,
)
from steelcast.reading.frames import sheets_of
from steelcast.reading.reader import read_plain
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.names import resolve

_BACKTEST_COLUMNS = {"model", "forecast"}
_DATE_COLUMNS = {"date", "month", "origin", "period", "time", "year"}


@dataclass(frozen=True)
class Rivals:
    """The actual (n,) and k forecasts of it (n, k), in time order, with NaN where missing."""

    names: tuple[str, ...]
    actual: Floats
    forecasts: Floats
    notices: tuple[str, ...] = ()

    @classmethod
    def from_table(
        cls, table: pd.DataFrame, actual: str, horizon: int, models: Sequence[str] | None
    ) -> Self:
        """From a column for each forecast, or from the rows of a backtest at this horizon."""
        if not isinstance(horizon, int | np.integer) or horizon < 1:
            raise SteelcastError(f"The horizon is {horizon}. Give a whole number, 1 or more.")
        table = as_pandas(table)
        actual = resolve(actual, table.columns)
        long = {*table.columns, *table.index.names} >= _BACKTEST_COLUMNS
        if long:
            table = _one_column_a_model(table, actual, horizon)
        chosen = (
            [resolve(model, table.columns) for model in models]
            if models
            else [name for name in table.columns if _holds_forecasts(name, table[name])]
        )
        names = tuple(name for name in dict.fromkeys(chosen) if name != actual)
        if len(names) < 2:
            raise SteelcastError(
                f"A comparison needs two forecasts beside '{actual}', and there are {len(names)}. "
                "Give each forecast its own column of numbers."
            )
        notices: tuple[str, ...] = ()
        if not long:  # The tests need the rows in time order, which the reader knows best.
            plain = read_plain(sheets_of(table), columns=[actual, *names])
            table, notices = plain.table.set_axis([actual, *names], axis="columns"), plain.notices
        forecasts = np.column_stack([numbers(table[name]) for name in names])
        return cls(names, np.asarray(numbers(table[actual]), float), forecasts, notices)

    def losses(self, loss: Loss) -> Floats:
        """The loss of each forecast, (n, k)."""
        chosen = cast(Loss, resolve(loss, get_args(Loss), "loss"))
        return losses(self.actual[:, None], self.forecasts, chosen)


def _holds_forecasts(name: str, column: pd.Series) -> bool:
    """Dates and labels are passed over. A column of numbers with a stray word in it is not."""
    if name.casefold() in _DATE_COLUMNS or column.dtype.kind in "bMm":
        return False
    if column.dtype.kind == "O":
        column = pd.to_numeric(column.astype(str), errors="coerce")
    return bool(column.notna().any())


def _one_column_a_model(backtest: pd.DataFrame, actual: str, horizon: int) -> pd.DataFrame:
    backtest = checked_forecasts(backtest.assign(actual=backtest[actual]), ("origin", "horizon"))
    require_one_target(backtest)
    require_distinct(backtest)
    rows = backtest[backtest["horizon"] == horizon]
    if rows.empty:
        raise SteelcastError(f"The backtest has no horizon {horizon}. Choose one that it has.")
    wide = rows.pivot(index="origin", columns="model", values="forecast")
    wide = wide.reindex(columns=rows["model"].unique())
    return wide.assign(**{actual: rows.groupby("origin")["actual"].first()})
