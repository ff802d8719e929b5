"""The ledger keeps what was issued, and the outputs and MLflow follow it."""

import json
import re
import shutil
from io import BytesIO
from zipfile import ZipFile

import pandas as pd
import pytest
from bs4 import BeautifulSoup

from steelcast.engine.refitting import Refitter
from steelcast_flows.pipeline import ingestion
from steelcast_flows.store.ledger import PRICE_COLUMNS
from steelcast_flows.workspace.backup import back_up
from steelcast_flows.workspace.live_record import LiveRecord
from steelcast_flows.workspace.status import read_status
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice
from tests.support.desk import MARKET, Desk

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def two_runs(first_run, tmp_path_factory):
    desk = Desk.at(shutil.copytree(first_run, tmp_path_factory.mktemp("two") / "ws"))
    desk.publish("2024-07")
    desk.edit("[targets.steel]", '[targets.steel]\nunit = "EUR/t"')
    desk.run("2024-08-12")
    return desk.root


@pytest.fixture
def desk(two_runs, tmp_path):
    """Has issued from 2024-06 without a unit, and from 2024-07 in euros."""
    return Desk.at(shutil.copytree(two_runs, tmp_path / "ws"))


@pytest.fixture
def upgrade(monkeypatch):
    """Call it to change the numerical code."""

    def change(desk):
        forecast = Refitter.forecast
        monkeypatch.setattr(Refitter, "forecast", lambda *given: forecast(*given) + 0.01)
        desk.sql("DELETE FROM cache")

    return change


def words(page):
    return BeautifulSoup(page.read_text(), "lxml").get_text(" ")


def page(desk, origin, target="steel"):
    return words(desk.root / "outputs" / target / origin / "report.html")


def versions(desk, name="steelcast-steel"):
    """Each version's origin and state, and the number of the current one."""
    with desk.workspace.tracker.connect() as client:
        found = sorted(client.search_model_versions(f"name = '{name}'"), key=lambda v: v.version)
        current = client.get_registered_model(name).aliases.get("current")
    return [(version.tags["origin"], version.tags["state"]) for version in found], current


def assert_model_gives(desk, version, entry):
    import mlflow

    with desk.workspace.tracker.connect() as client:
        place = client.get_model_version_download_uri(entry.model_name, version)
    given = mlflow.pyfunc.load_model(place).predict(pd.DataFrame({"horizon": [1, 2, 3]}))
    issued = desk.workspace.store.ledger.forecast(entry).query("model == 'combined'")
    assert given[PRICE_COLUMNS].to_numpy().tolist() == issued[PRICE_COLUMNS].to_numpy().tolist()


@pytest.mark.pictures
def test_a_withdrawn_origin_is_void_everywhere_and_can_be_issued_again(tmp_path):
    desk = Desk(tmp_path, {"steel": [], "coal": []})
    desk.run(targets=["steel"])
    mistyped = MARKET.loc[:"2024-07", ["steel"]]
    mistyped.rename(index={pd.Period("2024-07"): pd.Period("2024-09")}).to_csv(
        tmp_path / "steel.csv"
    )
    desk.run("2024-10-12", targets=["steel"], accept=["steel"])
    desk.publish("2024-07")
    summary = desk.run("2024-10-19", targets=["steel"], accept=["steel"])

    assert versions(desk) == (
        [("2024-06", "issued"), ("2024-09", "void"), ("2024-07", "issued")],
        3,
    )
    status = read_status(desk.workspace, "2024-10-19")
    assert (summary.notices[0].kind, status.notices[0].kind) == ("void", "void")
    assert str(status.targets["origin"][0]) == "2024-07"
    assert "from 2024-09 is void" in page(desk, "2024-09")
    assert "from 2024-09 is void" in words(desk.workspace.overview)
    assert "steel/2024-07/report.html" in desk.workspace.overview.read_text()
    with desk.workspace.tracker.connect() as client:
        assert client.get_run(desk.entries()[-1].mlflow_run).info.run_name.endswith("(void)")

    desk.publish("2024-09")
    desk.run("2024-10-26", targets=["steel"])
    assert [(str(entry.origin), entry.state) for entry in desk.entries()[2:]] == [
        ("2024-08", ""),
        ("2024-09", "void"),
        ("2024-09", ""),
    ]
    assert versions(desk)[1] == 5
    assert "is void" in page(desk, "2024-09-revision-0")
    assert not re.search("is void|This is correction", page(desk, "2024-09"))
    live = LiveRecord(desk.workspace, desk.workspace.inputs("steel")).live
    assert [entry.id for entry in live if entry.origin.month == 9] == [desk.entries()[-1].id]


