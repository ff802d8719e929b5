"""Drivers that are published ahead of the price: used when known, and never sooner."""

from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest

from steelcast.data.history import History
from steelcast.decisions.contributions import by_driver
from steelcast.decisions.scenarios import run_scenarios
from steelcast.engine.backtesting import run_backtest
from steelcast.fitted import FittedForecast
from steelcast.models.news import News
from steelcast.models.registry import MEMBERS
from steelcast.sample import Sample
from steelcast_schemas.model import ModelSettings
from tests.support.markets import archive_of

QUICK = ModelSettings(members=["borrowed", "error_correction"], horizon=4, window=12)
MONTHS = pd.period_range(end="2020-06", periods=84, freq="M")
ORIGIN = pd.Period("2020-02", "M")


def market(months=MONTHS):
    """Steel moves with ore in the same month, so only a head start can tell its next move."""
    draws = np.random.default_rng(0).normal(0, 0.04, (3, len(months))).cumsum(axis=1)
    table = {"steel": draws[0] + 0.1 * draws[1], "ore": draws[0], "coal": draws[2]}
    return 100 * np.exp(pd.DataFrame(table, months))


def history(table, **delays):
    return History.from_table(table, "steel", list(table.columns[1:]), delays)


def sample_at(known, origin=ORIGIN):
    return Sample.of(known.snapshot(origin), "log")


def forecast_at(known):
    return run_backtest(known, QUICK, ORIGIN, ORIGIN).table.drop(columns="actual")


@pytest.fixture(scope="module")
def outlook():
    table = market()
    table.loc[ORIGIN + 1 :, "steel"] = np.nan
    table.loc[ORIGIN + 1, "ore"] = 1.1 * table.loc[ORIGIN, "ore"]
    return FittedForecast.of(history(table, ore=-1), QUICK, evidence_months=0)


@pytest.mark.parametrize("day", [None, 12, 31])
def test_a_table_shows_as_many_later_months_as_were_declared_on_any_day(day):
    table = market()
    known = history(table, ore=-2)
    sample = sample_at(known.standing_on(day) if day else known)
    assert sample.leads.tolist() == [2, 0]
    paths = np.exp(sample.driver_paths[:3])
    assert paths[:, 0] == pytest.approx(table["ore"][[ORIGIN + 1, ORIGIN + 2, ORIGIN + 2]].tolist())
    assert paths[:, 1] == pytest.approx([table.loc[ORIGIN, "coal"]] * 3)


@pytest.mark.parametrize(("delay_days", "lead"), [(-12, 1), (-11, 0), (19, 0), (20, -1)])
def test_an_archive_shows_what_was_out_on_the_run_day(delay_days, lead):
    table = market()
    rows = pd.concat([archive_of(table[["steel"]], 16), archive_of(table[["ore"]], delay_days)])
    known = History.from_archive(rows, "steel", ["ore"], date(2020, 8, 1), [5, 19])
    assert known.date_of(ORIGIN) == date(2020, 3, 19)
    assert sample_at(known).leads.tolist() == [lead]


def test_only_the_declared_month_after_the_origin_moves_the_forecast():
    table = market()
    scrambled, dearer = table.copy(), table.copy()
    scrambled.loc[ORIGIN + 2 :, "ore"] *= -3
    scrambled.loc[ORIGIN + 1 :, ["steel", "coal"]] *= 3
    dearer.loc[ORIGIN + 1, "ore"] *= 1.1
    plain, blind, moved = (forecast_at(history(t, ore=-1)) for t in (table, scrambled, dearer))
    pd.testing.assert_frame_equal(blind, plain, check_exact=True)
    rise = (moved["forecast"] / plain["forecast"])[plain["model"] == "combined"]
    assert rise.iloc[0] == pytest.approx(1.1, abs=0.02)


