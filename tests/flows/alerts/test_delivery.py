import logging
from datetime import date
from typing import get_args

import pytest
from apprise.plugins.slack import NotifySlack

from steelcast_flows.alerts.delivery import deliver
from steelcast_flows.alerts.episodes import open_episodes, record
from steelcast_flows.alerts.messages import ADVICE, HEADLINES
from steelcast_flows.store.store import Store
from steelcast_schemas.alerts import AlertSettings, Finding, Kind
from steelcast_schemas.errors import SteelcastError
from tests.support.channels import mailbox, webhook
from tests.support.servers import free_port

WEBHOOK, SLACK, EMAIL = AlertSettings().channels
BIAS = Finding(kind="bias", target="steel", message="Off by 4.2%.")
HOSTILE = "=1+1<script>alert(1)</script><!channel>\r\nBcc: x@example.com"
LINK = "http://127.0.0.1:5000/#/experiments/1/runs/abc"


@pytest.fixture(autouse=True)
def no_channels(monkeypatch):
    for variable in AlertSettings().channels:
        monkeypatch.delenv(variable, raising=False)


@pytest.fixture
def store():
    return Store.empty().alerts


@pytest.fixture
def hook(monkeypatch):
    with webhook() as server:
        monkeypatch.setenv(WEBHOOK, f"{server.url}/hooks/s3cret?sig=a%2Fb&format=x")
        yield server


def run(store, *findings, month=1, target="steel", kinds=("bias",), **settings):
    day, settings = date(2024, month, 5), AlertSettings(**settings)
    record(store, settings, findings, kinds=kinds, target=target, today=day, link=LINK)
    return deliver(store, ("", "steel"))


def events(hook):
    return [body["event"] for body in hook.received]


def test_every_kind_has_words():
    assert set(HEADLINES) == set(ADVICE) == set(get_args(Kind))


def test_an_episode_speaks_once_when_it_opens_and_once_when_it_clears(store, hook):
    for month, findings in enumerate([[], [BIAS], [BIAS], [BIAS], [], [], [BIAS]], start=1):
        assert run(store, *findings, month=month) == []
    assert events(hook) == ["opened", "cleared", "opened"]
    opened, cleared, again = hook.received
    assert opened["id"] == cleared["id"] != again["id"]
    assert (opened["kind"], opened["target"]) == ("bias", "steel")
    assert all(part in opened["message"] for part in ("4.2%", "Plan nearer", LINK))
    assert "2024-02-05 to 2024-05-05" in cleared["message"]
    assert hook.requests[0].path == "/hooks/s3cret?sig=a%2Fb&format=x"


def test_checks_that_did_not_run_clear_nothing(store):
    run(store, BIAS)
    run(store, target="copper")
    run(store, kinds=["overdue"])
    assert [episode.kind for episode in open_episodes(store)] == ["bias"]


def test_what_was_refused_is_kept_and_sent_in_order_without_repeating_elsewhere(
    store, hook, monkeypatch, caplog
):
    caplog.set_level(logging.INFO)
    with mailbox() as box:
        monkeypatch.setenv(EMAIL, box.url)
        hook.status = 500
        warnings = run(store, BIAS) + run(store, month=2)
        hook.status = 200
        assert deliver(store) == deliver(store) == []
    assert events(hook) == ["opened", "cleared"]
    assert len(box.received) == 2
    assert len(warnings) == 2
    assert all(WEBHOOK in warning for warning in warnings)
    assert "s3cret" not in f"{warnings}{caplog.text}{store.episodes()}"


@pytest.mark.parametrize(
    "url", ["s3cret", "nope://s3cret", "http://[s3cret", "http://127.0.0.1:{port}/s3cret"]
)
def test_a_broken_channel_is_a_warning_without_its_url(store, monkeypatch, caplog, url):
    monkeypatch.setenv(WEBHOOK, url.format(port=free_port()))
    (warning,) = run(store, BIAS)
    assert "s3cret" not in warning + caplog.text
    assert open_episodes(store)[0].unsent == (("opened", WEBHOOK),)


def test_a_redirect_to_a_login_page_is_not_a_delivery(store, hook):
    hook.status = 302
    assert run(store, BIAS)
    assert open_episodes(store)[0].unsent


def test_a_new_channel_hears_of_open_episodes_only(store, monkeypatch):
    run(store, BIAS)
    run(store, month=2)
    run(store, BIAS, month=3)
    with webhook() as hook:
        monkeypatch.setenv(WEBHOOK, hook.url.replace("//", "//me:p%40ss@"))
        run(store, BIAS, month=4)
    assert events(hook) == ["opened"]
    assert hook.requests[0].headers["Authorization"] == "Basic bWU6cEBzcw=="


def test_a_muted_kind_is_open_but_silent(store, hook):
    run(store, BIAS, mute=["bias"])
    assert open_episodes(store)
    run(store, month=2, mute=["bias"])
    assert not hook.requests


def test_a_url_in_the_settings_is_refused_without_being_repeated():
    with pytest.raises(SteelcastError, match="environment variable") as refusal:
        AlertSettings.parse({"channels": ["https://example.com/s3cret"]})
    assert "s3cret" not in str(refusal.value)


def test_a_hostile_name_stays_text_in_every_channel(store, hook, monkeypatch):
    with webhook() as slack, mailbox() as box:
        monkeypatch.setattr(NotifySlack, "webhook_url", slack.url)
        monkeypatch.setenv(
            SLACK, "https://hooks.slack.com/services/T0AAAAAAA/B0BBBBBBB/cccccccccccc"
        )
        monkeypatch.setenv(EMAIL, box.url)
        assert run(store, Finding(kind="stale_series", subject=HOSTILE, message=HOSTILE)) == []

    assert "=1+1<script>alert(1)</script>" in hook.received[0]["title"]
    assert slack.requests[0].path == "/T0AAAAAAA/B0BBBBBBB/cccccccccccc"
    (attachment,) = slack.received[0]["attachments"]
    for text in (attachment["title"], attachment["text"], hook.received[0]["text"]):
        assert "&lt;script&gt;" in text
        assert "<" not in text
    (mail,) = box.received
    assert "<script>" in mail["Subject"]
    assert mail["Bcc"] is None
    assert "<script>" in mail.get_body(["plain"]).get_content()
    assert mail.get_content_type() == "text/plain"


def test_the_test_alert_reaches_the_channels_or_says_why_not(cli, tmp_path):
    cli("init", tmp_path, "--preset", "demo")
    assert WEBHOOK in cli("test-alert", "--workspace", tmp_path, ok=False).stderr
    with webhook() as hook, mailbox() as box:
        channels = {WEBHOOK: f"{hook.url}/s3cret", EMAIL: box.url}
        cli("test-alert", "--workspace", tmp_path, env=channels)
        hook.status = 403
        refused = cli("test-alert", "--workspace", tmp_path, env=channels, ok=False)
    assert events(hook) == ["test"]
    assert len(box.received) == 2
    assert WEBHOOK in refused.stderr
    assert "s3cret" not in refused.stderr + refused.stdout
