"""Whole runs, on a real MLflow store."""

import json
import re
import shutil
import socket
import subprocess
import sys
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import httpx
import pandas as pd
import pytest
from bs4 import BeautifulSoup

from steelcast.engine.refitting import Refitter
from steelcast.evaluation.accuracy import accuracy
from steelcast_flows import api
from steelcast_flows.pipeline.summary import RunFailed
from steelcast_flows.workspace.backup import back_up
from steelcast_flows.workspace.live_record import LiveRecord
from steelcast_flows.workspace.status import read_status
from steelcast_flows.workspace.verification import verify_ledger
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.tables import FORECASTS
from tests.support.channels import webhook
from tests.support.desk import MARKET, Desk
from tests.support.servers import free_port, wait_for

pytestmark = pytest.mark.slow

REVISED = MARKET.assign(steel=MARKET["steel"] + 4.0 * (MARKET.index == "2024-06"))


def outcomes(desk):
    return [verdict.outcome for verdict in verify_ledger(desk.workspace, everything=True)]


def visible_text(page):
    return BeautifulSoup(page, "lxml").get_text(" ")


def open_kinds(desk):
    episodes = desk.workspace.store.alerts.episodes()
    return [
        episode.kind
        for episode in episodes
        if not episode.cleared and episode.kind in ("failed_run", "overdue")
    ]


def test_a_second_run_shows_the_forecast_and_issues_nothing(issued):
    outputs = {name: data for name, data in issued.files().items() if name.startswith("outputs")}
    summary = issued.run("2024-07-19")
    written = pd.read_csv(issued.root / "outputs/steel/2024-06/forecast.csv")
    assert (
        FORECASTS.validate(summary.forecasts)["forecast"].tolist() == written["forecast"].tolist()
    )
    assert "no new month after 2024-06" in summary.shown[0].news
    assert not any("--reissue" in notice for notice in summary.notices)
    assert len(issued.entries()) == 1
    assert outputs.items() <= issued.files().items()


def test_prefect_shows_named_tasks_and_the_forecast(issued, served):
    issued.publish("2024-07")
    api.run(issued.root, as_of="2024-08-12", from_files=issued.root)

    def listed(kind, field):
        return {row[field] for row in httpx.post(f"{served}/{kind}/filter", json={}).json()}

    def task_names():
        named = {"task_runs": {"name": {"like_": "steel from 2024-07"}}}
        return {row["name"] for row in httpx.post(f"{served}/task_runs/filter", json=named).json()}

    steps = ("Refit, recombine and evaluate", "Publish", "Log to MLflow")
    assert wait_for(lambda: {f"{step} steel from 2024-07" for step in steps} <= task_names(), 60)
    assert any("| 2024-08 |" in text for text in listed("artifacts", "data"))


def test_changes_are_named_tried_and_then_corrected(issued):
    original = issued.files()["outputs/steel/2024-06/forecast.csv"]
    issued.publish("2024-06", REVISED)
    issued.edit("horizon = 3", "horizon = 4")
    before = issued.files()
    trial = issued.run("2024-07-19", dry_run=True)
    assert issued.files() == before

    summary = issued.run("2024-07-19")
    (notice,) = (notice for notice in summary.notices if "--reissue" in notice)
    assert "data and settings have changed" in notice
    assert "--dry-run" in notice
    assert summary.forecasts["horizon"].max() == 3

    for _ in range(2):
        corrected = issued.run("2024-07-19", reissue="June was mistyped")
    pd.testing.assert_frame_equal(corrected.forecasts, trial.forecasts)
    assert [(entry.revision, entry.reason) for entry in issued.entries()] == [
        (0, ""),
        (1, "June was mistyped"),
    ]
    files = issued.files()
    assert files["outputs/steel/2024-06-revision-0/forecast.csv"] == original
    assert json.loads(files["outputs/steel/2024-06/issue.json"])["revision"] == 1
    assert outcomes(issued) == ["matches", "matches"]


def test_next_month_refits_only_the_new_origin_despite_a_publishers_revisions(issued, monkeypatch):
    fitted, fit = set(), Refitter.fit
    monkeypatch.setattr(
        Refitter,
        "fit",
        lambda self, member, origin: fitted.add(origin) or fit(self, member, origin),
    )
    revised = MARKET["iron_ore"] * (1 + 0.01 * (MARKET.index > "2024-02"))
    issued.publish("2024-07", MARKET.assign(iron_ore=revised))
    issued.run("2024-08-12")
    assert fitted == {pd.Period("2024-07").ordinal}
    # Verifying uses no stored cache.
    assert outcomes(issued) == ["matches", "matches"]
    live = pd.read_csv(issued.root / "outputs/steel/2024-06/forecast.csv")
    past = pd.read_csv(issued.root / "outputs/steel/2024-07/backtest.csv").query(
        "origin == '2024-06'"
    )
    assert past["hi80"].tolist() == live["hi80"].tolist()


