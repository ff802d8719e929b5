"""Nothing after an origin reaches a forecast, a weight or an interval at that origin."""

from datetime import date

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import steelcast
from steelcast.api import history_of
from steelcast.data.history import History
from steelcast.engine.backtesting import run_backtest
from steelcast.engine.refitting import Refitter
from steelcast_schemas.model import ModelSettings
from tests.support.markets import DRIVERS, archive_of, at, market

# A short window, so that a backtest's start falls well inside the history.
SETTINGS = ModelSettings(window=30)
# In the middle of a quarter, and after a gap that a later value could fill.
ORIGIN = pd.Period("2018-05", "M")


@pytest.fixture(scope="module")
def table():
    table = market(130)
    table.loc[ORIGIN - 1 : ORIGIN + 1, "coal"] = np.nan
    table.loc[ORIGIN - 9, "steel"] = np.nan
    return table


def backtest(table, first=ORIGIN, last=None, delays=None):
    return run_backtest(history_of(table, "steel", DRIVERS, delays), SETTINGS, first, last)


@pytest.fixture(scope="module")
def whole(table):
    return backtest(table, first=None)


def said_at(table, origin=ORIGIN):
    rows = at(table, origin).drop(columns="actual")
    assert {"arima_tf", "ann", "lightgbm", "combined"} <= set(rows["model"])
    return rows


def assert_same_at_origin(one, other):
    assert_frame_equal(said_at(one.table), said_at(other.table), check_exact=True)
    assert_frame_equal(at(one.weights, ORIGIN), at(other.weights, ORIGIN), check_exact=True)


def test_scrambling_the_future_changes_nothing(table, whole):
    scrambled, later = table.copy(), table.index > ORIGIN
    scrambled[later] = np.random.default_rng(0).uniform(1, 5000, scrambled[later].shape)
    scrambled.loc[later, "scrap"] *= -1
    result = backtest(scrambled)
    assert_same_at_origin(result, whole)
    assert not said_at(result.table, ORIGIN + 1).equals(said_at(whole.table, ORIGIN + 1))


def test_deleting_the_future_changes_nothing(table, whole):
    assert_same_at_origin(backtest(table.loc[:ORIGIN]), whole)


@pytest.mark.parametrize(("before", "after"), [(0, 0), (1, 7), (40, 1)])
def test_the_range_of_a_backtest_changes_nothing(table, whole, before, after):
    assert_same_at_origin(backtest(table, ORIGIN - before, ORIGIN + after), whole)


@pytest.mark.parametrize("origin", [ORIGIN, ORIGIN - 4, ORIGIN + 19])
def test_a_forecast_from_the_cut_table_is_the_backtests(table, whole, origin):
    live = steelcast.forecast(table.loc[:origin], "steel", DRIVERS, window=SETTINGS.window)
    assert_frame_equal(said_at(live, origin), said_at(whole.table, origin), check_exact=True)


def test_a_delayed_driver_is_unknown_until_it_is_published(table):
    changed = table.copy()
    changed.loc[ORIGIN - 1 :, "scrap"] *= 2
    one, other = (backtest(t, last=ORIGIN + 1, delays={"scrap": 2}) for t in (table, changed))
    assert_same_at_origin(one, other)
    assert not said_at(one.table, ORIGIN + 1).equals(said_at(other.table, ORIGIN + 1))


def test_a_filled_month_is_no_origin_and_is_never_scored(whole):
    assert at(whole.table, ORIGIN - 9).empty
    aimed_at_it = whole.table[whole.table["month"] == ORIGIN - 9]
    assert len(aimed_at_it)
    assert aimed_at_it["actual"].isna().all()


def archived(observations, as_of=date(2019, 1, 20)):
    return History.from_archive(observations, "steel", DRIVERS, as_of, run_days=[20])


def revised(observations, known_at="2018-06-21"):
    """Three recent months rise by a fifth, by default the day after the run from ORIGIN."""
    rows = observations[observations["period"].isin([ORIGIN - 4, ORIGIN - 3, ORIGIN])]
    again = rows.assign(value=rows["value"] * 1.2, known_at=pd.Timestamp(known_at))
    return pd.concat([observations, again])


