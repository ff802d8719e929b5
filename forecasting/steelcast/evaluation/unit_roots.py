"""Three tests of the null hypothesis that a series has a unit root."""

import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd
from arch.unitroot import ADF, PhillipsPerron
from statsmodels.tsa.stattools import zivot_andrews as _zivot_andrews

from steelcast.arrays import Floats

_TRIM = 0.15


class UnitRoot(NamedTuple):
    """A low t statistic rejects the unit root. `last_before_break` is a position in the series."""

    t: float
    p: float
    lags: int | None
    last_before_break: int | None = None


def augmented_dickey_fuller(series: Floats) -> UnitRoot:
    """With a constant, and lags chosen by BIC."""
    test = ADF(series, trend="c", max_lags=_most_lags(len(series)), method="bic")
    return UnitRoot(test.stat, test.pvalue, test.lags)


def phillips_perron(series: Floats) -> UnitRoot:
    """The Z-tau statistic with a constant, and Newey and West's 4 (n/100)^(1/4) lags."""
    test = PhillipsPerron(series, trend="c", lags=int(4 * (len(series) / 100) ** 0.25))
    return UnitRoot(test.stat, test.pvalue, test.lags)


def zivot_andrews(series: Floats) -> UnitRoot:
    """Against a trend with one shift in level, sought in the middle 70% of the series."""
    t, p, _, lags, position = _zivot_andrews(
        series, trim=_TRIM, maxlag=_most_lags(len(series)), regression="c", autolag="BIC"
    )
    return UnitRoot(float(t), float(p), int(lags), int(position))


_TESTS = {
    "ADF": augmented_dickey_fuller,
    "Phillips-Perron": phillips_perron,
    "Zivot-Andrews": zivot_andrews,
}


def unit_roots(table: pd.DataFrame) -> pd.DataFrame:
    """Each test on each complete monthly column, in levels and in first differences.

    Returns series, test, differences, t, p, lags and break (the last month before the shift).
    A test that cannot be computed, as on a constant or a straight line, has empty cells.
    """
    rows = []
    for name, column in table.items():
        for label, test in _TESTS.items():
            for differences in (0, 1):
                result = _attempt(test, np.diff(column.to_numpy(float), differences))
                position = result.last_before_break
                month = None if position is None else table.index[differences + position]
                rows.append((name, label, differences, result.t, result.p, result.lags, month))
    columns = ["series", "test", "differences", "t", "p", "lags", "break"]
    return pd.DataFrame(rows, columns=columns).astype({"lags": "Int64", "break": "period[M]"})


def _most_lags(n: int) -> int:
    """Schwert's rule, but leaving some months before the earliest possible break."""
    return max(0, min(int(12 * (n / 100) ** 0.25), int(_TRIM * n) - 2))


def _attempt(test: Callable[[Floats], UnitRoot], series: Floats) -> UnitRoot:
    varies = np.ptp(np.diff(series)) > 1e-10 * np.abs(series).max()
    # Both libraries raise a ValueError for a singular regression.
    with suppress(ValueError), warnings.catch_warnings(action="ignore"):
        if varies and np.isfinite((result := test(series / series.std())).t):
            return result
    return UnitRoot(np.nan, np.nan, None)
