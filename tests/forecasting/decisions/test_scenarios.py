import numpy as np
import pandas as pd
import pytest

from steelcast import scenario
from steelcast.decisions.driver_paths import beyond_history, driver_path
from steelcast.decisions.money import Money
from steelcast.decisions.scenarios import run_scenarios
from steelcast_schemas.errors import SteelcastError
from tests.support.outlooks import DRIVERS, ORIGIN, market, simulated_outlook

MONTHS = pd.period_range(ORIGIN + 1, periods=4)
PRICES = ["forecast", "lo80", "hi80", "lo95", "hi95"]


def prices_of(result, name):
    return result.table.loc[result.table["scenario"] == name, PRICES].to_numpy()


@pytest.mark.parametrize(
    ("change", "path"),
    [
        ("+21% over 2", [110, 121, 121, 121]),
        ("+21% over 2 months", [110, 121, 121, 121]),
        ("-10%", [90, 90, 90, 90]),
        (pd.Series({"2024-08": 130}), [110, 120, 130, 130]),
        (pd.Series({"2020-01": 1, "2025-03": 200}), [110, 120, 130, 140]),
    ],
)
def test_a_path_starts_from_the_last_value(change, path):
    assert driver_path("ore", change, 100, MONTHS) == pytest.approx(path)


@pytest.mark.parametrize(
    "change", ["20%", "+20", "-100%", "+5% over 0", 0.2, pd.Series({"2020-01": 1.0})]
)
def test_an_unclear_change_is_refused(change):
    with pytest.raises(SteelcastError):
        driver_path("ore", change, 100, MONTHS)


def test_a_percentage_cannot_move_a_negative_driver():
    with pytest.raises(SteelcastError, match="by month"):
        driver_path("spread", "+5%", -2, MONTHS)
    assert list(driver_path("spread", "+0%", -2, MONTHS)) == [-2] * 4


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ([104, 108], ""),
        ([110, 121, 140], "goes higher and rises faster"),
        ([115, 115], "rises faster"),
        ([95, 89], "goes lower"),
        ([90, 90], ""),
    ],
)
def test_a_path_is_compared_with_every_past_level_and_move(path, words):
    past = np.array([90.0, 100, 110, 120, 105, 100, 100])
    assert beyond_history(np.array(path, dtype=float), past) == words


@pytest.mark.parametrize("transform", ["log", "none"])
def test_an_empty_scenario_and_the_assumed_path_equal_the_baseline(transform):
    outlook = simulated_outlook(transform)
    result = run_scenarios(outlook, {"empty": {}, "assumed": dict(outlook.driver_paths().items())})
    published = outlook.forecast.query("model == 'combined'")[PRICES].to_numpy()
    np.testing.assert_array_equal(prices_of(result, "baseline"), published)
    np.testing.assert_array_equal(prices_of(result, "empty"), published)
    np.testing.assert_allclose(prices_of(result, "assumed"), published)


def test_dearer_inputs_raise_the_forecast_and_its_range_in_the_users_money():
    outlook = simulated_outlook()
    moves = {"up": dict.fromkeys(DRIVERS, "+20% over 6"), "down": dict.fromkeys(DRIVERS, "-20%")}
    result = run_scenarios(outlook, moves, money=Money(rate=2))
    up, base, down = (prices_of(result, name)[-1] for name in ("up", "baseline", "down"))
    assert (up > base).all()
    assert (base > down).all()
    assert base[0] == pytest.approx(2 * outlook.predict()["combined"].iloc[-1])
    assert result.table["difference"].iloc[-1] == pytest.approx(down[0] - base[0])


def test_other_drivers_follow_unless_they_are_held_still():
    table = market().assign(scrap=lambda prices: prices["iron_ore"] ** 2)
    ore = {"iron_ore": "+20% over 6"}
    moves = {"free": ore, "held": ore | {"scrap": "+0%"}}
    result = scenario(table, "steel", DRIVERS, scenarios=moves, members=["error_correction"])
    scrap = result.paths["scrap"].xs(ORIGIN + 12, level="month") / table["scrap"].iloc[-1]
    assert 1.2 < scrap["free"] < 1.44
    assert scrap["held"] == pytest.approx(1)
    (told,) = (notice for notice in result.notices if "other drivers follow" in notice)
    assert f"scrap {scrap['free'] - 1:+.1%}" in told
    assert not np.allclose(prices_of(result, "free"), prices_of(result, "held"))


def test_the_weight_that_ignores_a_driver_and_a_wild_path_are_told():
    outlook = simulated_outlook()
    driver = next(name for name, members in outlook.followers.items() if members)
    result = run_scenarios(outlook, {"wild": {driver.upper(): "+900% over 3"}})
    ignoring = outlook.weights[["damped_trend", "no_change"]].mean().sum()
    assert result.drivers["ignoring_weight"].item() == pytest.approx(ignoring)
    told = " ".join(result.notices)
    assert f"{ignoring:.0%} of the weight" in told
    assert f"{driver} goes higher and rises faster" in told


@pytest.mark.parametrize(("move", "told"), [("+0.1%", True), ("+50%", False)])
def test_a_scenario_with_next_to_no_effect_is_explained(move, told):
    result = run_scenarios(simulated_outlook(), {"dear": dict.fromkeys(DRIVERS, move)})
    assert any("by less than" in notice for notice in result.notices) == told


def test_a_driver_that_nothing_follows_is_said_to_change_nothing():
    moves = {"ore": {"iron_ore": "+20%"}}
    result = scenario(market(30), "steel", DRIVERS, scenarios=moves, members=["no_change"])
    assert not result.table["difference"].any()
    assert any("100% of the weight" in notice for notice in result.notices)


@pytest.mark.parametrize(
    ("scenarios", "cause"),
    [
        ({"Baseline": {}}, "is taken"),
        ({"a": {"iron_or": "+5%"}}, "Did you mean 'iron_ore'"),
        ({"a": {"scrap": "+5%", "Scrap": "+6%"}}, "twice"),
        ({"a": {"scrap": pd.Series({"2024-07": -5.0})}}, "positive"),
    ],
)
def test_a_bad_scenario_is_refused(scenarios, cause):
    with pytest.raises(SteelcastError, match=cause):
        run_scenarios(simulated_outlook(), scenarios)
