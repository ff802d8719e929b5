"""The part of a page that shows how past forecasts fared."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from steelcast.engine.combination import PUBLISHED
from steelcast.evaluation.comparison import SIGNIFICANCE, holm
from steelcast.evaluation.summary import Evaluation
from steelcast_flows.report import charts
from steelcast_flows.report.drawing import Chart
from steelcast_flows.report.view import View
from steelcast_flows.report.wording import model_name, month_span, number, percent


@dataclass(frozen=True)
class Record:
    """Forecasts with known outcomes: those of the backtest, or those issued."""

    span: str
    sentence: str
    benchmark: str
    paths: Chart
    by_horizon: pd.DataFrame


@dataclass(frozen=True)
class Evidence:
    record: Record
    errors: Chart
    coverage: Chart
    by_model: pd.DataFrame
    matrix: pd.DataFrame


def backtest_evidence(view: View) -> Evidence | None:
    scored = view.backtest.dropna(subset="actual")
    if not (scored["model"] == PUBLISHED).any():
        return None
    scores = view.evaluation.by_horizon
    return Evidence(
        _record(view, scored, scores, view.skill.sentence, "Backtest forecasts"),
        charts.error_by_horizon(scores, view.skill.benchmark),
        charts.coverage_by_horizon(scores),
        _by_model(view),
        _matrix(scored, view.evaluation.tests),
    )


def live_record(view: View) -> Record | None:
    if view.live.empty or view.context.live is None:
        return None
    scores = Evaluation(view.live).by_horizon
    sentence = Evaluation(view.context.live).skill.sentence
    return _record(view, view.live, scores, sentence, "Issued forecasts")


def _record(
    view: View, scored: pd.DataFrame, scores: pd.DataFrame, sentence: str, name: str
) -> Record:
    scores = scores.set_index("horizon")
    ours, naive = (scores[scores["model"] == model] for model in (PUBLISHED, view.skill.benchmark))
    by_horizon = pd.DataFrame(
        {
            "Forecasts": ours["n"],
            "Average error": ours["mape"].map(percent),
            "Naive error": naive["mape"].map(percent),
            **_coverage(ours),
        }
    )
    return Record(
        month_span(scored["origin"]),
        sentence,
        model_name(view.skill.benchmark).lower(),
        charts.past_forecasts(view, scored, name),
        by_horizon.rename_axis("Months ahead"),
    )


def _by_model(view: View) -> pd.DataFrame:
    scores = view.by_model.set_index("model")
    columns = {
        "Months scored": scores["n"].map("{:,}".format),
        "Average error": scores["mape"].map(lambda error: percent(error, 2)),
        "RMSE": scores["rmse"].map(view.price),
        **_coverage(scores),
    }
    return pd.DataFrame(columns).rename(index=model_name).rename_axis("Model")


def _coverage(scores: pd.DataFrame) -> dict[str, pd.Series]:
    return {
        f"In {level}% range": scores[f"coverage{level}"].map(lambda share: percent(share, 0))
        for level in (80, 95)
    }


def _matrix(scored: pd.DataFrame, tests: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """The row's model against the column's: HLN above the diagonal, DM below it."""
    models = list(dict.fromkeys([PUBLISHED, *scored["model"].unique()]))
    dm, hln, p = (tests[name].loc[models, models].to_numpy() for name in ("dm", "hln", "hln_p"))
    above = np.triu_indices(len(models), 1)
    cells = [[""] * len(models) for _ in models]
    for row, column, starred in zip(*above, holm(p[above]) < SIGNIFICANCE, strict=True):
        cells[row][column] = number(hln[row, column], 1) + "*" * bool(starred)
        cells[column][row] = number(dm[column, row], 1)
    numbers = range(1, len(models) + 1)
    names = [f"{n}. {model_name(model)}" for n, model in zip(numbers, models, strict=True)]
    return pd.DataFrame(cells, index=names, columns=numbers)
