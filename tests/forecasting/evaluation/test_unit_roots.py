import numpy as np
import pandas as pd
import pytest

from steelcast.evaluation.unit_roots import (
    augmented_dickey_fuller,
    phillips_perron,
    unit_roots,
    zivot_andrews,
)
from tests.support.r_reference import R

CASE = R["unit_roots"]
MONTHS = pd.period_range("2010-01", periods=120, freq="M")


def test_statistics_and_break_equal_urca():
    table = unit_roots(pd.DataFrame({"y": CASE["series"]}, index=MONTHS))
    adf, pp, za = (row for _, row in table[table.differences == 0].iterrows())
    assert (adf.lags, za.lags) == (1, 1)
    assert (adf.t, za.t) == pytest.approx((CASE["adf"], CASE["za"]), abs=1e-6)
    assert za["break"] == MONTHS[CASE["za_break"] - 1]
    # urca scales its correction by the series and arch by its lag, which agree only in the limit.
    assert pp.t == pytest.approx(CASE["pp"], abs=0.01)


def test_the_break_in_differences_is_dated_by_the_month_of_the_change():
    changes = np.random.default_rng(0).normal(size=120) + 8 * (MONTHS > "2015-06")
    table = unit_roots(pd.DataFrame({"y": changes.cumsum()}, index=MONTHS))
    assert table["break"].iloc[-1] == pd.Period("2015-06")
    assert table.p.iloc[-1] < 0.01


def test_series_without_noise_leave_empty_cells():
    table = unit_roots(pd.DataFrame({"flat": 3.0, "line": np.arange(120.0)}, index=MONTHS))
    assert len(table) == 12
    assert table[["t", "p", "break"]].isna().all(axis=None)


@pytest.mark.parametrize("test", [augmented_dickey_fuller, phillips_perron, zivot_andrews])
def test_random_walks_are_rejected_about_five_percent_of_the_time(test):
    walks = np.random.default_rng(0).normal(size=(400, 106)).cumsum(axis=1)
    assert np.mean([test(walk).p < 0.05 for walk in walks]) == pytest.approx(0.05, abs=0.03)
