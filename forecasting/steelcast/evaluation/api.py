"""Scoring a user's table of forecasts, so that its figures can be compared."""

from collections.abc import Sequence

import pandas as pd

from steelcast.evaluation import accuracy as scoring
from steelcast.evaluation import skill as judging
from steelcast.evaluation.beside import beside_published
from steelcast.evaluation.tables import checked_forecasts, require_distinct, require_one_target
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.knowledge import is_users
from steelcast_schemas.names import as_names, resolve
from steelcast_schemas.notices import Notice


def accuracy(
    table: pd.DataFrame, by: Sequence[str] = ("model",), *, same_rows: bool = True
) -> pd.DataFrame:
    """`n, mape, rmse, coverage80, coverage95, score80` for each group of a forecast table.

    Targets and models are never pooled: if there are several, they join `by`. A target's models
    are scored on the forecasts that all of them made, and `attrs["notices"]` says if that left any
    out. With `same_rows=False` each is scored on all of its own, and the figures do not compare.

    Other people's forecasts never narrow those rows: `versus_others` compares them.

    RMSE is in price units and the rest in percent. A model without intervals has no coverage.
    """
    table = checked_forecasts(table)
    groups = [resolve(name, table.columns) for name in as_names(by)] or ["model"]
    apart = [n for n in ("target", "model") if n not in groups and table[n].nunique() > 1]
    scored = table.dropna(subset=["forecast", "actual"])
    users = scored["model"].map(is_users).astype(bool)
    shared = scored
    if same_rows and scored["model"][~users].nunique() > 1:
        shared = pd.concat([_shared_rows(scored[~users]), scored[users]])
    scores = scoring.accuracy(shared, [*apart, *groups])
    notice = Notice(
        "same_rows",
        "{count} of {total} forecasts are left out, so that all models are scored on the same "
        "months. Pass same_rows=False to score each on all of its own.",
        count=len(scored) - len(shared),
        total=len(scored),
    )
    scores.attrs["notices"] = (notice,) if len(shared) < len(scored) else ()
    return scores


def skill(table: pd.DataFrame, model: str = "combined") -> judging.Skill:
    """Whether `model` has beaten the better naive forecast in one target's backtest."""
    table = checked_forecasts(table, ("origin", "horizon"))
    require_one_target(table)
    require_distinct(table)
    return judging.skill(table, model)


def versus_others(table: pd.DataFrame) -> pd.DataFrame:
    """Each of the user's forecasts in a backtest against `combined`, on the rows that both have."""
    table = checked_forecasts(table, ("origin", "horizon"))
    require_one_target(table)
    require_distinct(table)
    return beside_published(table)


def _shared_rows(scored: pd.DataFrame) -> pd.DataFrame:
    when = list(scored.columns.intersection(["origin", "horizon", "month"]))
    if not when or scored.duplicated(["target", "model", *when]).any():
        raise SteelcastError(
            "To be compared, each model needs one forecast for an origin and a horizon. "
            "Give the columns origin and horizon, and no row twice."
        )
    made = scored.groupby(["target", *when])["model"].transform("size")
    shared = scored[made == scored.groupby("target")["model"].transform("nunique")]
    if shared["target"].nunique() < scored["target"].nunique():
        raise SteelcastError(
            "The models have no forecast with an outcome in common. Leave out the one that "
            "started last, or pass same_rows=False to score each on its own."
        )
    return shared
