"""Workspaces that release 36e5104 wrote open whole, and go on. Their prices are simulated."""

import tarfile
from pathlib import Path

import pandas as pd
import pytest

from steelcast_flows.runtime.environment import variables
from steelcast_flows.workspace.status import read_status
from steelcast_flows.workspace.verification import verify_ledger
from tests.support.channels import webhook
from tests.support.desk import MARKET, Desk
from tests.support.postgres import postgres  # noqa: F401

pytestmark = pytest.mark.slow

FOLDERS = ["2024-06-revision-0", "2024-06", "2024-07"]
PRICES = ["forecast", "lo80", "hi80", "lo95", "hi95"]


@pytest.fixture(params=["sqlite", "postgresql"])
def desk(request, tmp_path, prefect_variables):
    with tarfile.open(Path(__file__).with_name("workspaces.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    root = tmp_path / request.param
    if request.param == "postgresql":
        server = request.getfixturevalue("postgres")
        url = server.create_database()
        server.run_client("psql", url, "-qvON_ERROR_STOP=1", f"--file={tmp_path}/database.sql")
        settings = root / "steelcast.toml"
        settings.write_text(settings.read_text().replace("URL", url))
    with variables(**prefect_variables):
        yield Desk.at(root)


def logged_forecast(workspace, version):
    import mlflow

    with workspace.tracker.connect() as client:
        place = client.get_model_version_download_uri("steelcast-steel", version)
    return mlflow.pyfunc.load_model(place).predict(pd.DataFrame({"horizon": [1, 2, 3]}))


def test_it_opens_whole_and_goes_on(desk):
    outputs = desk.root / "outputs/steel"
    files = {file: file.read_bytes() for file in outputs.glob("*/*.csv")}
    issued = [pd.read_csv(outputs / folder / "forecast.csv") for folder in FOLDERS]

    workspace = desk.workspace
    for entry, table in zip(desk.entries(), issued, strict=True):
        stored = workspace.store.ledger.forecast(entry)
        pd.testing.assert_frame_equal(stored[PRICES], table[PRICES])
    (alert,) = read_status(workspace, "2024-08-12").alerts
    assert "rose by 25.0%" in alert
    outcomes = {verdict.outcome for verdict in verify_ledger(workspace, everything=True)}
    assert outcomes <= {"matches", "code changed"}

    with webhook() as hook, variables(STEELCAST_WEBHOOK_URL=hook.url):
        again = desk.run("2024-08-19")
    assert [(body["event"], body["kind"]) for body in hook.received] == [
        ("opened", "large_revision")
    ]
    assert not [notice for notice in again.notices if "settings" in notice or "data " in notice]
    assert len(desk.entries()) == len(FOLDERS)

    revised = MARKET.copy()
    revised.loc["2024-05", "iron_ore"] *= 1.25
    desk.publish("2024-08", revised)
    desk.run("2024-09-12")
    assert str(desk.entries()[-1].origin) == "2024-08"
    assert read_status(desk.workspace, "2024-09-12").live["origins"].item() == 2
    assert {file: file.read_bytes() for file in files} == files
    assert all((outputs / name / "report.html").is_file() for name in [*FOLDERS, "2024-08"])

    for version, table in enumerate(issued, start=1):
        published = table[table["model"] == "combined"].head(3).reset_index()
        logged = logged_forecast(desk.workspace, version)
        pd.testing.assert_frame_equal(logged[PRICES], published[PRICES])
    with desk.workspace.tracker.connect() as client:
        assert int(client.get_model_version_by_alias("steelcast-steel", "current").version) == 4


def test_it_gains_its_days_at_the_next_run(desk):
    """Its file becomes a daily one with the same monthly means, and some days of August."""
    days = pd.bdate_range(MARKET.index[0].start_time, "2024-08-19", name="date")
    months = pd.read_csv(desk.root / "steel.csv", index_col=0).iloc[:, 0]
    quotes = months.reindex(days.strftime("%Y-%m")).set_axis(days)
    quotes.fillna(1.1 * months.iloc[-1]).to_csv(desk.root / "steel.csv")
    issued = (desk.root / "outputs/steel/2024-07/forecast.csv").read_bytes()

    (shown,) = desk.run("2024-08-19").shown
    assert (shown.state, len(desk.entries())) == ("updated", len(FOLDERS))
    assert (desk.root / "outputs/steel/2024-07/forecast.csv").read_bytes() == issued
    old, update = verify_ledger(desk.workspace)
    assert old.outcome in ("matches", "code changed")
    assert update.outcome == "matches"
    assert set(update.entry.moves) == {"method", "quotes"}


def test_its_deployment_still_finds_the_flow(prefect_variables):
    """What `serve` and `prefect.yaml` stored: this entry point, with these parameters."""
    with variables(**prefect_variables):
        from prefect.flows import load_flow_from_entrypoint

        flow = load_flow_from_entrypoint("steelcast_flows.monthly.monthly")
    stored = {"workspace": "/srv/steel", "from_files": None}
    assert flow.name == "steelcast-monthly"
    assert stored.items() <= flow.validate_parameters(stored).items()
