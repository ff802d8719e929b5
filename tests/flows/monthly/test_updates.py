"""A workspace with daily prices and a curve: their days in the archive, and updates."""

import shutil

import numpy as np
import pandas as pd
import pytest

import steelcast
from steelcast.decisions.plan.market import recall
from steelcast_flows import PriceFile
from steelcast_flows.pipeline import issuing
from steelcast_flows.pipeline.summary import RunFailed, published
from steelcast_flows.presets.own_prices import OwnPrices, write_own_prices
from steelcast_flows.sources.trial import try_series
from steelcast_flows.store.days import standing_days
from steelcast_flows.store.ledger import PRICE_COLUMNS
from steelcast_flows.workspace.backup import back_up
from steelcast_flows.workspace.live_record import LiveRecord
from steelcast_flows.workspace.status import read_status
from steelcast_flows.workspace.verification import verify_ledger
from steelcast_schemas.reading import ReadOptions
from steelcast_schemas.settings import CurveSettings
from tests.support.daily_desk import CURVE, QUOTES, DailyDesk
from tests.support.desk import MARKET
from tests.support.postgres import postgres  # noqa: F401

pytestmark = pytest.mark.slow

FOLDER = "outputs/steel/2024-06"


@pytest.fixture(scope="module")
def stages(tmp_path_factory):
    """Issued on 12 July, and a copy that was updated on the 19th, after a rise of a tenth."""
    root = tmp_path_factory.mktemp("stages")
    desk = DailyDesk(root / "issued")
    desk.run("2024-07-12")
    desk = DailyDesk.at(shutil.copytree(desk.root, root / "updated"))
    desk.quote("2024-07-19", risen(QUOTES), risen(CURVE))
    return root, desk.run("2024-07-19")


@pytest.fixture
def issued(stages, tmp_path):
    return DailyDesk.at(shutil.copytree(stages[0] / "issued", tmp_path / "ws"))


@pytest.fixture
def updated(stages, tmp_path):
    return DailyDesk.at(shutil.copytree(stages[0] / "updated", tmp_path / "ws"))


def risen(table, by=1.1, since="2024-07-15"):
    return table.mul(np.where(table.index >= since, by, 1), axis="index")


def kinds(summary):
    return {notice.kind for notice in summary.notices}


def updates(desk):
    return desk.workspace.store.ledger.updates(desk.entries()[0])


def dry(desk, day):
    return desk.run(day, dry_run=True).forecasts


@pytest.mark.pictures
def test_newer_quotes_give_an_update_beside_the_issued_forecast(stages, updated):
    root, summary = stages
    before, ledger = DailyDesk.at(root / "issued"), updated.workspace.store.ledger
    (entry,), (update,) = updated.entries(), updates(updated)
    assert entry == before.entries()[0]
    for name in ("forecast.csv", "backtest.csv", "forecast.xlsx"):
        assert updated.files()[f"{FOLDER}/{name}"] == before.files()[f"{FOLDER}/{name}"]
    assert (summary.shown[0].state, str(update.as_of)) == ("updated", "2024-07-19")
    assert "changed_since_issue" not in kinds(summary)

    old, new = (published(ledger.forecast(one))["forecast"].to_numpy() for one in (entry, update))
    assert new[1] / old[1] > 1.05
    assert set(update.moves) == {"quotes", "curve"}
    np.testing.assert_allclose(np.sum(list(update.moves.values()), axis=0), new - old)
    table = pd.read_csv(updated.root / FOLDER / "update-2024-07-19.csv")
    np.testing.assert_allclose(table[PRICE_COLUMNS], summary.forecasts[PRICE_COLUMNS])
    page = (updated.root / FOLDER / "report.html").read_text()
    assert all(words in page for words in ("Updated on 19 Jul 2024", "As issued", "Newer prices"))

    status = read_status(updated.workspace, "2024-07-19")
    assert status.targets["updated"].item() == update.as_of
    assert status.ledger["update"].tolist() == [0, 1]
    assert "updated" not in read_status(updated.workspace, "2024-07-18").targets
    for table in ("runs", "model_versions"):
        count = f"select count(*) from {table}"
        assert updated.sql(count, "mlflow.db") == before.sql(count, "mlflow.db")
    assert [one.outcome for one in verify_ledger(updated.workspace)] == ["matches"] * 2


