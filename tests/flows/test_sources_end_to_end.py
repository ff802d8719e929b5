"""Whole runs, in new processes, against the loopback services and on real Turkish series."""

import re
import sqlite3
from contextlib import closing
from urllib.parse import quote_plus

import pandas as pd
import pytest

from steelcast.data.simulation import simulated_market
from steelcast_flows.workspace import Workspace
from tests.support.service_contracts import FOREVER, Reply
from tests.support.services import offline_env, serve, stock_turkiye

pytestmark = pytest.mark.slow

QUICK = "[services]\nrequests_per_second = 1000\nbackoff = 0\n"


@pytest.fixture
def services():
    with serve() as running:
        yield running


@pytest.fixture
def turkiye(cli, tmp_path):
    cli("init", tmp_path / "ws", "--preset", "turkiye")
    with (tmp_path / "ws/steelcast.toml").open("a") as settings:
        settings.write(QUICK)
    return tmp_path / "ws"


def said(done):
    return " ".join((done.stdout + done.stderr).split())


def no_change(workspace, target, origin):
    """The price at the origin, as the issued forecast has it."""
    table = pd.read_csv(workspace / "outputs" / target / origin / "forecast.csv")
    assert table.query("model == 'combined'")["horizon"].tolist() == list(range(1, 13))
    return table.query("model == 'no_change'")["forecast"].iloc[0]


def assert_no_secret(services, workspace, output):
    secrets = [*services.keys.values(), *services.tuik.tokens]
    files = {path: path.read_bytes() for path in workspace.rglob("*") if path.is_file()}
    assert any(path.name == "prefect.db" for path in files)
    for place, content in (files | {"the output": output.encode()}).items():
        for spelling in {*secrets, *map(quote_plus, secrets)}:
            assert spelling.encode() not in content, place


def echo(request):
    return Reply(f"{request} {request.headers.get('key')} {request.body}", 503)


def test_turkiye_runs_and_goes_on_when_a_drivers_source_is_down(cli, services, turkiye):
    def run(as_of):
        env = services.env | services.keys
        return said(cli("run", "--workspace", turkiye, "--as-of", as_of, env=env))

    lira = stock_turkiye(services, "2026-08")
    output = run("2026-06-19")
    assert "could not be fetched" not in output and "multiplied by usd_try" in output
    assert no_change(turkiye, "steel", "2026-05") == pytest.approx(lira["2026-05"])

    services.fred.fail(echo)
    output = run("2026-07-19")
    assert no_change(turkiye, "steel", "2026-06") == pytest.approx(lira["2026-06"])
    report = (turkiye / "outputs/steel/2026-06/report.html").read_text("utf-8")
    assert re.search(r"iron_ore[^.]*could not be fetched", output) and "2026-04" in output
    assert re.search(r"iron_ore[^.]*could not be fetched", report)
    assert_no_secret(services, turkiye, output)


def test_with_a_key_the_backtest_sees_first_releases_and_an_old_driver_is_dropped(
    cli, services, tmp_path
):
    market = simulated_market("2025-12", 48).round(2)
    intervals = []
    for month, first in market["steel"].items():
        intervals += [
            (f"{month}-01", f"{month + 1}-15", f"{month + 2}-14", str(first)),
            (f"{month}-01", f"{month + 2}-15", FOREVER, str(first + 1)),
        ]
    services.fred.add_vintages("STEEL", intervals)
    services.fred.add("ORE", market["iron_ore"][:"2025-03"])
    (tmp_path / "steelcast.toml").write_text(
        "targets.steel.drivers = ['ore']\nmodel.members = ['no_change', 'damped_trend']\n"
        "series.steel = {source = 'fred', id = 'STEEL'}\n"
        f"series.ore = {{source = 'fred', id = 'ORE'}}\n{QUICK}"
    )
    env = services.env | services.keys
    output = said(cli("run", "--workspace", tmp_path, "--as-of", "2026-01-19", env=env))
    backtest = pd.read_csv(tmp_path / "outputs/steel/2025-12/backtest.csv")
    seen = backtest.query("model == 'no_change' and horizon == 1")
    assert len(seen) >= 12
    assert seen["forecast"].tolist() == pytest.approx(market["steel"][seen["origin"]].tolist())
    assert re.search(r"ore ends in 2025-03[^.]*left out", output), output


