"""No exchange rate from after an origin's day reaches a forecast or a range at that origin."""

from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import steelcast
from steelcast.engine.backtesting import run_backtest
from steelcast_flows.store.recipe import Recipe
from steelcast_schemas.settings import Settings
from tests.support.currencies import QUICK, in_lira
from tests.support.markets import archive_of, at

ORIGIN = pd.Period("2019-05", "M")
MODEL = {**QUICK, "window": 24}
TABLE = in_lira(70)[["lira", "scrap", "fx"]]
# A gap that a later value could fill.
TABLE.loc[ORIGIN : ORIGIN + 1, "fx"] = np.nan


def backtest(table, first=ORIGIN, **keywords):
    given = {"exchange_rate": "fx", "first_origin": first, **MODEL, **keywords}
    return steelcast.backtest(table, "lira", ["scrap"], **given)


def said_at(table, origin=ORIGIN):
    rows = at(table, origin).drop(columns="actual")
    assert "combined" in set(rows["model"])
    return rows


def assert_same(one, other, origin=ORIGIN):
    assert_frame_equal(said_at(one, origin), said_at(other, origin), check_exact=True)


@pytest.fixture(scope="module")
def whole():
    return backtest(TABLE, first=None)


def test_scrambling_the_rates_future_changes_nothing(whole):
    scrambled, later = TABLE.copy(), TABLE.index > ORIGIN
    scrambled.loc[later, "fx"] = TABLE["fx"].max() * np.random.default_rng(0).uniform(1, 1.4, 7)
    result = backtest(scrambled)
    assert_same(result, whole)
    assert not said_at(result, ORIGIN + 1).equals(said_at(whole, ORIGIN + 1))


@pytest.mark.parametrize("origin", [ORIGIN, ORIGIN - 13, ORIGIN + 4])
def test_a_forecast_from_the_cut_table_is_the_backtests(whole, origin):
    live = steelcast.forecast(TABLE[:origin], "lira", ["scrap"], exchange_rate="fx", **MODEL)
    assert_same(live, whole, origin)


def test_a_delayed_rate_is_unknown_until_it_is_published():
    changed = TABLE.copy()
    changed.loc[ORIGIN - 4 :, "fx"] *= 1.2
    one, other = (backtest(table, ORIGIN - 4, delays={"fx": 1}) for table in (TABLE, changed))
    assert_same(one, other, ORIGIN - 4)
    assert not said_at(one, ORIGIN - 3).equals(said_at(other, ORIGIN - 3))


def test_an_own_path_reaches_no_earlier_origin(whole):
    path = TABLE["fx"].reindex(pd.period_range(ORIGIN + 2, "2020-12")).ffill()
    assert_same(backtest(TABLE, rate_path=path), whole)


RECIPE = Recipe.of(
    Settings.parse(
        {
            "targets": {"lira": {"drivers": ["scrap"], "exchange_rate": "fx"}},
            "series": {name: {"source": "fred", "id": name} for name in TABLE},
            "schedule": {"days": [20]},
            "model": MODEL,
        }
    ),
    "lira",
)


def in_a_workspace(observations, as_of=date(2020, 1, 20), cache=None):
    history = RECIPE.inputs(observations, as_of).history()
    return run_backtest(history, RECIPE.model, ORIGIN, cache=cache).table


def revised(known_at):
    rows = archive_of(TABLE)
    again = rows[(rows["series"] == "fx") & rows["period"].isin([ORIGIN - 2, ORIGIN - 1])]
    again = again.assign(value=1.1 * again["value"], known_at=pd.Timestamp(known_at))
    return pd.concat([rows, again])


def test_in_a_workspace_a_revised_rate_is_invisible_before_its_date():
    first, late, in_time = map(
        in_a_workspace, (archive_of(TABLE), revised("2019-06-21"), revised("2019-06-20"))
    )
    assert_same(first, late)
    assert not said_at(first, ORIGIN + 1).equals(said_at(late, ORIGIN + 1))
    assert not said_at(first).equals(said_at(in_time))


def test_a_workspaces_backtest_is_what_a_run_on_the_day_said_whatever_is_cached():
    rows, cache = revised("2019-06-18"), {}
    in_a_workspace(archive_of(TABLE), cache=cache)
    assert_same(in_a_workspace(rows, date(2019, 6, 20)), in_a_workspace(rows, cache=cache))


def test_a_changed_rate_changes_the_fingerprint_of_the_data():
    snapshot = RECIPE.inputs(archive_of(TABLE), date(2020, 1, 20)).history().snapshot(ORIGIN)
    assert replace(snapshot, rate=1.01 * snapshot.rate).fingerprint != snapshot.fingerprint
