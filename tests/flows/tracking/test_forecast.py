import json
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from io import StringIO
from itertools import count, takewhile
from pathlib import Path

import pandas as pd
import pytest

from steelcast.evaluation.comparison import diebold_mariano
from steelcast_flows.store.connection import expand
from steelcast_flows.tracking.alerts import show_open_alerts
from steelcast_flows.tracking.model import ForecastModel
from steelcast_flows.tracking.study import log_study
from steelcast_flows.tracking.tracker import Tracker, TrackingError
from steelcast_schemas.alerts import Finding
from steelcast_schemas.errors import SteelcastError
from tests.support.postgres import PASSWORD, VARIABLE, postgres_server
from tests.support.servers import background, free_port, program
from tests.support.tracking import SETTINGS, census, issue, log

REPOSITORY = Path(__file__).parents[3]
LOAD = """
import sys, mlflow, pandas
mlflow.set_tracking_uri(sys.argv[1])
model = mlflow.pyfunc.load_model("models:/steelcast-steel@current")
print(model.predict(pandas.DataFrame({"horizon": range(1, 7)})).to_csv(index=False))
"""
KILLED_AT = """
import os, sys, pathlib, sqlalchemy
from steelcast_flows.tracking.tracker import Tracker
from tests.support.tracking import log

commits = iter(range(int(sys.argv[2])))
@sqlalchemy.event.listens_for(sqlalchemy.Engine, "commit")
def count_down(_):
    if next(commits, None) is None:
        os.kill(os.getpid(), 9)
log(Tracker(pathlib.Path(sys.argv[1])))
"""


@pytest.fixture(scope="module")
def empty_store(tmp_path_factory):
    root = tmp_path_factory.mktemp("empty")
    with Tracker(root).connect():
        return root


@pytest.fixture
def tracker(empty_store, tmp_path):
    return Tracker(shutil.copytree(empty_store, tmp_path / "a ü%20?#folder"))


@pytest.fixture(scope="module")
def complete(empty_store, tmp_path_factory):
    """The census after an undisturbed attempt."""
    tracker = Tracker(shutil.copytree(empty_store, tmp_path_factory.mktemp("complete") / "ws"))
    log(tracker)
    with tracker.connect() as client:
        return census(client)


def assert_gives_what_was_issued(tracker, cwd):
    with tracker.connect() as client:
        command = [sys.executable, "-c", LOAD, client.tracking_uri]
    done = subprocess.run(command, capture_output=True, text=True, cwd=cwd)
    assert done.returncode == 0, done.stderr
    loaded = pd.read_csv(StringIO(done.stdout))
    issued = issue()[0].forecast.query("model == 'combined'").astype({"month": str})
    assert loaded.to_numpy().tolist() == issued[loaded.columns].to_numpy().tolist()


def test_a_run_holds_the_settings_the_scores_and_a_child_for_each_model(tracker):
    outlook, _ = issue()
    logged = log(tracker)
    with tracker.connect() as client:
        run = client.get_run(logged.run_id)
        mine = f"tags.mlflow.parentRunId = '{logged.run_id}'"
        children = client.search_runs([run.info.experiment_id], mine)
        files = {file.path for file in client.list_artifacts(logged.run_id)}
        matrix = Path(client.download_artifacts(logged.run_id, "tables/hln.json")).read_text()

    table = outlook.backtest.table.dropna()
    error = 100 * (table["forecast"] / table["actual"] - 1).abs()
    mape = error.groupby(table["model"]).mean()
    by_origin = error.groupby([table["model"], table["origin"]]).mean()
    difference = by_origin["combined"] - by_origin["no_change"]
    test = diebold_mariano(difference, SETTINGS.horizon, cautious=True)
    metrics = run.data.metrics
    assert metrics["mape"] == pytest.approx(mape["combined"])
    assert (metrics["dm/no_change"], metrics["hln/no_change"]) == pytest.approx((test.dm, test.hln))
    assert metrics["weight/no_change"] + metrics["weight/damped_trend"] == pytest.approx(1)
    assert {child.info.run_name: child.data.metrics["mape"] for child in children} == pytest.approx(
        mape.drop("combined").to_dict()
    )
    hln = pd.read_json(StringIO(matrix), orient="split").set_index("model")
    assert hln.loc["no_change", "combined"] == pytest.approx(-test.hln, abs=1e-4)
    assert run.data.params["fingerprint"] == outlook.snapshot.fingerprint
    assert (run.data.params["window"], run.data.params["drivers"]) == ("24", "iron_ore")
    assert (run.info.run_name, run.info.status) == ("steel 2024-11", "FINISHED")
    assert files == {"forecast.csv", "tables"}
    assert f"/#/experiments/{run.info.experiment_id}/runs/{logged.run_id}" in logged.link


