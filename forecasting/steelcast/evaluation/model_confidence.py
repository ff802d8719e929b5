"""The model confidence set (Hansen, Lunde and Nason, 2011)."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from steelcast.arrays import Floats
from steelcast.evaluation.comparison import Loss
from steelcast.evaluation.rivals import Rivals
from steelcast_schemas.errors import SteelcastError

_MOST_MODELS = 50
_FEWEST_ROWS = 10
_RESAMPLES = 2000


def confidence_set(
    table: pd.DataFrame,
    actual: str,
    horizon: int = 1,
    *,
    loss: Loss = "squared",
    models: Sequence[str] | None = None,
    level: float = 0.9,
) -> pd.DataFrame:
    """The forecasts that cannot be told from the best, in a set that holds it with chance `level`.

    Takes the table of `compare`, and uses the rows where every forecast is known. The worst
    forecast is dropped for as long as the range statistic rejects equal accuracy, under a seeded
    stationary bootstrap. Returns model, n, mean_loss, mcs_p and in_set, lowest loss first.
    """
    if not 0 < level < 1:
        raise SteelcastError(f"The level is {level}. Give one between 0 and 1, such as 0.9.")
    rivals = Rivals.from_table(table, actual, horizon, models)
    if len(rivals.names) > _MOST_MODELS:
        raise SteelcastError(
            f"{len(rivals.names)} forecasts are too many for a confidence set. "
            f"Choose at most {_MOST_MODELS} with --models."
        )
    losses = rivals.losses(loss)
    losses = losses[~np.isnan(losses).any(axis=1)]
    if len(losses) < (needed := max(_FEWEST_ROWS, 4 * horizon)):
        raise SteelcastError(
            f"A confidence set at horizon {horizon} needs {needed} rows with every forecast, and "
            f"there are {len(losses)}. Add rows or leave out a forecast with gaps."
        )
    p_values = _p_values(losses, horizon)
    result = pd.DataFrame(
        {
            "model": rivals.names,
            "n": len(losses),
            "mean_loss": losses.mean(axis=0),
            "mcs_p": p_values,
            "in_set": p_values >= round(1 - level, 12),
        }
    )
    result.attrs["notices"] = rivals.notices
    return result.sort_values("mean_loss", kind="stable", ignore_index=True)


def _p_values(losses: Floats, horizon: int) -> Floats:
    from arch.bootstrap import MCS

    # Twins have no variance to test against, so they enter once and share the answer.
    scaled = (losses / (losses.mean() or 1.0)).round(10)
    distinct, position = np.unique(scaled, axis=1, return_inverse=True)
    if distinct.shape[1] == 1:
        return np.ones(losses.shape[1])
    # Errors overlap for h - 1 steps, and the blocks must be long enough to keep that.
    block = max(horizon, round(len(losses) ** (1 / 3)))
    procedure = MCS(distinct, size=0.1, reps=_RESAMPLES, block_size=block, seed=0)
    # A constant difference in loss has no variance either: the worse forecast simply goes.
    with np.errstate(divide="ignore", invalid="ignore"):
        procedure.compute()
    p_values: Floats = procedure.pvalues["Pvalue"].sort_index().to_numpy()[position.ravel()]
    return p_values