def test_missed_months_are_made_afterwards_and_a_rebase_is_scored_like_for_like(issued):
    (first,) = issued.entries()
    forecast = issued.workspace.store.ledger.forecast(first).query("model == 'combined'")
    actual = MARKET.loc["2024-07":"2024-09", "steel"].to_numpy()
    issued.publish("2024-09", MARKET.assign(steel=MARKET["steel"] / 4))
    issued.run("2024-10-12")
    assert [entry.made_afterwards for entry in issued.entries()] == [False, True, True, False]
    table = LiveRecord(issued.workspace, issued.workspace.inputs("steel")).table()
    assert set(table["origin"].astype(str)) == {"2024-06", "2024-09"}
    expected = 100 * (abs(forecast["forecast"] - actual) / actual).mean()
    assert accuracy(table).set_index("model").at["combined", "mape"] == pytest.approx(expected)


def test_a_replay_issues_afterwards_and_leaves_the_archive_alone(issued):
    archive = issued.sql("SELECT * FROM archive"), issued.sql("SELECT * FROM ingestions")
    issued.run("2024-04-12")
    assert [(str(entry.origin), entry.made_afterwards) for entry in issued.entries()] == [
        ("2024-03", True),
        ("2024-06", False),
    ]
    assert (issued.sql("SELECT * FROM archive"), issued.sql("SELECT * FROM ingestions")) == archive


def test_verify_tells_newer_code_from_damage(issued, monkeypatch, cli):
    issued.sql("UPDATE ledger SET code_version = '0.0.1'")
    assert outcomes(issued) == ["matches"]
    forecast = Refitter.forecast
    monkeypatch.setattr(Refitter, "forecast", lambda *given: forecast(*given) + 0.01)
    assert outcomes(issued) == ["code changed"]
    issued.sql("UPDATE archive SET value = value + 0.01 WHERE period = '2021-01'")
    (verdict,) = verify_ledger(issued.workspace)
    assert (verdict.outcome, verdict.explanation[:12]) == ("damaged", "The archive ")
    issued.sql("UPDATE issued_forecasts SET hi95 = hi95 + 1")
    done = cli("verify", "--workspace", issued.root, "--origin", "2024-06", ok=False)
    assert (done.returncode, "The ledger and the archive" in done.stdout) == (4, True)


def test_verify_notices_that_the_recorded_settings_were_edited(issued):
    issued.sql("UPDATE ledger SET recipe = json_set(recipe, '$.model.window', 13)")
    assert outcomes(issued) == ["damaged"]


@pytest.mark.pictures
def test_hiding_prices_afterwards_takes_them_out_of_the_report(issued):
    report, price = issued.root / "outputs/steel/2024-06/report.html", MARKET["steel"]["2024-06"]
    before = report.read_text()
    issued.edit("[targets.steel]", "[targets.steel]\nhide_prices = true")
    issued.run("2024-07-19")
    shown = rf"\b({price:.0f}|{int(price)}\.\d+)\b"
    assert re.search(shown, visible_text(before))
    assert not re.search(shown, visible_text(report.read_text()))
    assert len(issued.entries()) == 1


def test_the_demo_ends_with_the_forecast_a_plan_and_where_to_look(served, cli, tmp_path):
    cli("init", tmp_path, "--preset", "demo")
    lines = cli("run", "--workspace", tmp_path).stdout.strip().splitlines()
    assert "Simulated" in lines[0]
    assert sum(bool(re.match(r"\d{4}-\d\d ", line)) for line in lines) == 12
    assert Path(lines[-3].removeprefix("Report: ")).is_file()
    assert lines[-2].startswith("MLflow UI: http://127.0.0.1:5000")
    assert "Simulated" in Path(lines[-1].removeprefix("Plan: ")).read_text("utf-8")


def test_a_first_run_on_bad_input_leaves_only_its_empty_lock(cli, tmp_path):
    desk = Desk(tmp_path)
    desk.publish("2021-06")
    before = set(tmp_path.iterdir())
    assert "too short" in cli(*desk.arguments(), ok=False).stderr.splitlines()[-1]
    assert set(tmp_path.iterdir()) <= before | {tmp_path / ".lock"}


def test_a_lost_database_is_not_replaced_in_silence(issued):
    (issued.root / "steelcast.db").unlink()
    before = issued.files()
    with pytest.raises(SteelcastError, match="database is missing"):
        issued.run("2024-07-19")
    assert issued.files() == before