def test_a_first_forecast_with_no_outcome_and_a_hostile_name_is_logged(tracker):
    name = "=1+1<script>alert('1')</script>"
    alert = Finding(kind="stale_series", subject=name, message="[Click](http://example.com)")
    logged = log(tracker, alerts=[alert], target=name, months=25)
    with tracker.connect() as client:
        data = client.get_run(logged.run_id).data
    assert "mape" not in data.metrics
    assert (data.metrics["open_alerts"], data.tags["alerts"]) == (1, "stale_series")
    assert r"\<script\>" in data.tags["mlflow.note.content"]
    assert r"\[Click\]" in data.tags["mlflow.note.content"]


def test_the_experiment_shows_alerts_that_open_and_clear_between_forecasts(tracker):
    log(tracker)
    overdue = Finding(kind="overdue", target="steel", message="Ten days late.")
    for alerts, shown in (([overdue], "steel: a forecast is overdue"), ([], "none")):
        show_open_alerts(tracker, {"steel": alerts, "never forecast": alerts})
        with tracker.connect() as client:
            assert client.get_experiment_by_name("steel").tags["open_alerts"] == shown


def test_logging_twice_adds_nothing(tracker, complete):
    assert log(tracker) == log(tracker)
    with tracker.connect() as client:
        assert census(client) == complete
    assert (complete["versions"], complete["models"], complete["links"]) == (1, ["READY"], (1, 1))


@pytest.mark.parametrize(
    "step",
    ["log_text", "log_model_artifacts", "create_model_version", "set_logged_model_tags"],
)
def test_a_failed_attempt_is_closed_and_then_completed(tracker, complete, monkeypatch, step):
    def full_disk(*_, **__):
        raise OSError("No space left on device")

    with tracker.connect() as client:
        monkeypatch.setattr(type(client), step, full_disk)
    with pytest.raises(TrackingError, match="No space left"):
        log(tracker)
    monkeypatch.undo()
    statuses = {run.info.status for run in client.search_runs(["1"])}
    assert "FAILED" in statuses
    assert "RUNNING" not in statuses
    log(tracker)
    assert census(client) == complete


@pytest.mark.slow
def test_real_kills_from_the_stores_creation_onwards_leave_one_complete_run(tmp_path, complete):
    def killed_after(commits):
        command = [sys.executable, "-c", KILLED_AT, tmp_path, str(commits)]
        status = subprocess.run(command, cwd=REPOSITORY).returncode
        assert status in (0, -signal.SIGKILL)
        return bool(status)

    assert killed_after(20)
    assert not (tmp_path / "mlflow.db").exists()
    with Tracker(tmp_path).connect() as client:
        pass
    # Each attempt gets further than the last, through the children and then the model.
    kills = list(takewhile(killed_after, count(3, 7)))
    assert len(kills) >= 3
    assert census(client) == complete


def test_a_run_left_by_a_killed_process_is_ended_but_the_users_own_is_not(tracker):
    log(tracker)
    with tracker.connect() as client:
        runs = [client.create_run("1", tags=tags) for tags in ({"steelcast.id": "dead"}, {})]
    with Tracker(tracker.root).connect() as client:
        statuses = [client.get_run(run.info.run_id).info.status for run in runs]
    assert statuses == ["KILLED", "RUNNING"]