def test_the_alias_goes_back_when_the_newest_month_is_taken_away(desk):
    desk.publish("2024-06")
    summary = desk.run("2024-08-19", accept=["steel", "iron_ore"])
    assert versions(desk) == ([("2024-06", "issued"), ("2024-07", "void")], 1)
    assert str(summary.shown[0].origin) == "2024-06"


@pytest.mark.pictures
def test_the_alias_follows_the_newest_origin_and_its_correction(issued):
    issued.run("2024-04-12")
    assert versions(issued)[1] == 1
    issued.run("2024-07-19", reissue="A second look")
    assert versions(issued) == (
        [("2024-06", "replaced"), ("2024-03", "issued"), ("2024-06", "issued")],
        3,
    )
    assert "replaced by a correction" in page(issued, "2024-06-revision-0")
    issued.sql("DELETE FROM registered_model_aliases", "mlflow.db")
    issued.run("2024-07-26")
    assert versions(issued)[1] == 3


@pytest.mark.pictures
def test_an_issued_forecast_keeps_its_unit(desk):
    desk.publish("2024-07", MARKET.assign(steel=1.17 * MARKET["steel"]))
    desk.edit("EUR/t", "USD/t")
    shutil.rmtree(desk.root / "outputs/steel/2024-07")
    summary = desk.run("2024-08-19")
    assert "(EUR/t)" in summary.heading(summary.shown[0])
    assert f"{MARKET['steel']['2024-07']:,.0f} EUR/t" in page(desk, "2024-07")
    assert "USD" not in page(desk, "2024-07")
    assert any("unit" in notice.values.get("what", "") for notice in summary.notices)


def test_a_forecast_is_not_scored_in_a_currency_converted_month_by_month(desk):
    rates = pd.Series(range(len(MARKET)), MARKET.index) * 0.004 + 1
    desk.publish("2024-08", MARKET.assign(steel=rates * MARKET["steel"]))
    desk.edit("EUR/t", "USD/t")
    desk.ingest("2024-09-12", accept=["steel"])
    status = read_status(desk.workspace, "2024-09-12")
    assert status.live.empty
    assert "incomparable" in [notice.kind for notice in status.notices]


def test_an_older_database_stops_the_run(desk, first_run):
    shutil.copy(first_run / "steelcast.db", desk.root)
    before = desk.files()
    with pytest.raises(SteelcastError, match=r"database is older .* steel/2024-07"):
        desk.run("2024-08-19")
    assert desk.files() == before


@pytest.mark.parametrize("mishap", ["deleted", "damaged after an upgrade"])
@pytest.mark.pictures
def test_mlflow_and_the_outputs_are_rebuilt_for_every_entry(desk, upgrade, mishap):
    before = {name: data for name, data in desk.files().items() if name.endswith("/forecast.csv")}
    metrics = "SELECT key, value FROM metrics JOIN runs USING (run_uuid) WHERE name = '{}'"
    scores = dict(desk.sql(metrics.format("steel 2024-06"), "mlflow.db"))
    shutil.rmtree(desk.root / "outputs")
    if mishap == "deleted":
        (desk.root / "mlflow.db").unlink()
    else:
        (desk.root / "mlflow.db").write_bytes(b"rubbish" * 1000)
        upgrade(desk)
    desk.run("2024-08-19")

    assert before.items() <= desk.files().items()
    assert versions(desk) == ([("2024-06", "issued"), ("2024-07", "issued")], 2)
    again = dict(desk.sql(metrics.format("steel 2024-06"), "mlflow.db"))
    assert all(again[key] == scores[key] for key in ("mape", "weight/no_change", "dm/no_change"))
    for version, entry in enumerate(desk.entries(), start=1):
        assert_model_gives(desk, version, entry)
        issued = desk.workspace.store.ledger.forecast(entry).query("model == 'combined'")
        assert f"{issued['hi95'].iloc[-1]:,.0f}" in page(desk, str(entry.origin))


def test_a_model_of_the_first_release_gives_the_issued_numbers(desk, upgrade):
    upgrade(desk)
    for file in list(desk.root.rglob("issued.csv")):
        file.unlink()
    desk.sql("DELETE FROM model_version_tags WHERE key = 'state'", "mlflow.db")
    assert_model_gives(desk, 1, desk.entries()[0])
    desk.run("2024-08-19")
    for file in list(desk.root.glob("mlartifacts/*/*/artifacts/issue.json")):
        file.unlink()
    assert_model_gives(desk, 1, desk.entries()[0])


def test_an_altered_file_is_restored_and_kept(desk):
    file = desk.root / "outputs/steel/2024-06/forecast.csv"
    issued = file.read_bytes()
    file.write_text("my own sums")
    desk.run("2024-08-19")
    assert file.read_bytes() == issued
    assert file.with_stem("forecast-altered").read_text() == "my own sums"


