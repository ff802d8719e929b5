"""Tests of whether two forecasts are equally accurate. A negative statistic favours the first."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, stdtr

from steelcast.arrays import Floats
from steelcast_schemas.errors import SteelcastError

SIGNIFICANCE = 0.05

Loss = Literal["squared", "absolute", "percentage"]
Variance = Literal["acf", "bartlett", "identical", "constant", "too_short"]


class DieboldMariano(NamedTuple):
    """Both statistics with two-sided p-values. `variance` says how V was found, or why not."""

    n: int
    dm: float
    dm_p: float
    hln: float
    hln_p: float
    variance: Variance


class Wilcoxon(NamedTuple):
    z: float
    p: float


def losses(actual: Floats, forecast: Floats, loss: Loss = "squared") -> Floats:
    """The loss of each forecast: e^2, |e| or 100 |e / actual|."""
    errors: Floats = np.abs(actual - forecast)
    if loss != "percentage":
        return errors**2 if loss == "squared" else errors
    if not np.all(actual):
        raise SteelcastError("A percentage loss needs actuals other than zero. Use another loss.")
    return 100 * errors / abs(actual)


def diebold_mariano(
    differential: ArrayLike, horizon: int = 1, *, cautious: bool = False
) -> DieboldMariano:
    """Test that the loss differential d = loss_a - loss_b, (n,) in time order, has mean zero.

        V   = (gamma[0] + 2 * (gamma[1] + ... + gamma[h-1])) / n
        DM  = mean(d) / sqrt(V)                              normal
        HLN = DM * sqrt((n + 1 - 2h + h(h-1)/n) / n)         Student t, n - 1 degrees of freedom

    Diebold and Mariano (1995); Harvey, Leybourne and Newbold (1997). If V is not positive, h is
    kept and gamma[j] gets the Bartlett weight 1 - j/h. Identical losses give 0 with p = 1. There
    is no test (NaN) if n <= h, or if d is another constant. Missing values are dropped.

    The plain V can come out barely positive by chance, and the statistic enormous. `cautious`
    takes the larger of the two estimates.
    """
    d = np.asarray(differential, dtype=float)
    d = d[~np.isnan(d)]
    n = len(d)
    if n and not d.any():
        return DieboldMariano(n, 0.0, 1.0, 0.0, 1.0, "identical")
    if n <= horizon:
        return DieboldMariano(n, np.nan, np.nan, np.nan, np.nan, "too_short")
    d = d / np.abs(d).max()
    if np.ptp(d) < 1e-10:
        return DieboldMariano(n, np.nan, np.nan, np.nan, np.nan, "constant")
    mean = d.mean()
    centred = d - mean
    gamma = np.array([centred[lag:] @ centred[: n - lag] for lag in range(horizon)]) / n
    estimator: Variance = "acf"
    variance = 2 * gamma.sum() - gamma[0]
    bartlett = 2 * gamma @ (1 - np.arange(horizon) / horizon) - gamma[0]
    if variance < (bartlett if cautious else 1e-12 * gamma[0]):
        estimator, variance = "bartlett", bartlett
    dm = float(mean / np.sqrt(variance / n))
    hln = dm * float(np.sqrt((n + 1 - 2 * horizon + horizon * (horizon - 1) / n) / n))
    return DieboldMariano(
        n, dm, float(2 * ndtr(-abs(dm))), hln, float(2 * stdtr(n - 1, -abs(hln))), estimator
    )


def encompassing(errors_a: Floats, errors_b: Floats, horizon: int = 1) -> tuple[float, float]:
    """Test that forecast a encompasses b: that no weight on b would lower its squared error.

    This is HLN on d = e_a * (e_a - e_b) (Harvey, Leybourne and Newbold, 1998). Returns the
    statistic and its upper-tail p-value; a small p says that b adds something to a.
    """
    test = diebold_mariano(errors_a * (errors_a - errors_b), horizon)
    if test.variance == "identical":
        return 0.0, 1.0
    return test.hln, float(stdtr(test.n - 1, -test.hln))


def wilcoxon(errors_a: ArrayLike, errors_b: ArrayLike) -> Wilcoxon:
    """The signed-rank test on |e_a| - |e_b|, two-sided, without continuity correction.

    Zero and missing differences are dropped, and ties share their mean rank r. Then
    z = sum(sign * r) / sqrt(sum(r^2)) is the usual tie-corrected normal approximation.
    """
    d = np.abs(np.asarray(errors_a, dtype=float)) - np.abs(np.asarray(errors_b, dtype=float))
    if np.isnan(d).all():
        return Wilcoxon(np.nan, np.nan)
    d = d[np.abs(d) > 0]
    if not len(d):
        return Wilcoxon(0.0, 1.0)
    _, group, ties = np.unique(np.abs(d), return_inverse=True, return_counts=True)
    ranks = (ties.cumsum() - (ties - 1) / 2)[group]
    z = float(np.sign(d) @ ranks / np.sqrt(ranks @ ranks))
    return Wilcoxon(z, float(2 * ndtr(-abs(z))))


def holm(p_values: ArrayLike) -> Floats:
    """Holm's (1979) step-down adjustment for testing a family. A NaN is not a test.

    Every report calls this, and statsmodels' version collects garbage at each call.
    """
    p = np.array(p_values, dtype=float)
    order = p.argsort()[: np.count_nonzero(~np.isnan(p))]
    p[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)), 1.0)
    return p