def test_the_model_loads_in_a_new_process_after_the_workspace_moves(tracker, tmp_path):
    log(tracker)
    moved = Tracker(tracker.root.rename(tmp_path / "moved"))
    assert_gives_what_was_issued(moved, tmp_path)
    log(moved, "late", month=11)
    assert list(tmp_path.iterdir()) == [moved.root]
    assert not list(moved.root.rglob("*.pkl")) + list(moved.root.rglob("*.py"))
    stored = pd.concat(map(pd.read_parquet, moved.root.rglob("observations.parquet")))
    assert set(stored["series"]) == {"steel", "iron_ore"}
    assert stored["period"].max() == pd.Period("2024-11")


def test_the_model_refuses_a_horizon_that_was_not_forecast():
    with pytest.raises(SteelcastError, match="from 1 to 6"):
        ForecastModel.of(issue()[0].forecast).predict(pd.DataFrame({"horizon": [7]}))


def test_a_store_is_copied_before_a_newer_mlflow_opens_it(tracker):
    with closing(sqlite3.connect(tracker.root / "mlflow.db")) as database:
        database.execute("PRAGMA user_version = 3010")
    with tracker.connect():
        assert (tracker.root / "mlflow-3.10.db").stat().st_size > 0


@pytest.mark.parametrize("scheme", ["http", "postgresql"])
def test_a_server_that_is_down_is_one_line_without_the_password(tmp_path, capfd, scheme):
    tracker = Tracker(tmp_path, f"{scheme}://me:s3cret%21@127.0.0.1:{free_port()}/mlflow")
    with pytest.raises(TrackingError, match="refused") as failure:
        log(tracker)
    assert "\n" not in str(failure.value)
    assert "s3cret" not in f"{failure.value}{tracker}{tracker.address}{capfd.readouterr()}"


@pytest.mark.slow
def test_a_tracking_server_gets_the_forecast_once_it_is_back(tmp_path, complete):
    port = free_port()
    tracker = Tracker(tmp_path / "ws", f"http://127.0.0.1:{port}")
    with pytest.raises(TrackingError):
        log(tracker)
    with background(
        *(program("mlflow"), "server", "--host", "127.0.0.1", "--port", port, "--workers", 1),
        env={"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"},
        log=tmp_path / "server.log",
        ready=f"{tracker.uri}/health",
        cwd=tmp_path,
    ):
        assert log(tracker) == log(tracker)
        with tracker.connect() as client:
            assert census(client) == complete
        assert_gives_what_was_issued(tracker, tmp_path)


@pytest.mark.slow
def test_postgresql_holds_the_runs_and_follows_a_move(tmp_path, complete):
    with postgres_server() as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv(VARIABLE, PASSWORD)
        uri = expand(server.create_database())
        tracker = Tracker(tmp_path / "ws", uri)
        assert log(tracker) == log(tracker)
        moved = Tracker(tracker.root.rename(tmp_path / "moved"), uri)
        with moved.connect() as client:
            assert census(client) == complete
        assert_gives_what_was_issued(moved, tmp_path)
        with pytest.raises(TrackingError, match="authentication failed"):
            log(Tracker(moved.root, uri.replace("made-up", "wrong")))
    assert not (moved.root / "mlflow.db").exists()
    assert not [file for file in moved.root.rglob("*.*") if b"made-up" in file.read_bytes()]


def test_a_study_is_logged_whatever_its_names(tracker):
    table = pd.DataFrame({"month": pd.period_range("2024-01", periods=2, freq="M"), "x": [1, None]})
    metrics = {"mape/ARIMA (1,1,1)": 2.0, "undefined": float("nan")}
    logged = log_study(tracker, "s", params={"a=b": 1}, metrics=metrics, tables={"../7": table})
    with tracker.connect() as client:
        assert client.get_run(logged.run_id).data.metrics == {"mape/ARIMA _1_1_1_": 2.0}
        stored = Path(client.download_artifacts(logged.run_id, "tables/__/7.json")).read_text()
    assert json.loads(stored)["data"] == [["2024-01", 1], ["2024-02", None]]
