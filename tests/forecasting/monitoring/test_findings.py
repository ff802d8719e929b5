from datetime import date

import numpy as np
import pandas as pd
import pytest

from steelcast.data.history import History
from steelcast.data.simulation import simulated_market
from steelcast.monitoring.forecasts import (
    failing_members,
    forecast_findings,
    weight_jump,
    weights_by_origin,
)
from steelcast.monitoring.replay import Spell, spells
from steelcast.monitoring.series import series_findings
from steelcast.outlook import make_outlook
from steelcast_schemas.model import ModelSettings

ORIGIN = pd.Period("2024-06", "M")


def test_a_shock_is_a_finding_while_it_lasts_and_not_afterwards():
    market = simulated_market("2024-12", 120)
    market.loc["2023-01":, "steel"] *= 1.6

    def kinds(last_month):
        history = History.from_table(market.loc[:last_month], "steel")
        outlook = make_outlook(history, ModelSettings(members=("no_change",)))
        return {finding.kind for finding in forecast_findings(outlook)}

    assert "forecast_jump" not in kinds("2022-12")
    assert "forecast_jump" in kinds("2023-01")
    assert "forecast_jump" not in kinds("2023-06")


@pytest.mark.parametrize("day", [date(2024, 6, 20), date(2024, 7, 20)])
def test_a_rebase_is_named_and_is_no_jump(day):
    prices = simulated_market(ORIGIN, 80)["steel"]
    known = prices.index.end_time.normalize() + pd.Timedelta(days=15)
    rows = pd.DataFrame({"period": prices.index, "value": prices.to_numpy(), "known_at": known})
    rebased = rows.assign(value=rows["value"] / 4, known_at=rows["known_at"].clip("2024-06-15"))
    rows = pd.concat([rows[known < "2024-06-15"], rebased]).assign(series="steel", assumed=False)
    history = History.from_archive(rows, "steel", [], day, [20], {})
    outlook = make_outlook(history, ModelSettings(members=("no_change",)))
    assert "forecast_jump" not in {finding.kind for finding in forecast_findings(outlook)}
    (finding,) = series_findings(rows, day, {"steel": 15})
    assert "rebased: its values are 0.25 times" in finding.message


def test_weights_alarm_on_a_sudden_shift_and_not_on_a_gradual_one():
    def signal(shares):
        rows = [
            (ORIGIN + month - 12, "combined", horizon, member, weight)
            for month, share in enumerate([0.5, *[shares[0]] * 11, *shares])
            for horizon in (1, 2)
            for member, weight in (("a", share), ("b", 1 - share), ("constant", 9 * month))
        ]
        columns = ["origin", "model", "horizon", "member", "weight"]
        return weight_jump(pd.DataFrame(rows, columns=columns))

    assert not spells(signal(np.linspace(0, 1, 12)))
    sudden = signal([0.9, 0.9, 0.2, 0.2, 0.2, 0.2])
    assert spells(sudden) == [Spell(ORIGIN + 2, ORIGIN + 2, ORIGIN + 5)]
    assert sudden.describe(ORIGIN + 2).startswith("70% of the weight changed hands")


def test_members_that_wait_for_more_months_and_then_join_raise_no_alert():
    market = simulated_market(ORIGIN, 50)
    settings = ModelSettings(members=("no_change", "lightgbm"), horizon=2)
    backtest = make_outlook(History.from_table(market, "steel"), settings).backtest
    waiting = backtest.failures["origin"].max()
    assert backtest.failures["origin"].nunique() >= 3
    assert waiting < ORIGIN
    assert not failing_members(backtest.failures, "steel", waiting)
    assert weights_by_origin(backtest.weights)["lightgbm"].diff().max() > 0.2
    assert not weight_jump(backtest.weights).alarm.any()


def test_a_member_must_fail_three_times_running():
    failed = {"ann": (0, 1, 2), "lightgbm": (0, 1, 3), "arima_tf": (1, 2, 3)}
    rows = [(ORIGIN - back, name, f"why {back}") for name in failed for back in failed[name]]
    failures = pd.DataFrame(rows, columns=["origin", "member", "reason"]).assign(kind="error")
    (finding,) = failing_members(failures, "steel", ORIGIN)
    assert finding.subject == "ann"
    assert finding.message.endswith("why 0")


def archive(*later, step=1, values=None):
    """A synthetic series to June 2024, each value known 15 days after its period."""
    periods = pd.period_range(end=ORIGIN, periods=36)[step - 1 :: step]
    values = 100.0 + np.arange(len(periods)) if values is None else values
    known = periods.end_time.normalize() + pd.Timedelta(days=15)
    rows = list(zip(periods, values, known, strict=True))
    rows += [(pd.Period(period, "M"), value, pd.Timestamp(day)) for period, value, day in later]
    return pd.DataFrame(rows, columns=["period", "value", "known_at"]).assign(series="ore")


def found(observations, day):
    findings = series_findings(observations, date.fromisoformat(day), {"ore": 15})
    return {finding.kind: finding.message for finding in findings}


@pytest.mark.parametrize(
    ("step", "last_fresh", "first_stale"),
    [(1, "2024-09-29", "2024-09-30"), (3, "2024-11-29", "2024-11-30")],
)
def test_a_series_is_stale_45_days_after_its_next_value_was_due(step, last_fresh, first_stale):
    assert not found(archive(step=step), last_fresh)
    assert "46 days ago" in found(archive(step=step), first_stale)["stale_series"]
    assert "discontinued" in found(archive(step=step), "2026-01-01")["stale_series"]


def test_a_large_revision_shows_from_its_date_for_45_days():
    revised = archive(("2024-05", 160, "2024-07-20"))
    assert not found(revised, "2024-07-19")
    assert found(revised, "2024-07-20")["large_revision"].endswith("for 2024-05, rose by 19.4%.")
    assert found(revised, "2024-09-02")
    assert not found(revised, "2024-09-03")


def test_ordinary_revisions_pass_and_withdrawals_do_not():
    assert not found(archive(("2024-05", 137, "2024-07-20")), "2024-07-20")
    growth = archive(("2024-05", 0.2, "2024-07-20"), values=[0.1, -0.4] * 18)
    assert not found(growth, "2024-07-20")
    withdrawn = archive(("2024-03", np.nan, "2024-07-20"))
    assert "withdrew 1" in found(withdrawn, "2024-07-20")["large_revision"]
