"""A backtest's accuracy, in the shapes that MLflow sorts and charts."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass

import pandas as pd

from steelcast.data.vintages import ordinals
from steelcast.evaluation.accuracy import accuracy

HEADLINE = ["mape", "rmse", "coverage80", "coverage95", "score80"]
CHART_MONTHS = 60


@dataclass(frozen=True)
class Scores:
    """Of each model in one target's forecast table."""

    overall: pd.DataFrame
    by_horizon: Mapping[Hashable, pd.DataFrame]

    @classmethod
    def of(cls, table: pd.DataFrame) -> "Scores":
        by_horizon = accuracy(table, ("model", "horizon")).set_index("horizon")
        return cls(accuracy(table).set_index("model"), dict(iter(by_horizon.groupby("model"))))

    def metrics(self, model: str) -> dict[str, float]:
        """Empty, like `curves`, while no outcome is known."""
        if model not in self.by_horizon:
            return {}
        return {name: self.overall[name][model] for name in HEADLINE}

    def curves(self, model: str, *names: str) -> dict[str, "pd.Series[float]"]:
        if model not in self.by_horizon:
            return {}
        return {f"by_horizon/{name}": self.by_horizon[model][name] for name in names}


def by_month(values: "pd.Series[float]", last: pd.Period) -> "pd.Series[float]":
    """A monthly series' recent past. Steps count from 1: the UI draws no line that ends at 0."""
    steps = ordinals(values.index) - last.ordinal + CHART_MONTHS
    return values.set_axis(steps)[steps > 0]
