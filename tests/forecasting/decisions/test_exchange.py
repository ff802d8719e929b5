import numpy as np
import pandas as pd
import pytest

import steelcast
from steelcast.decisions import contributions
from tests.support.currencies import QUICK, fit_in_lira, in_lira
from tests.support.markets import ENDS

TABLE = in_lira(100)


@pytest.fixture(scope="module")
def outlook():
    return fit_in_lira(TABLE)


def ratios(result, name):
    one, baseline = (
        result.table[result.table["scenario"] == each][ENDS].to_numpy()
        for each in (name, "baseline")
    )
    return one / baseline


def test_a_devaluation_adds_its_size_and_leaves_the_dollar_drivers_alone(outlook):
    result = outlook.scenario({"fall": {"FX": "+30%"}})
    np.testing.assert_allclose(ratios(result, "fall"), 1.3)
    paths = result.paths.loc["fall"] / result.paths.loc["baseline"]
    np.testing.assert_allclose(paths[["fx", "scrap"]], np.tile([1.3, 1], (12, 1)))
    assert "rate_moved" in {notice.kind for notice in result.notices}


def test_the_rate_and_a_driver_multiply(outlook):
    result = outlook.scenario({"dear": {"scrap": "+20%"}, "both": {"scrap": "+20%", "fx": "-10%"}})
    assert ratios(result, "dear")[-1, 2] > 1.01
    np.testing.assert_allclose(ratios(result, "both"), 0.9 * ratios(result, "dear"))


def test_a_path_gives_the_rates_level(outlook):
    path = pd.Series(30.0, pd.period_range(outlook.origin + 1, periods=12))
    table = outlook.scenario({"ours": {"fx": path}}).table.query("scenario == 'ours'")
    np.testing.assert_allclose(table["forecast"], 30 * outlook.in_dollars.predict()["combined"])


@pytest.mark.filterwarnings("ignore::steelcast.SteelcastWarning")
def test_a_rate_given_as_an_ordinary_driver_is_not_damped():
    plain = steelcast.fit(TABLE, "lira", ["fx", "scrap"], **QUICK)
    result = plain.scenario({"fall": {"fx": "+30%"}, "dear": {"scrap": "+30%"}})
    np.testing.assert_allclose(ratios(result, "fall"), 1.3)
    assert ratios(result, "dear").max() < 1.25
    (told,) = (notice for notice in result.notices if notice.kind == "one_for_one")
    assert told.subject == "fx" and "--exchange-rate" in told


@pytest.mark.parametrize("transform", ["log", "none"])
def test_the_parts_add_up_with_the_rate_among_them(transform):
    outlook = fit_in_lira(TABLE.iloc[-48:], transform=transform)
    change = outlook.predict()["combined"] - TABLE["lira"].iloc[-1]
    members, (drivers, rest) = contributions.by_member(outlook), contributions.by_driver(outlook)
    np.testing.assert_allclose(members.sum(axis="columns"), change)
    np.testing.assert_allclose(drivers.sum(axis="columns") + rest, change)
    assert not members["no_change"].any()
    assert members["exchange rate"].iloc[-1] > 0.1 * TABLE["lira"].iloc[-1]