def test_outputs_that_were_deleted_come_back(issued):
    before = issued.files()
    shutil.rmtree(issued.root / "outputs")
    issued.run("2024-07-19")
    after = issued.files()
    assert after.keys() == before.keys()
    for name in ("forecast.csv", "backtest.csv"):
        assert after[f"outputs/steel/2024-06/{name}"] == before[f"outputs/steel/2024-06/{name}"]
    old, new = (json.loads(files["outputs/steel/2024-06/issue.json"]) for files in (before, after))
    assert old | {"sha256": None} == new | {"sha256": None}  # A workbook holds its time of writing.


def test_a_forecast_is_issued_while_mlflow_is_down_and_logged_later(issued):
    down = f'[storage]\nmlflow = "http://127.0.0.1:{free_port()}"\n[model]'
    issued.edit("[model]", down)
    issued.publish("2024-07")
    assert issued.run("2024-08-12").reports["steel"].exists()
    assert issued.entries()[-1].mlflow_run is None
    assert open_kinds(issued) == ["failed_run"]
    issued.edit(down, "[model]")
    issued.publish("2024-08", REVISED)
    issued.run("2024-09-12")
    assert len({entry.mlflow_run for entry in issued.entries()} - {None, ""}) == 3
    assert open_kinds(issued) == []


def test_a_failure_alerts_once_and_only_success_calls_the_heartbeat(issued, monkeypatch):
    beats = []

    class Heartbeat(SimpleHTTPRequestHandler):
        def do_GET(self):
            beats.append(self.path)
            self.send_error(500)

    with webhook() as hook, HTTPServer(("127.0.0.1", 0), Heartbeat) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("STEELCAST_WEBHOOK_URL", hook.url)
        monkeypatch.setenv(
            "STEELCAST_HEARTBEAT_URL", f"http://127.0.0.1:{server.server_port}/token"
        )
        issued.publish("2024-06", MARKET.assign(steel=MARKET["steel"] * 1000))
        for _ in range(2):
            with pytest.raises(RunFailed, match="--accept steel"):
                issued.run("2024-07-19")
        assert beats == []
        issued.publish("2024-06")
        summary = issued.run("2024-07-26")
        server.shutdown()
    assert [body["event"] for body in hook.received if body["kind"] == "failed_run"] == [
        "opened",
        "cleared",
    ]
    assert beats == ["/token"]
    assert any("heartbeat failed" in notice for notice in summary.notices)
    assert not any("token" in notice for notice in summary.notices)


def test_a_run_that_hangs_is_stopped_at_its_deadline(issued, served, cli):
    issued.edit(
        "[model]", "[schedule]\ndeadline_minutes = 0.03\n[services]\ntimeout = 600\n[model]"
    )
    with socket.create_server(("127.0.0.1", 0)) as silent:
        env = {
            "STEELCAST_FRED_URL": f"http://127.0.0.1:{silent.getsockname()[1]}",
            "FRED_API_KEY": "",
        }
        done = cli("run", "--workspace", issued.root, env=env, ok=False, timeout=200)
    assert "stopped at its deadline" in done.stderr
    assert open_kinds(issued) == ["failed_run"]


def test_a_prefect_server_that_is_down_is_named(issued, monkeypatch):
    monkeypatch.setenv("PREFECT_API_URL", f"http://127.0.0.1:{free_port()}/api")
    with pytest.raises(SteelcastError, match="PREFECT_API_URL does not answer"):
        api.run(issued.root, from_files=issued.root)


def test_status_check_fails_once_a_forecast_is_overdue(issued, cli):
    days = ("2024-08-12", "2024-09-02", "2024-09-03")
    states = [read_status(issued.workspace, day).targets["state"].item() for day in days]
    assert states == ["up to date", "waiting", "overdue"]
    cli("status", "--workspace", issued.root, "--check", "--as-of", "2024-09-02")
    done = cli("status", "--workspace", issued.root, "--check", ok=False)
    assert (done.returncode, "expected on 2024-08-12" in done.stdout) == (3, True)


LOAD_MODEL = """
import sys, mlflow
mlflow.set_tracking_uri(f"sqlite:///{sys.argv[1]}/mlflow.db")
model = mlflow.pyfunc.load_model("models:/steelcast-steel@current")
print(model.predict(model.input_example)["forecast"].iloc[0])
"""


def test_a_restored_backup_keeps_working_models_included(tmp_path):
    desk = Desk(tmp_path / "lost")
    forecast = desk.run().forecasts.query("model == 'combined'")["forecast"].iloc[0]
    restored = Desk.at(back_up(desk.workspace).rename(tmp_path / "restored"))
    shutil.rmtree(desk.root)
    restored.run("2024-07-19")
    loaded = subprocess.check_output([sys.executable, "-c", LOAD_MODEL, restored.root], text=True)
    assert float(loaded) == pytest.approx(forecast)
    restored.publish("2024-07")
    restored.run("2024-08-12")
    assert outcomes(restored) == ["matches", "matches"]
    assert not desk.root.exists()
