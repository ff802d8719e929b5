"""The paper's residual measures, its fifteen comparisons and their verdicts."""

import numpy as np
import pandas as pd

from steelcast.evaluation.comparison import SIGNIFICANCE, losses
from steelcast.evaluation.pairwise import TESTS, pairwise_tests
from steelcast.evaluation.rivals import Rivals
from steelcast.paper.components import COMPONENTS

# In the paper's order, so that the pairs are its hypotheses H01 to H015.
COMPARED = (
    *COMPONENTS,
    *("grg_unconstrained", "wls_unconstrained", "grg_constrained", "wls_constrained"),
)


def residual_measures(forecasts: pd.DataFrame) -> pd.DataFrame:
    """`model, n, mape, rmse` for each column of forecasts; MAPE is in percent."""
    scored = forecasts.dropna(subset="actual")
    models = scored.drop(columns=["origin", "month", "actual"])
    actual, values = scored[["actual"]].to_numpy(), models.to_numpy()
    return pd.DataFrame(
        {
            "model": models.columns,
            "n": len(scored),
            "mape": losses(actual, values, "percentage").mean(axis=0),
            "rmse": np.sqrt(losses(actual, values).mean(axis=0)),
        }
    )


def comparisons(forecasts: pd.DataFrame, horizon: int) -> pd.DataFrame:
    """The table of `compare` for the paper's six forecasts."""
    rivals = Rivals(COMPARED, forecasts["actual"].to_numpy(), forecasts[list(COMPARED)].to_numpy())
    return pairwise_tests(rivals, horizon)


def hypotheses(pairs: pd.DataFrame) -> pd.DataFrame:
    """Whether each test rejects equal accuracy, on its raw and on its Holm-adjusted p-value."""
    table = pairs[["model_a", "model_b"]].copy()
    table.insert(0, "hypothesis", [f"H0{number + 1}" for number in range(len(pairs))])
    for test in TESTS:
        for adjustment in ("", "_holm"):
            p = pairs[f"{test}_p{adjustment}"]
            verdicts = np.select([p.isna(), p < SIGNIFICANCE], ["no test", "reject"], "accept")
            table[test + adjustment] = verdicts
    return table