def test_a_failed_run_leaves_no_key_anywhere(cli, services, turkiye):
    # Without a database, a failed run keeps no records to search.
    Workspace.open(turkiye).create_store()
    stock_turkiye(services, "2026-08")
    services.fred.fail(echo)
    services.tcmb.fail(echo)
    services.tuik.fail(lambda request: Reply(request.headers["authorization"], 500), when="/data/")
    env = services.env | services.keys
    env |= {"PREFECT_LOGGING_LEVEL": "DEBUG", "PREFECT_LOGGING_EXTRA_LOGGERS": "httpx"}
    output = said(cli("run", "--workspace", turkiye, env=env, ok=False))
    assert "TUIK answered 500 Bearer ***" in output
    assert_no_secret(services, turkiye, output)
    assert not (turkiye / "outputs/steel").exists()


def test_offline_a_run_points_to_from_files_and_invents_nothing(cli, tmp_path):
    cli("init", tmp_path, "--preset", "us-cold-rolled")
    output = said(cli("run", "--workspace", tmp_path, env=offline_env(), ok=False))
    assert "FRED cannot be reached" in output and "--from-files" in output
    assert not list(tmp_path.rglob("forecast.csv"))


def test_a_slip_in_the_users_file_stops_the_run_until_it_is_accepted(cli, tmp_path):
    prices = simulated_market("2025-12", 30)[["steel"]]
    prices.iloc[-1] *= 10
    prices.to_csv(tmp_path / "p.csv")
    cli("init", tmp_path, "--from", tmp_path / "p.csv", "--target", "steel", "--no-public-drivers")
    output = said(cli("run", "--workspace", tmp_path, ok=False))
    assert "in 2025-12" in output and "--accept steel" in output
    cli("run", "--workspace", tmp_path, "--accept", "steel")
    with closing(sqlite3.connect(tmp_path / "steelcast.db")) as database:
        assert database.execute("select count(*) from archive").fetchone() == (30,)


def test_basic_metals_in_lira_and_in_dollars(cli, real_data, tmp_path):
    files = {
        "lira": ("TP.TUFE1YI.T73", 4),
        "usd_try": ("GEM_USDTRY", 1),
        "capacity": ("TP.KKO2.IS.24", 0),
        "consumer_prices": ("TP.FG.J0", 4),
        "production": ("TUIK_IP_TOTAL_SA", 42),
        "gdp": ("GEM_HIGH_INCOME_GDP", 76),
        "iron_ore": ("WB_IRON_ORE", 5),
        "coking_coal": ("REQ_MET_COAL_EXPORT_AUD", 45),
    }
    blocks = [f"[targets.{name}]\ndrivers = {list(files)[2:]}" for name in ("lira", "dollars")]
    blocks += [
        f"[series.{name}]\nsource = 'file'\npath = '{real_data}/turkiye/{stem}.csv'\n"
        f"delay_days = {delay}"
        for name, (stem, delay) in files.items()
    ]
    blocks += ["[series.dollars]\nsource='derived'\noperation='ratio'\ninputs=['lira', 'usd_try']"]
    (tmp_path / "steelcast.toml").write_text("\n".join(blocks))
    cli("run", "--workspace", tmp_path, "--as-of", "2025-03-12", env=offline_env())

    lira, rate = (
        pd.read_csv(real_data / f"turkiye/{files[name][0]}.csv", index_col=0)["value"]["2025-02-01"]
        for name in ("lira", "usd_try")
    )
    assert no_change(tmp_path, "lira", "2025-02") == pytest.approx(lira)
    assert no_change(tmp_path, "dollars", "2025-02") == pytest.approx(lira / rate)