@pytest.mark.pictures
def test_nothing_newer_makes_no_update_and_stores_no_day_again(updated):
    blocks, files = updated.sql("select * from archived_days"), updated.files()
    for day in ("2024-07-19", "2024-07-21"):
        summary = updated.run(day)
        assert summary.shown[0].state == "already updated"
        assert "changed_since_issue" not in kinds(summary)
    assert len(updates(updated)) == 1
    assert updated.sql("select * from archived_days") == blocks
    assert updated.files()[f"{FOLDER}/report.html"] == files[f"{FOLDER}/report.html"]
    assert max(len(packed) for _, run, packed in blocks if run == 2) < 1000


def test_the_live_record_scores_the_issued_forecast(updated):
    updated.publish("2024-07")
    updated.quote("2024-08-12", risen(QUOTES), risen(CURVE))
    updated.run("2024-08-12")
    workspace = updated.workspace
    live = LiveRecord(workspace, workspace.inputs("steel")).table()
    first = workspace.store.ledger.forecast(updated.entries()[0])
    np.testing.assert_array_equal(live["forecast"][: len(first)], first["forecast"])


def test_a_driver_that_moved_is_named_and_needs_no_correction(issued):
    revised = MARKET.copy()
    revised.loc["2024-06", "iron_ore"] *= 1.02
    issued.publish("2024-06", revised)
    issued.quote("2024-07-19", curve=None)
    assert "changed_since_issue" not in kinds(issued.run("2024-07-19"))
    assert set(updates(issued)[0].moves) == {"quotes", "drivers"}
    assert "changed_since_issue" not in kinds(issued.run("2024-07-20"))


def test_what_is_dated_after_the_day_changes_nothing(tmp_path, stages):
    scrambled = []
    for table in (QUOTES, CURVE):
        noise = np.random.default_rng(1).uniform(0.1, 10, table.shape)
        scrambled.append(
            table.where(np.c_[table.index <= "2024-07-12"] & (table > 0), table * noise)
        )
    desk = DailyDesk(tmp_path)
    desk.quote("2024-12-31", *scrambled)
    summary, honest = desk.run("2024-07-12"), DailyDesk.at(stages[0] / "issued")
    for name in ("forecast.csv", "backtest.csv"):
        assert desk.files()[f"{FOLDER}/{name}"] == honest.files()[f"{FOLDER}/{name}"]
    assert "slip" not in kinds(summary)


def test_a_replay_sees_no_later_quote(updated):
    first = updated.workspace.store.ledger.forecast(updated.entries()[0])
    pd.testing.assert_frame_equal(dry(updated, "2024-07-12"), first, check_dtype=False)
    assert updated.run("2024-07-15").shown[0].state == "already issued"


@pytest.mark.parametrize("day", [None, 9])
def test_a_workspace_forecasts_as_its_files_do(updated, day):
    prices, curve = (PriceFile(updated.root / name) for name in ("steel.csv", "curve.csv"))
    model = {"members": ["no_change", "damped_trend"], "horizon": 3, "window": 12, "day": day}
    from_files = steelcast.fit(prices, "steel", curve=curve, **model)
    from_archive = steelcast.fit(updated.workspace, drivers=[], day=day)
    pd.testing.assert_frame_equal(from_archive.backtest.table, from_files.backtest.table)
    assert {"latest_quote", "curve"} <= set(from_archive.forecast["model"])


def test_a_plan_does_not_recall_the_forecast_of_another_day(updated):
    workspace = updated.workspace
    inputs, model, cache = (
        workspace.inputs("steel"),
        workspace.settings.model,
        workspace.cache("steel"),
    )
    assert recall(inputs.history(), model, cache) is not None
    assert recall(inputs.history(day=9), model, cache) is None


