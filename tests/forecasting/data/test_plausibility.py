import numpy as np
import pandas as pd
import pytest

from steelcast.data.plausibility import Review, find_slips, review_update
from steelcast.data.simulation import simulated_market
from tests.support.monthly_values import ends_worth_trying, monthly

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


@pytest.mark.parametrize(
    "fetched", [PRICES.drop(PRICES.index[-2]), PRICES[12:]], ids=["withdrawn", "rolling"]
)
def test_a_small_loss_is_a_notice(fetched):
    review = review_update("steel", PRICES, fetched)
    assert not review.problems
    assert f"has lost {120 - len(fetched)} of its 120" in review.notices[0]


@pytest.mark.parametrize("months", [1, 5])
def test_a_file_that_loses_its_newest_months_is_held(months):
    (problem,) = review_update("steel", PRICES, PRICES[:-months]).problems
    assert (problem.kind, problem.values["count"]) == ("lost_values", months)
    assert review_update("steel", PRICES[12:], PRICES[:-months]).problems


def test_a_loss_hides_no_slip_from_whoever_accepts_it():
    problems = review_update("steel", PRICES, times(10, "2015-06")[:-2]).problems
    assert [problem.kind for problem in problems] == ["lost_values", "slip"]
    assert review_update("steel", PRICES, PRICES[:0]).problems


def test_a_publisher_may_withdraw_its_newest_value_but_no_more():
    review = review_update("ore", PRICES, PRICES[:-1], own=False)
    assert not review.problems and review.notices[0].kind == "lost_values"
    assert review_update("ore", PRICES, PRICES[:-2], own=False).problems


def test_a_month_moved_to_its_right_date_is_not_held():
    misdated = PRICES.rename({PRICES.index[-1]: PRICES.index[-1] + 4})
    assert not review_update("steel", misdated, PRICES).problems


@pytest.mark.parametrize(("factor", "change"), [(2.2, "+120%"), (0.25, "-75%")])
def test_a_wild_series_that_doubles_or_halves_gets_a_notice_once(factor, change):
    wild = times(1.5, "2018-01", "2019-06")
    wild.iloc[-1] = factor * wild.iloc[-2]
    review = review_update("steel", wild[:-1], wild)
    assert not review.problems
    assert f"moved by {change} in 2020-12" in review.notices[0]
    assert review_update("steel", wild, wild) == Review(())


@pytest.mark.parametrize("months", [["2011-01"], ["2011-03"], ["2015-06", "2015-11"], ["2020-12"]])
def test_a_stray_leading_digit_is_a_serious_slip_and_its_correction_is_not(months):
    slipped = PRICES.copy()
    slipped[months] += 1000
    found = find_slips("steel", slipped)
    assert [(one.kind, one.severity) for one in found] == [("slip", "serious")] * len(months)
    assert [one.values["month"] for one in found] == months
    assert f"{slipped[months[0]]:g}" not in found[0].without_prices()
    assert review_update("steel", PRICES[:-1], slipped).problems == tuple(found)
    assert review_update("steel", slipped, PRICES) == Review(())


def test_the_month_after_an_accepted_slip_is_not_held():
    slipped = times(2.5, "2020-11")
    assert review_update("steel", slipped[:-1], slipped) == Review(())


def test_a_new_level_among_many_new_months_is_held():
    assert review_update("steel", PRICES[:-8], times(2.2, "2020-07", "2020-12")).problems


def test_correcting_years_in_another_unit_is_not_rewriting_history():
    assert review_update("steel", times(1000, "2015-01", "2020-12"), PRICES) == Review(())


def test_a_contract_and_a_noisy_log_are_judged_by_their_own_moves():
    contract = monthly("2018-01", np.repeat([500, 520, 800, 560], 12))
    noisy = monthly("2020-01", 700 * np.exp(np.random.default_rng(2).normal(0, 0.15, 30)))
    for values in (contract, noisy):
        for end in range(2, len(values) + 1):
            assert not review_update("it", values[: end - 1], values[:end]).problems
    assert find_slips("it", times(3, "2019-06", values=contract))


def test_a_rate_may_sink_to_almost_nothing():
    rate = monthly("2018-01", [*np.linspace(2, 1.1, 30), 0.8, 0.5, 0.03, 0.2, 0.6, 0.9])
    assert [find_slips("rate", rate[:end]) for end in range(30, 37)] == [[]] * 7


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
    files += [real_data / "wide_panel.csv", real_data / "markets/japan_hrc.csv"]
    assert len(files) >= 20
    for file in files:
        table = pd.read_csv(file, index_col=0, na_values=".")
        table.index = pd.PeriodIndex(table.index, freq="M")
        for name, values in table.items():
            for end in ("2008-10", "2020-04", "2021-03", "2030-01"):
                assert find_slips(f"{file.name} {name}", values[:end]) == []
            by_month = values.groupby(level=0).mean().dropna()
            for end in ends_worth_trying(by_month, shortest=24):
                update = review_update(name, by_month.iloc[: end - 1], by_month.iloc[:end])
                assert not update.problems, file.name
