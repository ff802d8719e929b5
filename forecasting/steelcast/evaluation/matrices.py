"""Every model of a forecast table tested against every other."""

from itertools import combinations

import numpy as np
import pandas as pd

from steelcast.engine.combination import PUBLISHED
from steelcast.evaluation.accuracy import percentage_errors
from steelcast.evaluation.by_origin import compare_origins, overlap


def comparison_matrices(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """`dm`, `hln` and `hln_p`, model by model, for one target. Negative favours the row.

    The tests are on each origin's mean percentage error, at the origins that both models have.
    """
    published_first = sorted(table["model"].unique(), key=lambda model: model != PUBLISHED)
    models = pd.Index(published_first, name="model")
    scored = table.assign(error=percentage_errors(table)).dropna(subset="error")
    by_origin = scored.groupby(["origin", "model"])["error"].mean().unstack()
    errors = by_origin.reindex(columns=models).to_numpy(float)
    overlapping = overlap(by_origin.index, scored["horizon"])
    dm, hln = np.zeros((2, len(models), len(models)))
    hln_p = np.ones_like(hln)
    for a, b in combinations(range(len(models)), 2):
        test = compare_origins(errors[:, a], errors[:, b], overlapping)
        dm[a, b], hln[a, b], hln_p[a, b] = test.dm, test.hln, test.hln_p
        dm[b, a], hln[b, a], hln_p[b, a] = -test.dm, -test.hln, test.hln_p
    matrices = {"dm": dm, "hln": hln, "hln_p": hln_p}
    return {name: pd.DataFrame(cells, models, models) for name, cells in matrices.items()}
