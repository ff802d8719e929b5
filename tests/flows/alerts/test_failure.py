import errno
import fcntl
import json
import traceback
from datetime import date
from pathlib import Path

import pytest

from steelcast_flows import api
from steelcast_flows.monthly import monthly
from steelcast_flows.pipeline import watching
from steelcast_flows.pipeline.failure import Withheld, alerting, explain
from steelcast_flows.pipeline.run import Run
from steelcast_flows.pipeline.supervision import supervised
from steelcast_flows.schedule import serve_schedule
from steelcast_schemas.alerts import AlertSettings, Episode
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice
from tests.support.channels import webhook
from tests.support.desk import Desk
from tests.support.servers import free_port

WEBHOOK = AlertSettings().channels[0]
SLIP = SteelcastError(Notice("slip", "{subject} is {price}.", subject="steel", price=7531.5))


@pytest.fixture
def hook(monkeypatch):
    for variable in AlertSettings().channels:
        monkeypatch.delenv(variable, raising=False)
    with webhook() as server:
        monkeypatch.setenv(WEBHOOK, server.url)
        yield server


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path / "ws")


def fails(desk, **options):
    with pytest.raises((SteelcastError, OSError)):
        desk.run(**options)


def crash(desk, error):
    with (
        pytest.raises(type(error)),
        alerting(desk.root),
        supervised(Run(str(desk.root))),
    ):
        raise type(error)(*error.args)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda desk: desk.edit("horizon", "horizn"), "horizn"),
        (lambda desk: desk.edit("[model]", "[model"), "TOML"),
        (lambda desk: (desk.root / "steelcast.db").write_text("rubbish" * 99), "database"),
    ],
)
def test_a_run_that_cannot_start_alerts_once_and_clears_when_mended(desk, hook, spoil, words):
    settings = desk.settings.read_text()
    spoil(desk)
    fails(desk, dry_run=True)
    assert not hook.received
    fails(desk)
    fails(desk)
    (opened,) = hook.received
    assert opened["kind"] == "failed_run"
    assert words in opened["message"]

    desk.settings.write_text(settings)
    (desk.root / "steelcast.db").unlink(missing_ok=True)
    run = Run(str(desk.root), "2024-07-12")
    run.failures["steel"] = Notice.of("MLflow is not needed here.")
    watching.check_run(run)
    assert (hook.received[1]["event"], hook.received[1]["id"]) == ("cleared", opened["id"])


@pytest.mark.parametrize("slip", [{"as_of": "soon"}, {"targets": ["stel"]}, {"reissue": " "}])
def test_a_slip_in_the_request_alerts_nobody(desk, hook, slip):
    fails(desk, **slip)
    with pytest.raises(SteelcastError):
        api.run(desk.root / "elsewhere")
    assert not hook.requests


@pytest.mark.parametrize("fault", [("horizon", "horizn"), ("[model]", "[model")])
@pytest.mark.parametrize(("mute", "sent"), [("[]", 1), ('["failed_run"]', 0)])
def test_broken_settings_still_choose_the_channels(tmp_path, hook, monkeypatch, fault, mute, sent):
    desk = Desk(tmp_path, extra=f'[alerts]\nchannels = ["OURS"]\nmute = {mute}\ntypo = 1\n')
    desk.edit(*fault)
    with webhook() as ours:
        monkeypatch.setenv("OURS", ours.url)
        with pytest.raises(SteelcastError):
            serve_schedule(desk.root, free_port())
    assert (len(ours.received), hook.received) == (sent, [])


def test_a_lock_that_stays_taken_alerts(tmp_path, hook):
    desk = Desk(tmp_path, extra="[schedule]\ndeadline_minutes = 0.001\n")
    with (desk.root / ".lock").open("w") as taken:
        fcntl.flock(taken, fcntl.LOCK_EX)
        fails(desk)
    (alert,) = hook.received
    assert "Another steelcast" in alert["message"]


def test_a_prefect_server_that_does_not_start_alerts(desk, hook, monkeypatch):
    monkeypatch.setenv("PREFECT_API_URL", f"http://127.0.0.1:{free_port()}/api")
    with pytest.raises(SteelcastError):
        api.run(desk.root, from_files=desk.root)
    (alert,) = hook.received
    assert "Prefect server" in alert["message"]


def test_the_deployed_flow_alerts_once_over_its_retries(desk, hook):
    desk.edit("horizon", "horizn")
    for _ in range(3):
        with pytest.raises(SteelcastError):
            monthly.fn(str(desk.root))
    assert len(hook.received) == 1


def test_a_full_disk_alerts_once(desk, hook, monkeypatch):
    def full(path, *_, **__):
        raise OSError(errno.ENOSPC, "No space left on device", str(path))

    monkeypatch.delenv("PREFECT_API_URL", raising=False)
    monkeypatch.setattr(Path, "mkdir", full)
    monkeypatch.setattr(Path, "write_text", full)
    fails(desk)
    fails(desk)
    (alert,) = hook.received
    assert "No space left" in alert["message"]


def test_a_crash_is_sent_once_whether_or_not_the_database_can_keep_it(desk, hook):
    crash(desk, SLIP)
    assert len(hook.received) == len(desk.workspace.store.alerts.episodes()) == 1
    assert "7531.5" in hook.received[0]["message"]
    desk.sql("drop table alerts")
    crash(desk, RuntimeError("another"))
    assert ["another" in alert["message"] for alert in hook.received] == [False, True]


@pytest.mark.parametrize("error", [SLIP, SteelcastError("It is 7531.5."), ValueError(7531.5)])
@pytest.mark.parametrize("database", [True, False])
def test_a_failure_of_the_workspace_sends_no_hidden_price(desk, hook, error, database):
    desk.edit("[targets.steel]\n", "[targets.steel]\nhide_prices = true\n")
    if not database:
        desk.workspace.create_store()
        desk.sql("drop table alerts")
    crash(desk, error)
    (alert,) = hook.received
    assert "7531" not in json.dumps(alert | {"id": ""})


def test_older_episodes_about_a_series_or_a_removed_target_send_no_hidden_price(desk, hook):
    store = desk.workspace.create_store().alerts
    old = {"message": "It is 7531.5.", "opened": date(2024, 7, 1), "unsent": [("opened", WEBHOOK)]}
    for about in ({"target": "gone"}, {"subject": "iron_ore"}):
        store.save_episode(Episode(kind="large_revision", **about, **old))
        crash(desk, SteelcastError("Stopped."))
        desk.edit(
            "[targets.steel]\n", "[targets.steel]\n" + "hide_prices = true\n" * ("target" in about)
        )
    sent = [alert["message"] for alert in hook.received if alert["kind"] == "large_revision"]
    assert ["7531.5" in message for message in sent] == [False, False]


@pytest.mark.parametrize("error", [SLIP, ValueError("could not use 7531.5")])
def test_an_error_that_stops_the_run_shows_prefect_no_hidden_price(desk, monkeypatch, error):
    def fetch(run):
        raise error

    seen = []

    def task(function, name, of=""):
        seen.append(function)
        return function

    desk.edit("[targets.steel]", "[targets.steel]\nhide_prices = true")
    monkeypatch.setattr("steelcast_flows.pipeline.ingestion.fetch_series", fetch)
    monkeypatch.setattr("steelcast_flows.monthly._task", task)
    for call in (monthly.fn, lambda root: seen[0](root)):
        with pytest.raises(Withheld) as raised:
            call(str(desk.root))
        assert "7531" not in "".join(traceback.format_exception(raised.value))
        assert "7531.5" in explain(raised.value)
