"""The default models on US cold rolled steel: a first run, and two years of operation."""

import shutil

import pandas as pd
import pytest

from steelcast_flows import api
from steelcast_flows.workspace import Workspace
from steelcast_flows.workspace.status import read_status
from steelcast_flows.workspace.verification import verify_ledger
from tests.support.channels import webhook

pytestmark = pytest.mark.slow

ORIGINS = [str(month) for month in pd.period_range("2020-01", "2021-12", freq="M")]
REVISED, LATE, UNREACHABLE, MISSED = "2020-04", "2020-09", "2021-02", ["2021-06", "2021-07"]


def test_a_first_run_writes_twelve_months_and_a_second_nothing(cli, real_data, tmp_path):
    cli("init", "ws", "--preset", "us-cold-rolled", cwd=tmp_path)
    run = ("run", "--workspace", "ws", "--as-of", "2026-07-01", "--from-files", real_data / "fred")
    first = cli(*run, "--verbose", cwd=tmp_path)
    file = tmp_path / "ws/outputs/cold_rolled/2026-05/forecast.csv"
    months = pd.read_csv(file).query("model == 'combined'")["month"]
    assert months.tolist() == [str(pd.Period("2026-06") + step) for step in range(12)]
    for news in ("Forecasting cold_rolled", "no value for 2025-10", "gdp is quarterly"):
        assert news in first.stderr

    written = file.stat().st_mtime_ns
    second = cli(*run, cwd=tmp_path)
    assert "Nothing new to issue" in second.stdout
    assert "--reissue" not in second.stderr
    assert file.stat().st_mtime_ns == written
    assert len(Workspace.open(tmp_path / "ws").store.ledger.entries()) == 1


def test_two_years_with_a_revision_a_late_release_and_outages(
    cli, served, real_data, tmp_path, monkeypatch
):
    root, files = tmp_path / "ws", shutil.copytree(real_data / "fred", tmp_path / "fred")
    cli("init", root, "--preset", "us-cold-rolled")
    source = files / "WPU101707.csv"
    prices = pd.read_csv(source, index_col=0).iloc[:, 0]
    prices.index = prices.index.str[:7]
    source.unlink()

    def run(day, published=None):
        source.unlink(missing_ok=True)
        if published:
            prices.loc[:published].to_csv(source)
        api.run(root, as_of=day, from_files=files)

    def state(day):
        return read_status(Workspace.open(root), day).targets["state"].item()

    with webhook() as hook:
        monkeypatch.setenv("STEELCAST_WEBHOOK_URL", hook.url)
        for origin in (month for month in ORIGINS if month not in MISSED):
            day = f"{pd.Period(origin) + 1}-19"
            if origin == "2020-06":
                prices[REVISED] *= 1.08
            if origin == LATE:
                for early, expected in [("2020-10-26", "waiting"), ("2020-11-10", "overdue")]:
                    run(early, "2020-08")
                    assert state(early) == expected
                day = "2020-11-12"
            if origin == UNREACHABLE:
                run(day)
                day = "2021-03-26"
            if origin == "2021-08":
                assert state("2021-09-01") == "overdue"
            run(day, origin)
            assert state(day) == "up to date"

    workspace = Workspace.open(root)
    entries = workspace.store.ledger.entries()
    assert [str(entry.origin) for entry in entries] == ORIGINS
    assert [str(entry.origin) for entry in entries if entry.made_afterwards] == MISSED
    assert len({entry.mlflow_run for entry in entries} - {None, ""}) == len(ORIGINS)

    # The last backtest says what each month's run said, though a price was revised since.
    outputs, keys = root / "outputs/cold_rolled", ["model", "origin", "horizon"]
    issued = pd.concat(pd.read_csv(outputs / origin / "forecast.csv") for origin in ORIGINS)
    backtest = pd.read_csv(outputs / "2021-12/backtest.csv")
    said, again = (
        table[table["origin"].isin(ORIGINS)].set_index(keys)[["forecast", "lo80", "hi95"]]
        for table in (issued, backtest)
    )
    pd.testing.assert_frame_equal(said, again)
    (verdict,) = verify_ledger(workspace, origin=pd.Period(REVISED))
    assert verdict.outcome == "matches"

    live = issued[~issued["origin"].isin(MISSED) & (issued["month"] <= ORIGINS[-1])]
    live = live[live["model"] == "combined"]
    errors = abs(live["forecast"] / prices[live["month"]].to_numpy() - 1)
    (record,) = read_status(workspace, "2022-01-19").live.itertuples()
    assert (record.origins, record.n) == (21, len(live))
    assert record.mape == pytest.approx(100 * errors.mean())

    episodes = workspace.store.alerts.episodes()
    ours = [e for e in episodes if e.kind in ("large_revision", "overdue", "failed_run")]
    assert [(e.kind, str(e.opened), str(e.cleared)) for e in ours] == [
        ("large_revision", "2020-07-19", "2020-09-19"),
        ("overdue", "2020-11-10", "2020-11-12"),
        ("failed_run", "2021-03-19", "2021-03-26"),
    ]
    # Prices trebled from October 2020, which no forecast saw coming.
    drift = [e for e in episodes if e.kind in ("bias", "coverage", "forecast_jump")]
    assert any("2020-10" <= str(episode.opened) < "2021-08" for episode in drift)
    sent = [(body["kind"], body["event"]) for body in hook.received]
    owed = [(e.kind, "opened") for e in episodes] + [
        (e.kind, "cleared") for e in episodes if e.cleared
    ]
    assert sorted(sent) == sorted(owed)

    shown = cli("status", "--workspace", root, "--as-of", "2022-01-19", "--check").stdout
    assert f"{record.mape:.1f}" in shown
    assert shown.count("Alert: ") == sum(not episode.cleared for episode in episodes)
