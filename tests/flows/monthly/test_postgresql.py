"""The archive, the ledger and MLflow on a real PostgreSQL server."""

import shutil

import pandas as pd
import pytest

from steelcast_flows.workspace.backup import back_up
from steelcast_flows.workspace.status import read_status
from steelcast_flows.workspace.verification import verify_ledger
from steelcast_schemas.errors import SteelcastError
from tests.support.desk import Desk
from tests.support.postgres import PASSWORD, VARIABLE, postgres  # noqa: F401

pytestmark = pytest.mark.slow


@pytest.fixture
def server(request):
    return request.getfixturevalue("postgres")


def test_one_database_holds_everything_and_can_be_restored(server, issued, tmp_path):
    url = server.create_database()
    desk = Desk(tmp_path / "first", extra=f'[storage]\ndatabase = "{url}"\nmlflow = "{url}"\n')
    on_sqlite = issued.workspace.store.ledger.forecast(issued.entries()[0])
    pd.testing.assert_frame_equal(desk.run().forecasts, on_sqlite)
    assert not list(desk.root.glob("*.db"))

    restored, new_url = (
        Desk.at(back_up(desk.workspace, tmp_path / "copy")),
        server.create_database(),
    )
    for use in (restored.run, restored.entries, lambda: restored.workspace.tracker):
        with pytest.raises(SteelcastError, match="This folder is a backup"):
            use()
    shutil.rmtree(desk.root)
    server.restore(restored.root / "steelcast.dump", new_url)
    restored.edit(url, new_url)
    restored.publish("2024-07")
    restored.run("2024-08-12")

    verdicts = verify_ledger(restored.workspace, everything=True)
    assert [verdict.outcome for verdict in verdicts] == ["matches", "matches"]
    assert read_status(restored.workspace, "2024-08-12").live["n"].tolist() == [1]
    with restored.workspace.tracker.connect() as client:
        current = client.get_model_version_by_alias("steelcast-steel", "current")
    assert (int(current.version), current.run_id) == (2, restored.entries()[-1].mlflow_run)
    assert not any(PASSWORD.encode() in content for content in restored.files().values())


def test_two_folders_on_one_database_take_turns(server, tmp_path):
    extra = f'[storage]\ndatabase = "{server.create_database()}"\n'
    one, other = (Desk(tmp_path / name, extra=extra) for name in ("one", "other"))
    with one.workspace.lock(), pytest.raises(SteelcastError, match="in another folder"):
        other.run()
    assert not other.ingest().failures


def test_a_wrong_password_is_one_line_that_does_not_show_it(server, tmp_path, cli):
    desk = Desk(tmp_path, extra=f'[storage]\ndatabase = "{server.create_database()}"\n')
    done = cli(*desk.arguments(), env={VARIABLE: "not-the-password"}, ok=False)
    (line,) = done.stderr.splitlines()
    assert "authentication failed" in line
    assert "not-the-password" not in line
