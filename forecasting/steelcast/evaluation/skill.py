"""One model against another in a backtest, and the verdict, in words that do not flatter.

Every comparison of backtests is the one test in `Errors.test`, judged by the one rule in `verdict`.
"""

from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from steelcast.arrays import Floats
from steelcast.data.vintages import ordinals
from steelcast.engine.combination import PUBLISHED
from steelcast.evaluation.accuracy import percentage_errors
from steelcast.evaluation.comparison import (
    SIGNIFICANCE,
    DieboldMariano,
    diebold_mariano,
    holm,
    wilcoxon,
)
from steelcast.models.naive import CURVE, LATEST_QUOTE, NAIVE, OF_THE_DAY
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.names import resolve

Verdict = Literal["identical", "too early", "better", "worse", "no clear difference"]

FEWEST_ORIGINS = 24
_SMALLER = 0.995  # A gain that rounds to 0% is not claimed.
_IN_WORDS = dict(zip(NAIVE, ("assuming no change", "extending the average trend"), strict=True))
_IN_WORDS |= {LATEST_QUOTE: "that day's price", CURVE: "that day's curve"}


class HeadToHead(NamedTuple):
    """The ratio of MAPEs is below 1, and the statistics negative, if the first model is better."""

    ratio: float
    test: DieboldMariano
    by_origin: Floats
    """Both models' mean percentage error at each origin, (n, 2)."""


class Errors:
    """The percentage errors in one target's forecast table."""

    def __init__(self, table: pd.DataFrame) -> None:
        errors = table.assign(error=percentage_errors(table))
        errors = errors.set_index(["origin", "horizon", "model"])
        if errors.index.has_duplicates:
            raise SteelcastError(
                "The table holds several targets or backtests. Give one at a time."
            )
        self.by_model = errors["error"].unstack().reindex(columns=table["model"].unique())
        self.models: list[str] = list(self.by_model.columns)
        self.origins = np.asarray(ordinals(self.by_model.index.get_level_values("origin")))
        self.horizons = self.by_model.index.get_level_values("horizon").to_numpy()

    def test(self, first: str, second: str) -> HeadToHead:
        """Diebold-Mariano on the rows that both have, with each origin as one observation."""
        pair = np.column_stack([self.by_model[first], self.by_model[second]])
        both = ~np.isnan(pair).any(axis=1)
        pair = pair[both]
        origins, at, counts = np.unique(self.origins[both], return_inverse=True, return_counts=True)
        means = np.column_stack([np.bincount(at, errors) / counts for errors in pair.T])
        # This many origins fit inside the longest horizon, and so share outcomes.
        overlap = np.ceil(self.horizons[both].max(initial=1) / np.diff(origins).min(initial=12))
        # Two ways to one forecast differ by rounding, which the test would take for evidence.
        test = diebold_mariano((means[:, 0] - means[:, 1]).round(9), int(overlap), cautious=True)
        ours, theirs = map(float, pair.sum(axis=0))
        ratio = ours / theirs if theirs else (np.inf if ours else 1.0)
        return HeadToHead(ratio if len(pair) else np.nan, test, means)


def verdict(ratio: float, statistic: float, p_value: float, origins: int) -> Verdict:
    if abs(ratio - 1) < 1e-9:
        return "identical"
    if origins < FEWEST_ORIGINS:
        return "too early"
    if p_value < SIGNIFICANCE:
        return "better" if statistic < 0 else "worse"
    return "no clear difference"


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

    @property
    def too_early(self) -> bool:
        return self.origins < FEWEST_ORIGINS

    @property
    def label(self) -> str:
        """The verdict as a heading."""
        if self.too_early:
            return "Too early to tell"
        if not self.ratio < _SMALLER:
            return "No better"
        return f"{1 - self.ratio:.0%} less error" + ", unproven" * (self.verdict != "better")


