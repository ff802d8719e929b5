import numpy as np
import pytest
from scipy.signal import lfilter

from steelcast.evaluation.comparison import diebold_mariano, encompassing, holm, losses, wilcoxon
from tests.support.r_reference import R

ACTUAL, A, B = (np.array(R["table"][name]) for name in ("actual", "a", "b"))


def as_in_r(case):
    return pytest.approx((case["statistic"], case["p"]), abs=1e-9)


@pytest.mark.parametrize("case", R["hln"], ids=lambda case: f"{case['loss']}-{case['horizon']}")
def test_hln_equals_r(case):
    differential = losses(ACTUAL, A, case["loss"]) - losses(ACTUAL, B, case["loss"])
    test = diebold_mariano(differential, case["horizon"])
    assert (test.hln, test.hln_p) == as_in_r(case)


def test_negative_variance_keeps_the_horizon_and_says_so():
    test = diebold_mariano(np.square(R["bartlett"]["errors"]) - 4, 2)
    assert test.variance == "bartlett"
    assert (test.hln, test.hln_p) == as_in_r(R["bartlett"])


def test_dm_in_closed_form():
    test = diebold_mariano([0, 2, np.nan, 0, 2])
    assert (test.n, test.dm, test.dm_p) == pytest.approx((4, 2, 0.0455002639))


def test_the_correction_shrinks_the_statistic_at_the_papers_size():
    test = diebold_mariano((A - B)[:17], 4)
    assert test.hln / test.dm == pytest.approx(0.794, abs=5e-4)


@pytest.mark.parametrize(
    ("differential", "verdict", "p"),
    [([0.0] * 9, "identical", 1), ([0.1] * 9, "constant", np.nan), ([1, 2], "too_short", np.nan)],
)
def test_degenerate_differentials_get_a_verdict(differential, verdict, p):
    test = diebold_mariano(differential, 2)
    assert test.variance == verdict
    assert test.hln_p == pytest.approx(p, nan_ok=True)


def test_encompassing_equals_r():
    assert encompassing(ACTUAL - A, ACTUAL - B, 3) == as_in_r(R["encompassing"])


def test_wilcoxon_equals_r_with_and_without_ties():
    case = R["wilcoxon"]
    assert wilcoxon(ACTUAL - A, ACTUAL - B).p == pytest.approx(case["p"], abs=1e-9)
    assert wilcoxon(*case["tied"].values()).p == pytest.approx(case["tied_p"], abs=1e-9)


def test_a_rank_sum_of_33_in_17_gives_the_papers_statistic():
    ranks = np.arange(1.0, 18)
    first_is_worse = ranks >= 16
    test = wilcoxon(ranks * first_is_worse, ranks * ~first_is_worse)
    assert test == pytest.approx((-2.059, 0.039), abs=5e-4)


def test_holm_equals_r_and_skips_what_was_not_tested():
    adjusted = holm([np.nan, *R["holm"]["p"]])
    assert adjusted == pytest.approx([np.nan, *R["holm"]["adjusted"]], nan_ok=True)


@pytest.mark.parametrize(("n", "horizon"), [(17, 1), (100, 1), (200, 4)])
def test_rejection_rates_under_the_null_are_near_five_percent(n, horizon):
    shocks = np.random.default_rng(0).normal(size=(4000, 2, n + horizon))
    errors = lfilter(np.ones(horizon), 1, shocks)[..., horizon:]
    p = {
        "hln": [diebold_mariano(a**2 - b**2, horizon).hln_p for a, b in errors],
        "encompassing": [encompassing(a, a + b, horizon)[1] for a, b in errors],
    }
    if horizon == 1:
        p["wilcoxon"] = [wilcoxon(a, b).p for a, b in errors]
    rates = {name: np.mean(np.array(values) < 0.05) for name, values in p.items()}
    assert rates == pytest.approx(dict.fromkeys(p, 0.05), abs=0.015)
