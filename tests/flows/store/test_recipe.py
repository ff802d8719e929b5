"""What is learnt from history follows the user's file as it now stands."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

from steelcast.data.vintages import standing
from steelcast.monitoring.series import series_findings
from steelcast.outlook import make_outlook
from steelcast_flows.store.recipe import Recipe
from tests.support.desk import MARKET, Desk, run_day

MARCH = pd.Period("2023-03", "M")
DERIVED = """[series.steel_in_ore]
source = "derived"
operation = "ratio"
inputs = ["steel", "iron_ore"]
"""


def take_in(desk, prices, accept=()):
    month = prices.index[-1]
    desk.publish(month)
    prices.to_csv(desk.root / "steel.csv")
    run = desk.ingest(run_day(month), accept)
    assert not run.failures


def outlook_of(desk, cache=None):
    workspace = desk.workspace
    return make_outlook(workspace.history("steel"), workspace.settings.model, cache)


def edited(prices, edit, random):
    prices, truth = prices.copy(), MARKET["steel"]
    month = random.choice(prices.index[1:-1])
    if edit == "typo":
        prices[month] += random.choice([9, 1000])
    elif edit == "correction":
        prices = truth[prices.index]
    elif edit == "prepended":
        prices = pd.concat([truth[: prices.index[0] - 1].tail(12), prices])
    else:
        prices = prices.drop(month)
    return prices


@pytest.mark.parametrize("seed", range(4))
def test_any_history_of_edits_ends_as_a_new_workspace_would(tmp_path, seed):
    random, desk, cache = np.random.default_rng(seed), Desk(tmp_path / "edited"), {}
    prices = MARKET.loc["2021-09":"2024-06", "steel"]
    take_in(desk, prices)
    for edit in random.permutation(["typo", "typo", "correction", "prepended", "withdrawn"]):
        outlook_of(desk, cache)
        prices = edited(prices, edit, random)
        prices[prices.index[-1] + 1] = MARKET.loc[prices.index[-1] + 1, "steel"]
        take_in(desk, prices, accept=["steel"] if edit == "typo" else [])
    fresh = Desk(tmp_path / "fresh")
    take_in(fresh, prices, accept=["steel"])
    healed, expected = outlook_of(desk, cache), outlook_of(fresh)
    pd.testing.assert_frame_equal(healed.forecast, expected.forecast, rtol=1e-9)
    pd.testing.assert_frame_equal(healed.backtest.table, expected.backtest.table, rtol=1e-9)


@pytest.fixture
def corrected(tmp_path):
    desk = Desk(tmp_path, extra=DERIVED)
    prices = MARKET.loc["2022-01":"2024-06", "steel"].copy()
    prices[MARCH] += 1000
    take_in(desk, prices, accept=["steel"])
    take_in(desk, MARKET.loc[:"2024-07", "steel"])
    return desk


def march_price(recipe, desk, as_of):
    inputs = recipe.inputs(desk.workspace.store.archive.read(), as_of)
    return inputs.history().snapshot(MARCH).target[-1]


def test_a_correction_counts_from_the_day_it_was_made(corrected):
    recipe, right = corrected.workspace.recipe("steel"), MARKET.loc[MARCH, "steel"]
    assert march_price(recipe, corrected, date(2024, 8, 11)) == pytest.approx(right + 1000)
    assert march_price(recipe, corrected, date(2024, 8, 12)) == pytest.approx(right)
    assert corrected.sql("SELECT count(*) FROM archive WHERE value > 1000") == [(1,)]


def test_a_correction_heals_what_is_derived_from_it(corrected):
    corrected.edit("[targets.steel]", "[targets.steel_in_ore]\n[targets.steel]")
    ratio = corrected.workspace.history("steel_in_ore").snapshot(MARCH).target[-1]
    assert ratio == pytest.approx(MARKET.loc[MARCH, "steel"] / MARKET.loc[MARCH, "iron_ore"])


def test_earlier_years_join_the_backtest_with_assumed_dates(corrected):
    inputs = corrected.workspace.inputs("steel")
    rows = inputs.visible().query("series == 'steel'")
    assert rows["assumed"].all() and standing(rows).index[0] == MARKET.index[0]
    assert inputs.history().date_of(MARKET.index[0]) == run_day(MARKET.index[0])


def test_a_recipe_of_the_first_release_means_the_same_and_reads_as_it_did(corrected):
    recipe = corrected.workspace.recipe("steel")
    stored = recipe.model_dump(mode="json", exclude={"own"})
    assert recipe.matches(stored) and recipe.matches(recipe.model_dump(mode="json"))
    assert not recipe.matches(stored | {"run_days": [1]})
    assert not recipe.matches(stored | {"own": {"steel": 3}})
    then = march_price(Recipe.parse(stored), corrected, date(2024, 8, 12))
    assert then == pytest.approx(MARKET.loc[MARCH, "steel"] + 1000)


def test_the_users_own_correction_is_no_revision(corrected):
    asked = corrected.workspace.store.archive.read(), date(2024, 8, 12), {"steel": 10}
    assert [finding.kind for finding in series_findings(*asked)] == ["large_revision"]
    assert series_findings(*asked, own=["steel"]) == []
