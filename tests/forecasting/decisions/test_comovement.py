import numpy as np
import pandas as pd
import pytest

from steelcast.decisions.comovement import slopes, with_the_others
from steelcast.sample import Sample

WALKS = np.random.default_rng(0).standard_normal((246, 2)).cumsum(axis=0) / 20
# 240 changes against a prior of 24 months.
KEPT = 240 / 264


def test_one_slope_is_shrunk_by_the_priors_share_whatever_the_units():
    x = WALKS[:240, :1]
    assert slopes(1000 * x, 3 * x + 7).item() == pytest.approx(KEPT * 3 / 1000)


@pytest.mark.parametrize("x", [np.empty((0, 1)), np.zeros((9, 1)), np.full((9, 1), 0.1)])
def test_a_driver_that_has_not_varied_moves_nothing(x):
    assert not slopes(x, WALKS[: len(x)]).any()


def test_logged_drivers_follow_in_proportion_and_the_rest_by_amount():
    ore, noise = WALKS.T
    x = np.column_stack([ore / 2, ore, -10 * ore, noise])
    sample = Sample(ore, ore == ore, x, logged=np.array([True, True, False, True]), origin=0)
    baseline = pd.DataFrame([[300.0, 100, -1, 50]] * 2, columns=["scrap", "ore", "spread", "noise"])
    paths = with_the_others(pd.DataFrame({"ore": [100.0, 121]}), baseline, sample)
    assert list(paths.iloc[0]) == list(baseline.iloc[0])
    expected = [300 * 1.1**KEPT, 121, -1 - KEPT * 10 * np.log(1.21)]
    assert list(paths.iloc[1, :3]) == pytest.approx(expected)
    assert paths["noise"][1] == pytest.approx(50, rel=0.05)