def test_a_revision_is_invisible_before_its_date(table):
    first, later, in_time = (
        run_backtest(archived(rows), SETTINGS, ORIGIN, ORIGIN + 1)
        for rows in (
            archive_of(table),
            revised(archive_of(table)),
            revised(archive_of(table), "2018-06-20"),
        )
    )
    assert_same_at_origin(first, later)
    assert not said_at(first.table, ORIGIN + 1).equals(said_at(later.table, ORIGIN + 1))
    assert not said_at(first.table).equals(said_at(in_time.table))


def test_an_archives_backtest_is_what_a_run_on_the_day_said(table):
    rows = revised(archive_of(table), "2018-06-18")
    live = run_backtest(archived(rows, date(2018, 6, 20)), SETTINGS, ORIGIN)
    assert_same_at_origin(live, run_backtest(archived(rows), SETTINGS, ORIGIN - 3))


@pytest.fixture(scope="module")
def last_months_cache(table):
    cache = {}
    run_backtest(archived(archive_of(table), date(2018, 12, 20)), SETTINGS, ORIGIN, cache=cache)
    return cache


@pytest.mark.parametrize(
    ("revision", "changes"),
    [
        ("2018-07-01", {}),
        (None, {"seed": 1}),
        (None, {"transform": "none"}),
        (None, {"retrain": "monthly"}),
        (None, {"window": 36, "members": ("ann", "pass_through"), "horizon": 18}),
    ],
)
def test_the_cache_changes_nothing(table, last_months_cache, revision, changes):
    rows = revised(archive_of(table), revision) if revision else archive_of(table)
    settings = SETTINGS.model_copy(update=changes)
    cached, fresh = (
        run_backtest(archived(rows), settings, ORIGIN, cache=cache)
        for cache in (dict(last_months_cache), None)
    )
    assert_frame_equal(cached.table, fresh.table, check_exact=True)
    assert_frame_equal(cached.weights, fresh.weights, check_exact=True)


def test_next_month_refits_only_the_new_origin(table, last_months_cache, monkeypatch):
    fitted, fit = set(), Refitter.fit

    def watched(self, member, origin):
        fitted.add(origin)
        return fit(self, member, origin)

    monkeypatch.setattr(Refitter, "fit", watched)
    rows = revised(archive_of(table), "2019-01-15")
    run_backtest(archived(rows), SETTINGS, ORIGIN, cache=dict(last_months_cache))
    assert fitted == {pd.Period("2018-12", "M").ordinal}


@pytest.fixture(scope="module")
def short(table):
    """Fifteen months of steel at ORIGIN, one of them without a price, beside long drivers."""
    return table.assign(steel=table["steel"].where(table.index > ORIGIN - 15))


def borrowing(history, first=ORIGIN, last=ORIGIN, cache=None):
    rows = at(run_backtest(history, SETTINGS, first, last, cache).table, ORIGIN)
    assert {"borrowed", "combined"} <= set(rows["model"])
    return rows.drop(columns="actual")


def in_a_file(table, delays=None):
    return history_of(table, "steel", DRIVERS, delays)


def test_the_references_future_does_not_reach_a_short_price(short):
    scrambled, later = short.copy(), short.index > ORIGIN
    scrambled[later] = np.random.default_rng(0).uniform(-50, 5000, scrambled[later].shape)
    cut = borrowing(in_a_file(short.loc[:ORIGIN]))
    assert_frame_equal(borrowing(in_a_file(scrambled), None, ORIGIN + 3), cut, check_exact=True)


def test_a_delayed_reference_is_unknown_until_it_is_published(short):
    changed = short.copy()
    changed.loc[ORIGIN:, "scrap"] *= 2
    one, other = (borrowing(in_a_file(each, {"scrap": 1})) for each in (short, changed))
    assert_frame_equal(one, other, check_exact=True)
    assert not borrowing(in_a_file(short)).equals(borrowing(in_a_file(changed)))


def test_a_revision_of_a_references_early_past_counts_from_its_date_whatever_is_cached(short):
    rows, cache = archive_of(short), {}
    early = rows[rows["period"].between(ORIGIN - 60, ORIGIN - 40)]
    first = borrowing(archived(rows), cache=cache)
    for day, seen in (("2018-06-21", False), ("2018-06-20", True)):
        again = early.assign(value=early["value"] * 1.5, known_at=pd.Timestamp(day))
        history = archived(pd.concat([rows, again]))
        assert borrowing(history).equals(first) != seen
        assert_frame_equal(borrowing(history, cache=cache), borrowing(history), check_exact=True)