def test_the_backtest_has_only_the_head_start_of_a_file_that_stopped(issued):
    issued.ingest("2024-07-26")
    history = issued.workspace.history("steel")
    assert [history.date_of(origin).day for origin in history.origins[-3:]] == [12, 12, 26]


def test_a_corrected_quote_heals(issued, tmp_path):
    corrected = QUOTES.copy()
    corrected.loc[["2024-03-11", "2024-07-12"]] *= 1.04
    corrected = corrected.drop(pd.Timestamp("2024-07-10"))
    fresh = DailyDesk(tmp_path / "fresh")
    for desk in (issued, fresh):
        desk.quote("2024-07-12", corrected)
    pd.testing.assert_frame_equal(dry(issued, "2024-07-13"), dry(fresh, "2024-07-13"))


@pytest.mark.parametrize(("name", "by"), [("steel", 10), ("steel", 1.5), ("steel.curve", 10)])
def test_an_implausible_newest_price_is_held_until_accepted(issued, name, by):
    key, table = ("quotes", QUOTES) if name == "steel" else ("curve", CURVE)
    issued.quote("2024-07-19", **{key: risen(table, by, since="2024-07-19")})
    assert issued.ingest("2024-07-19").failures["steel"].kind == "held"
    assert len(issued.sql("select * from archived_days")) == 2
    assert not issued.ingest("2024-07-19", accept=[name]).failures
    assert not issued.ingest("2024-07-20").failures


def test_an_undated_strip_builds_a_record_and_goes_stale(tmp_path):
    desk = DailyDesk(tmp_path)
    for day, price in [("07-05", 700), ("07-08", 700), ("07-12", 720), ("07-30", 720)]:
        desk.quote(f"2024-{day}", curve=None)
        strip = "".join(f"2024-{month:02},{price + month}\n" for month in (7, 8, 9))
        (desk.root / "curve.csv").write_text(f"delivery,price\n{strip}")
        assert not desk.ingest(f"2024-{day}").failures
    rows = standing_days(desk.workspace.store.archive.days(["steel.curve"])["steel.curve"])
    days = np.unique(rows["day"]).astype("datetime64[D]").astype(str)
    assert days.tolist() == ["2024-07-05", "2024-07-12"]
    assert "curve_stale" in kinds(desk.run("2024-07-30", dry_run=True))


def test_a_service_s_days_are_dated_by_the_run_that_saw_them(tmp_path):
    desk = DailyDesk(tmp_path)
    desk.edit('source = "file"\npath = "steel.csv"', 'source = "fred"\nid = "steel"')
    desk.ingest("2024-07-12")
    desk.quote("2024-07-19", risen(QUOTES, 1.01, since="2024-07-12"))
    desk.ingest("2024-07-19")
    history = desk.workspace.history("steel")
    assert {history.date_of(origin).day for origin in history.origins} == {19}
    then = desk.workspace.history("steel", pd.Timestamp("2024-07-18").date())
    assert then.snapshot(then.origins[-1]).head_start.latest == QUOTES.at["2024-07-12", "steel"]


def test_a_log_s_running_month_counts_and_a_slip_is_questioned_once(tmp_path):
    desk = DailyDesk(tmp_path)
    desk.edit('path = "steel.csv"', 'path = "steel.csv"\ncolumn = "steel"\nweight = "tonnes"')
    log = QUOTES.assign(tonnes=20 + np.arange(len(QUOTES)) % 7)
    log.loc["2024-07-09", "steel"] *= 3
    desk.quote("2024-07-12", log)
    assert desk.ingest("2024-07-12").failures["steel"].kind == "held"
    desk.ingest("2024-07-12", accept=["steel"])
    assert desk.workspace.history("steel").quotes.purchases
    desk.quote("2024-08-12", log)
    assert not desk.ingest("2024-08-12").failures


def test_missed_months_are_caught_up_without_their_outcome(issued):
    issued.publish("2024-08")
    issued.quote("2024-09-12")
    issued.run("2024-09-12")
    late = issued.entries()[1]
    history = issued.workspace.inputs_behind(late).history()
    assert late.made_afterwards
    assert str(history.quotes.days.max().astype("datetime64[D]")) == "2024-08-12"


