"""A price in a local currency, from the command line and in a workspace."""

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from steelcast.api import fit
from steelcast.request import Request
from steelcast_flows import Workspace
from steelcast_flows.cli.app import app
from steelcast_flows.store.recipe import Recipe
from steelcast_flows.workspace.verification import verify_ledger
from steelcast_schemas.errors import SteelcastError
from tests.support.currencies import in_lira
from tests.support.daily_desk import QUOTES, DailyDesk
from tests.support.desk import MARKET, Desk

TABLE = in_lira(40)
RATE = pd.Series(in_lira(len(MARKET))["fx"].to_numpy(), MARKET.index, name="fx")
OF_THE_RATE = '[series.fx]\nsource = "fred"\nid = "fx"\ndelay_days = 5\n'


def steelcast(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    return " ".join(result.output.split())


@pytest.fixture
def lira(tmp_path):
    TABLE.to_csv(tmp_path / "p.csv")
    return tmp_path / "p.csv", "--target", "lira", "--exchange-rate", "fx", "--models", "no_change"


def test_the_terminal_the_page_and_the_workbook_show_the_rates_share(lira, tmp_path):
    said = steelcast(
        "forecast", *lira, "--out", tmp_path / "f.xlsx", "--report", tmp_path / "f.html"
    )
    share = pd.read_excel(tmp_path / "f.xlsx", "Exchange rate", engine="calamine")[
        "Share of the risk, %"
    ].iloc[-1]
    assert 5 < share < 95 and f"exchange rate is {share:.0f}% of the risk" in said
    assert f"<td>{share:.0f}%</td>" in (tmp_path / "f.html").read_text("utf-8")


def test_a_budget_takes_the_finance_teams_path(lira, tmp_path):
    (tmp_path / "view.csv").write_text("month,rate\n2020-01,9\n2020-02,9\n2020-03,9\n")
    asked = "--period", "2020Q1", "--rate-path", tmp_path / "view.csv", "--out", tmp_path / "b.csv"
    assert "Your assumption: fx" in steelcast("budget", *lira, *asked)
    average = pd.read_csv(tmp_path / "b.csv")["forecast"].iloc[0]
    assert average == pytest.approx(9 * TABLE["steel"].iloc[-1], rel=0.005)


@pytest.fixture
def desk(tmp_path):
    desk = Desk(tmp_path / "ws", extra=OF_THE_RATE)
    desk.edit("[targets.steel]\n", '[targets.steel]\nexchange_rate = "fx"\n')
    desk.publish("2024-06", MARKET.assign(steel=MARKET["steel"] * RATE))
    RATE[:"2024-06"].to_csv(desk.root / "fx.csv")
    return desk


def test_a_stored_path_is_issued_as_an_assumption_and_verifies(desk):
    desk.edit('rate = "fx"\n', 'rate = "fx"\nrate_path = { "2024-07" = 12.0, "2024-12" = 12.0 }\n')
    desk.run()
    (entry,) = desk.entries()
    issued = desk.workspace.store.ledger.forecast(entry).query("model == 'combined'")
    assert issued["forecast"].iloc[0] == pytest.approx(12 * MARKET["steel"]["2024-06"], rel=0.05)
    assert "assumed_rate" in {notice.kind for notice in entry.notices}
    page = (desk.root / "outputs/steel/2024-06/report.html").read_text("utf-8")
    assert "That path is your assumption" in page
    steelcast("verify", "--workspace", desk.root)
    assert Recipe.parse(entry.recipe) == desk.workspace.recipe("steel")


def test_a_rate_that_cannot_be_fetched_leaves_a_plain_forecast_with_a_warning(desk):
    (desk.root / "fx.csv").unlink()
    desk.ingest()
    outlook = desk.workspace.subject(Request()).outlook(evidence_months=0)
    assert outlook.notices[0].kind == "rate_unknown" and outlook.notices[0].severity == "serious"
    assert outlook.rate_path is None


def test_a_study_takes_the_price_in_dollars(desk):
    desk.ingest()
    table = desk.workspace.subject(Request()).table_with(["iron_ore"]).table
    assert list(table) == ["steel", "iron_ore"]
    assert table["steel"].iloc[-1] == pytest.approx(MARKET["steel"]["2024-06"])


def test_a_target_without_a_rate_is_recorded_as_before(tmp_path):
    recorded = Desk(tmp_path).workspace.recipe("steel").model_dump()
    assert not {"exchange_rate", "rate_path"} & recorded.keys()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('exchange_rate = "fz"', "no series 'fz'"),
        ('exchange_rate = "iron_ore"', "twice"),
        ('rate_path = { "2025-01" = 3 }', "Add its `exchange_rate`"),
        ('exchange_rate = "fx"\nrate_path = { "Jan 25" = 3 }', "YYYY-MM"),
    ],
)
def test_bad_settings_are_refused(desk, keys, message):
    desk.edit('exchange_rate = "fx"', keys)
    with pytest.raises(SteelcastError, match=message):
        Workspace.open(desk.root)


@pytest.mark.parametrize(
    ("unit", "file", "power"), [("€/t", "DEXUSEU", -1), ("INR/t", "DEXINUS", 1)]
)
def test_init_attaches_freds_rate_the_right_way_up(tmp_path, unit, file, power):
    (MARKET["steel"] * RATE).rename(f"HRC ({unit})").to_csv(tmp_path / "p.csv")
    (RATE**power).to_csv(tmp_path / f"{file}.csv")
    steelcast("init", tmp_path, "--from", tmp_path / "p.csv", "--all-targets")
    desk = Desk.at(tmp_path)
    desk.ingest("2025-01-12")
    history = desk.workspace.history("HRC")
    assert history.snapshot(history.origins[-1]).rate == pytest.approx(RATE.to_numpy())


def test_init_takes_the_files_own_rate_and_says_when_it_has_none(lira, tmp_path):
    start = "--from", lira[0], "--all-targets", "--currency", "EGP"
    assert "No exchange rate for EGP" in steelcast("init", tmp_path / "none", *start)
    steelcast("init", tmp_path / "own", *start, "--exchange-rate", "FX")
    targets = Workspace.open(tmp_path / "own").settings.targets
    assert "fx" not in targets and targets["lira"].exchange_rate == "fx"


def test_a_workspace_starts_from_the_days_rate_and_sees_no_later_one(tmp_path):
    def desk_with(devalued_on):
        desk = DailyDesk(tmp_path / devalued_on, '[series.fx]\nsource = "file"\npath = "fx.csv"\n')
        desk.edit("[targets.steel]", '[targets.steel]\nexchange_rate = "fx"')
        fx = pd.Series(np.where(QUOTES.index < devalued_on, 30.0, 39.0), QUOTES.index, name="fx")
        fx.to_csv(desk.root / "fx.csv")
        desk.quote("2024-07-31", QUOTES.mul(fx, axis="index"))
        return desk

    later = desk_with("2024-07-15")
    later.ingest("2024-07-12")
    assert fit(later.workspace).rate_path.iloc[0] == pytest.approx(30)
    sooner = desk_with("2024-07-10")
    sooner.run("2024-07-12", accept=["steel"])
    assert fit(sooner.workspace).rate_path.iloc[0] == pytest.approx(39)
    assert [one.outcome for one in verify_ledger(sooner.workspace)] == ["matches"]
