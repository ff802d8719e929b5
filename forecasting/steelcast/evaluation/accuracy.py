"""Errors and coverage of our own forecast tables. A user's come in through `api`."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from steelcast.evaluation.tables import INTERVALS, held_as_settled
from steelcast_schemas.names import as_names


def percentage_errors(table: pd.DataFrame) -> "pd.Series[float]":
    """Absolute errors in percent of the actual; undefined where that is zero."""
    return 100 * (table["forecast"] - table["actual"]).abs() / _size(table)


def accuracy(table: pd.DataFrame, by: Sequence[str] = ("model",)) -> pd.DataFrame:
    """`n, mape, rmse, coverage80, coverage95, score80` of the rows with an actual, for each group.

    RMSE is in price units and the rest in percent. The score is Winkler's: the 80% interval's
    width plus ten times the distance by which the actual missed it. Coverage leaves out
    settled months that held.
    """
    scored = table.dropna(subset=["forecast", "actual"])
    actual, ends = scored["actual"], scored.reindex(columns=list(INTERVALS))
    low, high = ends["lo80"], ends["hi80"]
    miss = (actual - actual.clip(low, high)).abs()
    tested = ~held_as_settled(scored)
    losses = scored[as_names(by)].assign(
        mape=percentage_errors(scored),
        rmse=(scored["forecast"] - actual) ** 2,
        coverage80=_covered(actual, low, high).where(tested),
        coverage95=_covered(actual, ends["lo95"], ends["hi95"]).where(tested),
        score80=100 * (high - low + 10 * miss) / _size(scored),
    )
    groups = losses.groupby(as_names(by), sort=False)
    means = groups.mean()
    means.insert(0, "n", groups.size())
    return means.assign(rmse=np.sqrt(means["rmse"])).reset_index()


def _covered(actual: pd.Series, low: pd.Series, high: pd.Series) -> "pd.Series[float]":
    return (100.0 * actual.between(low, high)).where(low.notna() & high.notna())


def _size(table: pd.DataFrame) -> "pd.Series[float]":
    return table["actual"].abs().where(table["actual"] != 0)
