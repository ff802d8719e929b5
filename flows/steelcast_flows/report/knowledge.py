"""The user's assumptions and other people's forecasts, as pages and workbooks show them."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from steelcast.decisions.knowing import departures
from steelcast.evaluation.beside import beside_published, in_words
from steelcast_flows.report.view import View
from steelcast_flows.report.wording import model_name, month_name, percent
from steelcast_schemas.notices import Notice


@dataclass(frozen=True)
class Shown:
    labels: tuple[Notice, ...]
    monthly: pd.DataFrame | None
    backtest: pd.DataFrame | None
    live: tuple[Notice, ...]


def shown(view: View, notices: Iterable[str]) -> Shown:
    live = tuple(in_words(beside_published(view.live)))
    return Shown(departures(view.notes(notices).all), _monthly(view), scores(view), live)


def figures(view: View) -> pd.DataFrame:
    """By month: the published forecast, each of the user's, and the range of the one in use."""
    if view.users_now.empty:
        return pd.DataFrame()
    rows = pd.concat([view.forecast.reset_index(), view.users_now])
    table = rows.pivot(index="month", columns="model", values="forecast")[rows["model"].unique()]
    table = table.rename(columns=model_name).rename_axis(index="Month", columns=None)
    if len(used := view.in_use):
        table["Its 80% low"], table["Its 80% high"] = used["lo80"], used["hi80"]
    return table


def scores(view: View) -> pd.DataFrame | None:
    if (found := beside_published(pd.concat([view.published, view.users]))).empty:
        return None
    found = found.set_index("model").rename(index=model_name)
    columns = {
        "Forecasts": found["origins"],
        "Months scored": found["n"],
        "Average error": found["mape"].map(percent),
        "steelcast's, same months": found["mape_ours"].map(percent),
        "Against steelcast": found["verdict"],
    }
    return pd.DataFrame(columns).rename_axis("Forecaster")


def _monthly(view: View) -> pd.DataFrame | None:
    table = figures(view)
    return None if table.empty else table.map(view.price).rename(index=month_name)