@pytest.mark.pictures
def test_lost_outputs_come_back_and_hidden_prices_go(updated):
    files = {name: file for name, file in updated.files().items() if name.endswith(".csv")}
    price = f">{published(dry(updated, '2024-07-19'))['forecast'].iloc[0]:,.0f}<"
    assert price in (updated.root / FOLDER / "report.html").read_text()
    shutil.rmtree(updated.root / "outputs")
    updated.run("2024-07-19")
    assert files.items() <= updated.files().items()

    updated.edit("[targets.steel]", "[targets.steel]\nhide_prices = true")
    updated.run("2024-07-19")
    pages = {file.name: file.read_text() for file in (updated.root / FOLDER).glob("*.html")}
    assert "Updated on 19 Jul 2024" in pages["report.html"]
    assert all("= 100" in page and price not in page for page in pages.values())


def test_a_run_that_dies_after_the_ledger_is_resumed(issued, monkeypatch):
    def full_disk(*_):
        raise OSError("No space left on device")

    issued.quote("2024-07-19")
    with monkeypatch.context() as patch, pytest.raises(Exception, match="No space"):
        patch.setattr(issuing, "write_update", full_disk)
        issued.run("2024-07-19")
    issued.run("2024-07-19")
    assert len(updates(issued)) == 1
    assert (issued.root / FOLDER / "update-2024-07-19.csv").exists()


def test_altered_days_and_updates_are_found(updated):
    updated.sql("update updates set as_of = '2024-07-18'")
    updated.sql("update archived_days set packed = substr(packed, 30) where ingestion = 1")
    issued, update = verify_ledger(updated.workspace)
    assert (issued.outcome, update.outcome) == ("damaged", "damaged")
    assert "ledger" in update.explanation


def test_check_and_backup_know_the_curve(issued, tmp_path):
    def checked(day):
        trial = try_series(
            issued.workspace.settings, issued.root, ["steel.curve"], None, day.date()
        )
        return trial.table["status"].item()

    assert (back_up(issued.workspace, tmp_path / "copy") / "curve.csv").exists()
    assert [checked(pd.Timestamp(day)) for day in ("2024-07-12", "2024-09-12")] == ["ok", "stale"]
    (issued.root / "curve.csv").unlink()
    assert checked(pd.Timestamp("2024-07-12")) == "failed"
    with pytest.raises(RunFailed, match=r"curve\.csv"):
        issued.run("2024-07-19")


def test_init_attaches_a_curve_with_its_reading_keys(issued):
    curve = CurveSettings(path=str(issued.root / "curve.csv"), decimal=".")
    file = issued.root / "steel.csv"
    prices = OwnPrices(file, ReadOptions(), ["steel"], public_drivers=False, curve=curve)
    issued.settings.unlink()
    write_own_prices(issued.root, prices)
    assert issued.workspace.settings.curves == {
        "steel.curve": CurveSettings(path="curve.csv", decimal=".")
    }


@pytest.mark.pictures
def test_the_overview_shows_the_update(updated):
    updated.edit("[series.iron_ore]", '[targets.ore]\nseries = "iron_ore"\n[series.iron_ore]')
    last = published(updated.run("2024-07-19", targets=["steel"]).forecasts)["forecast"].iloc[-1]
    page = updated.workspace.overview.read_text()
    assert "Updated on 19 Jul 2024" in page
    assert f">{last:,.0f}<" in page


def test_on_postgresql(request, stages, tmp_path):
    url = request.getfixturevalue("postgres").create_database()
    desk = DailyDesk(tmp_path, extra=f'[storage]\ndatabase = "{url}"\n')
    desk.run("2024-07-12")
    desk.quote("2024-07-19", risen(QUOTES), risen(CURVE))
    desk.run("2024-07-19")
    pd.testing.assert_frame_equal(desk.run("2024-07-19").forecasts, stages[1].forecasts)
    assert [one.outcome for one in verify_ledger(desk.workspace)] == ["matches"] * 2
