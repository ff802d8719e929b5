"""How often the comparison tests reject at 5% when two forecasts are equally good.

python -m benchmarks.rejection_rates
"""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from steelcast.evaluation.comparison import diebold_mariano, encompassing, wilcoxon

DRAWS = 10_000


def rates(errors: np.ndarray, horizon: int) -> dict[str, float]:
    """Percent rejected among pairs of independent error series, shape (draws, 2, n)."""
    tests = [diebold_mariano(a**2 - b**2, horizon) for a, b in errors]
    p_values = {
        "dm": [test.dm_p for test in tests],
        "hln": [test.hln_p for test in tests],
        "wilcoxon": [wilcoxon(a, b).p for a, b in errors],
        "encompassing": [encompassing(a, a + b, horizon)[1] for a, b in errors],
    }
    return {name: 100 * float(np.mean(np.array(p) < 0.05)) for name, p in p_values.items()}


def main() -> None:
    random = np.random.default_rng(0)
    rows = {}
    for n, horizon in ((17, 1), (100, 1), (17, 4), (100, 4), (185, 12)):
        shocks = random.normal(size=(DRAWS, 2, n + horizon))
        overlapping = lfilter(np.ones(horizon), 1, shocks)[..., horizon:]
        rows[f"{n} origins, h = {horizon}"] = rates(overlapping, horizon)
    rows["one path of 17, h = 4"] = rates(random.normal(size=(DRAWS, 2, 17)).cumsum(axis=2), 4)
    print(pd.DataFrame(rows).T.round(1).to_string())


if __name__ == "__main__":
    main()