def test_a_backup_saves_the_ledger_whatever_is_wrong_with_mlflow(desk, caplog, monkeypatch):
    monkeypatch.setattr("steelcast_flows.workspace.backup._LOG.handlers", [caplog.handler])
    (desk.root / "mlflow.db").write_bytes(b"rubbish" * 1000)
    assert Desk.at(back_up(desk.workspace)).entries() == desk.entries()
    assert "mlflow.db is damaged (file is not a database)" in caplog.text
    (desk.root / "steelcast.db").write_bytes(b"rubbish" * 1000)
    with pytest.raises(SteelcastError, match=r"steelcast\.db is damaged"):
        back_up(desk.workspace)


def test_targets_that_differ_only_in_punctuation_have_a_model_each(tmp_path):
    desk = Desk(tmp_path)
    blocks = '[targets."S235 1.5"]\nseries = "steel"\n[targets."S235 1 5"]\nseries = "steel"'
    desk.edit("[targets.steel]", blocks)
    desk.run()
    names = desk.workspace.store.ledger.model_names()
    assert names["S235 1.5"] == "steelcast-S235_1_5" != names["S235 1 5"]
    for name in names.values():
        assert versions(desk, name) == ([("2024-06", "issued")], 1)


@pytest.mark.parametrize("upgraded", [False, True])
@pytest.mark.pictures
def test_the_newest_page_shows_the_alerts_that_are_open_now(issued, upgrade, upgraded):
    folder = issued.root / "outputs/steel/2024-06"
    first = (folder / "report.html").read_bytes()
    if upgraded:
        upgrade(issued)
    assert "overdue" not in page(issued, "2024-06")
    issued.run("2024-09-26")
    assert "a forecast is overdue" in page(issued, "2024-06")
    assert json.loads((folder / "issue.json").read_text())["in_full"] != upgraded
    assert [kept.read_bytes() for kept in folder.glob("*-as-issued.html")] == [first] * upgraded


def files_with_a_price(desk):
    prices = MARKET["steel"]["2024-06":"2024-07"]
    shown = re.compile("|".join(rf"\b({price:.0f}|{int(price)}\.\d+)\b" for price in prices))

    def text(file):
        if file.suffix == ".html":
            return words(file)
        with ZipFile(BytesIO(file.read_bytes())) as book:
            return "".join(book.read(n).decode() for n in book.namelist() if "sheets/sheet" in n)

    files = [*desk.root.glob("outputs/**/*.html"), *desk.root.glob("outputs/**/*.xlsx")]
    return [file for file in files if shown.search(text(file))], len(files)


@pytest.mark.parametrize("trouble", ["failure after an upgrade", "crash", "refusal"])
@pytest.mark.pictures
def test_hiding_prices_reaches_every_origin_however_the_run_ends(
    desk, upgrade, monkeypatch, trouble
):
    assert len(files_with_a_price(desk)[0]) == 4
    desk.edit("[targets.steel]", "[targets.steel]\nhide_prices = true")
    if trouble == "crash":
        monkeypatch.setattr(ingestion, "archive_series", lambda run: 1 / 0)
    elif trouble == "refusal":
        (desk.root / "steelcast.db").write_bytes(b"rubbish" * 1000)
    else:
        upgrade(desk)
        (desk.root / "steel.csv").unlink()
    with pytest.raises((SteelcastError, ZeroDivisionError)):
        desk.run("2024-08-19")
    redrawn = trouble == "failure after an upgrade"
    assert files_with_a_price(desk) == ([], 4 * redrawn)
    if redrawn:
        for copy in desk.root.glob("mlartifacts/*/*/artifacts/report.html"):
            assert "= 100" in words(copy)


@pytest.mark.pictures
def test_a_doubt_travels_with_the_forecast_and_prefect_shows_no_hidden_price(issued, monkeypatch):
    doubt = Notice("slip", "It was {price:.2f}.", "serious", "steel", price=4321.5)
    archive = ingestion.archive_series
    monkeypatch.setattr(
        ingestion, "archive_series", lambda run: run.doubts.update(steel=[doubt]) or archive(run)
    )
    issued.edit("[targets.steel]", "[targets.steel]\nhide_prices = true")
    issued.publish("2024-07")
    summary = issued.run("2024-08-12")
    assert summary.notices[0].record() == issued.entries()[-1].notices[0].record() == doubt.record()
    assert "Warning:  It was …." in page(issued, "2024-07")
    assert "**Warning:** It was …." in summary.markdown()
    first = summary.forecasts.query("model == 'combined'")["forecast"].iloc[0]
    assert f"| 2024-08 | {100 * first / MARKET['steel']['2024-07']:.2f} |" in summary.markdown()
    assert f"{first:,.2f}" not in summary.markdown()
