import numpy as np
import pandas as pd
import pytest

from steelcast.data.plausibility import Review, find_slips, review_update
from steelcast.data.simulation import simulated_market
from tests.support.monthly_values import monthly

PRICES = simulated_market("2020-12", 120)["steel"]
GROWTH = monthly("1990Q1", np.random.default_rng(0).normal(0.6, 0.5, 120), "Q").asfreq("M")


def times(factor, first, last=None, values=PRICES):
    values = values.copy()
    values.loc[first : last or first] *= factor
    return values


@pytest.mark.parametrize("factor", [10, 0.1, 1000, 0, -1])
@pytest.mark.parametrize("month", ["2011-01", "2011-02", "2015-06", "2020-12"])
def test_one_slip_is_named_once(factor, month):
    slipped = times(factor, month)
    (line,) = find_slips("steel", slipped)
    assert line.startswith(f"'steel' is {slipped[month]:g} in {month},")


@pytest.mark.parametrize("last", ["2016-03", "2020-12"])
def test_a_stretch_in_another_unit_is_named_once(last):
    (line,) = find_slips("steel", times(1 / 20, "2015-06", last))
    assert "in 2015-06" in line and f"until {last}" in line


def test_months_that_a_formula_filled_with_zeros_are_named():
    assert len(find_slips("steel", times(0, "2020-09", "2020-12")[-30:])) == 4


def test_many_slips_are_counted():
    lines = find_slips("steel", PRICES * np.resize([1, 1, 1, 1, 1000, 1], 120))
    assert lines[-1] == "'steel' has 15 more such values."


@pytest.mark.parametrize(
    "values",
    [
        PRICES,
        times(3, "2015-06", "2016-06"),
        GROWTH,
        GROWTH.abs(),
        PRICES.gt(PRICES.median()).astype(float),
        pd.concat([PRICES[:"2012-12"], 9 * PRICES["2019-01":]]),
        times(0, "2015-06", "2015-09", PRICES / PRICES),
        PRICES[:1],
        PRICES[:0],
    ],
)
def test_markets_rates_and_switches_pass(values):
    assert find_slips("it", values) == []


def test_an_accepted_slip_is_not_questioned_again_but_a_new_one_is():
    accepted = times(10, "2015-06")
    assert review_update("steel", PRICES[:0], accepted).problems
    assert review_update("steel", PRICES, accepted).problems
    assert review_update("steel", accepted[:-1], accepted) == Review(())
    assert review_update("steel", accepted, PRICES) == Review(())
    (problem,) = review_update(
        "steel", accepted[:-1], times(10, "2020-12", values=accepted)
    ).problems
    assert "in 2020-12" in problem


def test_an_accepted_change_of_level_is_not_questioned_as_months_are_added():
    accepted = times(8, "2020-06", "2020-12")
    assert review_update("steel", accepted[:-2], accepted) == Review(())
    assert review_update("steel", accepted[:-1], times(0.1, "2020-12", values=accepted)).problems


def test_ordinary_revisions_pass():
    benchmarked = PRICES * np.linspace(1, 1.015, 120)
    assert review_update("steel", PRICES, times(1.1, "2020-09", "2020-12", benchmarked)) == Review(
        ()
    )
    noise = np.random.default_rng(1).normal(0, 0.05, 120)
    assert review_update("growth", GROWTH, GROWTH + noise) == Review(())


@pytest.mark.parametrize("fetched", [PRICES[:-1], PRICES[12:]], ids=["withdrawn", "rolling"])
def test_a_small_loss_is_a_notice(fetched):
    review = review_update("steel", PRICES, fetched)
    assert not review.problems
    assert f"has lost {120 - len(fetched)} of its 120" in review.notices[0]


@pytest.mark.parametrize(("factor", "ratio"), [(2.2, "2.2 times"), (0.25, "1/4.0 of")])
def test_a_new_value_that_doubles_or_halves_is_a_notice_once(factor, ratio):
    fetched = PRICES.copy()
    fetched.iloc[-1] = factor * PRICES.iloc[-2]
    review = review_update("steel", PRICES[:-1], fetched)
    assert not review.problems
    assert f"in 2020-12, {ratio} its" in review.notices[0]
    assert review_update("steel", fetched, fetched) == Review(())


def test_a_rounded_rebase_is_a_notice():
    review = review_update("steel", PRICES[:-1], (PRICES / 7.3).round(1))
    assert not review.problems
    assert "rebased: its history is 0.137 times" in review.notices[0]


@pytest.mark.parametrize(
    ("fetched", "message"),
    [
        (PRICES / 1000, "as if its unit had changed"),
        (simulated_market("2020-12", 120, seed=1)["steel"], "was rewritten"),
        (times(0.5, "2019-01", "2020-12"), "was rewritten: 24 of 120"),
        (PRICES * np.linspace(1, 30, 120), "was rewritten"),
        (PRICES.shift(1), "one period later"),
        (PRICES[60:], "has lost 60 of its 120"),
        (PRICES[:-6], "has lost 6 of its 120"),
        (PRICES.drop(PRICES.index[50:62]), "has lost 12 of its 120"),
    ],
)
def test_a_wholesale_change_is_a_problem(fetched, message):
    (problem,) = review_update("steel", PRICES, fetched).problems
    assert message in problem


def test_every_real_series_passes(real_data):
    files = [real_data / "us_metals.csv", *real_data.glob("fred/*"), *real_data.glob("turkiye/*")]
    assert len(files) >= 20
    for file in files:
        table = pd.read_csv(file, index_col=0, na_values=".")
        table.index = pd.PeriodIndex(table.index, freq="M")
        for name, values in table.items():
            for end in ("2008-10", "2020-04", "2021-03", "2030-01"):
                assert find_slips(f"{file.name} {name}", values[:end]) == []
