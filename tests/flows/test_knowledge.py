"""Assumptions and other people's forecasts, in commands, pages and a workspace's records."""

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import steelcast
from steelcast_flows.cli.app import app
from steelcast_flows.cli.question_input import read_one_scenario, read_scenarios
from steelcast_flows.report.context import ReportContext
from steelcast_flows.report.page import render_report
from steelcast_flows.workspace.status import read_status
from steelcast_flows.workspace.verification import verify_ledger
from steelcast_schemas.errors import SteelcastError
from tests.support.desk import MARKET, Desk
from tests.support.pages import table_of, text_of

STEEL = MARKET["steel"]
QUICK = ("prices.csv", "--target", "steel", "--models", "no_change", "--horizon", "3")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    MARKET.tail(30).to_csv("prices.csv")
    return tmp_path


def run(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False).output


def test_the_price_itself_in_a_what_if():
    typed = "Plan 2: HRC-2 +25% from 2027-03, ore -5%, HRC-2 2027-01:2027-02 = 980"
    assert read_scenarios([typed, "2027-01:2027-03=980, +60 from 2027-04"], []) == {
        "Plan 2": {"HRC-2": ["+25% from 2027-03", "2027-01:2027-02 = 980"], "ore": "-5%"},
        "2027-01:2027-03=980, +60 from 2027-04": {"": ["2027-01:2027-03=980", "+60 from 2027-04"]},
    }
    with pytest.raises(SteelcastError, match="one scenario"):
        read_one_scenario(["ore +5%", "scrap +5%"], [], None)


def test_a_budget_takes_assumptions_in_the_money_of_its_results(folder):
    asked = "--assume", "2025-01 = 1000", "--what-if", "steel 2025-02 = 1100", "--price", "990"
    said = run("budget", *QUICK, *asked, "--period", "2025-01:2025-02", "--out", "b.csv")
    assert "Your assumption: 2025-01 is agreed at 1,000." in said
    row = pd.read_csv("b.csv").iloc[0]
    assert row[["forecast", "lo95", "hi95"]].tolist() == pytest.approx([1050] * 3)
    assert "1,100" in row["assumptions"]


def test_commands_score_other_forecasts(folder):
    (folder / "Acme.csv").write_text(f"origin,h1\n2024-10,{1.1 * STEEL['2024-11']}\n2024-12,700")
    said = run("backtest", *QUICK, "--others", "Acme.csv", "--report", "b.html")
    assert "The average error of Acme was 10.0%" in said
    scores = table_of(
        (folder / "b.html").read_text(), "Other people's forecasts, on the same months"
    )
    assert scores.loc["Acme"].tolist()[:3] == ["1", "1", "10.0%"]
    run("forecast", *QUICK, "--others", "Acme.csv", "--out", "f.csv")
    assert pd.read_csv("f.csv").set_index("model").loc["other:Acme", "forecast"] == 700
    with pytest.raises(SteelcastError, match="replace an input"):
        run("forecast", *QUICK, "--others", "Acme.csv", "--out", "Acme.csv")


def test_a_page_in_other_money_restates_the_amounts():
    outlook = steelcast.fit(MARKET.tail(26), "steel", members="no_change", assume="2025-01 = 700")

    page = render_report(outlook, ReportContext(money=steelcast.Money(rate=2)))
    assert "agreed at 1,400" in text_of(page)
    assert "With your assumptions" in page.split("The forecast in figures")[0]


def test_a_workspace_keeps_them_as_they_stood_and_hides_their_prices(tmp_path):
    desk, file = Desk(tmp_path), tmp_path / "Acme.csv"
    agreed = f"{STEEL['2024-07']:.3f}"
    keys = f'assume = ["2024-07 = {agreed}"]\nothers = "Acme.csv"\nblend = true\nhide_prices = true'
    desk.edit("[targets.steel]\n", f"[targets.steel]\n{keys}\n")
    file.write_text(f"origin,h1\n2024-06,{1.1 * STEEL['2024-07']}\n")
    desk.run()
    outputs = tmp_path / "outputs/steel/2024-06"
    issued = pd.read_csv(outputs / "forecast.csv").set_index(["model", "horizon"])
    assert issued.loc[("assumed", 1), "lo95"] == issued.loc[("assumed", 1), "hi95"] == float(agreed)
    assert issued.loc[("combined", 1), "lo95"] < issued.loc[("combined", 1), "hi95"]
    book = pd.read_excel(outputs / "forecast.xlsx", sheet_name=None, engine="calamine")
    assert book["What you know"]["With your assumptions"][0] == pytest.approx(
        100 * float(agreed) / STEEL["2024-06"]
    )
    for text in (text_of((outputs / "report.html").read_text()), book["Notes"].to_csv()):
        assert "2024-07 is agreed at …" in text
        assert agreed[:5] not in text

    # With hindsight: a better June forecast, and one from May that was never seen in time.
    file.write_text(f"origin,2024-07\n2024-05,{agreed}\n2024-06,{agreed}\n")
    desk.publish("2024-07")
    desk.run("2024-08-12")
    lines = {line.values["what"].subject: line for line in read_status(desk.workspace).beside}
    scores = lines["Acme"].values["what"].values
    assert (scores["n"], scores["mape"]) == (1, pytest.approx(0.1))
    assert "have helped: in the 1 months" in lines["assumed"]
    page = text_of((tmp_path / "outputs/steel/2024-07/report.html").read_text())
    assert "your assumptions have helped" in page

    file.unlink()
    assert {one.outcome for one in verify_ledger(desk.workspace, everything=True)} == {"matches"}
    with pytest.warns(steelcast.SteelcastWarning, match="forecasts are left out"):
        steelcast.forecast(desk.workspace)


def test_stored_assumptions_reach_budgets_and_the_plan(tmp_path):
    desk = Desk(tmp_path)
    desk.edit("[targets.steel]\n", '[targets.steel]\nassume = ["2024-07 to 2024-10 = 777"]\n')
    desk.ingest()
    outlook = steelcast.fit(desk.workspace)
    np.testing.assert_allclose(outlook.budget("2024Q3").averages, 777)
    # The plan ends a month after the horizon.
    rows = outlook.market(outlook.origin + 4).table
    rows = rows[(rows["origin"] == outlook.origin) & (rows["horizon"] <= 4)]
    assert rows["hi95"].tolist() == [777] * 4
    assert "assumed" not in set(steelcast.forecast(desk.workspace, assume=[])["model"])


def test_a_slip_in_the_settings_is_refused_without_its_price(tmp_path):
    desk = Desk(tmp_path)
    desk.edit("[targets.steel]\n", '[targets.steel]\nassume = ["2024-13 = 777"]\n')
    with pytest.raises(SteelcastError, match=r"assume.*'…'"):
        desk.ingest()
