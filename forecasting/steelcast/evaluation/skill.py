"""Whether a forecast has beaten the better of the two naive ones, in words that do not flatter."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from steelcast.data.vintages import ordinals
from steelcast.evaluation.accuracy import percentage_errors
from steelcast.evaluation.by_origin import compare_origins, overlap
from steelcast.evaluation.comparison import DieboldMariano, wilcoxon
from steelcast.models.naive import NAIVE
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.names import resolve

Verdict = Literal["too_early", "better", "unproven", "not_better"]

_FEWEST_ORIGINS = 24
_SIGNIFICANCE = 0.05
_IN_WORDS = dict(zip(NAIVE, ("assuming no change", "extending the average trend"), strict=True))


@dataclass(frozen=True)
class Skill:
    benchmark: str
    ratio: float
    """The model's MAPE over the benchmark's, on the same rows. Below 1 is better."""
    p_value: float
    origins: int
    """How many forecasts have run their whole course."""
    verdict: Verdict
    sentence: str


def versus(table: pd.DataFrame, model: str = "combined") -> pd.DataFrame:
    """`model` against each other model in one target's forecast table, on the rows both have.

    `mape_ratio` is below 1, and the statistics are negative, where `model` is better. The tests
    are on each origin's mean percentage error; Wilcoxon's ignores that these overlap.
    """
    errors = _errors_by_model(table)
    rows = []
    for rival in errors.columns.drop(model):
        pair = errors[[model, rival]].dropna()
        ratio, test = _head_to_head(pair, model, rival)
        by_origin = pair.groupby("origin").mean().to_numpy()
        ranks = wilcoxon(by_origin[:, 0], by_origin[:, 1])
        rows.append((rival, ratio, test.dm, test.dm_p, test.hln, test.hln_p, ranks.z, ranks.p))
    columns = ["model", "mape_ratio", "dm", "dm_p", "hln", "hln_p", "wilcoxon_z", "wilcoxon_p"]
    return pd.DataFrame(rows, columns=columns)


def skill(table: pd.DataFrame, model: str = "combined") -> Skill:
    """Judge one target's forecast table. Inflation is not skill, so drift is a benchmark too."""
    model = resolve(model, table["model"].unique(), "model") if len(table) else model
    errors = _errors_by_model(table).reindex(columns=list({model, *NAIVE})).dropna()
    if errors.empty:
        sentence = "It is too early to tell how good the forecast is: no outcome is known yet."
        return Skill(NAIVE[0], np.nan, np.nan, 0, "too_early", sentence)
    benchmark = str(errors[list(NAIVE)].mean().idxmin())
    ratio, test = _head_to_head(errors, model, benchmark)
    months = ordinals(errors.index.get_level_values("origin"))
    latest_outcome = (months + errors.index.get_level_values("horizon")).to_numpy().max()
    origins = int((np.unique(months) + table["horizon"].max() <= latest_outcome).sum())
    verdict, sentence = _judge(ratio, test.hln_p, origins, _IN_WORDS[benchmark])
    return Skill(benchmark, ratio, test.hln_p, origins, verdict, sentence)


def _judge(ratio: float, p_value: float, origins: int, naive: str) -> tuple[Verdict, str]:
    if origins < _FEWEST_ORIGINS:
        return "too_early", (
            f"It is too early to tell how good the forecast is: {origins} of the "
            f"{_FEWEST_ORIGINS} past forecasts needed have run their course."
        )
    record = f"Over {origins} past forecasts"
    if not ratio < 0.995:
        return "not_better", f"{record}, it has been no better than {naive}."
    gain = f"{record}, its error was {1 - ratio:.0%} smaller than that of {naive}"
    if p_value < _SIGNIFICANCE:
        return "better", f"{gain}, which is unlikely to be luck."
    return "unproven", f"{gain}, but that could be luck."


def _head_to_head(errors: pd.DataFrame, model: str, rival: str) -> tuple[float, DieboldMariano]:
    by_origin = errors.groupby("origin").mean()
    overlapping = overlap(by_origin.index, errors.index.get_level_values("horizon"))
    ours, theirs = float(errors[model].mean()), float(errors[rival].mean())
    ratio = ours / theirs if theirs else (np.inf if ours else 1.0)
    return ratio, compare_origins(
        by_origin[model].to_numpy(), by_origin[rival].to_numpy(), overlapping
    )


def _errors_by_model(table: pd.DataFrame) -> pd.DataFrame:
    errors = table.assign(error=percentage_errors(table)).set_index(["origin", "horizon", "model"])
    if errors.index.has_duplicates:
        raise SteelcastError("The table holds several targets or backtests. Give one at a time.")
    return errors["error"].unstack()[table["model"].unique()]
