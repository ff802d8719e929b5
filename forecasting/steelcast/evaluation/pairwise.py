"""Every pair of forecasts in a table, tested against each other."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from steelcast.evaluation.comparison import Loss, diebold_mariano, encompassing, holm, wilcoxon
from steelcast.evaluation.rivals import Rivals
from steelcast_schemas.errors import SteelcastError

TESTS = ("dm", "hln", "wilcoxon")
_MOST_MODELS = 200
_NOTES = {
    "acf": "",
    "bartlett": "variance not positive; Bartlett weights used",
    "identical": "identical losses",
    "constant": "the losses differ by a constant; no DM or HLN test",
    "too_short": "too few rows for this horizon; no DM or HLN test",
}


def compare(
    table: pd.DataFrame,
    actual: str,
    horizon: int = 1,
    *,
    loss: Loss = "squared",
    models: Sequence[str] | None = None,
) -> pd.DataFrame:
    """Test every pair of forecasts, a before b in column order. Negative means a is better.

    `table` has its rows in time order, the column `actual`, and a column for each forecast made
    `horizon` steps ahead; or it is the table from `backtest`. Each pair uses the rows where both
    are known. DM and HLN use `loss`, Wilcoxon absolute errors, and encompassing squared errors.

    Returns model_a, model_b, n, dm, dm_p, hln, hln_p, wilcoxon_z, wilcoxon_p; then each p-value
    after Holm's adjustment; the test that a encompasses b, and the reverse; and a note.
    """
    rivals = Rivals.from_table(table, actual, horizon, models)
    if len(rivals.names) > _MOST_MODELS:
        raise SteelcastError(
            f"{len(rivals.names)} forecasts are too many to test in pairs. "
            f"Choose at most {_MOST_MODELS} with --models."
        )
    pairs = pairwise_tests(rivals, horizon, loss)
    if (rows := pairs["n"].max()) <= horizon:
        raise SteelcastError(
            f"A test at horizon {horizon} needs more than {horizon} complete rows, and there "
            f"are {rows}. Add rows or lower the horizon."
        )
    pairs.attrs["notices"] = rivals.notices
    return pairs


def pairwise_tests(rivals: Rivals, horizon: int, loss: Loss = "squared") -> pd.DataFrame:
    """The table of `compare`, with NaN for a test that the rows do not allow."""
    errors = rivals.actual[:, None] - rivals.forecasts
    losses = rivals.losses(loss)
    rows, extras = [], []
    for a, b in combinations(range(len(rivals.names)), 2):
        # A combination can equal a member but for rounding, which must not be tested as a gain.
        same = np.isclose(rivals.forecasts[:, a], rivals.forecasts[:, b], rtol=1e-13, atol=0)
        errors_a, errors_b = errors[:, a], np.where(same, errors[:, a], errors[:, b])
        test = diebold_mariano((losses[:, a] - losses[:, b]) * ~same, horizon)
        identical = test.variance == "identical" and same.sum() >= test.n
        rows.append((rivals.names[a], rivals.names[b], *test[:5], *wilcoxon(errors_a, errors_b)))
        extras.append(
            (
                *encompassing(errors_a, errors_b, horizon),
                *encompassing(errors_b, errors_a, horizon),
                "identical forecasts" if identical else _NOTES[test.variance],
            )
        )
    statistics = ["n", "dm", "dm_p", "hln", "hln_p", "wilcoxon_z", "wilcoxon_p"]
    pairs = pd.DataFrame(rows, columns=["model_a", "model_b", *statistics])
    for name in TESTS:
        pairs[f"{name}_p_holm"] = holm(pairs[f"{name}_p"])
    others = ["a_encompasses_b", "a_encompasses_b_p", "b_encompasses_a", "b_encompasses_a_p"]
    return pairs.join(pd.DataFrame(extras, columns=[*others, "note"]))
