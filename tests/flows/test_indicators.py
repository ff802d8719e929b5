"""Indicators that are published ahead, in a file and in a workspace."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

from steelcast.api import forecast
from steelcast.request import Request
from steelcast_flows.cli.asked import parse_by_driver
from steelcast_flows.files.price_file import PriceFile
from steelcast_flows.presets.render import write_preset
from steelcast_flows.sources.fetch import fetch_all
from steelcast_flows.workspace import Workspace
from steelcast_schemas.series import FileSeries, ServiceSeries, ServiceSettings
from tests.support.daily_desk import QUOTES
from tests.support.desk import MARKET, Desk

QUICK = {"members": ["borrowed"], "horizon": 3, "window": 12}


def test_a_delay_may_be_negative():
    assert parse_by_driver("--delay", ["survey=-1,ore=2"]) == {"survey": -1, "ore": 2}


def test_a_file_keeps_the_running_month_of_a_driver_that_is_published_ahead(tmp_path):
    table = MARKET[["steel", "iron_ore"]]
    table = table.set_axis(pd.period_range(end=date.today(), periods=len(table), freq="M"))
    table.assign(steel=table["steel"][:-1]).to_csv(tmp_path / "prices.csv")
    request = Request.of("steel", ["iron_ore"], {"delays": {"iron_ore": -1}})
    history = PriceFile(tmp_path / "prices.csv").subject(request).history
    newest = history.snapshot(table.index[-2]).newest
    assert newest.ahead[0, 0] == pytest.approx(table["iron_ore"].iloc[-1])
    assert not history.notices


@pytest.mark.parametrize(("delay_days", "last"), [(-12, "2024-12"), (0, "2024-11")])
def test_a_workspace_reads_the_running_month_of_such_a_series(tmp_path, delay_days, last):
    MARKET[["iron_ore"]].to_csv(tmp_path / "ore.csv")
    series = {
        "own": FileSeries(source="file", path="ore.csv", delay_days=delay_days),
        "public": ServiceSeries(source="fred", id="ore", delay_days=delay_days),
    }
    found = fetch_all(
        series, ServiceSettings(), folder=tmp_path, from_files=tmp_path, today=date(2024, 12, 20)
    )
    assert [str(one.values.index[-1]) for one in found.values()] == [last, last]


def test_in_a_file_nothing_after_the_declared_month_matters(tmp_path):
    def forecast_with(first_changed):
        table = MARKET[["steel", "iron_ore"]].copy()
        table.loc["2024-07":, "steel"] = np.nan
        table.loc[first_changed:, "iron_ore"] *= 1.2
        table.to_csv(tmp_path / "prices.csv")
        file = PriceFile(tmp_path / "prices.csv")
        return forecast(file, "steel", ["iron_ore"], delays={"iron_ore": -1}, **QUICK)

    plain = forecast_with("2025-01")
    assert forecast_with("2024-08").equals(plain)
    assert not forecast_with("2024-07").equals(plain)


def test_in_a_workspace_nothing_published_after_the_day_matters(tmp_path):
    def forecast_with(first_changed):
        desk, table = Desk(tmp_path / first_changed), MARKET.copy()
        desk.edit('id = "iron_ore"\ndelay_days = 10', 'id = "iron_ore"\ndelay_days = -20')
        table.loc[first_changed:, "iron_ore"] *= 1.2
        desk.publish("2024-12", table)
        desk.ingest(as_of="2024-07-12")
        return forecast(desk.workspace, **QUICK)

    plain = forecast_with("2025-01")
    assert forecast_with("2024-08").equals(plain)
    assert not forecast_with("2024-07").equals(plain)


def test_the_preset_sees_no_survey_before_its_latest_possible_day(tmp_path):
    write_preset(tmp_path, "us-cold-rolled")
    series = Workspace.open(tmp_path).settings.series
    delays = {block.id: block.delay_days for block in series.values()}
    # Philadelphia's third Thursday may be the 21st, even of February.
    assert 28 + delays["PPCDFSA066MSFRBPHI"] >= 21
    assert 30 + delays["PPCDISA066MSFRBNY"] >= 18


def test_a_workspace_refuses_to_know_a_daily_series_ahead(tmp_path):
    desk = Desk(tmp_path)
    desk.edit('id = "iron_ore"\ndelay_days = 10', 'id = "iron_ore"\ndelay_days = -20')
    QUOTES.to_csv(tmp_path / "iron_ore.csv")
    assert desk.ingest().failures["steel"].kind == "daily_ahead"
    ore = MARKET["iron_ore"]
    ore.set_axis(ore.index.to_timestamp() + pd.Timedelta(days=14)).to_csv(tmp_path / "iron_ore.csv")
    assert not desk.ingest().failures