@pytest.mark.parametrize("name", ["borrowed", "error_correction"])
def test_a_head_start_tells_the_next_month(name):
    table, member = market(), MEMBERS[name]

    def error(known):
        samples = [sample_at(known, origin) for origin in MONTHS[-13:-1]]
        changes = [member.fit(one, None).forecast(one, one.driver_paths)[0] for one in samples]
        return np.abs(changes - np.log(table["steel"]).diff()[-12:]).mean()

    assert error(history(table, ore=-1)) < 0.35 * error(history(table))


def test_a_cached_forecast_is_not_kept_when_a_value_comes_out_ahead():
    table = market()
    dearer = table.copy()
    dearer.loc[ORIGIN + 1, "ore"] *= 1.1
    before, after = (history(one, ore=-1).snapshot(ORIGIN) for one in (table, dearer))
    assert before.whole_fingerprint != after.whole_fingerprint


def test_the_user_is_told_what_is_known_ahead(outlook):
    assert "ore is already known for 2020-03, and the forecast uses that." in outlook.notices


def test_a_scenario_begins_after_the_published_values(outlook):
    result = run_scenarios(outlook, {"held": {"ore": "+0%"}, "up": {"ore": "+10%"}})
    known = outlook.driver_paths()["ore"].iloc[0]
    assert known == pytest.approx(1.1 * outlook.snapshot.drivers[-1, 0])
    assert result.paths.loc["up", "ore"].tolist() == pytest.approx([known, *[1.1 * known] * 3])
    difference = result.table.set_index("scenario")["difference"]
    assert difference["held"].tolist() == pytest.approx([0] * 4, abs=1e-9)
    assert difference["up"].iloc[0] == pytest.approx(0, abs=1e-9)
    assert difference["up"].iloc[1] > 0.05 * outlook.prices.iloc[-1]


def test_a_published_value_does_not_follow_a_scenario(outlook):
    paths = run_scenarios(outlook, {"up": {"coal": "+50%"}}).paths["ore"]
    assert paths["up"].iloc[0] == paths["baseline"].iloc[0]
    assert paths["up"].iloc[1] != paths["baseline"].iloc[1]


def test_a_value_known_ahead_counts_towards_its_driver(outlook):
    parts, rest = by_driver(outlook)
    change = outlook.predict()["combined"] - outlook.prices.iloc[-1]
    assert (parts.sum(axis="columns") + rest).tolist() == pytest.approx(change.tolist())
    assert parts["ore"].iloc[0] == pytest.approx(change.iloc[0], rel=0.3)


def surveyed(sign, last):
    """A balance about zero, whose changes show in steel's next two months."""
    months = pd.period_range(end=ORIGIN, periods=200, freq="M")
    shocks, noise = np.random.default_rng(1).normal(size=(2, len(months)))
    shocks[-1] = last
    survey = pd.Series(shocks, months).ewm(alpha=0.1).mean() * 100
    steps = 0.01 * pd.Series(shocks, months).rolling(2, 1).sum().shift(fill_value=0) + 0.02 * noise
    return pd.DataFrame({"steel": 100 * np.exp(steps.cumsum()), "survey": sign * survey})


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("late", [0, 1])
def test_a_balance_is_read_at_its_newest_value_with_the_sign_it_has_shown(sign, late):
    def news(last):
        table = surveyed(sign, last)
        table["survey"] = table["survey"].shift(-late)
        sample = sample_at(history(table, survey=late))
        return News.of(sample).changes(sample)[2]

    # A surprise of four standard deviations adds 8% in truth, of which a part is believed.
    assert 0.01 < news(2) - news(-2) < 0.05


def test_there_is_no_news_without_an_indicator_or_without_a_link():
    table = surveyed(1, 2)
    ordinary = sample_at(history(table.assign(survey=table["survey"] + 500)))
    signed = sample_at(history(table))
    unrelated = replace(signed, y=np.linspace(4, 5, len(signed.y)))
    assert not News.of(ordinary).changes(ordinary).any()
    assert abs(News.of(unrelated).changes(unrelated)).max() < 1e-3