def skill(table: pd.DataFrame, model: str = PUBLISHED) -> Skill:
    """Judge one target's forecast table. The benchmark is the best naive forecast of the day:
    no change, drift (inflation is not skill), and the latest quote or the curve where given."""
    model = resolve(model, table["model"].unique(), "model") if len(table) else model
    if table["actual"].notna().any() and (absent := set(NAIVE) - set(table["model"].unique())):
        raise SteelcastError(
            f"Skill is judged against the naive forecasts, and the rows of "
            f"{' and '.join(sorted(absent))} are missing. Give the whole backtest."
        )
    errors = Errors(table[table["model"].isin([model, *NAIVE, *OF_THE_DAY])])
    naive = [*NAIVE, *_fill_rivals_of_the_day(errors.by_model, model)]
    errors.by_model = errors.by_model.filter(list(dict.fromkeys([model, *naive])))
    shared = errors.by_model.notna().all(axis="columns").to_numpy()
    if not shared.any():
        sentence = "It is too early to tell how good the forecast is: no outcome is known yet."
        return Skill(NAIVE[0], np.nan, np.nan, 0, "too early", sentence)
    benchmark = str(errors.by_model.loc[shared, naive].mean().idxmin())
    ratio, test, _ = errors.test(model, benchmark)
    latest_outcome = (errors.origins + errors.horizons)[shared].max()
    ends = np.unique(errors.origins[shared]) + table["horizon"].max()
    origins = int((ends <= latest_outcome).sum())
    slight = test.hln < 0 and not ratio < _SMALLER
    judged = verdict(ratio, test.hln, np.nan if slight else test.hln_p, origins)
    sentence = _sentence(judged, ratio, origins, _IN_WORDS[benchmark])
    return Skill(benchmark, ratio, test.hln_p, origins, judged, sentence)


def _fill_rivals_of_the_day(errors: pd.DataFrame, model: str) -> list[str]:
    """Those that have a record. On a day without one, its user had the next best thing."""
    scored = [name for name in OF_THE_DAY if name in errors and errors[name].notna().any()]
    scored = [name for name in scored if name != model]
    for fallback, name in pairwise([NAIVE[0], *scored]):
        errors[name] = errors[name].fillna(errors[fallback])
    return scored


def _sentence(judged: Verdict, ratio: float, origins: int, naive: str) -> str:
    if origins < FEWEST_ORIGINS:
        return (
            f"It is too early to tell how good the forecast is: {origins} of the "
            f"{FEWEST_ORIGINS} past forecasts needed have run their course."
        )
    record = f"Over {origins} past forecasts"
    if not ratio < _SMALLER:
        return f"{record}, it has been no better than {naive}."
    luck = "which is unlikely to be luck" if judged == "better" else "but that could be luck"
    return f"{record}, its error was {1 - ratio:.0%} smaller than that of {naive}, {luck}."


def versus(table: pd.DataFrame, model: str = PUBLISHED) -> pd.DataFrame:
    """`model` against each other model. Wilcoxon's test ignores that the origins overlap."""
    errors = Errors(table)
    model = resolve(model, errors.models, "model")
    rows = []
    for rival in (name for name in errors.models if name != model):
        ratio, test, by_origin = errors.test(model, rival)
        rows.append((rival, ratio, *test[1:5], *wilcoxon(by_origin[:, 0], by_origin[:, 1])))
    columns = ["model", "mape_ratio", "dm", "dm_p", "hln", "hln_p", "wilcoxon_z", "wilcoxon_p"]
    return pd.DataFrame(rows, columns=columns)


def challengers(table: pd.DataFrame, holder: str) -> pd.DataFrame:
    """Each other model against `holder`, allowing for how many were tried (Holm).

    Returns `mape_ratio, hln, hln_p, holm_p, verdict`, indexed by model.
    """
    errors = Errors(table)
    results = {name: errors.test(name, holder) for name in errors.models if name != holder}
    adjusted = holm([result.test.hln_p for result in results.values()])
    rows = [
        (ratio, test.hln, test.hln_p, p, verdict(ratio, test.hln, p, test.n))
        for (ratio, test, _), p in zip(results.values(), adjusted, strict=True)
    ]
    columns = ["mape_ratio", "hln", "hln_p", "holm_p", "verdict"]
    return pd.DataFrame(rows, pd.Index(list(results), name="model"), columns)


def comparison_matrices(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """`dm`, `hln` and `hln_p`, model by model. Negative favours the row."""
    errors = Errors(table)
    models = pd.Index(sorted(errors.models, key=lambda model: model != PUBLISHED), name="model")
    dm, hln = np.zeros((2, len(models), len(models)))
    hln_p = np.ones_like(hln)
    for a, b in combinations(range(len(models)), 2):
        test = errors.test(models[a], models[b]).test
        dm[a, b], hln[a, b], hln_p[a, b] = test.dm, test.hln, test.hln_p
        dm[b, a], hln[b, a], hln_p[b, a] = -test.dm, -test.hln, test.hln_p
    matrices = {"dm": dm, "hln": hln, "hln_p": hln_p}
    return {name: pd.DataFrame(cells, models, models) for name, cells in matrices.items()}
