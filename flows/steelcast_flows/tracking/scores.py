"""A backtest's accuracy, in the shapes that MLflow sorts and charts."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from steelcast.evaluation.accuracy import accuracy
from steelcast.evaluation.skill import versus

HEADLINE = ["mape", "rmse", "coverage80", "coverage95", "score80"]
CHART_MONTHS = 60


@dataclass(frozen=True)
class Scores:
    """Of each model in one target's forecast table."""

    overall: pd.DataFrame
    by_horizon: pd.DataFrame

    @classmethod
    def of(cls, table: pd.DataFrame) -> "Scores":
        return cls(accuracy(table), accuracy(table, ("model", "horizon")))

    def metrics(self, model: str) -> dict[str, float]:
        """Empty while no outcome is known."""
        rows = self.overall[self.overall["model"] == model]
        return {name: value for name in HEADLINE for value in rows[name]}

    def curves(self, model: str, *names: str) -> dict[str, "pd.Series[float]"]:
        rows = self.by_horizon[self.by_horizon["model"] == model].set_index("horizon")
        return {f"by_horizon/{name}": rows[name] for name in names}


def by_month(values: "pd.Series[float]", last: pd.Period) -> "pd.Series[float]":
    """A monthly series' recent past, with steps that count up to 0 at the month `last`."""
    steps = pd.PeriodIndex(values.index).astype("int64") - last.ordinal
    return values.set_axis(steps)[steps > -CHART_MONTHS]


def pairwise_tests(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """DM, HLN and HLN's p-value for every pair of models; negative favours the row."""
    models = list(table["model"].unique())
    upper = pd.concat(
        {
            model: versus(table[table["model"].isin(models[place:])], model).set_index("model")
            for place, model in enumerate(models[:-1])
        }
    )
    matrices = {}
    for name, mirror, diagonal in (("dm", -1, 0), ("hln", -1, 0), ("hln_p", 1, 1)):
        half = upper[name].unstack().reindex(index=models, columns=models)
        whole = half.fillna(mirror * half.T).mask(np.eye(len(models), dtype=bool), diagonal)
        matrices[name] = whole.rename_axis(index="model")
    return matrices
