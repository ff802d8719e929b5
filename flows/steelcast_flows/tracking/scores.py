"""A backtest's settings and accuracy, in the shapes that MLflow sorts and charts."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass

import pandas as pd

from steelcast.data.vintages import ordinals
from steelcast.engine.combination import PUBLISHED
from steelcast.evaluation.summary import Evaluation
from steelcast.models.registry import member_names, member_parameters
from steelcast.outlook import Outlook
from steelcast_schemas.model import ModelSettings

HEADLINE = ["mape", "rmse", "coverage80", "coverage95", "score80"]
CHART_MONTHS = 60


@dataclass(frozen=True)
class Scores:
    """Of each model in one target's forecast table."""

    overall: pd.DataFrame
    by_horizon: Mapping[Hashable, pd.DataFrame]

    @classmethod
    def of(cls, evaluation: Evaluation) -> "Scores":
        by_horizon = evaluation.by_horizon.set_index("horizon").groupby("model")
        return cls(evaluation.by_model.set_index("model"), dict(iter(by_horizon)))

    def metrics(self, model: str) -> dict[str, float]:
        """Empty, like `curves`, while no outcome is known."""
        if model not in self.by_horizon:
            return {}
        return {name: self.overall[name][model] for name in HEADLINE}

    def curves(self, model: str, *names: str) -> dict[str, "pd.Series[float]"]:
        if model not in self.by_horizon:
            return {}
        return {f"by_horizon/{name}": self.by_horizon[model][name] for name in names}


def settings_as_params(settings: ModelSettings) -> dict[str, object]:
    return {
        **settings.model_dump(exclude={"parameters", "members"}),
        "members": member_names(settings.members),
        **member_parameters(settings),
    }


def headline_scores(outlook: Outlook) -> dict[str, float]:
    """The published forecast's accuracy, weights and tests, as far as they are defined."""
    evaluation = outlook.evaluation
    scores = {
        **Scores.of(evaluation).metrics(PUBLISHED),
        "mape_vs_naive": evaluation.skill.ratio,
        **{f"weight/{member}": weight for member, weight in outlook.weights.mean().items()},
        **{
            f"{test}/{model}": statistic
            for test in ("dm", "hln")
            for model, statistic in evaluation.tests[test].loc[PUBLISHED].drop(PUBLISHED).items()
        },
    }
    return {name: float(value) for name, value in scores.items() if math.isfinite(value)}


def by_month(values: "pd.Series[float]", last: pd.Period) -> "pd.Series[float]":
    """A monthly series' recent past. Steps count from 1: the UI draws no line that ends at 0."""
    steps = ordinals(values.index) - last.ordinal + CHART_MONTHS
    return values.set_axis(steps)[steps > 0]
